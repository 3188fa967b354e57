// The page's tables.
import { colouring } from "network/encodings.js";
import { bestConnected, MODULES, NODES, NOUNS, PAIRS, selectionOf } from "network/model.js";
import { byId, DATA, remark } from "shell/dom.js";
import { cellText } from "shell/rows.js";
import { EDGE_STYLES } from "shell/style.js";
import { DataTable, present } from "shell/table.js";
import { capitalize, format, percent } from "shell/text.js";
import { hasColumn, known, sum, tally } from "shell/values.js";

export const EDGE_COLUMNS = [
  { key: "shape", label: "Association", format: (shape) => EDGE_STYLES[shape].label },
  { key: "weight", label: "Weight", help: "The strength and sign of the association" },
  {
    key: "weight_low",
    label: "95% interval",
    format: (low, { weight_high }) => (known(low) ? `${format(low)} to ${format(weight_high)}` : format(low)),
    help: "Of the weight. The column is sorted and filtered by the lower end",
  },
  {
    key: "cohorts_agreeing",
    label: "Cohorts agreeing",
    format: (count, { cohort_weights: all }) =>
      all ? `${count} of ${all.split(";").filter((weight) => weight !== "nan").length}` : format(count),
    help: "Of the cohorts that have both ends, those in which the weight has the sign that it has in all together",
  },
  {
    key: "heterogeneity",
    label: "I²",
    format: percent,
    help: "The share of the variation between the cohorts' weights that is beyond chance",
  },
  { key: "lag", label: "Lag", help: "In the units of the time column" },
  { key: "link", label: "Link", help: "Whether the association remains when the other taxa are allowed for" },
  {
    key: "via_label",
    label: "Accounted for by",
    help: "With this allowed for, little of the association remains. That does not show that it acts between the two",
  },
  { key: "within", label: "Within one", help: "Both ends are of one genome, species or genus" },
  { key: "q_value", label: "q-value", help: "The expected share of false edges among those at least this sure" },
  { key: "probability", label: "Probability", help: "The probability that the edge is real" },
  { key: "mutual_information", label: "Mutual information", help: "In nats" },
];

const STATED = ["shape", "weight", "weight_low", "cohorts_agreeing", "heterogeneity", "q_value"];

/** An edge's result, for the caption of a figure. */
export const describeEdge = (edge) =>
  EDGE_COLUMNS.filter(({ key }) => STATED.includes(key) && known(edge[key]))
    .map((column) => `${column.label}: ${cellText(column, edge)}`)
    .join("; ");

const PROPERTY_NAMES = {
  connected_nodes: "Nodes with edges",
  non_monotonic_edges: "U-shaped edges",
  components: "Components of 2 or more",
  largest_component: "Nodes in the largest component",
  modules: "Modules of 2 or more",
  max_degree: "Highest degree",
  negative_share: "Share of negative edges",
  clustering: "Mean clustering coefficient",
  assortativity: "Degree assortativity",
  power_law_exponent: "Power law of degrees: exponent",
  power_law_r2: "Power law of degrees: R²",
};

export function tabulateProperties() {
  const name = (key) => PROPERTY_NAMES[key] ?? capitalize(key.replaceAll("_", " "));
  const columns = [
    { key: "property", label: "Property", format: name },
    { key: "value", label: "Value" },
  ];
  new DataTable(byId("property-table"), { columns, rows: DATA.properties, pageSize: 40, download: "properties.tsv" });
}

export function tabulateChance(chance) {
  const columns = [
    { key: "name", label: "Statistic", format: capitalize },
    { key: "observed", label: "This network" },
    { key: "mean", label: "Random mean" },
    { key: "sd", label: "Random SD" },
    { key: "p", label: "p-value" },
  ];
  new DataTable(byId("chance-table"), { columns, rows: chance });
  const count = chance[0].random.length;
  const least = format(1 / (count + 1));
  byId("chance-table").append(
    remark(`One-sided, from ${count} random networks, so the least possible p-value is ${least}.`),
  );
}

export function tabulateModules(reveal) {
  const rank = ["family", ...[...DATA.ranks].reverse()].find((name) => DATA.ranks.includes(name));
  const total = (members, key) => (hasColumn(members, key) ? sum(members.map((node) => node[key] ?? 0)) : null);
  const rows = [...MODULES]
    .filter(([, members]) => members.length > 1)
    .map(([module, members]) => ({
      module,
      name: `Module ${module}`,
      size: members.length,
      confidence: hasColumn(members, "module_confidence") ? total(members, "module_confidence") / members.length : null,
      abundance: total(members, "mean_abundance"),
      hub: bestConnected(members).label,
      makeUp:
        tally(members.map((node) => node[rank]))
          .slice(0, 2)
          .map(([name, n]) => `${name} (${n})`)
          .join(", ") || null,
    }));
  const columns = [
    { key: "module", label: "Module" },
    { key: "size", label: NOUNS.many },
    { key: "confidence", label: "Confidence", format: percent, help: "The mean of its taxa's module confidence" },
    { key: "abundance", label: "Mean abundance", format: percent, help: "The summed share of a sample" },
    { key: "hub", label: "Best connected" },
    { key: "makeUp", label: `Commonest ${rank}` },
  ];
  byId("modules").hidden = !rows.length;
  const onClick = ({ module, name }) => reveal({ name, nodes: MODULES.get(module).map(({ index }) => index) });
  new DataTable(byId("module-table"), {
    columns: present(columns, rows),
    rows,
    sort: { key: "module" },
    pageSize: 10,
    onClick,
  });
}

export function tabulateNodes(reveal) {
  const confidence = (key, of) => ({
    key,
    label: "Confidence",
    format: percent,
    help: `How sure its ${of} is, given the uncertainty of the edges`,
  });
  const columns = [
    { key: "label", label: "Name" },
    { key: "id", label: "ID" },
    ...(colouring("kind") ? [{ key: "kind", label: "Kind" }] : []),
    { key: "table", label: "Table" },
    { key: "phylum", label: "Phylum" },
    { key: "module", label: "Module" },
    confidence("module_confidence", "module"),
    { key: "role", label: "Role" },
    confidence("role_confidence", "role"),
    { key: "degree", label: "Degree" },
    { key: "in_degree", label: "In", help: "The taxa that precede it" },
    { key: "out_degree", label: "Out", help: "The taxa that follow it" },
    { key: "closeness", label: "Closeness" },
    { key: "betweenness", label: "Betweenness", help: "The share of shortest paths that pass through the taxon" },
    { key: "eigenvector", label: "Eigenvector", help: "High for a taxon whose neighbours are well connected" },
    { key: "prevalence", label: "Prevalence", format: percent, help: "The share of the samples that hold the taxon" },
    { key: "mean_abundance", label: "Abundance", format: percent, help: "The taxon's mean share of a sample" },
  ];
  new DataTable(byId("node-table"), {
    columns: present(columns, NODES),
    rows: NODES,
    sort: { key: "degree", descending: true },
    download: "nodes.tsv",
    onClick: ({ index }) => reveal({ node: index }),
  });
}

export function tabulateEdges(reveal) {
  const [first, second] = DATA.directed ? ["Earlier", "Later"] : [NOUNS.one, "Partner"];
  const columns = [{ key: "source_label", label: first }, { key: "target_label", label: second }, ...EDGE_COLUMNS];
  const onClick = (edge) => reveal(selectionOf(edge));
  byId("edges").hidden = !PAIRS.length;
  return new DataTable(byId("edge-table"), {
    columns: present(columns, PAIRS),
    rows: [],
    download: "edges.tsv",
    onClick,
  });
}
