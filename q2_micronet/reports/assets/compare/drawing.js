// The networks on one layout.
import { across, colourOf, highest, isChanged, NAMES, TABLES } from "compare/common.js";
import { byId, DATA, element } from "shell/dom.js";
import { NetworkView } from "shell/network.js";
import { EDGE_STYLES, INK } from "shell/style.js";
import { counted, format, shorten } from "shell/text.js";
import { known } from "shell/values.js";

export class SideBySide {
  static #CHANGED = "#b2182b";
  static #NODE = "#e4e8ec";
  static #SHARED = "#3e4c59";
  static #SOME = "#a9b3bd";
  #view = new NetworkView(byId("drawing"), { height: NAMES.length === 2 ? 560 : 420, filename: "networks" });
  #places = SideBySide.#squared(DATA.layout);
  #positions = new Map(TABLES.taxa.map(({ id }, index) => [id, index]));
  #edges = TABLES.edges.map((row) => {
    const shapes = across(row, "shape");
    const ends = { source: this.#positions.get(row.source), target: this.#positions.get(row.target) };
    return { ...ends, shapes, count: shapes.filter(known).length, changed: Boolean(DATA.test) && isChanged(row) };
  });
  #filters = {
    All: () => true,
    "In every network": (edge) => edge.count === NAMES.length,
    "In one network": (edge) => edge.count === 1,
    ...(DATA.test && { "Significantly changed": (edge) => edge.changed }),
  };

  constructor() {
    byId("which").append(...Object.keys(this.#filters).map((name) => element("option", {}, name)));
    byId("unconnected").checked = !this.#edges.some((edge) => edge.count);
    for (const id of ["which", "colour", "names", "unconnected"]) byId(id).onchange = () => this.#draw();
    this.#draw();
  }

  /** The layout is made for a wide page, and a panel is about square: stretch it, within reason. */
  static #squared(layout) {
    const linked = layout.filter((_, index) => across(TABLES.taxa[index], "degree").some(Boolean));
    const span = (axis) => highest(linked.map((place) => place[axis])) + highest(linked.map((place) => -place[axis]));
    const stretch = Math.min(Math.max(span("x") / span("y") || 1, 1), 1.6);
    return layout.map(({ x, y }) => ({ x, y: y * stretch }));
  }

  /** Bring the taxon with this ID forward in every network. */
  reveal(id) {
    const index = this.#positions.get(id);
    if (!across(TABLES.taxa[index], "degree").some(Boolean)) byId("unconnected").checked = true;
    this.#draw();
    this.#view.select(index);
    byId("networks").scrollIntoView();
  }

  #draw() {
    const shown = this.#edges.filter(this.#filters[byId("which").value]);
    const most = highest(TABLES.taxa.flatMap((taxon) => across(taxon, "degree"))) || 1;
    const unit = Math.min(5, 48 / Math.sqrt(TABLES.taxa.length || 1)) * (NAMES.length > 2 ? 0.8 : 1);
    const radius = (degree) => unit * Math.sqrt(0.3 + (2.7 * degree) / most);
    const panels = NAMES.map((title, network) => ({
      title,
      nodes: TABLES.taxa.map((taxon, index) => ({ ...this.#places[index], ...this.#node(taxon, network, radius) })),
      edges: shown.filter((edge) => edge.shapes[network]).map((edge) => this.#edge(edge, network, unit)),
    }));
    const degrees = [...new Set([1, Math.ceil(most / 2), most])];
    const sizes = degrees.map((degree) => ({ label: format(degree), color: SideBySide.#NODE, radius: radius(degree) }));
    const legend = [...this.#edgeLegend(shown), { title: "Degree", items: sizes }];
    this.#view.show({ panels, legend, labels: Math.round(byId("names").value / (NAMES.length > 2 ? 2 : 1)) });
  }

  #node(taxon, network, radius) {
    const degrees = across(taxon, "degree");
    const own = degrees[network];
    return {
      label: own || byId("names").value > 100 ? taxon.label : "",
      color: DATA.test && isChanged(taxon) ? SideBySide.#CHANGED : SideBySide.#NODE,
      radius: radius(own ?? 0),
      hidden: !known(own) || !(byId("unconnected").checked || degrees.some(Boolean)),
      hint: [taxon.label, ...NAMES.map((name, i) => `${name}: ${known(degrees[i]) ? counted(degrees[i], "edge") : "absent"}`)].join("\n"),
    };
  }

  #edge({ source, target, shapes, count, changed }, network, unit) {
    const style = EDGE_STYLES[shapes[network]];
    const bySharing = count === 1 ? colourOf(network) : count === NAMES.length ? SideBySide.#SHARED : SideBySide.#SOME;
    const color = byId("colour").value === "sign" ? style.color : bySharing;
    return { source, target, color, dash: style.dash, width: changed ? 4 : Math.max(0.5, unit / 3.5), opacity: changed ? 1 : 0.8 };
  }

  #edgeLegend(edges) {
    const bySign = byId("colour").value === "sign";
    const shapes = new Set(edges.flatMap((edge) => edge.shapes));
    const signs = Object.entries(EDGE_STYLES)
      .filter(([shape]) => shapes.has(shape))
      .map(([, style]) => (bySign ? style : { ...style, color: INK, width: 1.2 }));
    const sharing = [
      { label: NAMES.length === 2 ? "Both" : "All", color: SideBySide.#SHARED },
      ...(NAMES.length > 2 ? [{ label: "Some", color: SideBySide.#SOME }] : []),
      ...NAMES.map((name, network) => ({ label: `Only ${shorten(name, 18)}`, color: colourOf(network) })),
    ];
    const changes = [
      edges.some((edge) => edge.changed) && { label: "Edge", color: SideBySide.#SHARED, dash: [], width: 4 },
      DATA.test && TABLES.taxa.some(isChanged) && { label: "Taxon", color: SideBySide.#CHANGED },
    ];
    return [
      { title: "Found in", items: bySign ? [] : sharing.map((item) => ({ ...item, dash: [] })) },
      { title: "Sign", items: bySign || signs.length > 1 ? signs : [] },
      { title: "Changed", items: changes.filter(Boolean) },
    ].filter(({ items }) => items.length);
  }
}
