// The drawing and its controls.
import { circleLayout } from "network/circle.js";
import { Details } from "network/details.js";
import { choicesOf, colouring, COLOURINGS, GROUPINGS, sizes } from "network/encodings.js";
import { bestConnected, MODULES, NODES, NOUNS, OWN_SETTINGS, pairName, PAIRS } from "network/model.js";
import { strokes } from "network/strokes.js";
import { Controls } from "shell/controls.js";
import { byId, DATA } from "shell/dom.js";
import { kindsAndArrows, NetworkView } from "shell/network.js";
import { selectedNodes } from "shell/panel.js";
import { GREY, NODE_SHAPES } from "shell/style.js";
import { present } from "shell/table.js";
import { counted, countedNodes, format, percent } from "shell/text.js";

const MEASURES = [
  { key: "degree", label: "Degree" },
  { key: "in_degree", label: "In-degree" },
  { key: "out_degree", label: "Out-degree" },
  { key: "mean_abundance", label: "Mean abundance", write: percent },
  { key: "prevalence", label: "Prevalence", write: percent },
  { key: "betweenness", label: "Betweenness" },
  { key: "eigenvector", label: "Eigenvector centrality" },
];
const LAYOUTS = [["", "Modules"], ...GROUPINGS.map(({ key, name }) => [key, `Circle by ${name.toLowerCase()}`])];
// The best connected of each sizeable module is named first, so that no module goes without a name.
const LEADERS = new Set([...MODULES.values()].filter(({ length }) => length > NODES.length / 40).map(bestConnected));

export class Explorer {
  #controls = new Controls(byId("node-choices"), () => this.#changed());
  #layout = this.#controls.menu("layout", "Layout", LAYOUTS);
  #colour = this.#controls.menu("colour", "Colour", choicesOf(COLOURINGS), DATA.edgeCount ? "module" : "phylum");
  #size = this.#controls.menu(
    "size",
    "Size",
    present(MEASURES, NODES).map(({ key, label }) => [key, label]),
    DATA.edgeCount ? "degree" : "mean_abundance",
  );
  #names = this.#controls.menu(
    "names",
    "Names",
    [
      [0, "None"],
      [30, "Some"],
      [300, "Many"],
    ],
    30,
  );
  #unconnected = this.#controls.checkbox("unconnected", `${NOUNS.many} without edges`, !DATA.edgeCount);
  #lastLayout = this.#layout.value;
  #details = new Details((...step) => this.view.select(...step));
  #onSelect;
  #shown;
  #degrees;

  /** `onSelect(edge)` is told the edge that is selected, if one is. */
  constructor(onSelect) {
    this.#onSelect = onSelect;
    this.view = new NetworkView(byId("drawing"), {
      height: PAIRS.length > 30 ? 700 : 480,
      onSelect: () => this.#paint(),
    });
  }

  /** Draw what an `EdgeFilter` passed. */
  show(shown) {
    this.#shown = shown;
    const [out_degree, in_degree] = ["from", "to"].map((end) => {
      const counts = NODES.map(() => 0);
      for (const edge of shown.edges) counts[edge[end].index]++;
      return counts;
    });
    this.#degrees = { out_degree, in_degree, degree: out_degree.map((count, i) => count + in_degree[i]) };
    this.#paint();
  }

  /** Select from anywhere on the page. */
  reveal(selection) {
    this.view.select(selection);
    byId("network").scrollIntoView();
    this.#details.focus();
  }

  #changed() {
    if (this.#layout.value !== this.#lastLayout) {
      this.#lastLayout = this.#layout.value;
      if (this.#layout.value) this.#colour.value = this.#layout.value;
      this.view.fit();
    }
    this.#paint();
  }

  #paint() {
    const { edges, settings, own } = this.#shown;
    const { degree } = this.#degrees;
    const ends = this.view.selection?.edge;
    const edge = ends && edges.find(({ from, to }) => from.index === ends[0] && to.index === ends[1]);
    const selection = ends && !edge ? null : this.view.selection;

    const selected = new Set(selectedNodes(selection));
    const isDrawn = (index) => Boolean(this.#unconnected.value || degree[index] || selected.has(index));
    const drawn = NODES.filter(({ index }) => isDrawn(index));
    // Room is kept for a node that a filter hides, so that the drawing does not jump.
    const room = NODES.filter((node) => node.degree || isDrawn(node.index)).length;
    const colours = colouring(this.#colour.value);
    const circle = this.#layout.value && drawn.length ? circleLayout(colouring(this.#layout.value), isDrawn) : null;
    const sameGroups = colours.key === this.#layout.value;
    const ring = circle?.ring.map((piece) =>
      sameGroups && piece.color !== "#ffffff" ? piece : { ...piece, color: GREY },
    );
    const unit = Math.min(7.5, Math.max(circle ? 1.5 : 2, circle ? 560 / drawn.length : 88 / Math.sqrt(room)));
    const { key, label, write = format } = MEASURES.find((measure) => measure.key === this.#size.value) ?? MEASURES[0];
    const size = sizes(this.#degrees[key] ?? NODES.map((node) => node[key]), unit, write);
    const nodes = NODES.map((node, i) => ({
      ...(circle ? circle.places[i] : { x: node.x, y: node.y }),
      label: node.label,
      hint: `${node.label}\n${colours.name}: ${format(colours.values[i])}\n${counted(degree[i], "edge")}`,
      color: colours.colors[i],
      radius: size.radii[i],
      shape: NODE_SHAPES[node.kind],
      notable: node.kind === "variable" || LEADERS.has(node),
      hidden: !isDrawn(i),
      framed: node.degree > 0,
    }));
    const { lines, legend, note } = strokes(edges, Boolean(circle));
    const chosen = selection && (selection.name ?? (edge ? pairName(edge) : NODES[selection.node].label));
    const cut = OWN_SETTINGS.length ? ` (${OWN_SETTINGS.join("; ")})` : "";
    const caution = own ? "" : `Modules, roles and centralities are those of the network's own edges${cut}.`;
    this.view.show({
      panels: [{ nodes, edges: lines, ring }],
      selection,
      labels: this.#names.value,
      legend: [
        { title: colours.name, items: colours.legend(isDrawn) },
        { title: label, items: size.items },
        ...kindsAndArrows(drawn, DATA.directed),
        ...legend,
      ],
      title: `Network of ${countedNodes(drawn)}, with ${counted(edges.length, "edge")}`,
      settings: [...settings, ...this.#controls.settings(), ...(chosen ? [`Selected: ${chosen}`] : [])],
      note: `${note} ${caution}`.trim(),
    });
    this.#details.show({ selection, edge, edges, degree, colors: colours.colors });
    this.#onSelect(edge);
  }
}
