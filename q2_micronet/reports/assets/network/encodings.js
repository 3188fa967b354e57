// The ways to colour, group and size the nodes. Each gives a value for a node, and its legend.
import { MODULES, NODES, tableOf } from "network/model.js";
import { DATA } from "shell/dom.js";
import { GREY, PALETTE } from "shell/style.js";
import { present } from "shell/table.js";
import { capitalize, format } from "shell/text.js";
import { distinct, groupBy, hasColumn, inOrder, isTaxon, known, largest, smallest, tally } from "shell/values.js";

const VIRIDIS = [
  [68, 1, 84],
  [59, 82, 139],
  [33, 145, 140],
  [94, 201, 98],
  [253, 231, 37],
];
export const DIVERGING = [
  [166, 54, 3],
  [241, 150, 70],
  [245, 245, 245],
  [107, 174, 214],
  [8, 69, 148],
];
// Past the colours that everyone can tell apart come paler ones, which still say more than grey.
const COLOURS = [...PALETTE, "#f4a6a0", "#b5dd8b", "#b39ddb", "#8c5a3c", "#ffd9a0", "#117733", "#c9ecf2", "#aa4499"];
const NO_VALUE = { label: "Unknown", color: "#ffffff" };

// A looser cut may give such a node edges, so the name says at which cut it has none.
const NO_EDGES = known(DATA.cut) ? `No edges at q ≤ ${format(DATA.cut)}` : "No edges";
const ROLE_COLOURS = {
  "Network hub": PALETTE[5],
  "Module hub": PALETTE[1],
  Connector: PALETTE[0],
  Peripheral: GREY,
  [NO_EDGES]: "#f1f3f5",
};

/** The colour a share of the way along a scale. */
export function blend(scale, share) {
  const place = share * (scale.length - 1);
  const stop = Math.min(Math.floor(place), scale.length - 2);
  return `rgb(${scale[stop].map((from, i) => Math.round(from + (scale[stop + 1][i] - from) * (place - stop)))})`;
}

/** Put the nodes in `groups` of {label, color, nodes}; `groupOf[index]` is each one's. */
function grouped(key, name, values, groups, { rest = "Other", missing = NO_VALUE.label } = {}) {
  const spare = [
    { label: rest, color: GREY },
    { ...NO_VALUE, label: missing },
  ];
  const byValue = new Map(groups.map((group) => [group.value, group]));
  const groupOf = values.map((value) => (known(value) ? (byValue.get(value) ?? spare[0]) : spare[1]));
  const members = groupBy(NODES.keys(), (index) => groupOf[index]);
  const used = [...groups, ...spare].filter((group) => members.has(group));
  for (const group of used) group.nodes = members.get(group);
  const legend = (drawn) =>
    used
      .filter(({ nodes }) => nodes.some(drawn))
      .map(({ label, color, nodes }) => ({ label, color, selection: { nodes, name: `${name}: ${label}` } }));
  return { key, name, values, groups: used, groupOf, colors: groupOf.map(({ color }) => color), legend };
}

/** The categories with most connected taxa get a colour, then the others, and keep it while edges are filtered. */
function byCategory(key, name, values, options) {
  const ranked = distinct(
    [values.filter((_, i) => NODES[i].degree || key === "module"), values].flatMap(tally).map(([value]) => value),
  );
  const named = ranked.filter((value) => key !== "module" || MODULES.get(value).length > 1).slice(0, COLOURS.length);
  const groups = named.map((value, i) => ({ value, label: String(value), color: COLOURS[i] }));
  if (key === "module") groups.sort((a, b) => inOrder(a.label, b.label));
  return grouped(key, name, values, groups, options);
}

function byNumber(key, name, values, scale = VIRIDIS, [low, high] = [smallest(values), largest(values)]) {
  const color = (value) => (known(value) ? blend(scale, (value - low) / (high - low || 1)) : NO_VALUE.color);
  const stops = distinct([1, 0.75, 0.5, 0.25, 0].map((share) => low + share * (high - low)));
  const items = stops.map((value) => ({ label: format(value), color: color(value) }));
  const legend = (drawn) => (values.some((value, i) => drawn(i) && !known(value)) ? [...items, NO_VALUE] : items);
  return { key, name, values, colors: values.map(color), legend };
}

const column = (key) => NODES.map((node) => node[key]);

/** The drawing and the chart of roles share these colours and counts. */
export const ROLES = (() => {
  const values = NODES.map(({ role, degree }) => (degree ? capitalize(role) : NO_EDGES));
  const counts = new Map(tally(values));
  const group = ([value, color]) => ({ value, color, label: `${value} (${format(counts.get(value))})` });
  return grouped("role", "Role", values, Object.entries(ROLE_COLOURS).map(group));
})();

/** A measurement or a variable has no phylum, rather than an unknown one, so it goes by what it is. */
const categories = (keys) =>
  keys
    .filter((key) => hasColumn(NODES, key))
    .map((key) => {
      const values = NODES.map((node) => node[key] ?? (isTaxon(node) ? null : tableOf(node)));
      return byCategory(key, capitalize(key), values);
    });

/** Every way to colour the nodes: {key, name, values, colors, legend(isDrawn)}. */
export const COLOURINGS = [
  byCategory("module", "Module", column("module")),
  ROLES,
  ...categories(["table", ...(distinct(column("kind")).length > 1 ? ["kind"] : []), ...DATA.ranks]),
  ...present(
    [
      { key: "module_confidence", label: "Module confidence" },
      { key: "role_confidence", label: "Role confidence" },
    ],
    NODES,
  ).map(({ key, label }) => byNumber(key, label, column(key), VIRIDIS, [0, 1])),
  ...DATA.factors.map((key, i) =>
    byNumber(
      key,
      `Hidden factor ${i + 1}`,
      column(key).map((value) => value ?? 0),
      DIVERGING,
      [-1, 1],
    ),
  ),
  ...DATA.metadata.map(({ key, name }) =>
    (column(key).some((value) => typeof value === "number") ? byNumber : byCategory)(key, name, column(key)),
  ),
];

/** Those that put the nodes in groups. */
export const GROUPINGS = COLOURINGS.filter(({ groups }) => groups);
export const choicesOf = (colourings) => colourings.map(({ key, name }) => [key, name]);
export const colouring = (wanted) => COLOURINGS.find(({ key }) => key === wanted);

/** Area grows with the value, from a smallest dot. `unit` is the radius of a typical node. */
export function sizes(values, unit, write) {
  const most = largest([0, ...values]);
  const radius = (value) => unit * Math.sqrt(0.3 + (2.7 * value) / (most || 1));
  const round = (value) => (values.every(Number.isInteger) ? Math.ceil(value) : Number(value.toPrecision(1)));
  const stops = most ? distinct([most / 20, most / 3].map(round).concat(most)) : [];
  return {
    radii: values.map((value) => (known(value) ? radius(value) : unit)),
    items: stops.map((value) => ({ label: write(value), color: GREY, radius: radius(value) })),
  };
}
