// What the parts of a comparison's page share.
import { byId, DATA } from "shell/dom.js";
import { PALETTE } from "shell/style.js";
import { DataTable } from "shell/table.js";
import { shorten } from "shell/text.js";
import { known } from "shell/values.js";

export const NAMES = DATA.names;
export const TABLES = DATA.tables;
export const colourOf = (network) => PALETTE[network];
export const highest = (numbers) => numbers.reduce((most, number) => Math.max(most, number), 0);
export const isChanged = (row) => known(row.q_value) && row.q_value <= DATA.run.significance;

/** A row's values of one measure, a network each. */
export const across = (row, measure) => NAMES.map((name) => row[`${measure} (${name})`]);

/** A table's columns for one measure, a network each. */
export const columnsFor = (measure, label, options = {}) =>
  NAMES.map((name) => ({ key: `${measure} (${name})`, label: `${label} (${shorten(name, 20)})`, ...options }));

export const PAIR_COLUMNS = [{ key: "source_label", label: "Taxon" }, { key: "target_label", label: "Partner" }];

export const SUMMARY_COLUMNS = [
  { key: "edges", label: "Edges" },
  { key: "mean_degree", label: "Mean degree", help: "Edges a taxon, with the taxa that have none" },
  { key: "mean_closeness", label: "Mean closeness", help: "High where taxa reach many others in few steps" },
  { key: "clustering", label: "Clustering", help: "How often two neighbours of a taxon are joined" },
  { key: "modularity", label: "Modularity", help: "How well modules hold positive edges in and negative edges out" },
  { key: "negative_share", label: "Negative share", help: "The share of the edges that are negative" },
];

/** Show one of TABLES, with its download, in the element that is named after it. */
export function tabulate(name, columns, options = {}) {
  return new DataTable(byId(`${name}-table`), { columns, rows: TABLES[name], download: `${name}.tsv`, ...options });
}

