// The chord diagram: how many edges join each two groups.
import { shareCircle } from "network/circle.js";
import { choicesOf, colouring, GROUPINGS } from "network/encodings.js";
import { Controls } from "shell/controls.js";
import { byId, DATA } from "shell/dom.js";
import { Figure } from "shell/figure.js";
import { drawRadialLabels, RADIAL_LETTERS } from "shell/labels.js";
import { nodeOutline } from "shell/legend.js";
import { arc, band, onCircle, through } from "shell/painters.js";
import { EDGE_STYLES, GREY, textWidth } from "shell/style.js";
import { counted, format, shorten } from "shell/text.js";
import { distinct, groupBy, largest, sum, tally } from "shell/values.js";

const ARC_WIDTH = 14;
const NAME_SIZE = 11;

export class ChordDiagram extends Figure {
  #controls = new Controls(byId("chord-choices"), () => this.showEdges(this.#shown));
  #by = this.#controls.menu("chord-by", "Groups", choicesOf(GROUPINGS), colouring("phylum") ? "phylum" : "module");
  #colour = this.#controls.menu("chord-colour", "Ribbons", [
    ["sign", "By sign"],
    ["group", "By group"],
  ]);
  #inner = this.#controls.checkbox("chord-inner", "Edges within a group", true);
  #shown;
  #arcs = [];
  #ribbons = [];
  #outlines = [];

  constructor(onPick) {
    super(byId("chord"), { name: "chord-diagram", onPick: (selection) => selection && onPick(selection) });
  }

  /** Count the edges of each shape between each two groups, and give every count its place on both. */
  showEdges(shown) {
    this.#shown = shown;
    const { groups, groupOf, name } = colouring(this.#by.value);
    const place = new Map(groups.map((group, i) => [group, i]));
    const endsOf = ({ from, to }) => [from, to].map(({ index }) => place.get(groupOf[index])).sort((a, b) => a - b);
    const edges = shown.edges.filter((edge) => this.#inner.value || distinct(endsOf(edge)).length === 2);
    this.#ribbons = [...groupBy(edges, (edge) => `${endsOf(edge)} ${edge.shape}`).values()]
      .map((own) => ({ ends: endsOf(own[0]), shape: own[0].shape, count: own.length, spans: [] }))
      .sort((a, b) => b.count - a.count);
    const feet = this.#ribbons.flatMap((ribbon) => ribbon.ends.map((end, side) => ({ ribbon, end, side })));
    const byGroup = [...groupBy(feet, ({ end }) => end)].sort((a, b) => a[0] - b[0]);
    const totals = byGroup.map(([, own]) => sum(own.map(({ ribbon }) => ribbon.count)));
    const { step, arcs } = shareCircle(totals);
    this.#arcs = byGroup.map(([end, own], i) => {
      // The farthest partner clockwise comes first, so that a group's ribbons do not cross each other.
      const reach = ({ ribbon: { ends, shape }, side }) => {
        const partner = (ends[1 - side] - end + groups.length) % groups.length;
        const nested = Object.keys(EDGE_STYLES).indexOf(shape) / 10;
        return partner ? partner + (side ? nested : -nested) : groups.length / 2 + 0.25 + nested / 10;
      };
      own.sort((a, b) => reach(b) - reach(a));
      let angle = arcs[i].from;
      for (const { ribbon, side } of own) ribbon.spans[side] = [angle, (angle += step * ribbon.count)];
      const { label, color, nodes } = groups[end];
      return { label, color, ...arcs[i], total: totals[i], selection: { nodes, name: `${name}: ${label}` } };
    });
    for (const ribbon of this.#ribbons) {
      const [one, other] = ribbon.ends.map((end) => groups[end]);
      const style = EDGE_STYLES[ribbon.shape];
      ribbon.color = this.#colour.value === "sign" ? style.color : other.color === "#ffffff" ? GREY : other.color;
      ribbon.hint = `${one.label} – ${other.label}\n${style.label}: ${counted(ribbon.count, "edge")}`;
    }
    const signs = tally(edges.map(({ shape }) => shape)).map(([shape, count]) => ({
      label: `${EDGE_STYLES[shape].label} (${format(count)})`,
      color: EDGE_STYLES[shape].color,
      patch: true,
    }));
    const items = this.#arcs.map(({ label, color, total, selection }) => ({
      label: `${shorten(label, 24)} (${format(total)})`,
      color,
      selection,
    }));
    this.show({
      legend: [
        { title: `${name} (edge ends)`, items },
        { title: "Edges", items: this.#colour.value === "sign" ? signs : [] },
      ],
      settings: [...shown.settings, ...this.#controls.settings()],
      note: `A ribbon's width is its number of edges${DATA.directed ? ", in either direction" : ""}; those within a group are paler.`,
    });
  }

  heightAt(width) {
    return Math.min(width, 720) * 0.92;
  }

  paint(painter, box) {
    const centre = { x: box.width / 2, y: box.height / 2 };
    const name = largest([0, ...this.#arcs.map(({ label }) => textWidth(shorten(label, RADIAL_LETTERS), NAME_SIZE))]);
    const room = Math.min(centre.x, centre.y);
    const radius = Math.round(Math.max(room - name - ARC_WIDTH - 14, room / 2.5));
    if (!this.#arcs.length) painter.text("No edges", centre, { align: "middle" });
    const at = (angle) => through(onCircle(centre, radius, angle));
    const curve = (from, to, inner) => {
      const depth = Math.max(0, 1 - (inner ? 0.9 : 2.5) * Math.acos(Math.cos(to - from))) * 0.75;
      const middle = (from + to) / 2 + (Math.abs(to - from) > Math.PI ? Math.PI : 0);
      return `Q${through(onCircle(centre, radius * depth, middle))} ${at(to)}`;
    };
    const ribbons = this.#ribbons.map(({ spans: [[a, b], [c, d]], ends, ...ribbon }) => {
      const inner = ends[0] === ends[1];
      const far = inner ? arc(centre, radius, b, d) : curve(b, c) + arc(centre, radius, c, d);
      const outline = `M${at(a)}${arc(centre, radius, a, b)}${far}${curve(d, a, inner)}Z`;
      return { ...ribbon, outline, opacity: inner ? 0.3 : 0.7 };
    });
    const arcs = this.#arcs.map((group) => ({
      ...group,
      hint: `${group.label}\n${counted(group.total, "edge end")}`,
      outline: band(centre, radius + 2, radius + 2 + ARC_WIDTH, group.from, group.to),
    }));
    painter.layer("ribbons", () =>
      ribbons.forEach(({ outline, color, opacity }) => painter.path(outline, color, null, opacity)),
    );
    painter.layer("groups", () => arcs.forEach(({ outline, color }) => painter.path(outline, color, nodeOutline(4))));
    const names = [...arcs]
      .sort((a, b) => b.total - a.total)
      .map(({ label, from, to }) => ({ label, angle: (from + to) / 2 }));
    drawRadialLabels(painter, names, centre, radius + ARC_WIDTH + 7, Infinity, NAME_SIZE);
    this.#outlines = [...ribbons, ...arcs];
  }

  find({ x, y }) {
    const context = this.canvas.getContext("2d");
    const [across, down] = [x, y].map((length) => length * context.getTransform().a);
    return this.#outlines.findLast(({ outline }) => context.isPointInPath(new Path2D(outline), across, down));
  }
}
