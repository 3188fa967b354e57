// The page of `stability`: its split-half check, and the first split's networks.
import { PAIR_COLUMNS, TABLES, tabulate } from "compare/common.js";
import { showComparison } from "compare/comparison.js";
import { byId, DATA, facts, paragraph, warning } from "shell/dom.js";
import { bars, markAt, plot } from "shell/plot.js";
import { PALETTE } from "shell/style.js";
import { capitalize, counted, format, percent } from "shell/text.js";
import { known } from "shell/values.js";

function median(values) {
  const sorted = values.filter(known).sort((a, b) => a - b);
  return sorted.length ? (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2 : null;
}

const SAVED = { settings: [`Splits: ${TABLES.splits.length}`, `q-value ≤ ${format(DATA.run.cut)}`] };
const overSplits = (key) => TABLES.splits.map((split) => split[key]).filter(known);
const ownFrequencies = () => TABLES.frequencies.filter((edge) => edge.in_whole_study).map((edge) => edge.frequency);
const inMostHalves = () => ownFrequencies().filter((frequency) => frequency > 0.5).length;

function showStability(reveal) {
  const { splits } = TABLES;
  const frequencies = ownFrequencies();
  byId("next-step").textContent =
    "Halves can also have like degrees and no edge in common, so judge them by the edges that they share.";
  facts(byId("stability-facts"), [
    ["Splits", splits.length],
    ["Edges of the whole study", frequencies.length],
    ["Found in most halves", inMostHalves()],
    ["Median edges of a half", median([...overSplits("first_edges"), ...overSplits("second_edges")])],
    ["Median Jaccard index", median(overSplits("jaccard"))],
    ["Median KS distance of degrees", median(overSplits("degree_ks"))],
  ]);
  const [{ first_samples, second_samples }] = splits;
  const sets = DATA.parts === DATA.run.subjects ? "subjects" : "sets of samples that go together";
  const unit =
    DATA.parts < first_samples + second_samples
      ? `The ${format(DATA.parts)} ${sets} were split, each with all its samples.`
      : "The samples were split one by one. If any subject has several, give the subject column.";
  byId("stability-notes").append(paragraph(unit));
  if (!overSplits("jaccard").length) {
    const text = "No half has any edge: halves of this study are too small to show its associations, if it has any.";
    byId("stability-notes").append(warning(text));
  }
  tabulate(
    "frequencies",
    [
      ...PAIR_COLUMNS,
      { key: "frequency", label: "Frequency", help: "The share of the halves that have this edge" },
      { key: "in_whole_study", label: "In the whole study" },
      { key: "weight", label: "Weight" },
      { key: "q_value", label: "q-value" },
    ],
    { sort: { key: "frequency", descending: true }, onClick: (edge) => reveal(edge.source, edge.target) },
  );
  tabulate("splits", [
    { key: "split", label: "Split" },
    ...["samples", "edges"].flatMap((what) =>
      ["first", "second"].map((half) => ({ key: `${half}_${what}`, label: `${capitalize(what)}, ${half} half` })),
    ),
    { key: "shared_edges", label: "Shared" },
    { key: "jaccard", label: "Jaccard" },
    { key: "degree_ks", label: "Degree: KS" },
    { key: "degree_ks_p", label: "Nominal p" },
  ]);
}

function describePair(source, target) {
  const pair = TABLES.frequencies.find((row) => row.source === source && row.target === target);
  if (!pair) return "";
  const whole = pair.in_whole_study ? "has" : "lacks";
  return `Over all splits, ${percent(pair.frequency)} of the halves have it, and the whole study ${whole} it.`;
}

function plotAgreement() {
  return plot(
    byId("agreement"),
    [bars(overSplits("jaccard"), 0, 1, 40, PALETTE[0])],
    {
      ...markAt(median(overSplits("chance_jaccard")) ?? 0, "Chance"),
      xaxis: { title: { text: "Jaccard index" }, range: [-0.02, 1.02] },
      yaxis: { title: { text: "Splits" }, rangemode: "nonnegative" },
    },
    { ...SAVED, note: `The median is ${format(median(overSplits("jaccard")))}.` },
  );
}

function plotFrequencies() {
  return plot(
    byId("frequency"),
    [bars(ownFrequencies(), 0, 1, 10, PALETTE[0])],
    {
      xaxis: { title: { text: "Share of the halves that have the edge" }, range: [-0.02, 1.02] },
      yaxis: { title: { text: "Edges" }, rangemode: "nonnegative" },
    },
    { ...SAVED, note: `Of ${counted(ownFrequencies().length, "edge")}, ${format(inMostHalves())} came back in most halves.` },
  );
}

byId("networks").querySelector("h2").textContent = "The first split";
plotAgreement();
plotFrequencies();
showStability(showComparison({ describePair }));
