// The association heat map: a row and a column for each taxon with an edge, ordered by group.
import { orderedGroups } from "network/circle.js";
import { blend, choicesOf, colouring, DIVERGING, GROUPINGS } from "network/encodings.js";
import { HEAVIEST, NODES, pairName, selectionOf } from "network/model.js";
import { Controls } from "shell/controls.js";
import { byId, DATA } from "shell/dom.js";
import { Figure } from "shell/figure.js";
import { RADIAL_LETTERS } from "shell/labels.js";
import { isNumeral } from "shell/painters.js";
import { EDGE_STYLES, INK, textWidth } from "shell/style.js";
import { counted, format, shorten } from "shell/text.js";
import { distinct, groupBy, hasColumn, known, largest } from "shell/values.js";

const STRIP = 10;
const LEAST_CELL = 1.2; // a lone edge stays visible among thousands of taxa
const NAMED_CELL = 6.5;
const STEPS = 10;

const shade = (share) => blend(DIVERGING, 0.5 + share / 2);

/** Weights go by steps, none of them white, so that one path can hold all the cells of a colour. */
function colourOf({ weight, shape }) {
  if (shape === "non-monotonic") return INK;
  const share = known(weight) ? Math.max(2, Math.round((STEPS * Math.abs(weight)) / HEAVIEST)) / STEPS : 0.7;
  return shade(shape === "negative" ? -share : share);
}

export class HeatMap extends Figure {
  #controls = new Controls(byId("heat-map-choices"), () => this.showEdges(this.#shown));
  #by = this.#controls.menu("heat-map-by", "Order", choicesOf(GROUPINGS), "module");
  #shown;
  #groups = [];
  #order = [];
  #grid;

  constructor(onPick) {
    super(byId("heat-map"), { name: "heat-map", onPick: (selection) => selection && onPick(selection) });
  }

  showEdges(shown) {
    this.#shown = shown;
    const { edges, settings } = shown;
    const linked = new Set(edges.flatMap(({ from, to }) => [from.index, to.index]));
    const grouping = colouring(this.#by.value);
    this.#groups = orderedGroups(grouping, (index) => linked.has(index));
    this.#order = this.#groups.flatMap(({ nodes }) => nodes);
    const patch = (label, color) => ({ label, color, patch: true });
    const weights = [1, 0.6, 0.2, -0.2, -0.6, -1].map((share) =>
      patch(format(Number((share * HEAVIEST).toPrecision(2))), shade(share)),
    );
    const signs = distinct(edges.map(({ shape }) => shape))
      .filter((shape) => shape === "non-monotonic" || !hasColumn(edges, "weight"))
      .map((shape) => patch(EDGE_STYLES[shape].label, colourOf({ shape })));
    const sides = DATA.directed ? " Rows are earlier, and columns later." : "";
    this.show({
      legend: [
        { title: "Weight", items: [...(hasColumn(edges, "weight") ? weights : []), ...signs] },
        { title: grouping.name, items: grouping.legend((index) => linked.has(index)) },
      ],
      settings: [...settings, ...this.#controls.settings()],
      note: `The ${counted(linked.size, "node")} with edges. White is no edge.${sides}`,
    });
  }

  heightAt(width) {
    return Math.min(width, 900) * 0.96;
  }

  paint(painter, box) {
    const count = this.#order.length;
    if (!count) return painter.text("No edges", { x: box.width / 2, y: box.height / 2 }, { align: "middle" });
    const room = Math.min(box.width, box.height) - STRIP - 16;
    const widest = (labels) => largest(labels.map((label) => textWidth(shorten(label, RADIAL_LETTERS), 10))) + 6;
    const taxa = widest(this.#order.map((index) => NODES[index].label));
    const named = (room - taxa) / count >= NAMED_CELL;
    const margin = named ? taxa : widest(this.#groups.map(({ label }) => label));
    const cell = Math.min((room - margin) / count, 28);
    const start = margin + STRIP + 8;
    const origin = { x: start + (box.width - start - count * cell) / 2, y: start };
    const side = count * cell;
    this.#grid = { ...origin, cell };

    const position = new Map(this.#order.map((index, i) => [index, i]));
    const size = Math.max(cell, LEAST_CELL).toFixed(2);
    const square = (row, column) => {
      const [x, y] = [origin.x + position.get(column.index) * cell, origin.y + position.get(row.index) * cell];
      return `M${x.toFixed(2)} ${y.toFixed(2)}h${size}v${size}h-${size}Z`;
    };
    const weakFirst = [...this.#shown.edges].sort((a, b) => Math.abs(a.weight) - Math.abs(b.weight));
    painter.layer("cells", () => {
      for (const [color, edges] of groupBy(weakFirst, colourOf)) {
        painter.path(
          edges.map(({ from, to }) => square(from, to) + (DATA.directed ? "" : square(to, from))).join(""),
          color,
        );
      }
    });

    const frame = (offset, length, color) =>
      painter.path(`M${origin.x + offset} ${origin.y + offset}h${length}v${length}h${-length}Z`, null, {
        color,
        width: 0.6,
      });
    const write = (label, offset) => {
      const [text, size] = [shorten(label, RADIAL_LETTERS), named ? Math.min(10, cell + 0.5) : 10];
      painter.text(text, { x: origin.x - STRIP - 6, y: origin.y + offset }, { size, align: "end" });
      const above = isNumeral(text) && !named ? { align: "middle" } : { turn: -Math.PI / 2 };
      painter.text(text, { x: origin.x + offset, y: origin.y - STRIP - 8 }, { size, ...above });
    };
    for (const { label, color, nodes } of this.#groups) {
      const [offset, length] = [position.get(nodes[0]) * cell, nodes.length * cell];
      painter.box({ x: origin.x - STRIP - 2, y: origin.y + offset, width: STRIP, height: length }, color);
      painter.box({ x: origin.x + offset, y: origin.y - STRIP - 2, width: length, height: STRIP }, color);
      frame(offset, length, "#7b8794");
      if (!named && length >= 13) write(label, offset + length / 2);
    }
    frame(0, side, INK);
    if (named) this.#order.forEach((index, i) => write(NODES[index].label, (i + 0.5) * cell));
  }

  find(point) {
    const at = (key) => NODES[this.#order[Math.floor((point[key] - this.#grid?.[key]) / this.#grid?.cell)]];
    const [row, column] = [at("y"), at("x")];
    if (!row || !column) return null;
    const joins = ({ from, to }) =>
      (from === row && to === column) || (!DATA.directed && from === column && to === row);
    const edge = this.#shown.edges.find(joins);
    const weight = edge ? `${EDGE_STYLES[edge.shape].label}, ${format(edge.weight)}` : "No edge";
    return { hint: `${pairName({ from: row, to: column })}\n${weight}`, selection: edge && selectionOf(edge) };
  }
}
