import { byId, DATA, element, facts } from "shell/dom.js";
import { downloadLink } from "shell/download.js";
import { chanceLine, MEASURES, ROC_AXES } from "shell/measures.js";
import { plot } from "shell/plot.js";
import { INK, PALETTE } from "shell/style.js";
import { DataTable } from "shell/table.js";
import { fixed, format } from "shell/text.js";
const TOPOLOGY_NAMES = {
  "erdos-renyi": "Random (Erdős–Rényi)",
  "watts-strogatz": "Small-world (Watts–Strogatz)",
  "barabasi-albert": "Scale-free (Barabási–Albert)",
};
const topologyName = (topology) => TOPOLOGY_NAMES[topology] ?? topology;
const colors = PALETTE.filter((color) => color !== "#f0e442"); // a yellow line is too faint
const methodColor = (method) => colors[DATA.methods.indexOf(method) % colors.length];
const distinct = (rows, key) => [...new Set(rows.map((row) => row[key]))];
const total = (rows, key) => rows.reduce((sum, row) => sum + row[key], 0);
const chosen = (rows, key) => rows.filter((row) => String(row[key]) === byId(key).value);

/** Fill a menu with [value, label] pairs, keeping the reader's choice where it is still on offer. */
function offer(id, pairs, usual = pairs[0][0]) {
  const menu = byId(id);
  const before = menu.value;
  menu.replaceChildren(...pairs.map(([value, label]) => element("option", { value }, label)));
  menu.value = pairs.some(([value]) => String(value) === before) ? before : usual;
}

/** Offer the values that `rows` have for a setting, and return the rows with the chosen one. */
function narrow(rows, key, usual = 0) {
  const values = distinct(rows, key).sort((a, b) => (a > b ? 1 : -1));
  offer(key, values.map((value) => [value, format(value)]), values.at(usual));
  return chosen(rows, key);
}

/** One trace a method. `points` turns the method's rows into the rest of its trace. */
function byMethod(rows, points) {
  return DATA.methods.flatMap((name) => {
    const own = rows.filter(({ method }) => method === name);
    return own.length ? [{ name, marker: { color: methodColor(name) }, line: { color: methodColor(name) }, ...points(own) }] : [];
  });
}

function means(rows, key, color) {
  const reach = (end) => rows.map((row) => (row[`${key}_${end}`] === null ? 0 : Math.abs(row[`${key}_${end}`] - row[key])));
  return {
    y: rows.map((row) => row[key]),
    error_y: { array: reach("high"), arrayminus: reach("low"), thickness: 1, width: 3, color },
  };
}

/** One chart a topology. */
function panels(id, rows, traces, layout) {
  byId(id).querySelectorAll(".chart").forEach((chart) => window.Plotly?.purge(chart));
  const topologies = distinct(rows, "topology");
  const boxes = topologies.map(() => element("div"));
  byId(id).replaceChildren(...boxes);
  topologies.forEach((topology, i) => {
    const title = { text: topologyName(topology), font: { size: 14 } };
    const own = traces(rows.filter((row) => row.topology === topology));
    plot(boxes[i], own, { title, height: 400, showlegend: true, ...layout }, { name: `${id}-${topology}` });
  });
}

function drawCurves(rows) {
  const scored = rows.filter(({ auc }) => auc !== null);
  byId("curves").hidden = !scored.length;
  const curve = ([row]) => ({
    name: `${row.method} (${fixed(row.auc)})`,
    x: [0, ...DATA.roc.rates, 1],
    y: [0, ...DATA.roc.columns.map((column) => row[column]), 1],
    mode: "lines",
    // MENA ranks pairs as Spearman does, and a solid line would hide that curve.
    line: { color: methodColor(row.method), dash: row.method === "mena" ? "dash" : "solid" },
  });
  const legend = { x: 1, y: 0.01, xanchor: "right", yanchor: "bottom", font: { size: 11 }, bgcolor: "rgba(0,0,0,0)", title: { text: "Method (AUC)" } };
  panels("roc", scored, (own) => [chanceLine([0, 1]), ...byMethod(own, curve)], { ...ROC_AXES, legend, height: 440 });
}

function drawGrowth(rows, { key, label }) {
  const sizes = distinct(rows, "n_samples");
  byId("by-samples").hidden = sizes.length < 2;
  const line = (own) => ({ x: own.map((row) => row.n_samples), ...means(own, key), mode: "lines+markers" });
  panels("growth", sizes.length < 2 ? [] : rows, (own) => byMethod(own, line), {
    xaxis: { title: { text: "Samples" }, type: "log", tickvals: sizes },
    yaxis: { title: { text: label } },
    legend: { orientation: "h", y: -0.25, font: { size: 11 } },
  });
}

function drawTable(rows, measures, { key, label }) {
  const interval = (_, row) => (row[`${key}_low`] === null ? "–" : `${fixed(row[`${key}_low`])} to ${fixed(row[`${key}_high`])}`);
  const columns = [
    { key: "topology", label: "Topology" },
    { key: "n_samples", label: "Samples" },
    { key: "zero_inflation", label: "Zero inflation" },
    { key: "method", label: "Method" },
    { key: "replicates", label: "Replicates", help: "The runs that the means rest on." },
    { key, label, format: fixed },
    { key: `${key}_low`, label: "95% interval", format: interval },
    ...measures.filter((measure) => measure.key !== key).map((measure) => ({ ...measure, format: fixed })),
  ];
  new DataTable(byId("table"), { columns, rows, pageSize: 16, download: "summary.tsv" });
}

function draw() {
  const all = narrow(DATA.summary, "conditions");
  const sameZeros = narrow(all, "zero_inflation");
  const setting = narrow(sameZeros, "n_samples", -1);
  const measures = MEASURES.filter(({ key }) => key === "false_edges" || all.some((row) => row[key] !== null));
  offer("measure", measures.map(({ key, label }) => [key, label]), measures.some(({ key }) => key === "mcc") ? "mcc" : "false_edges");
  const measure = measures.find(({ key }) => key === byId("measure").value);
  byId("meaning").textContent = measure.help;
  byId("held").textContent = `Conditions: ${byId("conditions").value}`;

  const bars = (own) => ({ type: "bar", x: own.map((row) => topologyName(row.topology)), ...means(own, measure.key, INK) });
  plot(byId("bars"), byMethod(setting, bars), { showlegend: true, xaxis: { type: "category" }, yaxis: { title: { text: measure.label } } });
  drawCurves(setting);
  drawGrowth(sameZeros, measure);
  drawTable(all, measures, measure);
}

const failed = total(DATA.summary, "failed");
const replicates = DATA.summary.map((row) => row.replicates + row.failed);
facts(byId("facts"), [
  ["Settings", new Set(DATA.summary.map((row) => [row.conditions, row.topology, row.n_samples, row.zero_inflation].join())).size],
  ["Methods", distinct(DATA.summary, "method").length],
  ["Replicates", [...new Set([Math.min(...replicates), Math.max(...replicates)])].join(" to ")],
  ["Runs", total(DATA.summary, "replicates") + failed],
]);
byId("failed").hidden = byId("failures").hidden = !failed;
byId("failed").textContent = `${format(failed)} of the runs failed and are left out of the means. Their errors are at the end of this page.`;
byId("errors").append(...DATA.failures.slice(0, 50).map(({ method, runs, error }) => element("li", {}, `${method}, ${runs} run(s): ${error}`)));
byId("conditions").parentElement.hidden = distinct(DATA.summary, "conditions").length < 2;
byId("means").append(element("p", {}, downloadLink("trials.tsv", "Download every run")));
byId("choices").onchange = draw;
draw();
