// A clustered heat map of taxa or modules against the variables.
import { adjusted, cellOf, FOUND, markOf, resultOf, SHORTLISTED } from "relate/results.js";
import { byId, DATA } from "shell/dom.js";
import { plot } from "shell/plot.js";
import { INK } from "shell/style.js";
import { format, shorten } from "shell/text.js";
import { largest } from "shell/values.js";

const MOST_COLUMNS_WITH_TEXT = 12;
const KINDS = {
  taxon: { id: "taxon-map", name: "taxa-and-variables", many: "taxa", height: 16, text: (t) => shorten(t.label, 36) },
  module: {
    id: "heat-map",
    name: "modules-and-variables",
    many: "modules, each with its size and its best connected taxon",
    height: 32,
    text: ({ label, size, leader }) => `${label} (${size})\n${shorten(leader, 26)}`,
  },
};

/** Keep the `count` items with the surest cell against any of the `others`, similar ones side by side. */
function strongest(items, count, others, cell) {
  const strength = (item) =>
    others ? largest(others.map((other) => cell(item, other))) : Math.min(item.found, 1) * 1e6 - item.rank;
  return items
    .map((item) => [item, strength(item)])
    .sort((a, b) => b[1] - a[1])
    .slice(0, count)
    .map(([item]) => item)
    .sort((a, b) => a.place - b.place);
}

/** `rows` and `columns` are each {all, chosen}. Where a search chose some of one, the other shows their partners. */
export function drawHeatMap(kind, rows, columns, count, settings, open) {
  const { id, name, many, height, text } = KINDS[kind];
  const sureness = (term, outcome) => markOf(term, outcome) + Math.abs(cellOf(term, outcome).effect);
  const searched = ({ all, chosen }) => (chosen.length < all.length ? chosen.slice(0, count) : null);
  const ys = strongest(rows.chosen, count, searched(columns), (outcome, term) => sureness(term, outcome));
  const xs = strongest(columns.chosen, count, searched(rows), sureness);
  const marking = `A ring marks q ≤ ${DATA.cut}${kind === "taxon" ? ", and a dot a taxon on the shortlist" : ""}.`;
  const note =
    `${marking} ${adjusted} ${format(ys.length)} of ${format(rows.all.length)} ${many}, against ` +
    `${format(xs.length)} of ${format(columns.all.length)} variables. Those with similar effects are side by side.`;
  byId(`${kind}-key`).textContent = ys.length ? `${note} Click a cell to see what is behind it.` : "Nothing to show.";
  byId(id).hidden = !ys.length;
  if (!ys.length) return;

  const cells = ys.map((outcome) => xs.map((term) => cellOf(term, outcome)));
  const each = (value) => cells.map((row) => row.map(value));
  const reach = Math.max(0.3, largest(each(({ effect }) => Math.abs(effect)).flat()));
  const wide = xs.length <= MOST_COLUMNS_WITH_TEXT;
  const colours = {
    type: "heatmap",
    z: each(({ effect }) => effect),
    zmin: -reach,
    zmax: reach,
    xgap: 1,
    ygap: 1,
    colorscale: [
      [0, "#4393c3"],
      [0.5, "#f7f7f7"],
      [1, "#e0705a"],
    ],
    colorbar: { title: { text: "Effect" }, thickness: 12, lenmode: "pixels", len: 160, y: 1, yanchor: "top" },
    text: each(({ effect }) => effect.toFixed(2).replace("-0.00", "0.00")),
    texttemplate: wide ? "%{text}" : "",
    textfont: { color: INK, size: 11 },
    hovertext: each((cell) => `${cell.outcome.label}, ${cell.term.label}\n${resultOf(cell)}`),
    hoverinfo: "text",
  };
  const marked = (mark, marker) => {
    const at = ys.flatMap((outcome, y) => xs.flatMap((term, x) => (markOf(term, outcome) === mark ? [[x, y]] : [])));
    const places = { x: at.map(([x]) => x + (wide ? 0.35 : 0)), y: at.map(([, y]) => y) };
    return { ...places, mode: "markers", marker: { color: INK, ...marker }, hoverinfo: "skip" };
  };
  const axis = (texts, range) => ({
    ...{ tickvals: [...texts.keys()], ticktext: texts, tickfont: { size: 11 }, ticks: "" },
    ...{ range, showline: false, fixedrange: true },
  });
  const names = xs.map(({ label }) => shorten(label, 28));
  byId(id).style.setProperty("--least", `${330 + (wide ? 56 : 13) * xs.length}px`);
  byId(id).style.setProperty("--most", `${420 + (wide ? 130 : 24) * xs.length}px`);
  plot(
    byId(id),
    [colours, marked(FOUND, { size: 5, symbol: "circle-open" }), marked(SHORTLISTED, { size: 8 })],
    {
      height: Math.max(height * ys.length, 190) + (wide ? 90 : 190),
      margin: { b: 10 },
      showlegend: false,
      xaxis: { ...axis(names, [-0.5, xs.length - 0.5]), side: "top", ...(!wide && { tickangle: -90 }) },
      yaxis: axis(ys.map(text), [ys.length - 0.5, -0.5]),
    },
    { name, note, settings, onClick: ({ x, y }) => open(cells[y][x]) },
  );
}
