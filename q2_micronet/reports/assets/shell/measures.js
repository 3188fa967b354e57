// The measures of accuracy that several pages show.
import { element } from "shell/dom.js";
import { percent } from "shell/text.js";

export const MEASURES = [
  { key: "auc", label: "AUC", help: "Area under the ROC curve: 0.5 is chance, 1 is perfect." },
  {
    key: "average_precision",
    label: "Average precision",
    help: "Area under the precision–recall curve: chance is the share of pairs that are true edges.",
  },
  {
    key: "mcc",
    label: "MCC",
    help: "Matthews correlation of the reported edges with the true ones: 0 is chance, 1 is perfect.",
  },
  { key: "edges", label: "Edges", help: "Pairs that pass the method's cut." },
  { key: "false_edges", label: "False edges", help: "Reported edges that are not in the truth." },
  { key: "false_share", label: "False share", help: "The share of the reported edges that are false." },
  { key: "recall", label: "Recall", help: "The share of the true edges that were reported." },
  {
    key: "sign_accuracy",
    label: "Sign accuracy",
    help: "Of the true positive or negative edges reported, the share with the right sign.",
  },
  {
    key: "u_shaped_recall",
    label: "U-shaped recall",
    help: "The share of the true U-shaped edges that were reported.",
  },
];

/** Define the given measures in a list. */
export function explainMeasures(container, measures) {
  const explain = ({ label, help }) => element("li", {}, element("b", {}, `${label}. `), help);
  container.replaceChildren(...measures.map(explain));
}

export const chanceLine = (y) => ({
  name: "Chance",
  x: [0, 1],
  y,
  mode: "lines",
  hoverinfo: "skip",
  legendrank: 2000,
  line: { color: "#7b8794", dash: "dot", width: 1.5 },
});
export const shareAxis = (text) => ({ title: { text }, range: [-0.01, 1.02] });
export const ROC_AXES = { xaxis: shareAxis("False positive rate"), yaxis: shareAxis("True positive rate") };

export const FORECAST_GAIN = {
  key: "forecast_gain",
  label: "Forecast gain",
  format: percent,
  help: "How much less the squared error is at held-out time points than from each taxon's own past",
};
