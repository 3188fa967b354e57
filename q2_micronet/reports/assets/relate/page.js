import { Controls } from "shell/controls.js";
import { byId, command, DATA, facts, paragraph, warning } from "shell/dom.js";
import { downloadLink } from "shell/download.js";
import { Selection } from "shell/memory.js";
import { axis, plot } from "shell/plot.js";
import { GREY, INK, PALETTE } from "shell/style.js";
import { DataTable, present } from "shell/table.js";
import { counted, fixed, format, percent, shorten, stated } from "shell/text.js";
import { distinct, groupBy, inOrder, known, largest } from "shell/values.js";

const USUAL_ROWS = 20;
const MOST_ROWS = 300;
const MOST_CELLS_WITH_TEXT = 1500;
const [scores, columns] = [new Map(DATA.scores), new Map(DATA.columns)];
const members = groupBy(DATA.members, ({ module }) => module);
const nameOf = (module) => module.replace(/^module_/, "Module ");
const effects = DATA.effects.map((row) => ({
  ...row, name: nameOf(row.module), size: members.get(row.module).length,
  leader: members.get(row.module).find(({ scored }) => scored).label,
}));
const byModule = groupBy(effects, ({ module }) => module);
const modules = [...byModule.keys()];
const variables = distinct(effects.map(({ variable }) => variable));
const passes = (row) => row.q_value <= DATA.cut;
const found = effects.filter(passes);
const adjusted = DATA.covariates.length ? `Adjusted for ${DATA.covariates.join(", ")}.` : "No covariates.";
const resultOf = (cell) => `Effect ${fixed(cell.effect)}, ${stated("q", cell.q_value)}`;

function drawHeatMap(choices, wanted, open) {
  const kept = modules.filter((module, i) => i < wanted || byModule.get(module).some(passes)).slice(0, MOST_ROWS);
  const rows = kept.map((module) => byModule.get(module));
  const each = (value) => rows.map((row) => row.map(value));
  const reach = Math.max(0.3, largest(effects.map(({ effect }) => Math.abs(effect))));
  const ticks = (texts) => ({ tickvals: [...texts.keys()], ticktext: texts, showline: false, ticks: "" });
  const cells = {
    type: "heatmap", z: each(({ effect }) => effect), zmin: -reach, zmax: reach, xgap: 2, ygap: 2,
    colorscale: [[0, "#4393c3"], [0.5, "#f7f7f7"], [1, "#e0705a"]],
    colorbar: { title: { text: "Effect" }, thickness: 12, lenmode: "pixels", len: 160, y: 1, yanchor: "top" },
    text: each((row) => `${row.effect.toFixed(2).replace("-0.00", "0.00")}${passes(row) ? " *" : ""}`),
    texttemplate: kept.length * variables.length <= MOST_CELLS_WITH_TEXT ? "%{text}" : "",
    textfont: { color: INK, size: 12 },
    hovertext: each((row) => `${row.name}, ${row.variable}\n${resultOf(row)}`),
    hoverinfo: "text",
  };
  const outlines = rows.flatMap((row, y) => row.flatMap((cell, x) => (passes(cell) ? [[x, y]] : [])));
  const shapes = outlines.slice(0, MOST_CELLS_WITH_TEXT).map(([x, y]) => (
    { type: "rect", x0: x - 0.5, x1: x + 0.5, y0: y - 0.5, y1: y + 0.5, line: { color: INK, width: 1.5 } }
  ));
  const names = rows.map(([{ name, size, leader }]) => `${name} (${size})\n${shorten(leader, 26)}`);
  const note = `An outline and * mark q ≤ ${DATA.cut}. ${adjusted} ${kept.length} of ${modules.length} modules, ` +
    "each with its best connected taxon and its size.";
  byId("key").textContent = `${note} Click a cell to see what is behind it.`;
  byId("heat-map").hidden = !kept.length;
  Object.assign(byId("heat-map").style, {
    minWidth: `${250 + 48 * variables.length}px`, maxWidth: `${420 + 130 * variables.length}px`,
  });
  if (!kept.length) return;
  plot(byId("heat-map"), [cells], {
    height: 32 * Math.max(kept.length, 6) + 110, shapes, margin: { b: 10 },
    xaxis: { ...ticks(variables.map((name) => shorten(name, 24))), side: "top", fixedrange: true },
    yaxis: { ...ticks(names), tickfont: { size: 11 }, autorange: "reversed", fixedrange: true },
  }, { name: "modules-and-variables", note, settings: choices.settings(), onClick: ({ x, y }) => open(rows[y][x]) });
}

