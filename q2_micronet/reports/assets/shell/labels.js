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
const PAST_ARROWHEADS = 15; // how much further out a name may stand, where there are arrows
export const MANY_LABELS = 100;
export const RADIAL_LETTERS = 28;

const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
const grown = ({ x, y, width, height }, by) => ({
  x: x - by,
  y: y - by,
  width: width + 2 * by,
  height: height + 2 * by,
});

/** The boxes in which a node's name could stand, `gap` away from it. */
function placesAround({ x, y, radius }, width, height, gap) {
  return SIDES.map(([across, down]) => {
    const reach = (radius + gap) * (across && down ? 0.7 : 1);
    const left = x + across * reach + ((across - 1) * width) / 2;
    return { x: left, y: y + down * reach + ((down - 1) * height) / 2, width, height };
  });
}

/**
 * Name up to `most` nodes, in order, each where it covers no other name, no box in `avoid`, and as few nodes as it
 * can. Unless many names are asked for, only the first nodes may have theirs written over another node. With a
 * set of indexes in `only`, just those are named, even over another name. Returns the nodes that were named.
 */
export function drawLabels(painter, nodes, box, most, { avoid, only }) {
  const discs = nodes
    .filter(({ radius }) => radius > 2)
    .map((node) => ({ node, ...grown({ ...node, width: 0, height: 0 }, node.radius) }));
  const taken = [];
  const sparing = most < MANY_LABELS && !only;
  const candidates = nodes.filter(({ label, index }) => label && (only?.has(index) ?? true)).slice(0, 5 * most);
  for (const [rank, node] of candidates.entries()) {
    if (taken.length === most) break;
    const text = shorten(node.label, 36);
    const [width, height] = [textWidth(text, SIZE) + 2, SIZE + 1];
    const reach = grown({ ...node, width: 0, height: 0 }, node.radius + PAST_ARROWHEADS + width + height);
    const near = avoid.filter((other) => overlap(reach, other));
    const [best] = (near.length ? [1, PAST_ARROWHEADS] : [1])
      .flatMap((gap) => placesAround(node, width, height, gap))
      .filter((place) => isInside(place, box) && isInside({ x: place.x + width, y: place.y + height }, box))
      .filter((place) => !near.some((other) => overlap(place, other)))
      .map((place) => ({ ...place, clashes: taken.some((other) => overlap(place, other)) }))
      .filter(({ clashes }) => only || !clashes)
      .map((place) => ({
        ...place,
        covered: discs.filter((disc) => disc.node !== node && overlap(place, disc)).length,
      }))
      .sort((a, b) => a.clashes - b.clashes || a.covered - b.covered);
    if (!best || (best.covered && sparing && rank >= most / 4)) continue;
    taken.push({ node, ...grown(best, sparing ? 6 : 1) });
    painter.text(text, { x: best.x + 1, y: best.y + height / 2 }, { size: SIZE, halo: true });
  }
  return taken.map(({ node }) => node);
}

/** Name up to `most` of the [{label, angle}], in order, around a circle. Returns those that were named. */
export function drawRadialLabels(painter, items, centre, radius, most, size = 10) {
  const taken = [];
  const isFree = ({ angle }) => taken.every((other) => Math.cos(angle - other.angle) < Math.cos(size / radius));
  for (const item of items) {
    if (taken.length === most || !item.label || !isFree(item)) continue;
    taken.push(item);
    painter.radialText(shorten(item.label, RADIAL_LETTERS), centre, radius, item.angle, { size });
  }
  return taken;
}
