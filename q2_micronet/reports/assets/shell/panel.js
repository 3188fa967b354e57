// Draws one network in a box. Nothing here listens to the mouse.
import { isInside } from "shell/figure.js";
import { drawLabels, drawRadialLabels, MANY_LABELS } from "shell/labels.js";
import { nodeOutline } from "shell/legend.js";
import { band, isNumeral, onCircle, through } from "shell/painters.js";
import { INK, PALETTE, textWidth } from "shell/style.js";
import { known, largest, smallest } from "shell/values.js";

const FADED = 0.12;
const RING_WIDTH = 15;
const MOST_EDGES_PICKED = 3000; // among more, a click could not tell one from the next

/** The indexes of the nodes that a selection names. */
export const selectedNodes = (selection) => (selection ? (selection.nodes ?? selection.edge ?? [selection.node]) : []);

/** Return the nodes and edges that a selection brings forward, or null if there is none. */
function focusOf(selection, edges) {
  if (!selection) return null;
  const own = new Set(selectedNodes(selection));
  const [first, second] = selection.edge ?? [];
  const holds = ({ source, target }) => {
    if (selection.edge) return source === first && target === second;
    return selection.nodes ? own.has(source) && own.has(target) : own.has(source) || own.has(target);
  };
  const lit = edges.filter(holds);
  const nodes = new Set([...own, ...lit.flatMap(({ source, target }) => [source, target])]);
  return { edges: new Set(lit), nodes, outlined: selection.nodes ? new Set() : own };
}

const between = (from, to, share) => ({ x: from.x + share * (to.x - from.x), y: from.y + share * (to.y - from.y) });

function distanceToSegment(point, from, to) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const along = ((point.x - from.x) * dx + (point.y - from.y) * dy) / (dx * dx + dy * dy || 1);
  const nearest = between(from, to, Math.min(Math.max(along, 0), 1));
  return Math.hypot(point.x - nearest.x, point.y - nearest.y);
}

/** The point a share of the way along a Bézier curve. */
const alongCurve = (points, share) =>
  points.length === 1
    ? points[0]
    : alongCurve(
        points.slice(1).map((to, i) => between(points[i], to, share)),
        share,
      );

export class Panel {
  #network;
  #place;
  #focus;
  #heads = []; // the boxes of the arrowheads that are not faded
  named = new Set(); // the indexes of the nodes whose names were written

