// The cohorts of a study: an edge's forest plot, the edges in each, and how well each preserves the modules.
import { blend, DIVERGING } from "network/encodings.js";
import { COHORTS, MODULES, OWN_SETTINGS, pairName, PAIRS, selectionOf, weightText } from "network/model.js";
import { describeEdge } from "network/tables.js";
import { Controls, searchBox } from "shell/controls.js";
import { byId, DATA, paragraph, warning } from "shell/dom.js";
import { axis, plot } from "shell/plot.js";
import { search, searchable } from "shell/search.js";
import { GREY, INK, PALETTE } from "shell/style.js";
import { DataTable } from "shell/table.js";
import { counted, format, percent, shorten } from "shell/text.js";
import { distinct, known, largest } from "shell/values.js";

const Z_95 = 1.96;
const MOST_ROWS = 30;
const MOST_COLUMNS_WITH_TEXT = 12;
// Without the darkest ends, on which a number could not be read.
const COLOURS = [0, 0.25, 0.5, 0.75, 1].map((share) => [share, blend(DIVERGING, 0.18 + 0.64 * share)]);
const ORDERS = {
  surest: () => 0,
  heterogeneous: (a, b) => b.heterogeneity - a.heterogeneity,
};

const numbers = (text) => text.split(";").map((part) => (Number.isFinite(Number(part)) ? Number(part) : null));
const ticks = (texts, more) => ({ tickvals: [...texts.keys()], ticktext: texts, fixedrange: true, ...more });
const cohortName = ({ name, size }, gap) => `${shorten(name, 24)}${gap}(n = ${format(size)})`;

const NAMES = COHORTS.map((cohort) => cohortName(cohort, " "));

/** The 95% interval of a correlation, which is symmetric on Fisher's scale. */
const bounds = (weight, error) =>
  [-Z_95, Z_95].map((z) => Math.tanh(Math.atanh(weight) + (z * error) / Math.max(1 - weight ** 2, 1e-4)));

/** Plot the weight of `edge` in each cohort and in all, or hide the plot. */
export function plotForest(edge) {
  const container = byId("forest");
  container.hidden = !edge?.cohort_weights;
  if (container.hidden) return;
  const [weights, errors] = [edge.cohort_weights, edge.cohort_errors].map(numbers);
  const rows = COHORTS.flatMap(({ size }, y) =>
    known(weights[y]) ? [{ y, size, weight: weights[y], ends: bounds(weights[y], errors[y]) }] : [],
  );
  const pooled = { y: COHORTS.length, weight: edge.weight, ends: [edge.weight_low, edge.weight_high] };
  const trace = (points, marker) => ({
    mode: "markers",
    x: points.map(({ weight }) => weight),
    y: points.map(({ y }) => y),
    error_x: {
      arrayminus: points.map(({ weight, ends }) => weight - (ends[0] ?? weight)),
      array: points.map(({ weight, ends }) => (ends[1] ?? weight) - weight),
      color: marker.color,
      width: 0,
    },
    marker,
    hoverinfo: "text",
    text: points.map(({ weight, ends }) => weightText({ weight, weight_low: ends[0], weight_high: ends[1] })),
  });
  const most = largest(rows.map(({ size }) => size));
  const squares = { symbol: "square", color: PALETTE[0], size: rows.map(({ size }) => 4 + 10 * Math.sqrt(size / most)) };
  const lacking = [...COHORTS.keys()].filter((y) => !known(weights[y]));
  const layout = {
    height: 130 + 36 * COHORTS.length,
    showlegend: false,
    margin: { t: 10 },
    xaxis: axis("Weight", { zeroline: true, zerolinecolor: GREY, rangemode: "tozero" }),
    yaxis: ticks([...COHORTS.map((cohort) => cohortName(cohort, "\n")), "All cohorts"], { range: [COHORTS.length + 0.7, -0.7] }),
    annotations: lacking.map((y) => ({ xref: "paper", x: 0.5, y, text: "Not measured", showarrow: false })),
  };
  const note = `${describeEdge(edge)}. Lines are 95% intervals, and a square grows with its cohort.`;
  container.querySelector("p").textContent = note;
  const traces = [trace(rows, squares), trace([pooled], { symbol: "diamond-wide", color: INK, size: 14 })];
  plot(container, traces, layout, { settings: [pairName(edge)], note });
}

