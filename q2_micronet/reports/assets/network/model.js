// The network, as the page's parts share it.
import { DATA } from "shell/dom.js";
import { capitalize, format, nounsFor } from "shell/text.js";
import { groupBy, isTaxon, known, largest } from "shell/values.js";

export const NODES = DATA.nodes.map((node, index) => ({ ...node, index }));
export const NOUNS = nounsFor(NODES);
const BY_ID = new Map(NODES.map((node) => [node.id, node]));

/** The network's own edges, the surest first, then the pairs that a looser cut lets in. */
export const PAIRS = DATA.edges.map((edge, rank) => {
  const [from, to] = [NODES[edge.source], NODES[edge.target]];
  const names = { source: from.id, target: to.id, source_label: from.label, target_label: to.label };
  const via_label = BY_ID.get(edge.via)?.label ?? edge.via;
  return { ...edge, ...names, via_label, from, to, selected: rank < DATA.edgeCount };
});

/** The table that a node comes from, in words. */
export const tableOf = (node) => (isTaxon(node) ? (node.table ?? "Taxa") : `${capitalize(node.kind)}s`);

export const COHORTS = (DATA.run.cohorts ?? []).map((name, i) => ({ name, size: DATA.run.cohort_samples[i] }));
export const MODULES = groupBy(NODES, (node) => node.module);
export const bestConnected = (nodes) => nodes.reduce((best, node) => (node.degree > best.degree ? node : best));
export const HEAVIEST = largest(PAIRS.map(({ weight }) => (known(weight) ? Math.abs(weight) : null)));
export const pairName = ({ from, to }) => `${from.label} ${DATA.directed ? "→" : "–"} ${to.label}`;
/** An edge's weight, with its interval if it has one. */
export const weightText = ({ weight, weight_low: low, weight_high: high }) =>
  format(weight) + (known(low) ? ` (${format(low)} to ${format(high)})` : "");
export const selectionOf = ({ from, to }) => ({ edge: [from.index, to.index] });

export const EDGE_TYPE = DATA.run.edge_type && `${capitalize(DATA.run.edge_type)} edges`;

/** What the statistics describe, for captions. */
export const OWN_SETTINGS = [
  ...(EDGE_TYPE ? [EDGE_TYPE] : []),
  ...(known(DATA.cut) ? [`q-value ≤ ${format(DATA.cut)}`] : []),
];
