// Puts together the page of `compare-networks`, `compare-groups` or `stability`.
import { plotChanges, plotCloseness, plotDegrees } from "compare/charts.js";
import { highest, TABLES } from "compare/common.js";
import { SideBySide } from "compare/drawing.js";
import { plotPermutations, showTest } from "compare/groups.js";
import { plotAgreement, plotFrequencies, showStability } from "compare/stability.js";
import { tabulateEdges, tabulateNetworks, tabulateTaxa } from "compare/tables.js";
import { byId, DATA, leftOut, paragraph, warning } from "shell/dom.js";
import { format } from "shell/text.js";
import { known } from "shell/values.js";

function explainRun({ method, cut, covariates, subject_column, notes, left_out }) {
  const sentences = [
    `Each network was inferred from the same features by the ${method} method, with q-values of at most ${format(cut)}.`,
    DATA.test && method !== "adaptive" &&
      "That method also made the networks behind the summary statistics. The other tests compare partial correlations, which need no network.",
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
  const samples = TABLES.networks.map((network) => network.samples).filter(known);
  const notices = [
    empty.length && `No edges in: ${empty.join(", ")}. The usual cause is too few samples.`,
    highest(samples) > 1.5 * Math.min(...samples) &&
      `These networks come from ${format(Math.min(...samples))} to ${format(highest(samples))} samples. More samples show more edges, even of one true network.`,
    TABLES.overlap.some((pair) => !pair.shared_taxa) && "Some of these networks have no taxon in common. Taxa are matched by feature ID.",
    DATA.rowCounts.edges > TABLES.edges.length &&
      `Only ${format(TABLES.edges.length)} of the ${format(DATA.rowCounts.edges)} edges are drawn and listed. The statistics and downloads cover them all.`,
  ];
  byId("notices").append(...notices.filter(Boolean).map((text) => warning(text)));
}

const drawing = new SideBySide();
const reveal = (id) => drawing.reveal(id);
giveNotices();
tabulateNetworks();
tabulateTaxa(reveal);
tabulateEdges(reveal);
if (DATA.test) showTest();
if (TABLES.splits) showStability(reveal);
if (DATA.run) explainRun(DATA.run);

const own = DATA.test ? [plotPermutations] : TABLES.splits ? [plotAgreement, plotFrequencies] : [];
for (const draw of [...own, plotDegrees, plotCloseness, plotChanges]) draw();
