// Puts the page of one network together.
import { plotChance, plotCloseness, plotDegrees, plotRobustness, plotRoles } from "network/charts.js";
import { explainRun, explainScarcity } from "network/explanations.js";
import { Explorer } from "network/explorer.js";
import { tabulateChance, tabulateEdges, tabulateModules, tabulateNodes } from "network/tables.js";
import { byId, DATA, facts } from "shell/dom.js";
import { EDGE_STYLES } from "shell/style.js";
import { format } from "shell/text.js";
import { known, tally } from "shell/values.js";

DATA.nodes.forEach((node, index) => (node.index = index));
for (const edge of DATA.edges) {
  Object.assign(edge, { from: DATA.nodes[edge.source].label, to: DATA.nodes[edge.target].label });
}

facts(
  byId("facts"),
  [
    ["Taxa", DATA.nodes.length],
    ["With edges", DATA.nodes.filter((node) => node.degree).length],
    ["Edges", DATA.edgeCount],
    ...Object.entries(EDGE_STYLES).map(([shape, { label }]) => [label, DATA.shapes[shape]]),
    ["Mean degree", (2 * DATA.edgeCount) / (DATA.nodes.length || 1)],
    [
      "Modules of 2 or more",
      tally(DATA.nodes.map((node) => node.module)).filter(([, size]) => size > 1).length,
    ],
    ["Samples", DATA.run.n_samples],
    ["q-value cut", DATA.cut],
  ].filter(([, value]) => known(value)),
);

explainRun(DATA);
explainScarcity(DATA);
if (DATA.edgeCount > DATA.edges.length) {
  byId("crowded").hidden = false;
  byId("crowded").textContent =
    `Only the ${format(DATA.edges.length)} surest of the ${format(DATA.edgeCount)} edges are drawn and listed. ` +
    "The statistics and the download cover them all. The filter-edges action makes a smaller network.";
}

const edgeTable = tabulateEdges(DATA, (edge) => explorer.reveal(edge.source));
export const explorer = new Explorer(DATA, (edges) => edgeTable.setRows(edges));
tabulateModules(DATA, (module) => explorer.reveal(module.index));
tabulateNodes(DATA, (node) => explorer.reveal(node.index));

byId("structure").hidden = !DATA.edgeCount;
for (const id of ["robustness", "chance", "chance-figures"]) byId(id).hidden = !DATA.structure;
if (DATA.structure) tabulateChance(DATA.structure.chance);

if (DATA.edgeCount) {
  plotDegrees(DATA.nodes);
  plotCloseness(DATA.nodes);
  plotRoles(DATA.nodes, DATA.roles, (index) => explorer.reveal(index));
}
if (DATA.structure) {
  plotRobustness(DATA.structure.robustness);
  plotChance(DATA.structure.chance);
}
