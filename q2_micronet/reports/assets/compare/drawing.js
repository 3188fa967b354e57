// The networks on one layout.
import { across, colourOf, isChanged, NAMES, NOUNS, RUN_SETTINGS, SAVED, TABLES } from "compare/common.js";
import { Controls } from "shell/controls.js";
import { byId, DATA } from "shell/dom.js";
import { crowding, kindsAndArrows, NetworkView } from "shell/network.js";
import { selectedNodes } from "shell/panel.js";
import { EDGE_STYLES, INK, NODE_SHAPES } from "shell/style.js";
import { counted, format } from "shell/text.js";
import { distinct, known, largest, smallest } from "shell/values.js";

const CHANGED = "#b2182b";
const NODE = "#e4e8ec";
const SHARED = "#1f2933";
const SOME = "#8793a0";
const CHANGED_WIDTH = 4;
const NO_EDGE = { label: "Not an edge here", color: SOME, dash: [2, 5] };

const TAXA = TABLES.taxa;
const POSITIONS = new Map(TAXA.map(({ id }, index) => [id, index]));
const DEGREES = TAXA.map((taxon) => across(taxon, "degree"));
const isLinked = (index) => DEGREES[index].some(Boolean);
const LINKED = [...TAXA.keys()].filter(isLinked);
const EDGES = TABLES.edges.map((row) => {
  const [shapes, source, target] = [across(row, "shape"), POSITIONS.get(row.source), POSITIONS.get(row.target)];
  return { row, source, target, shapes, count: shapes.filter(known).length, changed: isChanged(row) };
});

/** The choices of the Edges menu: [value, text, test]. */
const FILTERS = [
  ["all", "All", () => true],
  ["every", "In every network", ({ count }) => count === NAMES.length],
  ["one", "In one network", ({ count }) => count === 1],
  ...NAMES.map((name, i) => [`only ${i}`, `Only in ${name}`, ({ count, shapes }) => count === 1 && shapes[i]]),
  ["sign", "With another sign", ({ shapes }) => distinct(shapes.filter(known)).length > 1],
  ...(DATA.test ? [["changed", "Significantly changed", ({ changed }) => changed]] : []),
];

/** The layout is made for a wide page, and a panel is about square: stretch it, within reason. */
function squared(layout) {
  const span = (key) => largest(LINKED.map((i) => layout[i][key])) - smallest(LINKED.map((i) => layout[i][key]));
  const stretch = Math.min(Math.max(span("x") / span("y") || 1, 1), 1.4);
  return layout.map(({ x, y }) => ({ x, y: y * stretch }));
}

