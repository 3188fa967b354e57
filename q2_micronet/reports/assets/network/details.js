// The panel beside the drawing: the search, and what is selected.
import { NODES, NOUNS, pairName, weightText } from "network/model.js";
import { askForValues } from "network/scatter.js";
import { EDGE_COLUMNS } from "network/tables.js";
import { button, byId, DATA, element, listen, paragraph, remark } from "shell/dom.js";
import { cellText } from "shell/rows.js";
import { search, searchable } from "shell/search.js";
import { EDGE_STYLES } from "shell/style.js";
import { capitalize, counted, countedNodes, format, percent, shorten } from "shell/text.js";
import { groupBy, known } from "shell/values.js";

const MOST_LISTED = 200;
const BEST_LISTED = 18;
const SEARCH = "Search names, lineages and IDs";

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
  #search = element("input", { id: "search", type: "search", placeholder: SEARCH, ariaLabel: SEARCH });
  #state;

  /** `select(selection, amend)` is the drawing's. */
  constructor(select) {
    this.#select = select;
    this.#search.autocomplete = "off";
    byId("details").before(this.#search);
    listen(this.#search, {
      input: () => select(this.#found(), known(this.#state.selection?.query)),
      keydown: (event) => {
        // Esc would empty the box, on top of undoing a step.
        if (event.key === "Enter" || event.key === "Escape") event.preventDefault();
        const best = event.key === "Enter" && this.#ordered(this.#found() ?? { nodes: [] })[0];
        if (best) select({ node: best.index });
      },
    });
  }

  /** The selection of the nodes that the search finds. Those that are `named` so are listed first. */
  #found() {
    const query = this.#search.value;
    if (!query.trim()) return null;
    this.#texts ??= NODES.map(({ label, id, taxon }) => searchable([label, id, taxon]));
    const nodes = search(query, this.#texts);
    // A name is judged beside the lineages, so that it is held to the same standard of a whole word.
    const texts = [...nodes.map((i) => searchable([NODES[i].label])), ...nodes.map((i) => this.#texts[i])];
    const named = search(query, texts).flatMap((k) => (k < nodes.length ? [nodes[k]] : []));
    return { nodes, named, query, name: `Search: ${query.trim()}` };
  }

  /** A selection's nodes, in the order of the list. */
  #ordered({ nodes, named }) {
    const [{ degree }, first] = [this.#state, new Set(named)];
    const order = (a, b) =>
      first.has(b) - first.has(a) || degree[b] - degree[a] || NODES[b].mean_abundance - NODES[a].mean_abundance;
    return nodes.toSorted(order).map((index) => NODES[index]);
  }

  focus() {
    byId("details").querySelector("h3").focus({ preventScroll: true });
  }

  show(state) {
    this.#state = state;
    const { selection, edge } = state;
    const query = selection ? selection.query : "";
    if (known(query) && query.trim() !== this.#search.value.trim()) this.#search.value = query;
    const parts = edge ? this.#edge(edge) : known(selection?.node) ? this.#node(NODES[selection.node]) : this.#list();
    const clear = Object.assign(
      button("Clear", () => this.#select(null)),
      { className: "plain" },
    );
    const hadFocus = byId("details").contains(document.activeElement);
    byId("details").replaceChildren(...parts, ...(selection ? [paragraph(clear)] : []));
    byId("details").classList.toggle("idle", !selection);
    if (hadFocus) this.focus();
  }

  #link({ index, label }, text, selection = { node: index }) {
    const swatch = element("span", { className: "swatch", style: `background: ${this.#state.colors[index]}` });
    const parts = [swatch, shorten(label, 60), element("span", { className: "muted" }, text)];
    return button(parts, () => this.#select(selection));
  }

  #list() {
    const { selection, degree, edges } = this.#state;
    const members = this.#ordered(selection ?? { nodes: [...NODES.keys()].filter((i) => degree[i] || !edges.length) });
    const listed = members.slice(0, selection ? MOST_LISTED : BEST_LISTED);
    let title = edges.length ? "Best connected" : NOUNS.many;
    if (selection?.query) title = counted(members.length, "match", "matches");
    else if (selection) title = `${selection.name} (${countedNodes(members)})`;
    const rest = selection ? members.length - listed.length : 0;
    const links = listed.map((node) => this.#link(node, counted(degree[node.index], "edge")));
    const named = selection?.named?.length;
    if (named < links.length) links.splice(named, 0, remark("By lineage or ID:"));
    const more = rest ? [remark(`The table of ${NOUNS.many.toLowerCase()} has the other ${format(rest)}.`)] : [];
    return [heading(title), ...links, ...more];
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
      const text = [weightText(edge), edge.link, known(edge.lag) ? `lag ${format(edge.lag)}` : null];
      return this.#link(edge.from === node ? edge.to : edge.from, text.filter(known).join(", "));
    };
    const neighbours = [...groupBy(edges, kindOf)].flatMap(([kind, own]) => [
      heading(`${kind}: ${counted(own.length, "neighbour")}`),
      ...own.slice(0, MOST_LISTED).map(link),
    ]);
    return [heading(node.label), ...(edges.length ? neighbours : [paragraph("No edges.")]), facts];
  }

  #edge(edge) {
    const values = EDGE_COLUMNS.filter(({ key }) => known(edge[key]));
    const link = paragraph(element("a", { href: "#scatter" }, "See the samples behind it."));
    const scatter = DATA.directed ? [] : (askForValues(edge) ?? [link]);
    return [
      heading(pairName(edge)),
      definitions(values.map((column) => [column.label, cellText(column, edge)])),
      ...[edge.from, edge.to].map((node) => this.#link(node, counted(this.#state.degree[node.index], "edge"))),
      ...(edge.cohort_weights ? [paragraph(element("a", { href: "#forest" }, "See it in each cohort."))] : []),
      ...scatter,
    ];
  }
}
