// The page of `evaluate`.
import { Controls } from "shell/controls.js";
import { byId, DATA, facts, leftOut, remark, warning } from "shell/dom.js";
import { downloadLink } from "shell/download.js";
import { chanceLine, explainMeasures, FORECAST_GAIN, MEASURES, ROC_AXES, shareAxis } from "shell/measures.js";
import { legendEntry, plot, singleOut } from "shell/plot.js";
import { INK, LINE_PALETTE } from "shell/style.js";
import { DataTable, present } from "shell/table.js";
import { counted, fixed, shorten } from "shell/text.js";

const networks = DATA.scores.map((scores, i) => ({ ...scores, ...DATA.networks[i] }));
const trueEdges = networks[0].true_edges;
const measures = present([...MEASURES, FORECAST_GAIN], networks);
const unknownFate = DATA.ignoresUnknown ? "their edges are ignored" : "their edges count as false";

function notice(applies, text) {
  const names = networks.filter(applies).map(({ network }) => network);
  if (names.length) byId("notices").append(warning(`${names.join(", ")}: ${text}`));
}

/** A line and a dot for each network. `line` and `dot` give their coordinates. */
function traces(line, dot) {
  const marker = { size: 10, line: { color: "#fff", width: 1 } };
  const own = networks.flatMap((network, i) => {
    const color = LINE_PALETTE[i % LINE_PALETTE.length];
    const common = { name: shorten(network.network, 40), meta: network.network };
    const { shape, ...points } = line(network.curves);
    return [
      { ...common, ...points, mode: "lines", line: { color, shape, width: 2 } },
      { ...common, ...dot(network), mode: "markers", marker: { ...marker, color }, showlegend: false },
    ];
  });
  return [...own, legendEntry("Reported edges", { marker: { ...marker, color: INK } })];
}

const labels = networks.map(({ network }) => network);
const controls = new Controls(byId("choices"), drawCurves);
const { fade, onLegend } = singleOut(controls, labels, drawCurves);

function drawCurves() {
  const layout = { height: 460, showlegend: true };
  const saved = (name, key) => ({
    settings: [`Networks: ${labels.join(", ")}`, ...controls.settings()],
    note:
      `Against ${counted(trueEdges, "true edge")} among ${counted(DATA.pairs, "pair")}. ` +
      `${name}: ${networks.map((scores) => `${scores.network} ${fixed(scores[key])}`).join(", ")}.`,
    onLegend,
  });
  const roc = traces(
    (curves) => ({ x: [0, ...curves.false_positive_rate], y: [0, ...curves.recall] }),
    (scores) => ({ x: [scores.false_edges / (DATA.pairs - trueEdges)], y: [scores.recall] }),
  );
  plot(byId("roc"), [chanceLine([0, 1]), ...fade(roc)], { ...layout, ...ROC_AXES }, saved("AUC", "auc"));
  const precisionRecall = traces(
    ({ recall, precision }) => ({ x: [0, ...recall], y: [precision[0], ...precision], shape: "vh" }),
    (scores) => ({ x: [scores.recall], y: [scores.edges ? 1 - scores.false_share : null] }),
  );
  const chance = trueEdges / DATA.pairs;
  plot(
    byId("precision-recall"),
    [chanceLine([chance, chance]), ...fade(precisionRecall)],
    { ...layout, xaxis: shareAxis("Recall"), yaxis: shareAxis("Precision") },
    saved("Average precision", "average_precision"),
  );
}

facts(byId("facts"), [
  ["Features", DATA.features],
  [DATA.directed ? "Ordered pairs" : "Pairs", DATA.pairs],
  ["True edges", trueEdges],
]);
new DataTable(byId("table"), {
  columns: [{ key: "network", label: "Network" }, ...measures, { key: "scored_pairs", label: "Scored pairs" }],
  rows: DATA.scores,
  download: "scores.tsv",
});
explainMeasures(byId("measures"), measures);
if (DATA.directed)
  byId("notices").append(remark("These networks are directed: an edge is true only if it points the right way."));

const hasCurves = networks[0].auc !== null;
byId("curves").hidden = !hasCurves;
if (hasCurves) {
  notice(
    ({ scored_pairs, edges }) => scored_pairs === edges && edges < DATA.pairs,
    "only the reported edges are ranked, which understates AUC and average precision. " +
      "For whole curves, infer with max_fdr 1, or a baseline with keep_all_pairs.",
  );
  byId("curves").append(downloadLink("curves.tsv", "Download the curves"));
  drawCurves();
} else {
  const why = trueEdges ? "Every pair is an edge of the truth" : "The truth has no edges";
  byId("notices").append(warning(`${why}, so there are no curves.`));
}

notice(
  ({ missing }) => missing.length,
  "some features of the truth are missing, and their true edges count as missed.",
);
notice(({ unknown }) => unknown.length, `some features are not in the truth, and ${unknownFate}.`);
const unmatched = networks
  .flatMap(({ network, missing, unknown }) => [
    { kind: "features", reason: `in the truth, but not in ${network}`, ids: missing },
    { kind: "features", reason: `in ${network}, but not in the truth`, ids: unknown },
  ])
  .filter(({ ids }) => ids.length);
byId("features").hidden = !unmatched.length;
leftOut(byId("unmatched"), unmatched);