function drawSamples(cell, result) {
  const values = columns.get(cell.column);
  const points = (wanted) => {
    const kept = [...values.keys()].filter((i) => wanted(values[i]));
    const pick = (list) => kept.map((i) => list[i]);
    return { x: pick(values), y: pick(scores.get(cell.module)), text: pick(DATA.samples), hoverinfo: "text+y" };
  };
  const marker = (color) => ({ color, size: 5, opacity: 0.6 });
  const box = (level) => {
    const color = cell.variable === `${cell.column}=${level}` ? PALETTE[0] : "#5b6773";
    const looks = { boxpoints: "all", pointpos: 0, jitter: 0.6, fillcolor: `${GREY}44`, hoveron: "points" };
    const own = points((value) => value === level);
    const x = own.x.map(() => `${level}\nn = ${format(own.y.filter(known).length)}`);
    return { ...own, x, type: "box", ...looks, marker: marker(color), line: { color } };
  };
  const traces = cell.variable === cell.column
    ? [{ ...points(known), mode: "markers", marker: marker(PALETTE[0]) }]
    : distinct(values.filter(known)).sort(inOrder).map(box);
  const some = DATA.samples.length < DATA.sampleCount ? `, for ${format(DATA.samples.length)} random samples` : "";
  const note = `Scores are shown before any adjustment for covariates or subjects${some}.`;
  byId("plot-title").textContent = `${cell.name} against ${cell.column}`;
  byId("plot-note").textContent = note;
  const layout = { showlegend: false, xaxis: axis(cell.column), yaxis: axis(`Score of ${cell.name.toLowerCase()}`) };
  plot(byId("samples"), traces, layout, { name: `${cell.module}-${cell.variable}`, note: `${result} ${adjusted} ${note}` });
}

function explore() {
  const ranked = [...effects].sort((a, b) => a.p_value - b.p_value);
  const taxa = new DataTable(byId("members"), {
    rows: [], pageSize: 12, download: "modules.tsv",
    columns: present([
      { key: "label", label: "Member", format: (label, { scored }) => (scored ? label : `${label} (not scored)`) },
      { key: "degree", label: "Degree" },
      { key: "module_confidence", label: "Confidence", help: "How surely it belongs to this module" },
      { key: "prevalence", label: "Prevalence", format: percent },
    ], DATA.members),
  });
  const opened = new Selection("cell", showCell);
  const chosen = new Controls(byId("cell-choices"), () => opened.set([module.value, variable.value]));
  const module = chosen.menu("module", "Module", modules.map((id) => [id, nameOf(id)]));
  const variable = chosen.menu("variable", "Variable", variables.map((name) => [name, name]));

  function showCell() {
    [module.value, variable.value] = opened.value ?? [ranked[0].module, ranked[0].variable];
    const cell = byModule.get(module.value).find((row) => row.variable === variable.value);
    const change = cell.variable === cell.column ? `for each unit of ${cell.column}` : `where ${cell.variable}`;
    const result = `${resultOf(cell)}, in ` +
      `${counted(cell.samples, "sample")}. The score differs by ${format(cell.slope)} standard deviations ${change} ` +
      `(95% interval ${format(cell.slope_low)} to ${format(cell.slope_high)}).`;
    byId("result").textContent = result;
    byId("members-title").textContent = `${cell.name}: ${counted(cell.size, "member")}`;
    taxa.setRows(members.get(cell.module), { settings: [cell.name] });
    drawSamples(cell, result);
  }

  function open(cell) {
    opened.set([cell.module, cell.variable]);
    byId("cell").scrollIntoView();
  }

  const choices = new Controls(byId("choices"), showMap);
  const offered = [[USUAL_ROWS, "Largest, and any found"], [0, "Only those found"], [MOST_ROWS, "All"]];
  const wanted = choices.menu("rows", "Modules", offered, USUAL_ROWS);
  function showMap() {
    drawHeatMap(choices, wanted.value, open);
  }

  new DataTable(byId("effects"), {
    rows: ranked, download: "effects.tsv", onClick: open,
    columns: [
      { key: "name", label: "Module" }, { key: "variable", label: "Variable" },
      { key: "effect", label: "Effect", format: fixed }, { key: "q_value", label: "q" }, { key: "p_value", label: "p" },
      { key: "samples", label: "Samples" }, { key: "size", label: "Size" },
      { key: "leader", label: "Best connected taxon" },
    ],
  });
  showMap();
  showCell();
}

facts(byId("facts"), [
  ["Samples", DATA.sampleCount], ["Modules", modules.length], ["Tests", effects.length],
  [`Found at q ≤ ${DATA.cut}`, found.length],
]);
byId("notes").append(...[adjusted, ...DATA.notes, ...DATA.warnings].map((note) => paragraph(note)));
byId("cell").hidden = byId("tests").hidden = !effects.length;
if (DATA.warnings.length) byId("verdict").append(warning(DATA.warnings.slice(0, 3).join(" ")));
if (effects.length) {
  if (!found.length) byId("verdict").append(warning(`No module goes with a variable at q ≤ ${DATA.cut}.`));
  byId("notes").append(paragraph(downloadLink("scores.tsv", "Download the scores")));
  explore();
} else {
  byId("verdict").append(warning(
    "The network has no module to test. To test single taxa, add --p-min-module-size 1. If it is a direct network, " +
    "the associated one may have modules. That is associated_network.qza from core-network, or the result of:",
  ), command("qiime micronet infer --i-table table.qza --p-edges associated --o-network associated_network.qza"));
}
