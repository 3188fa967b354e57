// What is behind a cell: its result in words, its samples, and the members of its module.
import { adjusted, cellOf, members, moduleName, outcomes, resultOf, scoresOf, valuesOf, variables } from "relate/results.js";
import { trendOf } from "shell/axes.js";
import { Controls } from "shell/controls.js";
import { byId, DATA } from "shell/dom.js";
import { Selection } from "shell/memory.js";
import { axis, plot } from "shell/plot.js";
import { GREY, PALETTE } from "shell/style.js";
import { DataTable, present } from "shell/table.js";
import { counted, fixed, format, percent } from "shell/text.js";
import { distinct, inOrder, known } from "shell/values.js";

const taxonLabel = new Map(outcomes.filter(({ kind }) => kind === "taxon").map(({ id, label }) => [id, label]));

/** Name the taxa of a row's `alternatives`. An ID may itself hold a ";", as a lineage does. */
export function alternativesOf({ alternatives }) {
  const labels = [];
  let id = "";
  for (const part of alternatives?.split(";") ?? []) {
    id += part;
    if (taxonLabel.has(id)) labels.push(taxonLabel.get(id));
    id = taxonLabel.has(id) ? "" : `${id};`;
  }
  return labels.join(", ");
}

function inWords(cell) {
  const { term } = cell;
  const result = `${resultOf(cell)}, in ${counted(term.samples, "sample")}.`;
  if (!known(cell.slope)) return result;
  const unit = term.kind === "measurement" ? "standard deviation" : "unit";
  const change = term.variable === term.column ? `for each ${unit} of ${term.label}` : `where ${term.label}`;
  const sentences = [
    result,
    `The effect's 95% interval is ${fixed(cell.effect_low)} to ${fixed(cell.effect_high)}.`,
    `The score differs by ${format(cell.slope)} standard deviations ${change} ` +
      `(95% interval ${format(cell.slope_low)} to ${format(cell.slope_high)}).`,
    ["peak", "trough"].includes(cell.shape) && `A ${cell.shape} fits better than this straight line.`,
    cell.shortlist && "It is on the shortlist.",
    cell.alternatives && `These samples cannot tell it from ${alternativesOf(cell)}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

function drawSamples({ term, outcome }, result) {
  const [values, scores] = [valuesOf(term), scoresOf(outcome)];
  const points = (wanted) => {
    const kept = [...values.keys()].filter((i) => wanted(values[i]));
    const pick = (list) => kept.map((i) => list[i]);
    return { x: pick(values), y: pick(scores), text: pick(DATA.samples), hoverinfo: "text+y" };
  };
  const marker = (color) => ({ color, size: 5, opacity: 0.6 });
  const box = (level) => {
    const color = term.variable === `${term.column}=${level}` ? PALETTE[0] : "#5b6773";
    const looks = { boxpoints: "all", pointpos: 0, jitter: 0.6, fillcolor: `${GREY}44`, hoveron: "points" };
    const own = points((value) => value === level);
    const x = own.x.map(() => `${level}\nn = ${format(own.y.length)}`);
    return { ...own, x, type: "box", ...looks, marker: marker(color), line: { color } };
  };
  const isNumber = term.variable === term.column;
  const name = isNumber ? term.label : term.column;
  const across = { centres: values, strips: [] };
  const traces = isNumber
    ? [{ ...points(known), mode: "markers", marker: marker(PALETTE[0]) }, ...trendOf(across, { centres: scores })]
    : distinct(values.filter(known)).sort(inOrder).map(box);
  const some = DATA.samples.length < DATA.sampleCount ? `, for ${format(DATA.samples.length)} random samples` : "";
  const note = `Scores are shown before any adjustment for covariates or subjects${some}.`;
  byId("plot-title").textContent = `${outcome.label} against ${name}`;
  byId("plot-note").textContent = note;
  const xaxis = axis(term.kind === "measurement" ? `${name} (normal score of its rank)` : name);
  const layout = { showlegend: false, xaxis, yaxis: axis(`Score of ${outcome.label}`) };
  const saved = { name: `${outcome.id}-${term.variable}`, note: `${result} ${adjusted} ${note}` };
  plot(byId("samples"), traces, layout, saved);
}

/** Show the cell `first`, and return a function that opens another. */
export function showCells(first) {
  const table = new DataTable(byId("members"), {
    rows: [],
    pageSize: 12,
    download: "modules.tsv",
    columns: present(
      [
        { key: "label", label: "Member", format: (label, { scored }) => (scored ? label : `${label} (not scored)`) },
        { key: "degree", label: "Degree" },
        { key: "module_confidence", label: "Confidence", help: "How surely it belongs to this module" },
        { key: "prevalence", label: "Prevalence", format: percent },
      ],
      DATA.members,
    ),
  });
  const opened = new Selection("cell", show);
  const chosen = new Controls(byId("cell-choices"), () => opened.set([variable.value, outcome.value]));
  const choices = (items) => items.map(({ index, label }) => [index, label]);
  const outcome = chosen.menu("outcome", "Module or taxon", choices(outcomes));
  const variable = chosen.menu("variable", "Variable", choices(variables));

  function show() {
    [variable.value, outcome.value] = opened.value ?? [first.term.index, first.outcome.index];
    const cell = cellOf(variables[variable.value], outcomes[outcome.value]);
    const [result, { module }] = [inWords(cell), cell.outcome];
    byId("result").textContent = result;
    byId("module-members").hidden = !module;
    if (module) {
      byId("members-title").textContent = `${moduleName(module)}: ${counted(members.get(module).length, "member")}`;
      table.setRows(members.get(module), { settings: [moduleName(module)] });
    }
    drawSamples(cell, result);
  }

  show();
  return (cell) => {
    opened.set([cell.term.index, cell.outcome.index]);
    byId("cell").scrollIntoView();
  };
}
