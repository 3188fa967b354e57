// What the page says in words: how the network was made, and why it may have few edges.
import { NODES, PAIRS } from "network/model.js";
import { byId, code, command, DATA, element, leftOut, paragraph, remark } from "shell/dom.js";
import { counted, countedNodes, format, lackNames, percent } from "shell/text.js";
import { known } from "shell/values.js";

const FEW_EDGES = 0.25; // a taxon
const EDGE_TYPES = {
  direct: "An edge is a direct association: it remains when the other taxa are allowed for.",
  associated:
    "An edge is an associated pair: the two go together. It is direct if it remains when the other taxa are allowed for, " +
    "indirect if it fades when another node or a hidden factor is allowed for, and undetermined if the study cannot " +
    "tell. These are statistical statements, which show no mechanism.",
  lagged:
    "An arrow says that one taxon now tells of the other next, given that one's own past and its other drivers. " +
    "It does not prove a cause. Lags are in the units of the time column.",
};
const SCALES = {
  relative: "It is of relative abundance: a change that all taxa share cannot be told from one of sequencing depth.",
  absolute: "It is of absolute abundance: a change that all taxa share counts as a change in each.",
};
const ASSOCIATED = "qiime micronet infer --i-table table.qza --p-edges associated --o-network associated.qza";
const PLAN =
  "qiime micronet benchmark --i-template table.qza --p-methods adaptive --p-n-samples 100 200 400 --output-dir power";
// What an edge must pass in each baseline, and the option that eases it.
const BASELINES = {
  pearson: ["a significant correlation of at least min_correlation", "--p-max-fdr 0.2"],
  spearman: ["a significant correlation of at least min_correlation", "--p-max-fdr 0.2"],
  sparcc: ["a correlation of at least min_correlation, and with permutations a significant one", "--p-min-correlation 0.2"],
  mena: ["a correlation above the threshold that it finds"],
  "spiec-easi": ["a pair that stays in the network when samples are left out", "--p-max-instability 0.1"],
  harmonies: ["a pair that stays in the network when samples are left out", "--p-max-instability 0.1"],
};

const { run } = DATA;

export function explainRun() {
  const sentences = [
    run.method && `Method: ${run.method}.`,
    EDGE_TYPES[run.edge_type],
    SCALES[run.scale],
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
  if (!DATA.ranks.length && lackNames(NODES) && run.method !== "simulate") {
    byId("hints").append(
      remark("Taxa go by their IDs. For names, and colours by phylum, add a taxonomy:"),
      command("qiime micronet visualize --i-network network.qza --i-taxonomy taxonomy.qza --o-visualization network.qzv"),
    );
  }
  const estimated = known(run.n_samples) && run.method !== "simulate" && !run.edges_before_filtering;
  if (!DATA.edgeCount || (estimated && DATA.edgeCount < FEW_EDGES * NODES.length)) {
    const title = element("h3", {}, `This network has ${DATA.edgeCount ? "few" : "no"} edges`);
    const byMethod = Object.hasOwn(BASELINES, run.method) ? explainBaseline : explainScarcity;
    const explain = estimated ? byMethod : explainFilter;
    Object.assign(byId("empty"), { hidden: false }).append(title, ...explain());
  }
}

function explainFilter() {
  if (!run.edges_before_filtering) return [];
  const before = counted(run.edges_before_filtering, "edge");
  return [paragraph(`It had ${before} before it was filtered. Loosen the bounds of `, code("filter-edges"), ".")];
}

/** A baseline has a rule of its own, which more samples need not help a pair to pass. */
function explainBaseline() {
  const [rule, option] = BASELINES[run.method];
  const again = `qiime micronet infer-baseline --i-table table.qza --p-method ${run.method} ${option} --o-network looser.qza`;
  return [
    paragraph(`For ${run.method}, an edge is ${rule}. `, (run.notes ?? []).join(" ")),
    ...(option ? [paragraph("For more edges, at the price of more false ones, loosen that, as in:"), command(again)] : []),
    paragraph("To find weak associations too, with a limit on the share of false ones:"),
    command(ASSOCIATED),
  ];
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
    `This study has ${size} for ${countedNodes(NODES)}. A missing edge is no proof that two taxa are independent.`,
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
          paragraph(...offer, " If this page came from core-network, they are in ", code("associated_visualization.qzv"), "."),
          paragraph("If it did not, run this, with your other options as before:"),
          command(ASSOCIATED),
        ]
      : [];
  const looser =
    DATA.pairCount > DATA.edgeCount
      ? ["move the q-value slider, then keep that cut with ", code("filter-edges")]
      : ["raise ", code("--p-max-fdr")];
  const remedies = paragraph(
    ...(known(DATA.cut) ? ["For more edges, at the price of more false ones, ", ...looser, ". "] : []),
    "To see how many samples a study like this needs:",
  );
  return [cause, ...associated, remedies, command(PLAN)];
}
