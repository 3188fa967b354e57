// The legend of a painted figure: [{title, items}]. An item has a label and a color, and is
// a line {dash, width?, opacity?, arrow?}, a patch {patch: true}, or a node {radius?, shape?}.
import { textWidth } from "shell/style.js";
import { shorten } from "shell/text.js";
import { sum } from "shell/values.js";

const ROW = 18;
const GROUP_GAP = 8;
const KEY_WIDTH = 38;

export const nodeOutline = (radius, opacity = 1) => ({ color: "#3e4c59", width: Math.min(0.6, radius / 8), opacity });

function measure(row) {
  const label = shorten(row.label, 34);
  const width = textWidth(label, 12, row.heading ? "bold" : "normal") + (row.heading ? 20 : KEY_WIDTH + 12);
  return { ...row, label, space: { width, height: Math.max(ROW, 2.3 * (row.radius ?? 0) + 2) } };
}

/** Fill columns of at most `tallest` with the rows. Returns them with a `box` each, and the size of all. */
export function placeLegend(groups, tallest) {
  const placed = { rows: [], width: 0, height: 0 };
  let [x, y] = [0, GROUP_GAP];
  const nextColumn = (top) => ([x, y] = [placed.width, top]);
  for (const { title, items } of groups.filter((group) => group.items.length)) {
    const rows = [{ label: title, heading: true }, ...items].map(measure);
    if (y > GROUP_GAP && y + sum(rows.map(({ space }) => space.height)) > tallest) nextColumn(GROUP_GAP);
    rows.forEach((row, i) => {
      if (i > 1 && y + row.space.height > tallest) nextColumn(GROUP_GAP + ROW);
      placed.rows.push({ ...row, box: { x, y, ...row.space } });
      y += row.space.height;
      placed.width = Math.max(placed.width, x + row.space.width);
      placed.height = Math.max(placed.height, y + GROUP_GAP);
    });
    y += GROUP_GAP;
  }
  return placed;
}

/** Place the legend as low as it can be within `width`. */
export function placeLegendAcross(groups, width) {
  let placed;
  for (let rows = 4; rows < 80 && !(placed?.width <= width); rows++) placed = placeLegend(groups, rows * ROW + 10);
  return placed;
}

export function drawLegend(painter, rows) {
  for (const row of rows) {
    const at = (offset) => ({ x: row.box.x + offset, y: row.box.y + row.box.height / 2 });
    const stroke = { width: 2, ...row };
    if (row.dash) painter.line(at(8), at(row.arrow ? 26 : 32), stroke);
    else if (row.patch) painter.box({ ...at(12), y: at(0).y - 7, width: 16, height: 14 }, row.color);
    else if (!row.heading) painter.mark({ ...at(20), radius: row.radius ?? 6 }, row.shape, row.color, nodeOutline(6));
    if (row.arrow) painter.arrowhead(at(8), at(32), 0, stroke);
    painter.text(row.label, at(row.heading ? 8 : KEY_WIDTH), { weight: row.heading ? "bold" : "normal" });
  }
}
