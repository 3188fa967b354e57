// Draws one or more networks and their legend on a painter. Nothing here listens to the mouse.
import { INK, PALETTE, textWidth } from "shell/style.js";
import { shorten } from "shell/text.js";

const LABEL_SIZE = 11;
const LABEL_SIDES = [
  [1, 0],
  [-1, 0],
  [0, -1],
  [0, 1],
  [1, -1],
  [-1, -1],
  [1, 1],
  [-1, 1],
];
const CROWDED_LABELS = 100;
const LEGEND_SIZE = 12;
const LEGEND_ROW = 18;
const PANEL_TITLE = 28;
const PANEL_MARGIN = 28;
const FADED = 0.12;

/** Turn a legend's groups into rows, and measure them. */
export function legendRows(legend) {
  const rows = legend.flatMap(({ title, items }) => [{ label: title, heading: true }, ...items]);
  const short = rows.map((row) => ({ ...row, label: shorten(row.label, 30) }));
  const widths = short.map(({ label }) => textWidth(label, LEGEND_SIZE, "bold") + 48);
  return { rows: short, width: Math.max(0, ...widths) };
}

export function drawLegend(painter, rows, x) {
  let y = 6;
  for (const row of rows) {
    const step = Math.max(LEGEND_ROW, 2 * (row.radius ?? 0) + 4) + (row.heading ? 10 : 0);
    const middle = row.heading ? y + step - LEGEND_ROW / 2 : y + step / 2;
    y += step;
    if (row.dash) painter.line({ x: x + 8, y: middle }, { x: x + 32, y: middle }, { width: 2, ...row });
    else if (!row.heading)
      painter.circle({ x: x + 20, y: middle, radius: row.radius ?? 6 }, row.color, nodeOutline(6));
    painter.text(
      row.label,
      x + (row.heading ? 8 : 38),
      middle + 4,
      LEGEND_SIZE,
      row.heading ? "bold" : "normal",
    );
  }
}

const nodeOutline = (radius) => ({ color: "#3e4c59", width: Math.min(0.6, radius / 8) });
export const panelColumns = (count) => (count === 4 ? 2 : Math.min(count, 3));

/** Give each panel its box, and the one scale and centre at which every panel's nodes fit. */
export function framePanels(panels, width, height) {
  const columns = panelColumns(panels.length);
  const top = panels.some(({ title }) => title) ? PANEL_TITLE : 0;
  const size = { width: width / columns, height: height / Math.ceil(panels.length / columns) - top };
  const boxes = panels.map((_, i) => ({
    x: (i % columns) * size.width,
    y: Math.floor(i / columns) * (size.height + top) + top,
    ...size,
  }));
  const nodes = panels.flatMap((panel) => panel.nodes).filter((node) => !node.hidden);
  const [across, down] = ["x", "y"].map((axis) => {
    const low = nodes.reduce((least, node) => Math.min(least, node[axis]), Infinity);
    const high = nodes.reduce((most, node) => Math.max(most, node[axis]), -Infinity);
    return nodes.length ? { middle: (low + high) / 2, span: high - low } : { middle: 0, span: 0 };
  });
  const fit = Math.min(
    (size.width - 4 * PANEL_MARGIN) / across.span,
    (size.height - 2 * PANEL_MARGIN) / down.span,
  );
  const scale = Number.isFinite(fit) ? Math.abs(fit) * Math.min(1, 0.25 + nodes.length / 30) : 1;
  return { boxes, scale, x: across.middle, y: down.middle };
}

/** Place a panel's nodes in its box. The camera's x and y are a shift in pixels. */
export function project(nodes, frame, box, camera) {
  const scale = frame.scale * camera.zoom;
  const growth = Math.min(camera.zoom ** 0.4, 3);
  return nodes.map((node) => ({
    x: box.x + box.width / 2 + camera.x + (node.x - frame.x) * scale,
    y: box.y + box.height / 2 + camera.y + (node.y - frame.y) * scale,
    radius: (node.radius ?? 5) * growth,
  }));
}

