// The panel beside the drawing: the search, and what is selected.
import { NODES, pairName } from "network/model.js";
import { EDGE_COLUMNS } from "network/tables.js";
import { remember, searchBox } from "shell/controls.js";
import { button, byId, code, DATA, element, listen, onEscape, paragraph, remark } from "shell/dom.js";
import { search, searchable } from "shell/search.js";
import { EDGE_STYLES } from "shell/style.js";
import { cellText } from "shell/table.js";
import { capitalize, counted, format, percent, shorten } from "shell/text.js";
import { groupBy, known } from "shell/values.js";

const MOST_LISTED = 200;
const BEST_LISTED = 18;

const heading = (text) => element("h3", { tabIndex: -1 }, text);

function definitions(pairs) {
  const terms = ([name, value]) => [
    element("dt", { title: name }, shorten(name, 20)),
    element("dd", {}, format(value)),
  ];
  return element("dl", {}, pairs.filter(([, value]) => known(value)).flatMap(terms));
}

const withConfidence = (value, share) => (known(share) ? `${value} (confidence ${percent(share)})` : value);

export class Details {
  #select;
  #texts = null;
  #search = searchBox("search", "Search names, lineages and IDs", () => this.#select(this.found()));
  #state;

  constructor(select) {
    this.#select = select;
    byId("details").before(Object.assign(this.#search, { id: "search" }));
    listen(this.#search, {
      keydown: (event) => {
        if (event.key !== "Enter") return;
        event.preventDefault();
        byId("details").querySelector("button:not(.plain)")?.click();
      },
    });
    onEscape(() => ((this.#search.value = ""), remember("search", "")));
  }

  /** The selection of the taxa that the search finds. */
  found() {
    const query = this.#search.value.trim();
    if (!query) return null;
    this.#texts ??= NODES.map(({ label, id, taxon }) => searchable([label, id, taxon]));
    return { nodes: search(query, this.#texts), name: `Search: ${query}`, searched: true };
  }

  focus() {
    byId("details").querySelector("h3").focus({ preventScroll: true });
  }

  show(state) {
    this.#state = state;
    const { selection, edge } = state;
    const parts = edge ? this.#edge(edge) : known(selection?.node) ? this.#node(NODES[selection.node]) : this.#list();
    const clear = Object.assign(
      button("Clear (Esc)", () => this.#follow(null)),
      { className: "plain" },
    );
    const hadFocus = byId("details").contains(document.activeElement);
    byId("details").replaceChildren(...parts, ...(selection ? [paragraph(clear)] : []));
    if (hadFocus) this.focus();
  }

  #follow(selection) {
    if (!selection) remember("search", (this.#search.value = ""));
    this.#select(selection);
  }

  #link({ index, label }, text, selection = { node: index }) {
    const swatch = element("span", { className: "swatch", style: `background: ${this.#state.colors[index]}` });
    const parts = [swatch, shorten(label, 60), element("span", { className: "muted" }, text)];
    return button(parts, () => this.#follow(selection));
  }

  #list() {
    const { selection, degree, edges } = this.#state;
    const members =
      selection?.nodes.map((index) => NODES[index]) ?? NODES.filter((n) => degree[n.index] || !edges.length);
    members.sort((a, b) => degree[b.index] - degree[a.index] || b.mean_abundance - a.mean_abundance);
    const listed = members.slice(0, selection ? MOST_LISTED : BEST_LISTED);
    let title = edges.length ? "Best connected" : "Taxa";
    if (selection?.searched) title = counted(members.length, "match", "matches");
    else if (selection) title = `${selection.name} (${counted(members.length, "taxon", "taxa")})`;
    const rest = selection ? members.length - listed.length : 0;
    return [
      heading(title),
      ...listed.map((node) => this.#link(node, counted(degree[node.index], "edge"))),
      ...(rest ? [remark(`The table of taxa has the other ${format(rest)}.`)] : []),
    ];
  }

  #node(node) {
    const facts = definitions([
      ["ID", node.id],
      ["Kind", node.kind === "taxon" ? null : node.kind],
      ["Table", node.table],
      ...DATA.ranks.map((rank) => [capitalize(rank), node[rank]]),
      ["Module", withConfidence(node.module, node.module_confidence)],
      ["Role", withConfidence(node.role, node.role_confidence)],
      ["Prevalence", known(node.prevalence) ? percent(node.prevalence) : null],
      ["Abundance", known(node.mean_abundance) ? percent(node.mean_abundance) : null],
      ...DATA.factors.map((key, i) => [`Hidden factor ${i + 1}`, node[key]]),
      ...DATA.metadata.map(({ key, name }) => [name, node[key]]),
    ]);
    const edges = this.#state.edges.filter(({ from, to }) => from === node || to === node);
    edges.sort((a, b) => Math.abs(b.weight) - Math.abs(a.weight));
    const kindOf = ({ from, shape }) =>
      DATA.directed ? (from === node ? "Precedes" : "Follows") : EDGE_STYLES[shape].label;
    const link = (edge) => {
      const text = [format(edge.weight), edge.link, known(edge.lag) ? `lag ${format(edge.lag)}` : null];
      return this.#link(edge.from === node ? edge.to : edge.from, text.filter(known).join(", "));
    };
    const neighbours = [...groupBy(edges, kindOf)].flatMap(([kind, own]) => [
      heading(`${kind}: ${counted(own.length, "neighbour")}`),
      ...own.slice(0, MOST_LISTED).map(link),
    ]);
    return [heading(node.label), facts, ...(edges.length ? neighbours : [paragraph("No edges.")])];
  }

  #edge(edge) {
    const values = EDGE_COLUMNS.filter(({ key }) => known(edge[key]));
    const scatter = DATA.values
      ? [paragraph(element("a", { href: "#scatter" }, "See the samples behind it."))]
      : DATA.directed
        ? []
        : [remark("To see the samples behind it, add ", code("--i-table"), " to visualize.")];
    return [
      heading(pairName(edge)),
      definitions(values.map((column) => [column.label, cellText(column, edge)])),
      ...[edge.from, edge.to].map((node) => this.#link(node, counted(this.#state.degree[node.index], "edge"))),
      ...scatter,
    ];
  }
}
