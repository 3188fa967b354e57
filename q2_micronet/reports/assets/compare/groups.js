// The page of `compare-groups`: its permutation tests, and the groups' networks.
import { across, columnsFor, isChanged, NAMES, SAVED, TABLES, tabulate } from "compare/common.js";
import { showComparison } from "compare/comparison.js";
import { describeChange, drawChanges, showModule, TESTED } from "compare/groups-changes.js";
import { byId, DATA, element, facts, paragraph, remark, warning } from "shell/dom.js";
import { downloadLink } from "shell/download.js";
import { bars, markAt, plot } from "shell/plot.js";
import { GREY } from "shell/style.js";
import { counted, format, percent, shorten, stated } from "shell/text.js";
import { known, largest, smallest } from "shell/values.js";

const [WHOLE] = TABLES.global;
const LEVEL = DATA.run.significance;
const MOST_NAMED = 4;
const CHANGED = Object.fromEntries(["modules", "taxa", "edges"].map((name) => [name, TABLES[name].filter(isChanged)]));
const TEST_COLUMNS = [
  { key: "evidence", label: "Evidence", help: "The log of the odds for a change; under 0 is none" },
  { key: "p_value", label: "p", help: "The share of the arrangements with as much evidence" },
  { key: "q_value", label: "q", help: "The expected share of false findings; never under the whole network's p-value" },
];

function describeShuffling() {
  const { wholeSubjects, splitSubjects, subjects } = DATA.test;
  const moves = [
    wholeSubjects && `${subjects ? counted(wholeSubjects, "whole subject") : "the samples"} among the groups`,
    splitSubjects && `the samples within ${counted(splitSubjects, "subject or series", "subjects or series")}`,
  ];
  const count = WHOLE.all_enumerated
    ? `All ${format(WHOLE.arrangements)} possible arrangements were tried`
    : `The test made ${counted(WHOLE.arrangements - 1, "random permutation")}`;
  return [
    `${count}, shuffling ${moves.filter(Boolean).join(", and ")}.`,
    DATA.test.foundSubjects && "Samples that were found to go together count as one subject.",
    DATA.test.foundBatches && "Batches or habitats that were found within the groups were adjusted for.",
    WHOLE.test === "trend" && `“${DATA.run.group_column}” is a number, so it was tested as a trend.`,
  ];
}

/** A module's size, and the two members with the most evidence. */
function describeMembers({ module, size }) {
  const members = TABLES.taxa.filter((taxon) => taxon.module === module).sort((a, b) => b.evidence - a.evidence);
  const [first, second] = members.map(({ label }) => shorten(label, 40));
  return size > 2 ? `${first}, ${second} and ${size - 2} more` : `${first} and ${second}`;
}

/** A pair, with the two groups in which it differs most. */
function describePair(edge) {
  const values = across(edge, TESTED);
  const [high, low] = [largest, smallest].map((pick) => `${format(pick(values))} in ${NAMES[values.indexOf(pick(values))]}`);
  const names = [edge.source_label, edge.target_label].map((label) => shorten(label, 40)).join(" and ");
  return `${names} have a ${TESTED.replace("_", " ")} of ${high}, and ${low} (${stated("q", edge.q_value)}).`;
}

