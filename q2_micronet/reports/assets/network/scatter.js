// The samples behind one edge.
import { pairName } from "network/model.js";
import { EDGE_COLUMNS } from "network/tables.js";
import { byId, DATA } from "shell/dom.js";
import { axis, plot } from "shell/plot.js";
import { PALETTE } from "shell/style.js";
import { cellText } from "shell/table.js";
import { counted, format, percent, shorten } from "shell/text.js";
import { distinct, inOrder, known, largest, smallest } from "shell/values.js";

const MARKER = { color: PALETTE[0], size: 6, opacity: 0.55 };
// Multiples of these two fill a square evenly.
export const ACROSS = 0.7548776662;
export const UP = 0.569840291;

/** A repeatable number from -0.5 to 0.5, to spread samples that would hide each other. */
const jitter = (sample, step) => ((sample * step) % 1) - 0.5;

/** Shares of a sample go on a log scale, with the samples that lack the taxon in a strip before it. */
function abundanceAxis(title, shares, step) {
  const logs = shares.filter(Boolean).map(Math.log10);
  const [low, high] = logs.length ? [Math.floor(smallest(logs)), Math.ceil(largest(logs))] : [-1, 0];
  const strip = Math.max(high - low, 1) / 10;
  const powers = Array.from({ length: high - low + 1 }, (_, i) => low + i);
  const ticks = [
    ...(shares.includes(0) ? [[low - 1.5 * strip, "Absent"]] : []),
    ...powers.map((p) => [p, `${Number((100 * 10 ** p).toPrecision(1))}%`]),
  ];
  return {
    places: shares.map((share, i) =>
      share === 0 ? low + strip * (jitter(i, step) - 1.5) : share && Math.log10(share),
    ),
    texts: shares.map(percent),
    layout: axis(title, { tickvals: ticks.map(([at]) => at), ticktext: ticks.map(([, text]) => text) }),
  };
}

/** Numbers go on a plain axis. Categories, and numbers that take two values only, are spread in strips. */
export function valueAxis(title, values, step) {
  const [levels, texts] = [distinct(values.filter(known)).sort(inOrder), values.map(format)];
  if (typeof levels[0] === "number" && levels.length > 2) return { places: values, texts, layout: axis(title) };
  const places = values.map((value, i) => (known(value) ? levels.indexOf(value) + 0.5 * jitter(i, step) : null));
  return { places, texts, layout: axis(title, { tickvals: [...levels.keys()], ticktext: levels.map(format) }) };
}

function axisOf({ index, label }, step) {
  const { values, shares } = DATA.values.nodes[index];
  return (shares ? abundanceAxis : valueAxis)(shorten(label, 50), values, step);
}

let current = null;

/** Plot the two ends of `edge` against each other, or ask for an edge. */
export function plotScatter(edge) {
  if (!DATA.values || edge === current) return;
  current = edge;
  const container = byId("scatter");
  const lacking = edge ? [edge.from, edge.to].filter(({ index }) => !DATA.values.nodes[index]) : [];
  const { samples, total } = DATA.values;
  const count =
    samples.length < total ? `${format(samples.length)} of the ${format(total)} samples` : counted(total, "sample");
  let text = `${count}, as observed. The edge was found after adjustments that this plot does not show.`;
  if (!edge) text = "Click an edge in the drawing, the heat map or the table.";
  else if (lacking.length) text = `visualize was given no values of ${lacking.map(({ label }) => label).join(" or ")}.`;
  container.hidden = false;
  container.querySelector("p").textContent = text;
  for (const part of container.querySelectorAll(":scope > div")) part.hidden = !edge || lacking.length > 0;
  if (!edge || lacking.length) return;
  const [x, y] = [axisOf(edge.from, ACROSS), axisOf(edge.to, UP)];
  const trace = {
    name: "One sample",
    mode: "markers",
    x: x.places,
    y: y.places,
    marker: MARKER,
    hoverinfo: "text",
    text: samples.map((id, i) => `${id}\n${x.texts[i]}, ${y.texts[i]}`),
  };
  const figures = EDGE_COLUMNS.filter(({ key }) => ["shape", "weight", "q_value"].includes(key) && known(edge[key]));
  const note = `${figures.map((column) => `${column.label}: ${cellText(column, edge)}`).join("; ")}. ${text}`;
  const layout = { height: 460, showlegend: true, xaxis: x.layout, yaxis: y.layout };
  plot(container, [trace], layout, { settings: [pairName(edge)], note });
}
