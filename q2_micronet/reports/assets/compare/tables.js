// The tables that every comparison has.
import { across, columnsFor, PAIR_COLUMNS, SUMMARY_COLUMNS, TABLES, tabulate } from "compare/common.js";
import { TEST_COLUMNS } from "compare/groups.js";
import { byId, DATA } from "shell/dom.js";
import { DataTable } from "shell/table.js";
import { format } from "shell/text.js";
import { known } from "shell/values.js";

export function tabulateNetworks() {
  TABLES.networks.forEach((row, network) => (row.subjects = DATA.test?.subjects?.[network]));
  const sizes = [{ key: "samples", label: "Samples" }, { key: "subjects", label: "Subjects" }, { key: "taxa", label: "Taxa" }];
  tabulate("networks", [
    { key: "network", label: "Network" },
    ...sizes.filter(({ key }) => TABLES.networks.some((row) => known(row[key]))),
    ...SUMMARY_COLUMNS,
  ]);
  const both = [{ key: "first", label: "First" }, { key: "second", label: "Second" }];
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

export function tabulateTaxa(reveal) {
  const columns = [
    { key: "label", label: "Taxon" },
    ...columnsFor("degree", "Degree"),
    { key: "degree_difference", label: "Difference", help: "The highest degree less the lowest" },
    ...(DATA.test ? [...columnsFor("prevalence", "Prevalence"), ...TEST_COLUMNS] : columnsFor("closeness", "Closeness")),
  ];
  const sort = { key: DATA.test ? "evidence" : "degree_difference", descending: true };
  tabulate("taxa", columns, { sort, onClick: (taxon) => reveal(taxon.id) });
}

export function tabulateEdges(reveal) {
  const weights = columnsFor("weight", "Edge").map((column, network) => ({
    ...column,
    format: (weight, row) => {
      const shape = across(row, "shape")[network];
      return shape && !known(weight) ? "yes" : `${format(weight)}${shape === "non-monotonic" ? " (U-shaped)" : ""}`;
    },
  }));
  const tests = DATA.test ? [...columnsFor("partial_correlation", "Tested"), ...TEST_COLUMNS] : [];
  tabulate("edges", [...PAIR_COLUMNS, ...weights, ...tests], { onClick: (edge) => reveal(edge.source) });
  byId("edge-notes").textContent = "“Edge” is the weight in each network, or a dash where the network lacks the edge.";
  if (DATA.test) {
    byId("edge-notes").append(" “Tested” is the partial correlation that the test compares, after the groups were matched. A pair can change without being an edge in any group.");
  }
}
