// How edges are drawn, and the legend that says so.
import { HEAVIEST } from "network/model.js";
import { DATA } from "shell/dom.js";
import { crowding } from "shell/network.js";
import { EDGE_STYLES, INK } from "shell/style.js";
import { format } from "shell/text.js";
import { hasColumn, known } from "shell/values.js";

const isWeaker = ({ link }) => known(link) && link !== "direct";
const crosses = ({ from, to }) => from.module !== to.module;

/** Return the `lines` of a drawing of `edges`, their `legend`, and a `note` for the caption. */
export function strokes(edges, circular) {
  // The faintest go first, and so lie below.
  const [between, within] = circular ? [120, 120] : [90, 500];
  const layers = [true, false].flatMap((weaker) => {
    const own = edges.filter((edge) => isWeaker(edge) === weaker);
    const look = (members, uncrowded) => ({ members, weaker, ...crowding(members.length, uncrowded) });
    const [outer, inner] = [look(own.filter(crosses), between), look(own.filter((edge) => !crosses(edge)), within)];
    // A few long edges must not outshine the many within modules.
    return [circular ? outer : { ...outer, opacity: Math.min(outer.opacity, inner.opacity) }, inner];
  });
  const mixed = edges.some(isWeaker) && !edges.every(isWeaker);
  const { thickness } = crowding(edges.length);
  const widthOf = (weight) => (known(weight) ? 0.6 + (2.6 * Math.abs(weight)) / HEAVIEST : 1.4) * thickness;
  const lines = layers.flatMap(({ members, weaker, opacity }) =>
    members.map(({ from, to, shape, weight }) => ({
      ...EDGE_STYLES[shape],
      source: from.index,
      target: to.index,
      arrow: DATA.directed,
      width: widthOf(weight),
      opacity: opacity * (mixed && weaker ? 0.65 : 1),
    })),
  );
  const line = (label, more) => ({ label, color: INK, dash: [], ...more });
  const weights = hasColumn(edges, "weight") ? [HEAVIEST / 4, HEAVIEST / 2, HEAVIEST] : [];
  const shapes = new Set(edges.map(({ shape }) => shape));
  const legend = [
    {
      title: "Association",
      items: Object.keys(EDGE_STYLES)
        .filter((shape) => shapes.has(shape))
        .map((shape) => EDGE_STYLES[shape]),
    },
    {
      title: "Weight, either sign",
      items: weights.map((w) => line(format(Number(w.toPrecision(2))), { width: widthOf(w) })),
    },
    { title: "Link", items: mixed ? [line("Direct"), line("Indirect or undetermined", { opacity: 0.3 })] : [] },
  ];
  const isPaler = (outer, inner) => outer.opacity < inner.opacity && inner.members.length;
  const paler = !circular && [0, 2].some((i) => isPaler(layers[i], layers[i + 1]));
  return { lines, legend, note: paler ? "Edges between modules are paler." : "" };
}
