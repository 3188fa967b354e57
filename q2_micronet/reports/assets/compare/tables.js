// The tables that every comparison has.
import { across, columnsFor, NOUNS, PAIR_COLUMNS, SUMMARY_COLUMNS, TABLES, tabulate } from "compare/common.js";
import { byId, DATA } from "shell/dom.js";
import { FORECAST_GAIN } from "shell/measures.js";
import { DataTable, present } from "shell/table.js";
import { format } from "shell/text.js";
import { known } from "shell/values.js";

export function tabulateNetworks() {
  TABLES.networks.forEach((row, network) => (row.subjects = DATA.test?.subjects?.[network]));
  const columns = [
    { key: "network", label: "Network" },
    { key: "edge_type", label: "Edge type" },
    { key: "samples", label: "Samples" },
    { key: "subjects", label: "Subjects" },
    { key: "taxa", label: NOUNS.many },
    ...SUMMARY_COLUMNS,
    FORECAST_GAIN,
  ];
  tabulate("networks", present(columns, TABLES.networks));
  const both = [
    { key: "first", label: "First" },
    { key: "second", label: "Second" },
  ];
  tabulate("overlap", [
    ...both,
    { key: "shared_taxa", label: "Shared taxa" },
    { key: "shared_edges", label: "Shared edges" },
    { key: "other_shape", label: "Of these, with another sign" },
    { key: "only_first", label: "Only in first" },
    { key: "only_second", label: "Only in second" },
    { key: "jaccard", label: "Jaccard", help: "The edges in both over the edges in either" },
  ]);
  new DataTable(byId("descriptions-table"), {
    rows: TABLES.overlap,
    download: "overlap.tsv",
    columns: [
      ...both,
      { key: "degree_ks", label: "Degree: Kolmogorov–Smirnov D" },
      { key: "degree_ks_p", label: "Nominal p" },
      { key: "closeness_u", label: "Closeness: Mann–Whitney U", help: "U of the first network" },
      { key: "closeness_u_p", label: "Nominal p" },
    ],
  });
}

export function tabulateTaxa(reveal, more = columnsFor("closeness", "Closeness"), sort = "degree_difference") {
  const columns = [
    { key: "label", label: NOUNS.one },
    ...columnsFor("degree", "Degree"),
    { key: "degree_difference", label: "Difference", help: "The highest degree less the lowest" },
    ...(DATA.directed ? [...columnsFor("in_degree", "In"), ...columnsFor("out_degree", "Out")] : []),
    ...more,
  ];
  tabulate("taxa", columns, { sort: { key: sort, descending: true }, onClick: (taxon) => reveal(taxon.id) });
}

export function tabulateEdges(more, reveal) {
  const weights = columnsFor("weight", "Edge").map((column, network) => ({
    ...column,
    format: (weight, row) => {
      const shape = across(row, "shape")[network];
      return shape && !known(weight) ? "yes" : `${format(weight)}${shape === "non-monotonic" ? " (U-shaped)" : ""}`;
    },
  }));
  const lags = present(columnsFor("lag", "Lag"), TABLES.edges);
  const columns = [...PAIR_COLUMNS, { key: "found_in", label: "Found in" }, ...weights, ...lags, ...more];
  byId("edge-notes").prepend(
    "The table follows the drawing's Edges menu. “Edge” is the weight in each network, or a dash where the network lacks the edge.",
  );
  return tabulate("edges", columns, { rows: [], onClick: ({ source, target }) => reveal(source, target) });
}
