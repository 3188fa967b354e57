// The circular layout: each group of nodes on an arc of its own.
import { NODES } from "network/model.js";
import { onCircle } from "shell/painters.js";
import { inOrder, sum } from "shell/values.js";

const HUB_DEPTH = 0.42; // how far from the centre the edges of a group gather

/** The nodes of each group that `keeps` keeps, with their closest kin side by side. */
export function orderedGroups({ key, groups }, keeps) {
  const kin = ({ module, taxon, degree }) =>
    (key === "module" ? [module, taxon, degree] : [taxon, module, degree]).join(" ");
  return groups
    .map((group) => ({
      ...group,
      nodes: group.nodes.filter(keeps).sort((a, b) => inOrder(kin(NODES[a]), kin(NODES[b]))),
    }))
    .filter(({ nodes }) => nodes.length);
}

/** Share a circle among `amounts`, with gaps between. Returns each one's `from` and `to`, and the `step` of 1. */
export function shareCircle(amounts) {
  const gap = amounts.length > 1 ? Math.min(0.035, 0.6 / amounts.length) : 0;
  const step = (2 * Math.PI - gap * amounts.length) / sum(amounts);
  let end = -gap / 2;
  return { step, arcs: amounts.map((amount) => ({ from: end + gap, to: (end += gap + step * amount) })) };
}

/** Return the `places` of the nodes, by index, and the `ring` of their groups. */
export function circleLayout(grouping, isDrawn) {
  const groups = orderedGroups(grouping, isDrawn);
  const { step, arcs } = shareCircle(groups.map(({ nodes }) => nodes.length));
  const [centre, places] = [{ x: 0, y: 0 }, NODES.map(() => ({ x: 0, y: 0 }))];
  const ring = groups.map(({ label, color, nodes }, i) => {
    const { from, to } = arcs[i];
    const hub = onCircle(centre, HUB_DEPTH, (from + to) / 2);
    nodes.forEach((index, k) => {
      const angle = from + (k + 0.5) * step;
      places[index] = { ...onCircle(centre, 1, angle), angle, hub };
    });
    return { label, color, from, to };
  });
  return { places, ring };
}
