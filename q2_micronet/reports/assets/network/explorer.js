// The drawing, its controls and the panel beside it.
import { categoryColours, colourChoices, numberColours, sizes } from "network/encodings.js";
import { byId, element, listen } from "shell/dom.js";
import { NetworkView } from "shell/network.js";
import { EDGE_STYLES } from "shell/style.js";
import { capitalize, counted, format, percent, shorten } from "shell/text.js";
import { hasColumn, known, largest } from "shell/values.js";

const CUTS = [
  0.0001, 0.001, 0.005, 0.01, 0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.75, 1,
];
const MOST_LISTED = 200;

export class Explorer {
  #data;
  #onEdges;
  #colourings;
  #cuts = [];
  #edges = [];
  #degrees = [];
  #colors = [];
  #selected = null;

  /** `onEdges` is told the edges that are drawn, whenever they change. */
  constructor(data, onEdges) {
    this.#data = data;
    this.#onEdges = onEdges;
    this.#colourings = colourChoices(data);
    this.view = new NetworkView(byId("drawing"), {
      height: data.edges.length > 30 ? 700 : 480,
      onSelect: (index) => this.#describe(index),
    });
    this.#addControls();
    this.#filter();
  }

  /** Select a taxon from anywhere on the page. */
  reveal(index) {
    byId("network").scrollIntoView();
    this.#select(index);
  }

