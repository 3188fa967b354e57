// Puts the page of one network together.
import { plotChance, plotCloseness, plotDegrees, plotRobustness, plotRoles } from "network/charts.js";
import { ChordDiagram } from "network/chord.js";
import { CohortMap, plotForest, showCohorts } from "network/cohorts.js";
import { explainRun, giveNotices } from "network/explanations.js";
import { Explorer } from "network/explorer.js";
import { EdgeFilter } from "network/filter.js";
import { HeatMap } from "network/heatmap.js";
import { showHiddenStructure } from "network/hidden.js";
import { COHORTS, EDGE_TYPE, NODES, NOUNS, OWN_SETTINGS, PAIRS } from "network/model.js";
import { plotScatter } from "network/scatter.js";
import { tabulateChance, tabulateEdges, tabulateModules, tabulateNodes, tabulateProperties } from "network/tables.js";
import { byId, DATA, facts } from "shell/dom.js";
import { FORECAST_GAIN } from "shell/measures.js";
import { EDGE_STYLES } from "shell/style.js";
import { capitalize, counted, percent } from "shell/text.js";
import { distinct, known, tally } from "shell/values.js";

function describe({ edges, cut, own, settings }) {
  const count = (shape) => (own ? DATA.shapes[shape] : edges.filter((edge) => edge.shape === shape).length || null);
  const total = own ? DATA.edgeCount : edges.length;
  const linked = own ? NODES.filter(({ degree }) => degree) : distinct(edges.flatMap(({ from, to }) => [from, to]));
  const kinds = tally(NODES.map(({ kind }) => kind ?? "taxon"));
  const pairs = [
    ...(NODES.length ? kinds : [["taxon", 0]]).map(([kind, n]) => [
      kind === "taxon" ? "Taxa" : `${capitalize(kind)}s`,
      n,
    ]),
    ["With edges", linked.length],
    [EDGE_TYPE ?? "Edges", total],
    ...Object.entries(EDGE_STYLES).map(([shape, { label }]) => [label, count(shape)]),
    ["Mean degree", (2 * total) / (NODES.length || 1)],
    ["Samples", DATA.run.n_samples],
    ["Cohorts", COHORTS.length || null],
    ["Scale", DATA.run.scale],
    ["Hidden factors", DATA.hidden?.lookedFor.factors ? DATA.factors.length : null],
    [FORECAST_GAIN.label, known(DATA.run.forecast_gain) ? percent(DATA.run.forecast_gain) : null],
    ["q-value cut", cut],
  ];
  facts(
    byId("facts"),
    pairs.filter(([, value]) => known(value)),
  );

  const inWords = (parts) => {
    const rest = parts.filter((part) => part !== EDGE_TYPE);
    return rest.length ? ` (${rest.join("; ")})` : "";
  };
  const whole = `the network's own ${counted(DATA.edgeCount, "edge")}${inWords(OWN_SETTINGS)}`;
  const showing = `${counted(edges.length, "edge")}${inWords(settings)}`;
  const caution = own ? "" : ` Modules, roles and statistics describe ${whole}; filter-edges works them out anew.`;
  byId("shown").textContent = `Showing ${showing}.${caution}`;
  byId("listed").textContent = `The edges that are drawn: ${showing}. Click one to see it.`;
  for (const note of document.querySelectorAll(".own-cut"))
    note.textContent = `These figures describe ${whole}, whatever is drawn.`;
}

function update() {
  const shown = filter.apply();
  describe(shown);
  explorer.show(shown);
  edgeTable.setRows(shown.edges, { settings: shown.own ? [] : shown.settings });
  for (const figure of figures) figure.showEdges(shown);
}

const reveal = (selection) => explorer.reveal(selection);
const filter = new EdgeFilter(update);
export const explorer = new Explorer((edge) => {
  plotForest(edge);
  plotScatter(edge);
});
const edgeTable = tabulateEdges(reveal);
const figures = PAIRS.length ? [new ChordDiagram(reveal), new HeatMap(reveal)] : [];
byId("groups").hidden = !figures.length;
if (COHORTS.length) {
  figures.push(new CohortMap(reveal));
  showCohorts(reveal);
}
byId("taxa").querySelector("h2").textContent = NOUNS.many;
giveNotices();
explainRun();
update();
tabulateModules(reveal);
tabulateNodes(reveal);
if (DATA.hidden) showHiddenStructure(reveal);

byId("structure").hidden = !DATA.edgeCount;
byId("robustness").hidden = byId("chance").hidden = !DATA.structure;
if (DATA.edgeCount) {
  tabulateProperties();
  plotRoles(reveal);
  plotDegrees();
  plotCloseness();
}
if (DATA.structure) {
  plotRobustness(DATA.structure.robustness);
  plotChance(DATA.structure.chance);
  tabulateChance(DATA.structure.chance);
}