export const isInside = ({ x, y }, box) =>
  x >= box.x && x <= box.x + box.width && y >= box.y && y <= box.y + box.height;
const missesBox = (a, b, box) =>
  Math.max(a.x, b.x) < box.x ||
  Math.min(a.x, b.x) > box.x + box.width ||
  Math.max(a.y, b.y) < box.y ||
  Math.min(a.y, b.y) > box.y + box.height;

/** Draw one network. With a selected or some marked nodes, the rest fades. */
export function drawPanel(painter, { nodes, edges }, points, box, { selected, marked, labels }) {
  const touches = (edge) => edge.source === selected || edge.target === selected;
  const lit =
    selected === null
      ? marked
      : new Set([selected, ...edges.filter(touches).flatMap((e) => [e.source, e.target])]);
  for (const edge of edges) {
    const [from, to] = [points[edge.source], points[edge.target]];
    if (missesBox(from, to, box)) continue;
    const opacity = edge.opacity ?? 0.75;
    painter.line(from, to, edge, !lit ? opacity : touches(edge) ? 1 : FADED * opacity);
  }
  const shown = [...nodes.keys()].filter((i) => !nodes[i].hidden && isInside(points[i], box));
  shown.sort((a, b) => (b === selected) - (a === selected) || points[b].radius - points[a].radius);
  for (const i of shown) {
    const outline = i === selected ? { color: INK, width: 2.5 } : nodeOutline(points[i].radius);
    painter.circle(points[i], nodes[i].color ?? PALETTE[0], outline, !lit || lit.has(i) ? 1 : FADED);
  }
  const named = shown.filter((i) => !lit || lit.has(i)).map((i) => ({ ...points[i], label: nodes[i].label }));
  drawLabels(painter, named, box, lit ? Math.max(labels, CROWDED_LABELS) : labels);
}

/**
 * Name up to `most` nodes, in order, each where it covers no other name and as few nodes as it can.
 * Unless many names are asked for, only the very first nodes may have theirs written over another node.
 */
function drawLabels(painter, nodes, box, most) {
  const overlap = (a, b) =>
    a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
  const discs = nodes
    .filter(({ radius }) => radius > 3)
    .map((node) => ({
      node,
      x: node.x - node.radius - 3,
      y: node.y - node.radius,
      width: 2 * node.radius + 6,
      height: 2 * node.radius,
    }));
  const taken = [];
  nodes
    .filter((node) => node.label)
    .slice(0, 5 * most)
    .forEach((node, rank) => {
      if (taken.length === most) return;
      const { x, y, radius, label } = node;
      const text = shorten(label, 32);
      const [width, height, gap] = [textWidth(text, LABEL_SIZE) + 2, LABEL_SIZE + 1, radius + 1];
      const [best] = LABEL_SIDES.map(([across, down]) => {
        const reach = across && down ? 0.7 * gap : gap;
        return {
          x: x + across * reach + ((across - 1) * width) / 2,
          y: y + down * reach + ((down - 1) * height) / 2,
          width,
          height,
        };
      })
        .filter((place) => isInside(place, box) && isInside({ x: place.x + width, y: place.y + height }, box))
        .filter((place) => !taken.some((other) => overlap(place, other)))
        .map((place) => ({
          ...place,
          covered: discs.filter((disc) => disc.node !== node && overlap(place, disc)).length,
        }))
        .sort((a, b) => a.covered - b.covered);
      if (!best || (best.covered && most < CROWDED_LABELS && rank >= 3)) return;
      const margin = most < CROWDED_LABELS ? 8 : 1;
      taken.push({
        x: best.x - margin,
        y: best.y - margin,
        width: width + 2 * margin,
        height: height + 2 * margin,
      });
      painter.text(text, best.x + 1, best.y + LABEL_SIZE - 1, LABEL_SIZE);
    });
}
