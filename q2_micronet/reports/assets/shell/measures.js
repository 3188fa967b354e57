// The measures of accuracy that the pages of `evaluate` and `benchmark` show.
import { element } from "shell/dom.js";
import { GREY } from "shell/style.js";

export const MEASURES = [
  { key: "auc", label: "AUC", help: "Area under the ROC curve: 0.5 is chance, 1 is perfect." },
  { key: "average_precision", label: "Average precision", help: "Area under the precision–recall curve: chance is the share of pairs that are true edges." },
  { key: "mcc", label: "MCC", help: "Matthews correlation of the reported edges with the true ones: 0 is chance, 1 is perfect." },
  { key: "edges", label: "Edges", help: "Pairs that pass the method's cut." },
  { key: "false_edges", label: "False edges", help: "Reported edges that are not in the truth." },
  { key: "false_share", label: "False share", help: "The share of the reported edges that are false." },
  { key: "recall", label: "Recall", help: "The share of the true edges that were reported." },
  { key: "sign_accuracy", label: "Sign accuracy", help: "Of the true positive or negative edges reported, the share with the right sign." },
  { key: "u_shaped_recall", label: "U-shaped recall", help: "The share of the true U-shaped edges that were reported." },
];

/** Define the given measures in a list. */
export function explainMeasures(container, measures) {
  container.replaceChildren(...measures.map(({ label, help }) => element("li", {}, element("b", {}, `${label}. `), help)));
}

export const chanceLine = (y) => ({
  x: [0, 1], y, mode: "lines", line: { color: GREY, dash: "dot", width: 1.5 }, showlegend: false, hoverinfo: "skip",
});
export const shareAxis = (text) => ({ title: { text }, range: [-0.01, 1.02] });
export const ROC_AXES = { xaxis: shareAxis("False positive rate"), yaxis: shareAxis("True positive rate") };
