// The charts of the network's structure.
import { ROLES } from "network/encodings.js";
import { NODES, NOUNS, OWN_SETTINGS } from "network/model.js";
import { byId, DATA } from "shell/dom.js";
import { axis, bars, plot, wholeTicks } from "shell/plot.js";
import { INK, PALETTE, textWidth } from "shell/style.js";
import { capitalize, counted, format, shorten, stated } from "shell/text.js";
import { hasColumn, known, largest, smallest, tally } from "shell/values.js";

const MOST_ROLES_NAMED = 20;
const SAVED = { settings: OWN_SETTINGS };

export function plotDegrees() {
  const kinds = DATA.directed
    ? [
        ["in_degree", "In"],
        ["out_degree", "Out"],
      ]
    : [["degree", "Degree"]];
  const traces = kinds.map(([key, name]) => {
    const counts = tally(NODES.map((node) => node[key]));
    const [x, y] = [0, 1].map((part) => counts.map((pair) => pair[part]));
    return { type: "bar", name, x, y, hovertemplate: "%{y} of degree %{x}<extra></extra>" };
  });
  const xaxis = axis("Degree", wholeTicks(largest(traces.flatMap(({ x }) => x))));
  plot(byId("degree"), traces, { height: 280, xaxis, yaxis: axis(NOUNS.many) }, SAVED);
}

export function plotCloseness() {
  const closeness = NODES.filter((node) => node.degree).map((node) => node.closeness);
  const trace = bars(closeness, 0, largest(closeness) || 1, 30, PALETTE[0]);
  const axes = { xaxis: axis("Closeness"), yaxis: axis(NOUNS.many) };
  plot(byId("closeness"), [trace], { height: 280, ...axes }, { ...SAVED, note: "Taxa without edges are left out." });
}

/** The Zi–Pi plot. Many taxa share a spot, so the names stand in a column, each with a line to its point. */
export function plotRoles(reveal) {
  const bounds = DATA.roles;
  const traces = [...ROLES.groups].reverse().map(({ label, color, nodes }) => {
    const members = nodes.map((index) => NODES[index]);
    return {
      name: label,
      mode: "markers",
      x: members.map((node) => node.pi),
      y: members.map((node) => node.zi),
      text: members.map((node) => shorten(node.label, 60)),
      customdata: nodes,
      marker: { color, size: NODES.length > 1000 ? 5 : 8, line: { color: INK, width: 0.4 } },
      hovertemplate: "%{text}<br>Zi %{y:.2f}, Pi %{x:.2f}<extra></extra>",
    };
  });
  const top = largest([bounds.zi + 0.5, ...NODES.map((node) => node.zi)]) + 0.4;
  const bottom = smallest([-1, ...NODES.map((node) => node.zi)]) - 0.4;
  const isHub = (node) => node.zi > bounds.zi;
  const named = NODES.filter((node) => node.role !== "peripheral")
    .sort((a, b) => isHub(b) - isHub(a) || b.degree - a.degree)
    .slice(0, MOST_ROLES_NAMED)
    .sort((a, b) => b.zi - a.zi || a.pi - b.pi);
  const nameOf = ({ label, role_confidence: share }) =>
    shorten(label, 30) + (known(share) ? `, ${Math.round(100 * share)}%` : "");
  const row = (top - bottom) / (MOST_ROLES_NAMED + 1);
  let level = top;
  const annotations = named.map((node, i) => {
    level = Math.max(Math.min(node.zi, level - row), bottom + row * (named.length - i));
    const line = { arrowhead: 0, arrowwidth: 0.6, arrowcolor: "#9aa5b1", standoff: 4 };
    const place = { x: node.pi, y: node.zi, ax: 1, ay: level, axref: "x", ayref: "y", xanchor: "left" };
    return { text: nameOf(node), font: { size: 11 }, ...place, ...line };
  });
  const line = { color: INK, width: 1, dash: "dot" };
  const layout = {
    height: 500,
    margin: { r: 20 + largest([0, ...named.map((node) => textWidth(nameOf(node), 11))]) },
    xaxis: axis("Among-module connectivity (Pi)", { range: [-0.04, 1.01] }),
    yaxis: axis("Within-module connectivity (Zi)", { range: [bottom, top] }),
    showlegend: true,
    shapes: [
      { type: "line", x0: bounds.pi, x1: bounds.pi, y0: bottom, y1: top, line },
      { type: "line", x0: -0.04, x1: 0.95, y0: bounds.zi, y1: bounds.zi, line },
    ],
    annotations,
  };
  const sure = hasColumn(named, "role_confidence") ? " After a name is the confidence in its role." : "";
  const note = `Dotted lines are the bounds of the roles: Zi ${bounds.zi} and Pi ${bounds.pi}.${sure}`;
  plot(byId("roles"), traces, layout, { ...SAVED, note, onClick: (point) => reveal({ node: point.customdata }) });
}

export function plotRobustness({ removed: x, random, low, high, degree, betweenness }) {
  const edge = { x, mode: "lines", line: { width: 0 }, hoverinfo: "skip" };
  const curve = (name, y, color, dash) => ({ name, x, y, mode: "lines", line: { color, dash } });
  const traces = [
    { ...edge, y: low, showlegend: false },
    { ...edge, y: high, fill: "tonexty", fillcolor: "rgba(0, 114, 178, 0.15)", name: "90% of random orders" },
    curve("At random", random, PALETTE[0], "solid"),
    curve("Highest degree first", degree, PALETTE[5], "dash"),
    curve("Highest betweenness first", betweenness, PALETTE[2], "dot"),
  ];
  const xaxis = axis("Connected taxa removed", { tickformat: ".0%" });
  const yaxis = axis("Connected taxa in the largest piece", { tickformat: ".0%", rangemode: "tozero" });
  plot(byId("robustness"), traces, { height: 440, xaxis, yaxis, legend: { traceorder: "normal" } }, SAVED);
}

export function plotChance(chance) {
  const layout = { height: 290, showlegend: true, grid: { rows: 1, columns: 2, pattern: "independent" } };
  const counts = chance.map(({ observed, random }) => {
    const [low, high] = [smallest([observed, ...random]), largest([observed, ...random])];
    const margin = (high - low || 0.1) / 20;
    return bars(random, low - margin, high + margin, 33, "#9aa5b1");
  });
  const top = 1.05 * largest(counts.flatMap(({ y }) => y));
  const traces = chance.flatMap(({ name, observed }, i) => {
    const number = i ? i + 1 : "";
    const panel = { xaxis: `x${number}`, yaxis: `y${number}`, showlegend: !i };
    layout[`xaxis${number}`] = axis(capitalize(name));
    layout[`yaxis${number}`] = axis(i ? "" : "Random networks", { range: [0, top] });
    const line = { mode: "lines", x: [observed, observed], y: [0, top], line: { color: PALETTE[5], width: 3 } };
    return [
      { ...counts[i], ...panel, name: "Random networks" },
      { ...line, ...panel, name: "This network" },
    ];
  });
  const results = chance.map(({ name, observed, p }) => `${capitalize(name)} ${format(observed)}, ${stated("p", p)}`);
  const note = `${results.join("; ")}, against ${counted(chance[0].random.length, "random network")}.`;
  plot(byId("chance"), traces, layout, { ...SAVED, note, name: "against-random" });
}
