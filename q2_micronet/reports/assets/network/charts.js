// The charts of the network's structure.
import { byId } from "shell/dom.js";
import { axis, plot, wholeTicks } from "shell/plot.js";
import { GREY, INK, PALETTE } from "shell/style.js";
import { capitalize, format, shorten } from "shell/text.js";
import { largest, tally } from "shell/values.js";

const ROLE_COLOURS = {
  peripheral: GREY,
  connector: PALETTE[0],
  "module hub": PALETTE[1],
  "network hub": PALETTE[5],
};
const MOST_ROLES_NAMED = 20;

export function plotDegrees(nodes) {
  const counts = tally(nodes.map((node) => node.degree));
  const [x, y] = [0, 1].map((part) => counts.map((pair) => pair[part]));
  return plot(
    byId("degree"),
    [{ type: "bar", x, y, hovertemplate: "%{y} taxa of degree %{x}<extra></extra>" }],
    {
      height: 280,
      xaxis: axis("Degree", wholeTicks(largest(x))),
      yaxis: axis("Taxa", wholeTicks(largest(y))),
    },
  );
}

export function plotCloseness(nodes) {
  const closeness = nodes.filter((node) => node.degree).map((node) => node.closeness);
  return plot(
    byId("closeness"),
    [{ type: "histogram", x: closeness, xbins: { start: 0, size: largest(closeness) / 29.5 } }],
    {
      height: 280,
      bargap: 0.1,
      xaxis: axis("Closeness", { rangemode: "tozero" }),
      yaxis: axis("Taxa"),
    },
  );
}

/** The Zi–Pi plot. Many taxa share a spot, so the names stand in a column, each with a line to its point. */
export async function plotRoles(nodes, bounds, onClick) {
  const connected = nodes.filter((node) => node.degree);
  const traces = Object.entries(ROLE_COLOURS).map(([role, color]) => {
    const members = connected.filter((node) => node.role === role);
    return {
      name: `${capitalize(role)} (${format(members.length)})`,
      mode: "markers",
      x: members.map((node) => node.pi),
      y: members.map((node) => node.zi),
      text: members.map((node) => shorten(node.label, 60)),
      customdata: members.map((node) => node.index),
      marker: { color, size: connected.length > 1000 ? 5 : 8, line: { color: INK, width: 0.4 } },
      hovertemplate: "%{text}<br>Zi %{y:.2f}, Pi %{x:.2f}<extra></extra>",
    };
  });
  const top = largest([bounds.zi + 0.5, ...connected.map((node) => node.zi)]) + 0.4;
  const bottom = -largest([1, ...connected.map((node) => -node.zi)]) - 0.4;
  const isHub = (node) => node.zi > bounds.zi;
  const named = connected
    .filter((node) => node.role !== "peripheral")
    .sort((a, b) => isHub(b) - isHub(a) || b.degree - a.degree)
    .slice(0, MOST_ROLES_NAMED)
    .sort((a, b) => b.zi - a.zi || a.pi - b.pi);
  const row = (top - bottom) / (MOST_ROLES_NAMED + 1);
  let level = top;
  const annotations = named.map((node, i) => {
    level = Math.max(Math.min(node.zi, level - row), bottom + row * (named.length - i));
    const line = { arrowhead: 0, arrowwidth: 0.6, arrowcolor: "#9aa5b1", standoff: 4 };
    const place = { x: node.pi, y: node.zi, ax: 1, ay: level, axref: "x", ayref: "y", xanchor: "left" };
    return { text: shorten(node.label, 28), font: { size: 11 }, ...place, ...line };
  });
  const line = { color: INK, width: 1, dash: "dot" };
  const chart = await plot(byId("roles"), traces, {
    height: 440,
    xaxis: axis("Among-module connectivity (Pi)", {
      range: [-0.04, named.length ? 1.45 : 1],
      tickvals: [0, 0.2, 0.4, 0.6, 0.8, 1],
    }),
    yaxis: axis("Within-module connectivity (Zi)", { range: [bottom, top] }),
    showlegend: true,
    legend: { orientation: "h", y: 1, yanchor: "bottom", font: { size: 12 } },
    shapes: [
      { type: "line", x0: bounds.pi, x1: bounds.pi, y0: bottom, y1: top, line },
      { type: "line", x0: -0.04, x1: 0.95, y0: bounds.zi, y1: bounds.zi, line },
    ],
    annotations,
  });
  chart.on("plotly_click", ({ points }) => onClick(points[0].customdata));
}

export function plotRobustness({ removed: x, random, low, high, degree, betweenness }) {
  const band = { x, mode: "lines", line: { width: 0 }, showlegend: false, hoverinfo: "skip" };
  const curve = (name, y, color, dash) => ({ name, x, y, mode: "lines", line: { color, dash } });
  const traces = [
    { ...band, y: low },
    { ...band, y: high, fill: "tonexty", fillcolor: "rgba(0, 114, 178, 0.15)" },
    curve("At random", random, PALETTE[0], "solid"),
    curve("Highest degree first", degree, PALETTE[5], "dash"),
    curve("Highest betweenness first", betweenness, PALETTE[2], "dot"),
  ];
  return plot(byId("robustness"), traces, {
    height: 440,
    xaxis: axis("Connected taxa removed", { tickformat: ".0%" }),
    yaxis: axis("Connected taxa in the largest piece", { tickformat: ".0%", rangemode: "tozero" }),
    legend: { x: 1, xanchor: "right", y: 1, traceorder: "normal" },
  });
}

export function plotChance(chance) {
  const layout = {
    height: 260,
    showlegend: false,
    bargap: 0.05,
    grid: { rows: 1, columns: 2, pattern: "independent" },
  };
  const traces = chance.flatMap(({ name, observed, random }, i) => {
    const [x, y] = i ? ["x2", "y2"] : ["x", "y"];
    const ends = [-largest([-observed, ...random.map((value) => -value)]), largest([observed, ...random])];
    const size = (ends[1] - ends[0] || 0.1) / 30;
    layout[`xaxis${i ? 2 : ""}`] = axis(capitalize(name), {
      range: [ends[0] - 2 * size, ends[1] + 2 * size],
    });
    layout[`yaxis${i ? 2 : ""}`] = axis(i ? "" : "Random networks");
    const line = { color: PALETTE[5], width: 3 };
    (layout.shapes ??= []).push({
      type: "line",
      xref: x,
      yref: `${y} domain`,
      x0: observed,
      x1: observed,
      y0: 0,
      y1: 1,
      line,
    });
    return {
      type: "histogram",
      name,
      x: random,
      xaxis: x,
      yaxis: y,
      xbins: { start: ends[0] - size / 2, size },
      marker: { color: "#9aa5b1" },
    };
  });
  return plot(byId("chance"), traces, layout, { name: "against-random" });
}
