// The paper's Figure 4c and 4d, and the taxa whose degree differs most.
import { across, colourOf, NAMES, SAVED, TABLES } from "compare/common.js";
import { byId } from "shell/dom.js";
import { axis, plot, wholeTicks } from "shell/plot.js";
import { GREY } from "shell/style.js";
import { shorten } from "shell/text.js";
import { known, largest, smallest } from "shell/values.js";

const MOST_CHANGES = 15;

const valuesIn = (network, measure) => TABLES.taxa.map((taxon) => across(taxon, measure)[network]).filter(known);

export function plotDegrees() {
  const most = largest([0, ...NAMES.flatMap((_, network) => valuesIn(network, "degree"))]);
  const traces = NAMES.map((name, network) => {
    const degrees = valuesIn(network, "degree");
    const y = Array(most + 1).fill(0);
    for (const degree of degrees) y[degree] += 1 / degrees.length;
    const kind = NAMES.length * most > 80 ? { mode: "lines" } : { type: "bar" };
    return { ...kind, name: shorten(name, 30), x: [...y.keys()], y, marker: { color: colourOf(network) } };
  });
  const axes = { xaxis: axis("Degree", wholeTicks(most)), yaxis: axis("Share of taxa", { rangemode: "tozero" }) };
  plot(byId("degree"), traces, { showlegend: true, ...axes }, SAVED);
}

export function plotCloseness() {
  const traces = NAMES.map((name, network) => ({
    type: "violin",
    name,
    x0: network,
    y: valuesIn(network, "closeness"),
    hoverinfo: "y",
    spanmode: "hard",
    points: false,
    width: 0.7,
    box: { visible: true, width: 0.12, fillcolor: "#fff" },
    line: { color: colourOf(network), width: 1.5 },
  }));
  const ticktext = NAMES.map((name) => shorten(name, 24));
  const xaxis = { tickvals: [...NAMES.keys()], ticktext, range: [-0.6, NAMES.length - 0.4] };
  const note = `Boxes are the median and the quartiles of the taxa. ${SAVED.note}`.trim();
  plot(byId("closeness"), traces, { showlegend: false, xaxis, yaxis: axis("Closeness") }, { ...SAVED, note });
}

export function plotChanges() {
  const differing = TABLES.taxa.filter((taxon) => taxon.degree_difference);
  const taxa = differing.sort((a, b) => b.degree_difference - a.degree_difference).slice(0, MOST_CHANGES);
  byId("changes").hidden = !taxa.length;
  if (!taxa.length) return;
  const degrees = taxa.map((taxon) => across(taxon, "degree"));
  const spans = {
    mode: "lines",
    showlegend: false,
    hoverinfo: "skip",
    line: { color: GREY, width: 3 },
    x: degrees.flatMap((own) => [smallest(own), largest(own), null]),
    y: degrees.flatMap((_, row) => [row, row, null]),
  };
  // Later dots are smaller, so that equal degrees do not hide each other.
  const dots = NAMES.map((name, network) => ({
    mode: "markers",
    name: shorten(name, 30),
    hoverinfo: "x+name",
    x: degrees.map((own) => own[network]),
    y: [...taxa.keys()],
    marker: { color: colourOf(network), size: 15 - (7 * network) / Math.max(NAMES.length - 1, 2) },
  }));
  const ticktext = taxa.map(({ label }) => shorten(label, 40));
  const yaxis = { tickvals: [...taxa.keys()], ticktext, range: [taxa.length - 0.4, -0.6] };
  const xaxis = axis("Degree", wholeTicks(largest(degrees.flat())));
  plot(byId("changes"), [spans, ...dots], { showlegend: true, height: 120 + 21 * taxa.length, xaxis, yaxis }, SAVED);
}
