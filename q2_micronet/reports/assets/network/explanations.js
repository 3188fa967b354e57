// What the page says in words: how the network was made, and why it may have no edges.
import { byId, code, element, leftOut, paragraph } from "shell/dom.js";
import { counted, format, percent } from "shell/text.js";
import { known } from "shell/values.js";

function sensitivityText({ samples, power, correlation }, taxa) {
  return (
    `With the equivalent of ${counted(samples, "independent sample")} and ${counted(taxa, "taxon", "taxa")}, a lone association needs a ` +
    `correlation of at least ${correlation.toFixed(2)} to be found ${percent(power)} of the time, and more between taxa ` +
    "that are often absent. A missing edge is thus no proof that two taxa are independent."
  );
}

export function explainRun({ run, cut, nodes, edgeCount }) {
  const sentences = [
    run.method && `Method: ${run.method}.`,
    known(cut) && `Edges have a q-value of at most ${format(cut)}, by the method's own test.`,
    run.covariates?.length && `Adjusted for: ${run.covariates.join(", ")}.`,
    run.subject_column &&
      `Samples with the same “${run.subject_column}” were treated as repeats of one subject.`,
    edgeCount && run.sensitivity && sensitivityText(run.sensitivity, nodes.length),
    ...(run.notes ?? []),
  ].filter(Boolean);
  if (!sentences.length) sentences.push("The network does not record how it was made.");
  byId("run-notes").append(...sentences.map((sentence) => paragraph(sentence)));
  byId("omissions").hidden = !run.left_out;
  leftOut(byId("left-out"), run.left_out ?? []);
}

function remedies({ run, cut, nodes, edgeCount, pairCount }) {
  const { samples, moderate, needed } = run.sensitivity;
  const rare = nodes.filter((node) => node.prevalence < 0.3).length;
  const looser = "Perhaps a looser cut, at the price of more false edges:";
  return [
    samples < needed && [
      `More samples: about ${format(needed)} independent ones would show a correlation of ${moderate}.`,
    ],
    rare && [
      `Fewer, commoner taxa: ${format(rare)} of the ${format(nodes.length)} are in under 30% of the samples. Raise `,
      code("min_prevalence"),
      ", or merge them into genera with ",
      code("qiime taxa collapse"),
      ".",
    ],
    pairCount > edgeCount && [
      `${looser} move the q-value slider, then keep that cut with `,
      code("filter-edges"),
      ".",
    ],
    known(cut) && !run.kept_all_pairs && [`${looser} raise `, code("max_fdr"), "."],
    [
      "To plan a study, give your table to ",
      code("simulate"),
      " as its template, and try larger numbers of samples.",
    ],
  ].filter(Boolean);
}

/** Say why a network has no edges, or why a small study's has hardly any. */
export function explainScarcity(data) {
  const { run, nodes, edgeCount } = data;
  const underpowered = run.sensitivity?.samples < run.sensitivity?.needed && !run.edges_before_filtering;
  if (edgeCount && !(underpowered && edgeCount < nodes.length / 20)) return;
  const notice = byId("empty");
  notice.hidden = false;
  notice.append(element("h3", {}, `This network has ${edgeCount ? "few" : "no"} edges`));
  if (run.edges_before_filtering) {
    notice.append(
      paragraph(
        `It had ${counted(run.edges_before_filtering, "edge")} before it was filtered. Loosen the bounds of `,
        code("filter-edges"),
        ".",
      ),
    );
  } else if (run.sensitivity) {
    const cause = underpowered
      ? "The likely cause is too few samples. "
      : "The study is large enough to show moderate associations, so those among these taxa are likely weak or absent. ";
    notice.append(
      paragraph(cause, sensitivityText(run.sensitivity, nodes.length)),
      element("h3", {}, "What would help"),
      element(
        "ul",
        {},
        remedies(data).map((text) => element("li", {}, text)),
      ),
    );
  }
}
