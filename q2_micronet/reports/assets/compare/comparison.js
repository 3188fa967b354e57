// The part that the pages of `compare-networks`, `compare-groups` and `stability` have in common.
import { plotChanges, plotCloseness, plotDegrees } from "compare/charts.js";
import { TABLES } from "compare/common.js";
import { SideBySide } from "compare/drawing.js";
import { tabulateEdges, tabulateNetworks, tabulateTaxa } from "compare/tables.js";
import { byId, code, DATA, element, leftOut, paragraph, remark, warning } from "shell/dom.js";
import { format, lackNames } from "shell/text.js";
import { distinct, hasColumn, known, largest, smallest } from "shell/values.js";

function explainRun({ method, cut, covariates, subject_column, notes, left_out }, remarks) {
  const sentences = [
    `Each network was inferred from the same features by the ${method} method, with q-values of at most ${format(cut)}.`,
    ...remarks,
    covariates.length && `Adjusted for: ${covariates.join(", ")}.`,
    subject_column && `Samples with the same “${subject_column}” were treated as repeats of one subject.`,
    ...notes,
  ];
  byId("run").hidden = false;
  byId("run-notes").append(...sentences.filter(Boolean).map((text) => paragraph(text)));
  leftOut(byId("left-out"), left_out);
}

function giveNotices() {
  const empty = TABLES.networks.filter(({ edges }) => !edges).map(({ network }) => network);
  const samples = TABLES.networks.map((network) => network.samples);
  const types = distinct(TABLES.networks.map(({ edge_type }) => edge_type).filter(known));
  const notices = [
    empty.length && `No edges in: ${empty.join(", ")}. No pair passed the cut there, which does not show that its taxa are independent.`,
    largest(samples) > 1.5 * smallest(samples) &&
      `These networks come from ${format(smallest(samples))} to ${format(largest(samples))} samples. More samples show more edges, even of one true network.`,
    types.length > 1 && `These networks hold ${types.join(" and ")} edges, which differ even in one study.`,
    TABLES.overlap.some((pair) => !pair.shared_taxa) &&
      "Some of these networks have no taxon in common. Taxa are matched by feature ID.",
    DATA.rowCounts.edges > TABLES.edges.length &&
      `Only ${format(TABLES.edges.length)} of the ${format(DATA.rowCounts.edges)} edges are drawn and listed. The statistics cover them all, as does the unfiltered download.`,
  ];
  byId("notices").append(...notices.filter(Boolean).map((text) => warning(text)));
  if (!hasColumn(TABLES.taxa, "taxon") && lackNames(TABLES.taxa)) {
    byId("notices").append(remark("Taxa go by their IDs. For names, add ", code("--i-taxonomy taxonomy.qza"), " to this command."));
  }
}

/**
 * Fill in the body. A page may add `taxonColumns`, `edgeColumns`, a `taxonSort`, `remarks` on its run, and
 * `describePair(source, target)`, a sentence on a selected pair.
 * Returns `reveal(id)` and `reveal(source, target)`, which show a taxon or an edge in the drawing.
 */
export function showComparison({ taxonColumns, taxonSort, edgeColumns = [], remarks = [], describePair } = {}) {
  const reveal = (...ids) => drawing.reveal(...ids);
  const edgeTable = tabulateEdges(edgeColumns, reveal);
  const drawing = new SideBySide((rows, settings, text) => {
    edgeTable.setRows(rows, { settings });
    byId("shown").replaceChildren(text, " ", element("a", { href: "#edges" }, "List them."));
    byId("edge-count").textContent = text;
  }, describePair);
  giveNotices();
  tabulateNetworks();
  tabulateTaxa(reveal, taxonColumns, taxonSort);
  if (DATA.run) explainRun(DATA.run, remarks);
  plotDegrees();
  plotCloseness();
  plotChanges();
  return reveal;
}
