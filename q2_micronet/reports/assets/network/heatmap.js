// The association heat map: a row and a column for each taxon with an edge, ordered by group.
import { orderedGroups } from "network/circle.js";
import { blend, choicesOf, colouring, DIVERGING, GROUPINGS } from "network/encodings.js";
import { HEAVIEST, NODES, pairName, selectionOf, tableOf, weightText } from "network/model.js";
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

const TABLES = distinct(NODES.map(tableOf));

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
  #tables = ["Rows", "Columns"].map((label) => {
    const choices = [["", "All"], ...TABLES.map((table) => [table, table])];
    return Object.assign(this.#controls.menu(`heat-map-${label.toLowerCase()}`, label, choices), {
      hidden: TABLES.length < 2,
    });
  });
  #shown;
  #cells = []; // {edge, row, column}
  #sides = []; // of the rows and of the columns: {groups, order}
  #grid;

  constructor(onPick) {
    super(byId("heat-map"), { name: "heat-map", onPick: (selection) => selection && onPick(selection) });
  }

  showEdges(shown) {
    this.#shown = shown;
    const [isRow, isColumn] = this.#tables.map(({ value }) => (node) => !value || tableOf(node) === value);
    this.#cells = shown.edges
      .flatMap((edge) => [
        { edge, row: edge.from, column: edge.to },
        ...(DATA.directed ? [] : [{ edge, row: edge.to, column: edge.from }]),
      ])
      .filter(({ row, column }) => isRow(row) && isColumn(column));
    const [edges, { settings }] = [distinct(this.#cells.map(({ edge }) => edge)), shown];
    const linked = new Set(edges.flatMap(({ from, to }) => [from.index, to.index]));
    const grouping = colouring(this.#by.value);
    this.#sides = [isRow, isColumn].map((belongs) => {
      const groups = orderedGroups(grouping, (index) => linked.has(index) && belongs(NODES[index]));
      return { groups, order: groups.flatMap(({ nodes }) => nodes) };
    });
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

  /** Give each side its `cell`, the `margin` for its names, and whether those are of nodes or of groups. */
  #measure(box) {
    const widest = (labels) => largest(labels.map((label) => textWidth(shorten(label, RADIAL_LETTERS), 10))) + 6;
    const rooms = [box.height, box.width].map((length) => length - STRIP - 16);
    const names = this.#sides.map(({ order }) => widest(order.map((index) => NODES[index].label)));
    const sides = this.#sides.map((side, i) => {
      const named = (rooms[i] - names[1 - i]) / side.order.length >= NAMED_CELL;
      const position = new Map(side.order.map((index, k) => [index, k]));
      return { ...side, position, named, margin: named ? names[i] : widest(side.groups.map(({ label }) => label)) };
    });
    const cells = sides.map(({ order }, i) => Math.min((rooms[i] - sides[1 - i].margin) / order.length, 28));
    const square = String(sides[0].order) === String(sides[1].order);
    return sides.map((side, i) => ({ ...side, cell: square ? Math.min(...cells) : cells[i] }));
  }

  paint(painter, box) {
    this.#grid = null;
    if (!this.#cells.length) {
      return painter.text("No edges", { x: box.width / 2, y: box.height / 2 }, { align: "middle" });
    }
    const [rows, columns] = this.#measure(box);
    const [height, width] = [rows, columns].map(({ order, cell }) => order.length * cell);
    const left = rows.margin + STRIP + 8;
    const origin = { x: left + (box.width - left - width) / 2, y: columns.margin + STRIP + 8 };
    this.#grid = { origin, x: columns, y: rows };

    const [tall, wide] = [rows, columns].map(({ cell }) => Math.max(cell, LEAST_CELL).toFixed(2));
    const offset = ({ position, cell }, index) => position.get(index) * cell;
    const square = ({ row, column }) => {
      const [x, y] = [origin.x + offset(columns, column.index), origin.y + offset(rows, row.index)];
      return `M${x.toFixed(2)} ${y.toFixed(2)}h${wide}v${tall}h-${wide}Z`;
    };
    const weakFirst = this.#cells.toSorted((a, b) => Math.abs(a.edge.weight) - Math.abs(b.edge.weight));
    painter.layer("cells", () => {
      for (const [color, cells] of groupBy(weakFirst, ({ edge }) => colourOf(edge))) {
        painter.path(cells.map(square).join(""), color);
      }
    });

    const frame = ([y, down], [x, across], color) =>
      painter.path(`M${origin.x + x} ${origin.y + y}h${across}v${down}h${-across}Z`, null, { color, width: 0.6 });
    const span = (side, { nodes }) => [offset(side, nodes[0]), nodes.length * side.cell];
    for (const group of rows.groups) {
      const same = columns.groups.find(({ label }) => label === group.label);
      if (same) frame(span(rows, group), span(columns, same), "#7b8794");
    }
    frame([0, height], [0, width], INK);

    for (const side of [rows, columns]) {
      const write = (label, at) => {
        const [text, size] = [shorten(label, RADIAL_LETTERS), side.named ? Math.min(10, side.cell + 0.5) : 10];
        const above = isNumeral(text) && !side.named ? { align: "middle" } : { turn: -Math.PI / 2 };
        if (side === rows) painter.text(text, { x: origin.x - STRIP - 6, y: origin.y + at }, { size, align: "end" });
        else painter.text(text, { x: origin.x + at, y: origin.y - STRIP - 8 }, { size, ...above });
      };
      for (const group of side.groups) {
        const [start, length] = span(side, group);
        const strip =
          side === rows
            ? { x: origin.x - STRIP - 2, y: origin.y + start, width: STRIP, height: length }
            : { x: origin.x + start, y: origin.y - STRIP - 2, width: length, height: STRIP };
        painter.box(strip, group.color);
        if (!side.named && length >= 13) write(group.label, start + length / 2);
      }
      if (side.named) side.order.forEach((index, i) => write(NODES[index].label, (i + 0.5) * side.cell));
    }
  }

  find(point) {
    const grid = this.#grid;
    const at = (key) => grid && NODES[grid[key].order[Math.floor((point[key] - grid.origin[key]) / grid[key].cell)]];
    const [row, column] = [at("y"), at("x")];
    if (!row || !column) return null;
    const edge = this.#cells.find((cell) => cell.row === row && cell.column === column)?.edge;
    const weight = edge ? `${EDGE_STYLES[edge.shape].label}, ${weightText(edge)}` : "No edge";
    return { hint: `${pairName({ from: row, to: column })}\n${weight}`, selection: edge && selectionOf(edge) };
  }
}