/** Draw `values`, which have a row for each of the `names` and a column a cohort. */
function plotByCohort(container, names, values, { scale, range, ...saved }) {
  const cells = {
    type: "heatmap",
    z: values,
    zmin: -range,
    zmax: range,
    xgap: 1,
    ygap: 1,
    colorscale: COLOURS,
    colorbar: { title: { text: scale }, thickness: 12, lenmode: "pixels", len: 160, y: 1, yanchor: "top" },
    text: values.map((row) => row.map((value) => value?.toFixed(2).replace("-0.00", "0.00") ?? "")),
    texttemplate: COHORTS.length > MOST_COLUMNS_WITH_TEXT ? "" : "%{text}",
    textfont: { color: INK },
    hovertext: values.map((row, y) => row.map((value, x) => `${names[y]}\n${COHORTS[x].name}: ${format(value)}`)),
    hoverinfo: "text",
  };
  const layout = {
    height: 190 + (names[0].includes("\n") ? 30 : 20) * Math.max(names.length, 8),
    margin: { b: 10 },
    plot_bgcolor: GREY,
    xaxis: ticks(NAMES, { side: "top", tickangle: -45, tickfont: { size: 11 } }),
    yaxis: ticks(names, { autorange: "reversed", tickfont: { size: 11 } }),
  };
  plot(container, [cells], layout, saved);
}

/** The heat map of edges by cohorts. */
export class CohortMap {
  #controls = new Controls(byId("cohort-choices"), () => this.showEdges(this.#shown));
  #order = this.#controls.menu("cohort-order", "Edges", [
    ["surest", "Surest"],
    ["heterogeneous", "Most heterogeneous"],
  ]);
  #search = searchBox("cohort search", "Filter by name", () => this.showEdges(this.#shown));
  #shown;
  #onPick;

  constructor(onPick) {
    this.#onPick = onPick;
    byId("cohort-choices").append(this.#search);
  }

  showEdges(shown) {
    this.#shown = shown;
    const [measured, query] = [shown.edges.filter((edge) => edge.cohort_weights), this.#search.value.trim()];
    const texts = query ? measured.map(({ from, to }) => searchable([from.label, to.label])) : [];
    const found = query ? search(query, texts).map((i) => measured[i]) : measured;
    const edges = found.toSorted(ORDERS[this.#order.value]).slice(0, MOST_ROWS);
    const values = edges.map((edge) => numbers(edge.cohort_weights));
    const note = `${format(edges.length)} of ${counted(found.length, "edge")}. Grey is a cohort that lacks one end.`;
    byId("cohort-note").textContent = `${note} Click a cell for that edge's forest plot.`;
    byId("cohort-map").hidden = !edges.length;
    if (!edges.length) return;
    const names = edges.map(({ from, to }) => `${shorten(from.label, 28)} –\n${shorten(to.label, 28)}`);
    plotByCohort(byId("cohort-map"), names, values, {
      title: "Edges in each cohort",
      scale: "Weight",
      range: largest(values.flat().map(Math.abs)),
      settings: [...shown.settings, ...this.#controls.settings(), ...(query ? [`Filter: ${query}`] : [])],
      note,
      onClick: ({ y }) => {
        this.#onPick(selectionOf(edges[y]));
        byId("forest").scrollIntoView();
      },
    });
  }
}

function showPreservation(reveal) {
  const rows = DATA.preservation;
  byId("preservation").hidden = !rows.length;
  if (!rows.length) return;
  const open = (module) => reveal({ name: `Module ${module}`, nodes: MODULES.get(module).map(({ index }) => index) });
  const modules = distinct(rows.map(({ module }) => module)).slice(0, MOST_ROWS);
  const strength = (module, name) => rows.find((row) => row.module === module && row.cohort === name)?.strength ?? null;
  plotByCohort(
    byId("preservation-map"),
    modules.map((module) => `Module ${module} (${format(MODULES.get(module).length)})`),
    modules.map((module) => COHORTS.map(({ name }) => strength(module, name))),
    {
      title: "How well each cohort preserves each module",
      scale: "Strength",
      range: 1.5,
      settings: OWN_SETTINGS,
      note: byId("preservation").querySelector("p").textContent,
      onClick: ({ y }) => open(modules[y]),
    },
  );
  const columns = [
    { key: "module", label: "Module" },
    { key: "cohort", label: "Cohort" },
    { key: "edges", label: "Edges", help: "Those within the module that the cohort can measure" },
    { key: "same_sign", label: "Same sign", format: percent, help: "As in the other cohorts together" },
    { key: "strength", label: "Strength" },
    { key: "correlation", label: "Correlation", help: "Of the edges' weights with those in the other cohorts" },
    { key: "z", label: "Z", help: "The edges' combined z-score, as if they were independent. It grows with size" },
  ];
  const options = { columns, rows, pageSize: 10, download: "preservation.tsv" };
  new DataTable(byId("preservation-table"), { ...options, onClick: ({ module }) => open(module) });
}

export function showCohorts(reveal) {
  const small = DATA.run.small_cohorts ?? [];
  byId("cohorts").hidden = false;
  byId("cohort-notes").append(
    paragraph(
      `An edge is reported only if it can be expected in another cohort. There are ${counted(COHORTS.length, "cohort")}: ` +
        `${NAMES.join(", ")}.`,
    ),
    small.length ? warning(`Too small to say anything: ${small.join(", ")}.`) : "",
  );
  byId("cohort-edges").hidden = !PAIRS.length;
  showPreservation(reveal);
}
