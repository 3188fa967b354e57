// Writes nodes' names where they can be read.
import { isInside } from "shell/figure.js";
import { textWidth } from "shell/style.js";
import { shorten } from "shell/text.js";

const SIZE = 11;
const SIDES = [
  [1, 0],
  [-1, 0],
  [0, -1],
  [0, 1],
  [1, -1],
  [-1, -1],
  [1, 1],
  [-1, 1],
];
export const MANY_LABELS = 100;
export const RADIAL_LETTERS = 28;

const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
const grown = ({ x, y, width, height }, by) => ({
  x: x - by,
  y: y - by,
  width: width + 2 * by,
  height: height + 2 * by,
});

/**
 * Name up to `most` nodes, in order, each where it covers no other name and as few nodes as it can.
 * Unless many names are asked for, only the first nodes may have theirs written over another node.
 */
export function drawLabels(painter, nodes, box, most) {
  const discs = nodes
    .filter(({ radius }) => radius > 2)
    .map((node) => ({ node, ...grown({ ...node, width: 0, height: 0 }, node.radius) }));
  const taken = [];
  const sparing = most < MANY_LABELS;
  for (const [rank, node] of nodes
    .filter(({ label }) => label)
    .slice(0, 5 * most)
    .entries()) {
    if (taken.length === most) return;
    const text = shorten(node.label, 36);
    const [width, height] = [textWidth(text, SIZE) + 2, SIZE + 1];
    const places = SIDES.map(([across, down]) => {
      const reach = (node.radius + 1) * (across && down ? 0.7 : 1);
      const x = node.x + across * reach + ((across - 1) * width) / 2;
      return { x, y: node.y + down * reach + ((down - 1) * height) / 2, width, height };
    });
    const [best] = places
      .filter((place) => isInside(place, box) && isInside({ x: place.x + width, y: place.y + height }, box))
      .filter((place) => !taken.some((other) => overlap(place, other)))
      .map((place) => ({
        ...place,
        covered: discs.filter((disc) => disc.node !== node && overlap(place, disc)).length,
      }))
      .sort((a, b) => a.covered - b.covered);
    if (!best || (best.covered && sparing && rank >= most / 4)) continue;
    taken.push(grown(best, sparing ? 6 : 1));
    painter.text(text, { x: best.x + 1, y: best.y + height / 2 }, { size: SIZE, halo: true });
  }
}

/** Name up to `most` of the [{label, angle}], in order, around a circle. */
export function drawRadialLabels(painter, items, centre, radius, most, size = 10) {
  const taken = [];
  const isFree = (angle) => taken.every((other) => Math.cos(angle - other) < Math.cos(size / radius));
  for (const { label, angle } of items) {
    if (taken.length === most || !label || !isFree(angle)) continue;
    taken.push(angle);
    painter.radialText(shorten(label, RADIAL_LETTERS), centre, radius, angle, { size });
  }
}
