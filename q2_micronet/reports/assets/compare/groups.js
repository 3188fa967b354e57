// The page of `compare-groups`: its permutation test, and the groups' networks.
import { columnsFor, isChanged, NAMES, RUN_SETTINGS, SUMMARY_COLUMNS, TABLES, tabulate } from "compare/common.js";
import { showComparison } from "compare/comparison.js";
import { byId, DATA, element, facts, paragraph, warning } from "shell/dom.js";
import { downloadLink } from "shell/download.js";
import { bars, markAt, plot } from "shell/plot.js";
import { GREY } from "shell/style.js";
import { counted, format, percent, shorten } from "shell/text.js";
import { known, largest } from "shell/values.js";

const TEST_COLUMNS = [
  { key: "evidence", label: "Evidence", help: "How strongly the data suggest a change; 0 is not at all" },
  { key: "p_value", label: "p", help: "The share of the arrangements with as much evidence" },
  { key: "q_value", label: "q", help: "The expected share of false findings among those with as much evidence" },
];

function describeShuffling({ arrangements, all_enumerated }) {
  const { wholeSubjects, splitSubjects, subjects } = DATA.test;
  const moves = [
    wholeSubjects && `${subjects ? counted(wholeSubjects, "whole subject") : "the samples"} among the groups`,
    splitSubjects && `the samples within each of ${counted(splitSubjects, "subject")}`,
  ];
  const count = all_enumerated
    ? `All ${format(arrangements)} possible arrangements were tried`
    : `The test made ${counted(arrangements - 1, "random permutation")}`;
  return `${count}, shuffling ${moves.filter(Boolean).join(", and ")}.`;
}

function verdict({ p_value, smallest_possible_p, all_enumerated }, changed) {
  const { significance } = DATA.run;
  if (smallest_possible_p > significance) {
    const remedy = all_enumerated ? "The study has too few subjects or samples." : "Ask for more permutations.";
    return [
      paragraph("This test cannot show a difference."),
      warning(`Its smallest possible p-value is ${format(smallest_possible_p)}. ${remedy}`),
    ];
  }
  if (p_value > significance) {
    return [
      paragraph(`No evidence that the networks differ (p = ${format(p_value)}).`),
      paragraph(
        "That does not show them to be the same. An edge that is drawn in one group only has often just missed the cut in another.",
      ),
    ];
  }
  const found = `${counted(changed.edges, "edge")} and ${counted(changed.taxa, "taxon", "taxa")} changed, at a false discovery rate of ${format(significance)}.`;
  return [
    paragraph(`The networks differ (p = ${format(p_value)}).`),
    paragraph(
      changed.edges || changed.taxa
        ? found
        : "The difference is spread out: no single edge or taxon stands out from chance.",
    ),
  ];
}

function showTest() {
  const [whole] = TABLES.global;
  const changed = { edges: TABLES.edges.filter(isChanged).length, taxa: TABLES.taxa.filter(isChanged).length };
  byId("next-step").replaceChildren("The ", element("a", { href: "#test" }, "permutation test"), " allows for both.");
  facts(byId("test-facts"), [
    ["Groups by", DATA.run.group_column],
    ["p-value", whole.p_value],
    ["Smallest possible", whole.smallest_possible_p],
    ["Taxa tested", TABLES.taxa.filter((taxon) => known(taxon.p_value)).length],
    ["Changed edges", changed.edges],
    ["Changed taxa", changed.taxa],
  ]);
  byId("verdict").append(
    ...verdict(whole, changed),
    paragraph(describeShuffling(whole), " ", downloadLink("global.tsv")),
  );
  tabulate("statistics", [
    { key: "statistic", label: "Statistic", format: (name) => SUMMARY_COLUMNS.find(({ key }) => key === name).label },
    ...NAMES.map((name) => ({
      key: `observed (${name})`,
      label: shorten(name, 20),
      format: (value, row) => `${format(value)} (${format(row[`expected (${name})`])})`,
    })),
    { key: "p_value", label: "p" },
    { key: "q_value", label: "q" },
  ]);
}

function plotPermutations() {
  const [{ evidence }] = TABLES.global;
  const { permuted } = DATA.test;
  const end = Math.max(largest(permuted), evidence) || 1;
  return plot(
    byId("permutations"),
    [bars(permuted, 0, Math.max(largest(permuted), end / 4), 40, GREY)],
    {
      ...markAt(evidence, "This study"),
      height: 400,
      xaxis: { title: { text: "Evidence of rewiring (1 is typical of chance)" }, range: [0, 1.08 * end] },
      yaxis: { title: { text: "Permutations" } },
    },
    { settings: RUN_SETTINGS, note: `Bars are ${counted(permuted.length, "permutation")} of the groups.` },
  );
}

showTest();
plotPermutations();
showComparison({
  taxonColumns: [...columnsFor("prevalence", "Prevalence", { format: percent }), ...TEST_COLUMNS],
  taxonSort: "evidence",
  edgeColumns: [...columnsFor("partial_correlation", "Tested"), ...TEST_COLUMNS],
  remarks: [
    DATA.run.method !== "adaptive" &&
      "That method also made the networks behind the summary statistics. The other tests compare partial correlations, which need no network.",
  ],
});
byId("edge-notes").append(
  " “Tested” is the partial correlation that the test compares, after the groups were matched.",
  " A pair can change without being an edge in any group.",
);