  #select(index) {
    if (!this.#degrees[index] && !byId("unconnected").checked) {
      byId("unconnected").checked = true;
      this.#paint();
    }
    this.view.select(index);
  }

  #addControls() {
    const { nodes, edges, cut, edgeCount, pairCount } = this.#data;
    const option = (value, text) => element("option", { value }, text);
    byId("colour").append(...this.#colourings.map(({ name }, i) => option(i, name)));
    const phylum = this.#colourings.findIndex(({ key }) => key === "phylum");
    byId("colour").value = edgeCount ? 0 : Math.max(phylum, 0);
    const measures = {
      degree: "Degree",
      mean_abundance: "Mean abundance",
      prevalence: "Prevalence",
      betweenness: "Betweenness",
    };
    const present = Object.entries(measures).filter(([key]) => hasColumn(nodes, key));
    byId("size").append(...present.map(([key, name]) => option(key, name)));
    if (!edgeCount && hasColumn(nodes, "mean_abundance")) byId("size").value = "mean_abundance";
    byId("unconnected").checked = !edgeCount;

    for (const [shape, { label }] of Object.entries(EDGE_STYLES)) {
      const box = element("input", {
        type: "checkbox",
        value: shape,
        checked: true,
        on: { change: () => this.#filter() },
      });
      if (edges.some((edge) => edge.shape === shape)) byId("shapes").append(element("label", {}, box, label));
    }
    if (cut !== null && edges.length && edges.every((edge) => known(edge.q_value))) {
      const loosest = largest([cut, ...edges.map((edge) => edge.q_value)]);
      // The slider ends where the page stops holding every pair.
      const whole =
        pairCount > edges.length
          ? CUTS.findLast((stop) => stop < loosest)
          : CUTS.find((stop) => stop >= loosest);
      const last = loosest > cut ? Math.max(whole ?? cut, cut) : cut;
      this.#cuts = [...new Set([...CUTS.filter((stop) => stop <= last), cut])].sort((a, b) => a - b);
      Object.assign(byId("cut"), { max: this.#cuts.length - 1, value: this.#cuts.indexOf(cut) });
    }
    byId("cut-control").hidden = this.#cuts.length < 2;

    for (const id of ["colour", "size", "names", "unconnected"]) byId(id).onchange = () => this.#paint();
    byId("cut").oninput = () => this.#filter();
    byId("search").oninput = () => {
      this.view.show({ selected: null, marked: this.#query() ? new Set(this.#matches()) : null });
      this.#describe(null);
    };
    listen(byId("search"), { keydown: ({ key }) => key === "Enter" && byId("details").querySelector("button")?.click() });
  }

  #filter() {
    const { nodes, edges, edgeCount } = this.#data;
    const cut = this.#cuts[byId("cut").value];
    const shapes = new Set([...byId("shapes").querySelectorAll(":checked")].map((box) => box.value));
    // Pairs that the network's own cut left out come after its edges.
    const passes = (edge, i) => (known(cut) ? edge.q_value <= cut : i < edgeCount);
    this.#edges = edges.filter((edge, i) => shapes.has(edge.shape) && passes(edge, i));
    this.#degrees = nodes.map(() => 0);
    for (const edge of this.#edges) for (const end of [edge.source, edge.target]) this.#degrees[end]++;
    byId("cut-value").textContent = format(cut);
    byId("shown").textContent =
      `Showing ${counted(this.#edges.length, "edge")}.` +
      (this.#edges.length === edgeCount
        ? ""
        : ` Modules, roles and the figures below describe the network's own ${counted(edgeCount, "edge")};` +
          " the filter-edges action recomputes them for another cut.");
    this.#paint();
    this.#onEdges(this.#edges);
  }

  #paint() {
    const { nodes, edgeCount } = this.#data;
    // A taxon stays in place when a filter takes its last edge, so that the drawing does not jump.
    const hidden = nodes.map((node, i) => !byId("unconnected").checked && !node.degree && !this.#degrees[i]);
    const unit = Math.min(7.5, Math.max(2, 88 / Math.sqrt(hidden.filter((gone) => !gone).length)));

    const { name, values } = this.#colourings[byId("colour").value] ?? { name: "", values: [] };
    const drawn = values.filter((_, i) => !hidden[i]);
    const colour = values.some((value) => typeof value === "number")
      ? numberColours(values, drawn)
      : categoryColours(
          values,
          values.filter((_, i) => nodes[i].degree || !edgeCount),
          drawn,
        );
    this.#colors = colour.colors;

    const measure = byId("size").value;
    const amounts = measure === "degree" ? this.#degrees : nodes.map((node) => node[measure]);
    const size = sizes(amounts, unit, ["mean_abundance", "prevalence"].includes(measure) ? percent : format);

    const shapes = Object.keys(EDGE_STYLES).filter((shape) =>
      this.#edges.some((edge) => edge.shape === shape),
    );
    const dots = nodes.map(({ x, y, label }, i) => {
      const hint = `${label}\n${name}: ${format(values[i])}\n${counted(this.#degrees[i], "edge")}`;
      return { x, y, label, hint, color: colour.colors[i], radius: size.radii[i], hidden: hidden[i] };
    });
    this.view.show({
      panels: [{ nodes: dots, edges: this.#lines() }],
      labels: Number(byId("names").value),
      legend: [
        { title: name, items: colour.items },
        { title: byId("size").selectedOptions[0]?.text, items: size.items },
        { title: "Association", items: shapes.map((shape) => EDGE_STYLES[shape]) },
      ].filter(({ items }) => items.length),
    });
    this.#describe(this.#selected);
  }

  /** Edges get paler as they crowd, those between modules first. */
  #lines() {
    const { nodes, edges } = this.#data;
    const heaviest = largest(edges.map((edge) => Math.abs(edge.weight ?? 1)));
    const thickness = Math.min(1, 0.3 + Math.sqrt(100 / this.#edges.length));
    const crosses = ({ source, target }) => nodes[source].module !== nodes[target].module;
    const groups = [
      [this.#edges.filter(crosses), 30],
      [this.#edges.filter((edge) => !crosses(edge)), 500],
    ];
    return groups.flatMap(([group, uncrowded]) => {
      const room = Math.min(1, Math.sqrt(uncrowded / group.length));
      return group.map(({ source, target, shape, weight = heaviest / 4 }) => {
        const width = (0.8 + (2.6 * Math.abs(weight)) / heaviest) * thickness;
        return { source, target, ...EDGE_STYLES[shape], width, opacity: 0.1 + 0.75 * room };
      });
    });
  }

  #query() {
    return byId("search").value.trim().toLowerCase();
  }

  /** The taxa that the search finds, or all of them, the best connected first. */
  #matches() {
    const { nodes } = this.#data;
    const query = this.#query();
    const holds = (text) => known(text) && String(text).toLowerCase().includes(query);
    const found = [...nodes.keys()].filter((i) => [nodes[i].label, nodes[i].id, nodes[i].taxon].some(holds));
    return found.sort(
      (a, b) => this.#degrees[b] - this.#degrees[a] || nodes[b].mean_abundance - nodes[a].mean_abundance,
    );
  }

  #link(index, remark) {
    const swatch = element("span", { className: "swatch", style: `background: ${this.#colors[index]}` });
    const name = shorten(this.#data.nodes[index].label, 60);
    return element(
      "button",
      { on: { click: () => this.#select(index) } },
      swatch,
      name,
      element("span", { className: "muted" }, remark),
    );
  }

  #describe(index) {
    this.#selected = index;
    byId("details").replaceChildren(...(index === null ? this.#list() : this.#profile(index)));
  }

  #list() {
    const found = this.#matches();
    const title = this.#query()
      ? counted(found.length, "match", "matches")
      : this.#edges.length
        ? "Best connected"
        : "Taxa";
    const listed = this.#query()
      ? found.slice(0, MOST_LISTED)
      : found.filter((i) => this.#degrees[i] || !this.#edges.length).slice(0, 18);
    return [element("h3", {}, title), ...listed.map((i) => this.#link(i, counted(this.#degrees[i], "edge")))];
  }

  #profile(index) {
    const { nodes, ranks, metadata } = this.#data;
    const node = nodes[index];
    const pairs = [
      ["ID", node.id],
      ["Table", node.table],
      ...ranks.map((rank) => [capitalize(rank), node[rank]]),
      ["Module", `${node.module} (${node.role})`],
      ["Prevalence", known(node.prevalence) ? percent(node.prevalence) : null],
      ["Abundance", known(node.mean_abundance) ? percent(node.mean_abundance) : null],
      ...metadata.map(({ name, values }) => [name, values[index]]),
    ].filter(([, value]) => known(value));
    const edges = this.#edges.filter(({ source, target }) => source === index || target === index);
    const neighbours = Object.entries(EDGE_STYLES).flatMap(([shape, { label }]) => {
      const links = edges
        .filter((edge) => edge.shape === shape)
        .sort((a, b) => Math.abs(b.weight) - Math.abs(a.weight))
        .map((edge) => this.#link(edge.source + edge.target - index, format(edge.weight)));
      return links.length
        ? [element("h3", {}, `${label}: ${counted(links.length, "neighbour")}`), ...links]
        : [];
    });
    return [
      element("h3", {}, node.label),
      element(
        "dl",
        {},
        pairs.flatMap(([name, value]) => [
          element("dt", {}, shorten(name, 16)),
          element("dd", {}, format(value)),
        ]),
      ),
      ...(neighbours.length ? neighbours : [element("p", {}, "No edges.")]),
    ];
  }
}