export class SideBySide {
  #places = squared(DATA.layout);
  #controls = new Controls(byId("choices"), () => this.#filter());
  #which = this.#controls.menu("which", "Edges", FILTERS);
  #colour = this.#controls.menu("colour", "Colour by", [
    ["sharing", "Sharing"],
    ["sign", "Sign"],
  ]);
  #names = this.#controls.menu(
    "names",
    "Names",
    [
      [0, "None"],
      [12, "Some"],
      [300, "Many"],
    ],
    12,
  );
  #unconnected = this.#controls.checkbox("unconnected", `${NOUNS.many} without edges`, !LINKED.length);
  #view = new NetworkView(byId("drawing"), {
    name: "networks",
    height: LINKED.length > 30 ? 620 : 420,
    leastWidth: LINKED.length > 100 ? 480 : 400,
    onSelect: () => this.#draw(),
  });
  #edges;
  #onEdges;
  #describePair;

  /** `onEdges(rows, settings, text)` is told the rows of the edges that are chosen, whenever they change. */
  constructor(onEdges, describePair) {
    [this.#onEdges, this.#describePair] = [onEdges, describePair];
    this.#filter();
  }

  /** Bring a taxon forward in every network, or the edge between two. */
  reveal(...ids) {
    const ends = ids.map((id) => POSITIONS.get(id));
    const isIt = ({ source, target }) => source === ends[0] && target === ends[1];
    if (EDGES.some(isIt) && !this.#edges.some(isIt)) {
      this.#which.value = "all";
      this.#filter();
    }
    this.#view.select(ends.length === 1 ? { node: ends[0] } : { edge: ends });
    byId("networks").scrollIntoView();
    this.#view.canvas.focus({ preventScroll: true });
  }

  #filter() {
    const [value, text, passes] = FILTERS.find(([key]) => key === this.#which.value);
    this.#edges = EDGES.filter(passes);
    const drawn = this.#edges.filter(({ count }) => count).length;
    const others = this.#edges.length - drawn;
    const rest = others ? `, and ${counted(others, "tested pair")} that no network has` : "";
    const settings = value === "all" ? [] : [this.#which.setting];
    this.#onEdges(
      this.#edges.map(({ row }) => row),
      settings,
      `${text}: ${counted(drawn, "edge")}${rest}.`,
    );
    this.#draw();
  }

  #draw() {
    const most = Math.max(largest(DEGREES.flat()), 1);
    const unit = Math.min(5, 52 / Math.sqrt((this.#unconnected.value ? TAXA : LINKED).length || 1));
    const radius = (degree) => unit * Math.sqrt(0.3 + (2.7 * degree) / most);
    const own = NAMES.map((_, network) => this.#edges.filter(({ shapes }) => shapes[network]));
    const crowd = crowding(largest(own.map((edges) => edges.length)), 1500);
    const ends = selectedNodes(this.#view.selection);
    const shown = new Set([...own.flat().flatMap(({ source, target }) => [source, target]), ...ends]);
    // A pair that is listed may be an edge of no network that is drawn. It is marked, and called what it is.
    const [source, target] = ends;
    const isEdge = EDGES.some((edge) => edge.count && edge.source === source && edge.target === target);
    const marks = known(target) && !isEdge ? [{ ...NO_EDGE, source, target }] : [];
    const panels = NAMES.map((name, network) => ({
      title: `${name}: ${counted(own[network].length, "edge")}`,
      nodes: TAXA.map((_, index) => this.#node(index, network, radius, shown)),
      edges: [...own[network].map((edge) => this.#line(edge, network, crowd)), ...marks],
    }));
    const degrees = distinct([1, Math.ceil(most / 2), most]);
    const sizes = degrees.map((degree) => ({ label: format(degree), color: NODE, radius: radius(degree) }));
    const chosen = ends.map((index) => TAXA[index].label).join(DATA.directed ? " → " : " – ");
    const selected = chosen ? [`Selected: ${chosen}`] : [];
    const remarks = [
      marks.length && "No network that is drawn here has that edge.",
      known(target) && this.#describePair?.(TAXA[source].id, TAXA[target].id),
    ].filter(Boolean);
    byId("selected").textContent = [...selected.map((text) => `${text}.`), ...remarks].join(" ");
    this.#view.show({
      panels,
      legend: [
        ...this.#edgeLegend(),
        { title: "Selected", items: marks },
        { title: "Degree", items: sizes },
        ...kindsAndArrows(TAXA, DATA.directed),
      ],
      legendBelow: true,
      labels: this.#names.value,
      settings: [...this.#controls.settings(), ...selected, ...RUN_SETTINGS],
      note: [...remarks, SAVED.note].join(" ").trim(),
    });
  }

  #node(index, network, radius, shown) {
    const [taxon, degrees] = [TAXA[index], DEGREES[index]];
    const counts = NAMES.map((name, i) => `${name}: ${known(degrees[i]) ? counted(degrees[i], "edge") : "absent"}`);
    return {
      ...this.#places[index],
      name: taxon.label,
      label: degrees[network] || this.#names.value > 100 || this.#view.selection ? taxon.label : "",
      color: isChanged(taxon) ? CHANGED : NODE,
      notable: isChanged(taxon),
      shape: NODE_SHAPES[taxon.kind],
      radius: radius(degrees[network] ?? 0),
      hidden: !known(degrees[network]) || !(this.#unconnected.value || shown.has(index)),
      framed: isLinked(index),
      hint: [taxon.label, ...counts].join("\n"),
    };
  }

  #line({ source, target, shapes, count, changed }, network, { opacity, thickness }) {
    const style = EDGE_STYLES[shapes[network]];
    const bySharing = count === 1 ? colourOf(network) : count === NAMES.length ? SHARED : SOME;
    const color = this.#colour.value === "sign" ? style.color : bySharing;
    const weight = changed ? { width: CHANGED_WIDTH, opacity: 1 } : { width: 1.8 * thickness, opacity };
    return { source, target, color, dash: style.dash, arrow: DATA.directed, ...weight };
  }

  #edgeLegend() {
    const bySign = this.#colour.value === "sign";
    const shapes = new Set(this.#edges.flatMap((edge) => edge.shapes));
    const signs = Object.entries(EDGE_STYLES)
      .filter(([shape]) => shapes.has(shape))
      .map(([, style]) => (bySign ? style : { ...style, color: INK, width: 1.2 }));
    const sharing = [
      { label: NAMES.length === 2 ? "Both" : "All", color: SHARED },
      ...(NAMES.length > 2 ? [{ label: "Some", color: SOME }] : []),
      ...NAMES.map((name, network) => ({ label: `Only ${name}`, color: colourOf(network) })),
    ];
    const changes = [
      this.#edges.some((edge) => edge.changed) && { label: "Edge", color: SHARED, dash: [], width: CHANGED_WIDTH },
      TAXA.some(isChanged) && { label: "Taxon", color: CHANGED },
    ];
    return [
      { title: "Found in", items: bySign ? [] : sharing.map((item) => ({ ...item, dash: [] })) },
      { title: "Sign", items: signs },
      { title: "Changed", items: changes.filter(Boolean) },
    ];
  }
}
