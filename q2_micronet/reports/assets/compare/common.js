// What the parts of a comparison's page share.
import { byId, DATA } from "shell/dom.js";
import { LINE_PALETTE } from "shell/style.js";
import { DataTable } from "shell/table.js";
import { format, nounsFor, shorten, stated } from "shell/text.js";
import { known } from "shell/values.js";

export const NAMES = DATA.names;
export const TABLES = DATA.tables;
export const NOUNS = nounsFor(TABLES.taxa);
export const colourOf = (network) => LINE_PALETTE[network];

/** Whether a test, if the page has one, finds that this taxon or pair changed. */
export const isChanged = (row) => known(row.q_value) && row.q_value <= DATA.run?.significance;

/** A row's values of one measure, a network each. */
export const across = (row, measure) => NAMES.map((name) => row[`${measure} (${name})`]);

/** A table's columns for one measure, a network each. */
export const columnsFor = (measure, label, options = {}) =>
  NAMES.map((name) => ({
    key: `${measure} (${name})`,
    label: `${label} (${shorten(name, 20)})`,
    help: name,
    ...options,
  }));

export const PAIR_COLUMNS = [
  { key: "source_label", label: DATA.directed ? "Earlier" : NOUNS.one },
  { key: "target_label", label: DATA.directed ? "Later" : "Partner" },
];

export const SUMMARY_COLUMNS = [
  { key: "edges", label: "Edges" },
  { key: "mean_degree", label: "Mean degree", help: "Edges a taxon, with the taxa that have none" },
  { key: "mean_closeness", label: "Mean closeness", help: "High where taxa reach many others in few steps" },
  { key: "clustering", label: "Clustering", help: "How often two neighbours of a taxon are joined" },
  { key: "modularity", label: "Modularity", help: "How well modules hold positive edges in and negative edges out" },
  { key: "negative_share", label: "Negative share", help: "The share of the edges that are negative" },
];

/** What the caption of every figure says of the run. */
export const RUN_SETTINGS = [
  DATA.run?.group_column ? `Groups: ${DATA.run.group_column}` : `Networks: ${NAMES.join(", ")}`,
  ...(DATA.run ? [`q-value ≤ ${format(DATA.run.cut)}`] : []),
];

/** How a figure of the comparison is saved. Networks look different by chance, so it carries the test's result. */
export const SAVED = {
  settings: RUN_SETTINGS,
  note: TABLES.global ? `Permutation test of whether the networks differ: ${stated("p", TABLES.global[0].p_value)}.` : "",
};

/** Show one of TABLES, with its download, in the element that is named after it. */
export function tabulate(name, columns, options = {}) {
  return new DataTable(byId(`${name}-table`), { columns, rows: TABLES[name], download: `${name}.tsv`, ...options });
}
