// The samples behind one edge.
import { pairName } from "network/model.js";
import { describeEdge } from "network/tables.js";
import { abundanceAxis, trendOf, valueAxis } from "shell/axes.js";
import { byId, command, DATA, remark } from "shell/dom.js";
import { plot } from "shell/plot.js";
import { PALETTE } from "shell/style.js";
import { counted, format, shorten } from "shell/text.js";
import { isTaxon, known } from "shell/values.js";

const MARKER = { color: PALETTE[0], size: 6, opacity: 0.55 };

/** Return the command that would give the page the values of both ends of `edge`, or null if it has them. */
export function askForValues({ from, to }) {
  const lacking = [from, to].filter(({ index }) => !DATA.values?.nodes[index]);
  if (!lacking.length) return null;
  const names = lacking.map(({ label }) => label).join(" or ");
  const inputs = [
    [from, to].some(isTaxon) && "--i-table table.qza",
    ![from, to].every(isTaxon) && "--m-measurements-file metadata.tsv",
  ].filter(Boolean);
  return [
    remark(`This page has no values of ${names}. To plot the samples, give the files that hold them:`),
    command(`qiime micronet visualize --i-network network.qza ${inputs.join(" ")} --o-visualization network.qzv`),
  ];
}

function axisOf({ index, label, kind }, seed) {
  const { values, shares } = DATA.values.nodes[index];
  // The node of one level has the values of its whole column.
  const title = kind === "variable" && typeof values.find(known) === "string" ? label.split("=")[0] : label;
  return (shares ? abundanceAxis : valueAxis)(shorten(title, 50), values, seed);
}

let current = null;

/** Plot the two ends of `edge` against each other, or ask for an edge. */
export function plotScatter(edge) {
  if (!DATA.values || edge === current) return;
  current = edge;
  const container = byId("scatter");
  container.hidden = Boolean(edge && askForValues(edge));
  const { samples, total } = DATA.values;
  const count =
    samples.length < total ? `${format(samples.length)} of the ${format(total)} samples` : counted(total, "sample");
  const text = `${count}, as observed. The edge was found after adjustments that this plot does not show.`;
  container.querySelector("p").textContent = edge ? text : "Click an edge in the drawing, the heat map or the table.";
  for (const part of container.querySelectorAll(":scope > div")) part.hidden = !edge;
  if (!edge || container.hidden) return;
  // Categories go across, where each can have its mean.
  const [x, y] = [axisOf(edge.from, 1), axisOf(edge.to, 2)].sort((a, b) => b.levels - a.levels);
  const trace = {
    name: "One sample",
    mode: "markers",
    x: x.places,
    y: y.places,
    marker: MARKER,
    hoverinfo: "text",
    text: samples.map((id, i) => `${id}\n${x.texts[i]}, ${y.texts[i]}`),
  };
  const note = `${describeEdge(edge)}. ${text}`;
  const layout = { height: 460, showlegend: true, xaxis: x.layout, yaxis: y.layout };
  plot(container, [trace, ...trendOf(x, y)], layout, { settings: [pairName(edge)], note });
}
