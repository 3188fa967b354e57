// What the page says in words: how the network was made, and why it may have few edges.
import { NODES, PAIRS } from "network/model.js";
import { byId, code, DATA, element, leftOut, paragraph } from "shell/dom.js";
import { counted, format, percent } from "shell/text.js";
import { known } from "shell/values.js";

const FEW_EDGES = 0.25; // a taxon
const EDGE_TYPES = {
  direct: "An edge is a direct association: it remains when the other taxa are allowed for.",
  associated:
    "An edge is an associated pair: the two go together. It is direct if it remains when the other taxa are allowed for, " +
    "indirect if another taxon or a hidden factor explains it, and undetermined if the study cannot tell.",
  lagged:
    "An arrow says that one taxon now tells of the other next, given that one's own past and its other drivers. " +
    "It does not prove a cause. Lags are in the units of the time column.",
};
const ASSOCIATED = "qiime micronet infer --i-table table.qza --p-edges associated --o-network associated.qza";

const { run } = DATA;

export function explainRun() {
  const sentences = [
    run.method && `Method: ${run.method}.`,
    EDGE_TYPES[run.edge_type],
    known(DATA.cut) &&
      `The network's own edges have a q-value of at most ${format(DATA.cut)}, by the method's own test.`,
    known(run.associated_pairs) &&
      `The study supports ${counted(run.associated_pairs, "associated pair")}, direct or not.`,
    run.covariates?.length && `Adjusted for: ${run.covariates.join(", ")}.`,
    run.subject_column && `Samples with the same “${run.subject_column}” were treated as repeats of one subject.`,
    ...(run.notes ?? []),
  ].filter(Boolean);
  if (!sentences.length) sentences.push("The network does not record how it was made.");
  byId("run-notes").append(...sentences.map((sentence) => paragraph(sentence)));
  byId("omissions").hidden = !run.left_out;
  leftOut(byId("left-out"), run.left_out ?? []);
}

/** What a reader must know before the drawing. */
export function giveNotices() {
  if (DATA.edgeCount > PAIRS.length) {
    byId("crowded").hidden = false;
    byId("crowded").textContent =
      `Only the ${format(PAIRS.length)} surest of the ${format(DATA.edgeCount)} edges are drawn and listed. ` +
      "The statistics and the unfiltered download cover them all. The filter-edges action makes a smaller network.";
  }
  if (known(run.forecast_gain)) {
    const gains = run.forecast_gain > 0;
    Object.assign(byId("forecast"), { hidden: false, className: gains ? "" : "notice" }).append(
      paragraph(
        gains
          ? `At held-out time points, the network's forecasts have ${percent(run.forecast_gain)} less squared error than those from each taxon's own past.`
          : "At held-out time points, the network forecasts no better than each taxon's own past does.",
      ),
    );
  }
  if (!DATA.ranks.length && NODES.length && run.method !== "simulate") {
    byId("hints").append(
      "Taxa go by their IDs. For names, and colours by phylum, add ",
      code("--i-taxonomy"),
      " to visualize.",
    );
  }
  const estimated = known(run.n_samples) && run.method !== "simulate" && !run.edges_before_filtering;
  if (!DATA.edgeCount || (estimated && DATA.edgeCount < FEW_EDGES * NODES.length)) {
    const title = element("h3", {}, `This network has ${DATA.edgeCount ? "few" : "no"} edges`);
    Object.assign(byId("empty"), { hidden: false }).append(title, ...(estimated ? explainScarcity() : explainFilter()));
  }
}

function explainFilter() {
  if (!run.edges_before_filtering) return [];
  const before = counted(run.edges_before_filtering, "edge");
  return [paragraph(`It had ${before} before it was filtered. Loosen the bounds of `, code("filter-edges"), ".")];
}

function explainScarcity() {
  const samples = Math.round(run.effective_samples ?? run.n_samples);
  const size =
    samples < run.n_samples
      ? `the equivalent of ${counted(samples, "independent sample")}`
      : counted(samples, "sample");
  const isDirect = run.edge_type === "direct" || (!run.edge_type && run.method === "adaptive");
  const cause = paragraph(
    isDirect ? "It takes many samples to tell a direct edge from an indirect one. " : "",
    `This study has ${size} for ${counted(NODES.length, "taxon", "taxa")}. A missing edge is no proof that two taxa are independent.`,
  );
  const pairs = run.associated_pairs;
  const offer = known(pairs)
    ? [
        element("b", {}, `The study supports ${counted(pairs, "associated pair")}`),
        ": taxa that go together, directly or not.",
      ]
    : ["Associated pairs, which go together directly or not, take fewer samples."];
  const associated =
    isDirect && !(pairs <= DATA.edgeCount)
      ? [
          paragraph(...offer, " To get them, run this, with your other options as before:"),
          element("pre", {}, ASSOCIATED),
        ]
      : [];
  const looser =
    DATA.pairCount > DATA.edgeCount
      ? ["move the q-value slider, then keep that cut with ", code("filter-edges")]
      : ["raise ", code("max_fdr")];
  const remedies = paragraph(
    ...(known(DATA.cut) ? ["For more edges, at the price of more false ones, ", ...looser, ". "] : []),
    "To plan a larger study, give your table to ",
    code("simulate"),
    " as its template.",
  );
  return [cause, ...associated, remedies];
}