function verdict() {
  const { p_value, smallest_possible_p, all_enumerated, monte_carlo_error } = WHOLE;
  if (smallest_possible_p > LEVEL) {
    const remedy = all_enumerated ? "The study has too few subjects or samples." : "Ask for more permutations.";
    return [
      paragraph(`This test cannot show a difference at the significance level of ${format(LEVEL)}.`),
      warning(`Its smallest possible p-value is ${format(smallest_possible_p)}. ${remedy}`),
    ];
  }
  const near = Math.abs(p_value - LEVEL) < 3 * monte_carlo_error;
  const error = near ? ` ± ${format(Number(monte_carlo_error.toPrecision(1)))}` : "";
  const result = `at the significance level of ${format(LEVEL)} (p = ${format(p_value)}${error}).`;
  const doubt = near && warning("That Monte Carlo error (±) reaches the level. More permutations would settle it.");
  if (p_value > LEVEL) {
    const caution = "That does not show them to be the same. An edge of one group often just misses the cut in another.";
    return [paragraph(`No evidence that the networks differ ${result}`), doubt, paragraph(caution)];
  }
  const { modules, taxa, edges } = CHANGED;
  const counts = `${counted(modules.length, "module")}, ${counted(taxa.length, "taxon", "taxa")} and ${counted(edges.length, "pair")}`;
  const clearest = modules
    .slice(0, MOST_NAMED)
    .map((row) => element("li", {}, `Module ${row.module}, of ${describeMembers(row)}, ${describeChange(row)}.`));
  const line = (text) => element("li", {}, text);
  const pairs = edges.slice(0, MOST_NAMED).map((edge) => line(describePair(edge)));
  const named = new Set(edges.slice(0, MOST_NAMED).flatMap(({ source, target }) => [source, target]));
  const others = taxa
    .filter(({ id, module }) => !known(module) && !named.has(id))
    .sort((a, b) => b.evidence - a.evidence)
    .slice(0, MOST_NAMED)
    .map(({ label, q_value }) => line(`${shorten(label, 40)}, in no module, changed its links (${stated("q", q_value)}).`));
  return [
    paragraph(`The networks differ ${result}`),
    doubt,
    paragraph(
      modules.length || taxa.length || edges.length
        ? `${counts} changed, each at a false discovery rate of ${format(LEVEL)}.`
        : "The difference is spread out: no single module, taxon or pair stands out from chance.",
    ),
    element("ul", {}, clearest, pairs, others),
  ];
}

function showTest() {
  byId("next-step").replaceChildren("The ", element("a", { href: "#test" }, "permutation test"), " allows for both.");
  facts(byId("test-facts"), [
    ["Groups by", DATA.run.group_column],
    ["p-value", WHOLE.p_value],
    ["Smallest possible", WHOLE.smallest_possible_p],
    ["Taxa tested", TABLES.taxa.filter((taxon) => known(taxon.p_value)).length],
    ["Changed modules", CHANGED.modules.length],
    ["Changed taxa", CHANGED.taxa.length],
    ["Changed pairs", CHANGED.edges.length],
  ]);
  byId("verdict").append(
    ...verdict().filter(Boolean),
    remark(describeShuffling().filter(Boolean).join(" "), " ", downloadLink("global.tsv")),
  );
  const columns = [
    { key: "module", label: "Module" },
    { key: "labels", label: "Members", format: (_, row) => describeMembers(row) },
    ...columnsFor("cohesion", "Cohesion"),
    { key: "change", label: "Change", format: (_, row) => (isChanged(row) ? describeChange(row) : "none shown") },
    ...TEST_COLUMNS,
  ];
  tabulate("modules", columns, { onClick: showModule });
  drawChanges();
}

function plotPermutations() {
  const { permuted } = DATA.test;
  const [start, end] = [smallest([...permuted, WHOLE.evidence, 0]), largest([...permuted, WHOLE.evidence, 1])];
  return plot(
    byId("permutations"),
    [bars(permuted, start, largest([...permuted, end / 4]), 40, GREY)],
    {
      ...markAt(WHOLE.evidence, `This study\n${stated("p", WHOLE.p_value)}`),
      height: 290,
      margin: { t: 44, r: 40 },
      xaxis: { title: { text: "Evidence, in SD above chance" }, range: [start - 0.2, 1.08 * end] },
      yaxis: { title: { text: "Permutations" } },
    },
    { ...SAVED, note: `${SAVED.note} Bars are ${counted(permuted.length, "permutation")} of the groups.` },
  );
}

showTest();
plotPermutations();
showComparison({
  taxonColumns: [
    ...columnsFor("prevalence", "Prevalence", { format: percent }),
    { key: "module", label: "Module" },
    ...TEST_COLUMNS,
  ],
  taxonSort: "evidence",
  edgeColumns: [...columnsFor(TESTED, "Tested"), ...TEST_COLUMNS],
  remarks: [DATA.run.method !== "adaptive" && "The tests and their modules are those of the adaptive method."],
});
byId("edge-notes").append(
  ` “Tested” is the ${TESTED.replace("_", " ")} in each group. The test allows for how well a group shows each taxon.`,
  " A pair can change without being an edge in any group.",
);