  /** `place({x, y})` gives a point's pixels, and `growth` multiplies the nodes' radii. */
  constructor(network, box, place, growth, selection) {
    [this.#network, this.box, this.#place] = [network, box, place];
    this.points = network.nodes.map((node) => ({ ...place(node), radius: (node.radius ?? 5) * growth }));
    this.#focus = focusOf(selection, network.edges);
  }

  /** Write up to `labels` names, or just those of the nodes in `only`. */
  draw(painter, labels, only) {
    const { nodes, edges, ring } = this.#network;
    const [focus, points] = [this.#focus, this.points];
    painter.layer("edges", () => {
      for (const edge of edges) {
        if (!focus?.edges.has(edge)) this.#drawEdge(painter, edge, (edge.opacity ?? 0.75) * (focus ? FADED : 1));
      }
      if (focus) this.#heads = [];
      const opacity = Math.min(1, 0.15 + Math.sqrt(200 / focus?.edges.size));
      const least = focus?.edges.size === 1 ? 3 : 0;
      for (const edge of focus?.edges ?? []) {
        this.#drawEdge(painter, { ...edge, width: Math.max(edge.width ?? 1, least) }, opacity);
      }
    });
    const isLit = (i) => !focus || focus.nodes.has(i);
    const isOutlined = (i) => Boolean(focus?.outlined.has(i));
    const shown = [...nodes.keys()].filter((i) => !nodes[i].hidden && isInside(points[i], this.box));
    shown.sort((a, b) => isLit(a) - isLit(b) || isOutlined(a) - isOutlined(b) || points[b].radius - points[a].radius);
    painter.layer("nodes", () => {
      for (const i of shown) {
        const outline = isOutlined(i)
          ? { color: INK, width: 2.5 }
          : nodeOutline(points[i].radius, isLit(i) ? 1 : FADED);
        painter.mark(points[i], nodes[i].shape, nodes[i].color ?? PALETTE[0], outline);
      }
    });
    const rank = (i) => isOutlined(i) * 2 + Boolean(nodes[i].notable);
    const candidates = shown
      .filter(isLit)
      .sort((a, b) => rank(b) - rank(a))
      .map((index) => ({ ...nodes[index], ...points[index], index }));
    const most = focus && focus.nodes.size < 60 ? Math.max(labels, MANY_LABELS) : labels;
    painter.layer("names", () => {
      const written = ring
        ? this.#drawRing(painter, candidates.filter(({ index }) => only?.has(index) ?? true), most)
        : drawLabels(painter, candidates, this.box, most, { avoid: this.#heads, only });
      this.named = new Set(written.map(({ index }) => index));
    });
  }

  /** Return the node, or else the edge, at a point. */
  find(point) {
    const { nodes, edges } = this.#network;
    const nearest = (items, distanceTo) =>
      items
        .map((item) => [distanceTo(item), item])
        .filter(([far]) => far < 4)
        .sort((a, b) => a[0] - b[0])[0]?.[1];
    const node = nearest(
      [...nodes.keys()].filter((i) => !nodes[i].hidden),
      (i) => {
        const { x, y, radius } = this.points[i];
        const distance = Math.hypot(x - point.x, y - point.y);
        return distance < radius ? distance / radius - 1 : distance - radius;
      },
    );
    if (known(node)) return { hint: nodes[node].hint ?? nodes[node].label, selection: { node } };
    const candidates = edges.length <= MOST_EDGES_PICKED ? edges : [...(this.#focus?.edges ?? [])];
    const edge = nearest(candidates.slice(0, MOST_EDGES_PICKED), (candidate) => {
      const route = this.#route(candidate);
      const steps = route.length === 2 ? route : Array.from({ length: 9 }, (_, i) => alongCurve(route, i / 8));
      return smallest(steps.slice(1).map((to, i) => distanceToSegment(point, steps[i], to)));
    });
    if (!edge) return null;
    const names = [edge.source, edge.target].map((end) => nodes[end].name ?? nodes[end].label);
    return { hint: names.join(edge.arrow ? " → " : " – "), selection: { edge: [edge.source, edge.target] } };
  }

  /** The ends of an edge, with the control points of its curve between them. */
  #route({ source, target, arrow }) {
    const { nodes, ring } = this.#network;
    const [from, to] = [this.points[source], this.points[target]];
    if (ring) {
      // Edges between two groups pass through the same points, and so run in a bundle.
      const [one, other] = [nodes[source], nodes[target]];
      const depth = 0.92 - 0.33 * Math.hypot(one.x - other.x, one.y - other.y);
      const inward = ({ x, y }) => ({ x: x * depth, y: y * depth });
      const controls = one.hub === other.hub ? [inward(one), inward(other)] : [one.hub, other.hub];
      return [from, ...controls.map(this.#place), to];
    }
    if (!arrow) return [from, to];
    // An arrow keeps to its right, clear of one that comes the other way.
    const middle = between(from, to, 0.5);
    return [from, { x: middle.x - 0.1 * (to.y - from.y), y: middle.y + 0.1 * (to.x - from.x) }, to];
  }

  #drawEdge(painter, edge, opacity) {
    const [from, ...rest] = this.#route(edge);
    const [to, stroke] = [rest.at(-1), { ...edge, opacity }];
    if (rest.length === 1) painter.line(from, to, stroke);
    else painter.path(`M${through(from)}${rest.length === 2 ? "Q" : "C"}${through(...rest)}`, null, stroke);
    if (edge.arrow) this.#heads.push(painter.arrowhead(rest.at(-2), to, to.radius + 0.5, stroke));
  }

  #drawRing(painter, named, most) {
    const centre = this.#place({ x: 0, y: 0 });
    const widest = largest([0, ...this.points.filter((_, i) => !this.#network.nodes[i].hidden).map((p) => p.radius)]);
    const inner = this.#place({ x: 1, y: 0 }).x - centre.x + widest + 2;
    for (const { label, color, from, to } of this.#network.ring) {
      painter.path(band(centre, inner, inner + RING_WIDTH, from, to), color, null, 0.45);
      const [middle, width] = [(from + to) / 2, textWidth(label, 11, "bold")];
      if (width > Math.min((to - from) * inner + 2, 0.6 * inner)) continue;
      const turn = isNumeral(label) ? 0 : middle + (Math.cos(middle) < 0 ? Math.PI : 0);
      const point = onCircle(centre, inner + RING_WIDTH / 2 - width ** 2 / (16 * inner), middle);
      painter.text(label, point, { size: 11, weight: "bold", align: "middle", turn });
    }
    return drawRadialLabels(painter, named, centre, inner + RING_WIDTH + 4, most && Math.max(most, 60));
  }
}
