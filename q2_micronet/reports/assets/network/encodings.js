// The ways to colour and size the nodes. Each gives a value for a node, and its legend.
import { GREY, PALETTE } from "shell/style.js";
import { capitalize, format } from "shell/text.js";
import { hasColumn, known, largest, tally } from "shell/values.js";

const VIRIDIS = [
  [68, 1, 84],
  [59, 82, 139],
  [33, 145, 140],
  [94, 201, 98],
  [253, 231, 37],
];
const NO_VALUE = { label: "Unknown", color: "#ffffff" };

/** The commonest categories get a colour, and keep it while edges are filtered. */
export function categoryColours(values, ranked, drawn) {
  const top = tally(ranked).slice(0, PALETTE.length);
  const entries = new Map(top.map(([value], i) => [value, { label: String(value), color: PALETTE[i] }]));
  const other = { label: "Other", color: GREY };
  const entry = (value) => (known(value) ? (entries.get(value) ?? other) : NO_VALUE);
  const used = new Set(drawn.map(entry));
  return {
    colors: values.map((value) => entry(value).color),
    items: [...entries.values(), other, NO_VALUE].filter((item) => used.has(item)),
  };
}

export function numberColours(values, drawn) {
  const numbers = values.filter(known);
  const [low, high] = [-largest(numbers.map((number) => -number)), largest(numbers)];
  const color = (value) => {
    const place = ((value - low) / (high - low || 1)) * (VIRIDIS.length - 1);
    const stop = Math.min(Math.floor(place), VIRIDIS.length - 2);
    const mix = VIRIDIS[stop].map((from, i) =>
      Math.round(from + (VIRIDIS[stop + 1][i] - from) * (place - stop)),
    );
    return `rgb(${mix})`;
  };
  const stops = [...new Set([1, 0.75, 0.5, 0.25, 0].map((share) => low + share * (high - low)))];
  const items = stops.map((value) => ({ label: format(value), color: color(value) }));
  return {
    colors: values.map((value) => (known(value) ? color(value) : NO_VALUE.color)),
    items: drawn.every(known) ? items : [...items, NO_VALUE],
  };
}

/** Area grows with the value, from a smallest dot. `unit` is the radius of a typical node. */
export function sizes(values, unit, write) {
  const most = largest([0, ...values.filter(known)]);
  const radius = (value) => unit * Math.sqrt(0.3 + (2.7 * (value ?? 0)) / (most || 1));
  const round = (value) => (Number.isInteger(most) ? Math.ceil(value) : Number(value.toPrecision(1)));
  const stops = most ? [...new Set([most / 20, most / 3].map(round).concat(most))] : [];
  return {
    radii: values.map(radius),
    items: stops.map((value) => ({ label: write(value), color: GREY, radius: radius(value) })),
  };
}

/** Every column that can colour the nodes, as {name, values}. */
export function colourChoices({ nodes, ranks, metadata }) {
  const own = ["module", "role", "table", ...ranks].filter((key) => hasColumn(nodes, key));
  return [
    ...own.map((key) => ({ key, name: capitalize(key), values: nodes.map((node) => node[key]) })),
    ...metadata,
  ];
}
