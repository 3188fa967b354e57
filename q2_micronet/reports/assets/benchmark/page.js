// The page of `benchmark`.
import { Controls } from "shell/controls.js";
import { byId, DATA, element, facts, listSections, paragraph } from "shell/dom.js";
import { downloadLink } from "shell/download.js";
import { chanceLine, MEASURES, ROC_AXES } from "shell/measures.js";
import { axis, legendEntry, plot, singleOut } from "shell/plot.js";
import { INK, LINE_PALETTE } from "shell/style.js";
import { DataTable } from "shell/table.js";
import { counted, fixed, format } from "shell/text.js";
import { distinct, hasColumn, known, largest, smallest, sum } from "shell/values.js";

const TOPOLOGY_NAMES = {
  "erdos-renyi": "Random (Erdős–Rényi)",
  "watts-strogatz": "Small-world (Watts–Strogatz)",
  "barabasi-albert": "Scale-free (Barabási–Albert)",
};
const MISSING = { symbol: "x", size: 9 };
const topologyName = (topology) => TOPOLOGY_NAMES[topology] ?? topology;
const methodColor = (method) => LINE_PALETTE[DATA.methods.indexOf(method) % LINE_PALETTE.length];
const valuesOf = (rows, key) => distinct(rows.map((row) => row[key]));
const range = (numbers) =>
  distinct([smallest(numbers), largest(numbers)])
    .map(format)
    .join(" to ");

const controls = new Controls(byId("choices"), draw);
const menus = {
  measure: controls.menu("measure", "Measure"),
  n_samples: controls.menu("n_samples", "Samples"),
  zero_inflation: controls.menu("zero_inflation", "Zero inflation"),
  conditions: controls.menu("conditions", "Conditions"),
};
const { fade, onLegend } = singleOut(controls, valuesOf(DATA.summary, "method"), draw);
const everySetting = new Controls(byId("table-choices"), draw).checkbox(
  "every",
  "All numbers of samples and zero inflations",
);
const table = new DataTable(byId("table"), { columns: [], rows: [], pageSize: 24, download: "summary.tsv" });

/** The menus in words, less those that a figure does not follow. */
const settingsWithout = (...keys) =>
  controls.settings().filter((text) => !keys.some((key) => menus[key].setting === text));

/** Offer the values that `rows` have for a setting, and return the rows with the chosen one. */
function narrow(rows, key, usual = 0) {
  const values = valuesOf(rows, key).sort((a, b) => (a > b ? 1 : -1));
  const chosen = menus[key].offer(
    values.map((value) => [value, format(value)]),
    values.at(usual),
  );
  return rows.filter((row) => row[key] === chosen);
}

/** One trace a method. `points` turns the method's rows into the rest of its trace. */
function byMethod(rows, points) {
  return DATA.methods.flatMap((name) => {
    const [own, color] = [rows.filter(({ method }) => method === name), methodColor(name)];
    return own.length
      ? [{ name, meta: name, marker: { color, line: { color, width: 1.5 } }, line: { color }, ...points(own) }]
      : [];
  });
}

function means(rows, key, color) {
  const reach = (end) => rows.map(({ [key]: mean, [`${key}_${end}`]: to }) => (known(to) ? Math.abs(to - mean) : null));
  return {
    y: rows.map((row) => row[key]),
    error_y: { array: reach("high"), arrayminus: reach("low"), thickness: 1.2, width: 0, color },
  };
}

function describeMeans(rows, key) {
  const counts = rows.map((row) => row[`${key}_replicates`]).filter(Boolean);
  if (!counts.length) return "No run has this measure.";
  return largest(counts) === 1 ? "Each value is of one run." : `Means of ${range(counts)} runs, with 95% intervals.`;
}

/** One chart a topology. */
function panels(id, rows, traces, layout, saved) {
  byId(id)
    .querySelectorAll(".chart")
    .forEach((chart) => window.Plotly?.purge(chart));
  const topologies = valuesOf(rows, "topology");
  const boxes = topologies.map((topology) => element("div", {}, element("h3", {}, topologyName(topology))));
  byId(id).replaceChildren(...boxes);
  topologies.forEach((topology, i) => {
    const own = traces(rows.filter((row) => row.topology === topology));
    const title = `${byId(id).closest("section").firstElementChild.textContent}: ${topologyName(topology)}`;
    const legend = { font: { size: 11 } };
    plot(
      boxes[i],
      fade(own),
      { height: 460, showlegend: true, legend, ...layout },
      { name: `${id}-${topology}`, title, onLegend, ...saved },
    );
  });
}

function drawBars(rows, { key, label }) {
  const points = (own) => ({ type: "bar", x: own.map((row) => topologyName(row.topology)), ...means(own, key, INK) });
  // A mean that is missing must not look like a bar of no height.
  const complete = rows.every((row) => known(row[key]));
  const traces = byMethod(rows, points).flatMap((trace) => {
    const bar = { ...trace, offsetgroup: trace.name };
    const y = bar.y.map((mean) => (known(mean) ? null : 0));
    const marker = { ...MISSING, color: bar.marker.color };
    const missing = { mode: "markers", marker, x: bar.x, y, offsetgroup: bar.name, cliponaxis: false };
    return complete ? [bar] : [bar, { ...missing, showlegend: false, hoverinfo: "skip" }];
  });
  if (!complete) traces.push(legendEntry("No value", { marker: { ...MISSING, color: INK } }));
  const note = describeMeans(rows, key);
  byId("meaning").textContent = `${MEASURES.find((measure) => measure.key === key).help} ${note}`;
  const axes = { xaxis: { type: "category" }, yaxis: axis(label, { rangemode: "tozero" }) };
  plot(
    byId("bars"),
    fade(traces),
    { showlegend: true, scattermode: "group", ...axes },
    { settings: settingsWithout(), note, onLegend },
  );
}

