// The paper's Figure 4c and 4d, and the taxa whose degree differs most.
import { across, colourOf, highest, NAMES, TABLES } from "compare/common.js";
import { byId } from "shell/dom.js";
import { plot } from "shell/plot.js";
import { GREY } from "shell/style.js";
import { shorten } from "shell/text.js";
import { known } from "shell/values.js";

const MOST_CHANGES = 15;

const valuesIn = (network, measure) => TABLES.taxa.map((taxon) => across(taxon, measure)[network]).filter(known);
const LEGEND_ABOVE = { showlegend: true, legend: { orientation: "h", x: 1, xanchor: "right", y: 1, yanchor: "bottom" } };

export function plotDegrees() {
  const most = highest(NAMES.flatMap((_, network) => valuesIn(network, "degree")));
  const traces = NAMES.map((name, network) => {
    const degrees = valuesIn(network, "degree");
    const y = Array(most + 1).fill(0);
    for (const degree of degrees) y[degree] += 1 / degrees.length;
    const kind = NAMES.length * most > 80 ? { mode: "lines" } : { type: "bar" };
    return { ...kind, name: shorten(name, 30), x: [...y.keys()], y, marker: { color: colourOf(network) } };
  });
  const xaxis = { title: { text: "Degree" }, ...(most < 15 && { dtick: 1 }) };
  return plot(byId("degree"), traces, { ...LEGEND_ABOVE, xaxis, yaxis: { title: { text: "Share of taxa" }, rangemode: "tozero" } });
}

export function plotCloseness() {
  const traces = NAMES.map((name, network) => ({
    type: "violin", name, x0: network, y: valuesIn(network, "closeness"), spanmode: "hard", points: false, hoverinfo: "y",
    box: { visible: true, width: 0.12, fillcolor: "#fff" }, line: { color: colourOf(network), width: 1.5 }, width: 0.7,
  }));
  const xaxis = { tickvals: [...NAMES.keys()], ticktext: NAMES.map((name) => shorten(name, 24)), range: [-0.6, NAMES.length - 0.4] };
  return plot(byId("closeness"), traces, { showlegend: false, xaxis, yaxis: { title: { text: "Closeness" } } });
}

export function plotChanges() {
  const differing = TABLES.taxa.filter((taxon) => taxon.degree_difference);
  const taxa = differing.sort((a, b) => b.degree_difference - a.degree_difference).slice(0, MOST_CHANGES);
  byId("changes").hidden = !taxa.length;
  const degrees = taxa.map((taxon) => across(taxon, "degree"));
  const spans = {
    mode: "lines", showlegend: false, hoverinfo: "skip", line: { color: GREY, width: 3 },
    x: degrees.flatMap((own) => [Math.min(...own.filter(known)), Math.max(...own), null]),
    y: degrees.flatMap((_, row) => [row, row, null]),
  };
  // Later dots are smaller, so that equal degrees do not hide each other.
  const dots = NAMES.map((name, network) => ({
    mode: "markers", name: shorten(name, 30), x: degrees.map((own) => own[network]), y: [...taxa.keys()], hoverinfo: "x+name",
    marker: { color: colourOf(network), size: NAMES.length === 2 ? 12 : 15 - (8 * network) / (NAMES.length - 1) },
  }));
  const yaxis = { tickvals: [...taxa.keys()], ticktext: taxa.map(({ label }) => shorten(label, 40)), range: [taxa.length - 0.4, -0.6] };
  const xaxis = { title: { text: "Degree" }, ...(highest(degrees.flat()) < 15 && { dtick: 1 }) };
  return plot(byId("changes"), [spans, ...dots], { ...LEGEND_ABOVE, height: 110 + 21 * taxa.length, xaxis, yaxis });
}