function drawCurves(rows) {
  const scored = rows.filter(({ auc }) => known(auc));
  byId("curves").hidden = !scored.length;
  const curve = ([row]) => ({
    name: `${row.method} (${fixed(row.auc)})`,
    x: [0, ...DATA.roc.rates, 1],
    y: [0, ...DATA.roc.columns.map((column) => row[column]), 1],
    mode: "lines",
    // MENA ranks pairs as Spearman does, and a solid line would hide that curve.
    line: { color: methodColor(row.method), dash: row.method === "mena" ? "dash" : "solid" },
  });
  const saved = { settings: settingsWithout("measure"), note: "In brackets is the mean AUC." };
  panels("roc", scored, (own) => [chanceLine([0, 1]), ...byMethod(own, curve)], ROC_AXES, saved);
}

function drawGrowth(rows, { key, label }) {
  const sizes = valuesOf(rows, "n_samples");
  const values = rows.flatMap((row) => [row[key], row[`${key}_low`], row[`${key}_high`]]).filter(known);
  const shown = sizes.length > 1 && values.length ? rows : [];
  byId("by-samples").hidden = !shown.length;
  const [low, high] = [smallest(values), largest(values)];
  const margin = (high - low || 1) / 20;
  const line = (own) => ({ x: own.map((row) => row.n_samples), ...means(own, key), mode: "lines+markers" });
  const axes = {
    xaxis: axis("Samples", {
      type: "log",
      tickvals: sizes,
      range: [Math.log10(smallest(sizes) / 1.15), Math.log10(largest(sizes) * 1.15)],
    }),
    yaxis: axis(label, { range: [low - margin, high + margin] }), // one scale for every panel
  };
  panels("growth", shown, (own) => byMethod(own, line), axes, {
    settings: settingsWithout("n_samples"),
    note: describeMeans(rows, key),
  });
}

function drawTable(rows, measures, { key, label }, settings) {
  const interval = (low, row) => (known(low) ? `${fixed(low)} to ${fixed(row[`${key}_high`])}` : "–");
  const columns = [
    { key: "topology", label: "Topology", format: topologyName },
    { key: "n_samples", label: "Samples" },
    { key: "zero_inflation", label: "Zero inflation" },
    { key: "method", label: "Method" },
    { key: `${key}_replicates`, label: "Replicates", help: `The runs that have a value of “${label}”.` },
    { key, label, format: fixed },
    { key: `${key}_low`, label: "95% interval", format: interval },
    ...measures.filter((measure) => measure.key !== key).map((measure) => ({ ...measure, format: fixed })),
    ...(failed ? [{ key: "failed", label: "Failed runs" }] : []),
  ];
  table.setRows(rows, { columns, settings: rows.length < DATA.summary.length ? settings : [] });
}

function draw() {
  const all = narrow(DATA.summary, "conditions");
  const sameZeros = narrow(all, "zero_inflation");
  const setting = narrow(sameZeros, "n_samples", -1);
  const measures = MEASURES.filter(({ key }) => key === "false_edges" || hasColumn(all, key));
  const chosen = menus.measure.offer(
    measures.map(({ key, label }) => [key, label]),
    hasColumn(all, "mcc") ? "mcc" : "false_edges",
  );
  const measure = measures.find(({ key }) => key === chosen);
  byId("held").textContent = menus.conditions.setting;
  drawBars(setting, measure);
  drawCurves(setting);
  drawGrowth(sameZeros, measure);
  const unheeded = everySetting.value ? ["n_samples", "zero_inflation"] : [];
  const settings = settingsWithout("measure", ...unheeded).filter((text) => !text.startsWith("Single out"));
  drawTable(everySetting.value ? all : setting, measures, measure, settings);
  listSections();
}

const failed = sum(DATA.summary.map((row) => row.failed));
const tried = DATA.summary.map((row) => row.replicates + row.failed);
const settingOf = (row) => [row.conditions, row.topology, row.n_samples, row.zero_inflation].join();
facts(byId("facts"), [
  ["Settings", distinct(DATA.summary.map(settingOf)).length],
  ["Methods", valuesOf(DATA.summary, "method").length],
  ["Replicates", range(tried)],
  ["Runs", sum(tried)],
]);
byId("failed").hidden = byId("failures").hidden = !failed;
byId("failed").textContent =
  `${format(failed)} of the runs failed and are left out of the means. Their errors are at the end of this page.`;
const errors = DATA.failures
  .slice(0, 50)
  .map(({ method, runs, error }) => `${method}, ${counted(runs, "run")}: ${error}`);
byId("errors").append(...errors.map((text) => element("li", {}, text)));
menus.conditions.hidden = valuesOf(DATA.summary, "conditions").length < 2;
byId("means").append(paragraph(downloadLink("trials.tsv", "Download every run")));
draw();
