// Draws what `compare-groups` names, whether or not it is an edge in any group.
import { across, isChanged, NAMES, RUN_SETTINGS, TABLES } from "compare/common.js";
import { byId, DATA } from "shell/dom.js";
import { crowding, NetworkView } from "shell/network.js";
import { EDGE_STYLES, GREY, NODE_SHAPES, PALETTE } from "shell/style.js";
import { format } from "shell/text.js";

export const TESTED = DATA.run.edges === "direct" ? "partial_correlation" : "correlation";

const POSITIONS = new Map(TABLES.taxa.map(({ id }, index) => [id, index]));
const endsOf = ({ source, target }) => ({ source: POSITIONS.get(source), target: POSITIONS.get(target) });
const widthOf = (correlation) => 0.6 + 9 * Math.abs(correlation);
let view;

/** Put the shown taxa on a circle, by module: a changed pair need not be near on the networks' layout. */
function placesOf(taxa) {
  const order = taxa.toSorted((a, b) => (a.module ?? Infinity) - (b.module ?? Infinity) || 0);
  const turn = (2 * Math.PI) / order.length;
  return new Map(order.map(({ id }, k) => [id, { x: Math.cos(turn * k), y: Math.sin(turn * k) }]));
}

function lines(edges, pairs, group) {
  const { opacity, thickness } = crowding(edges.length, 300);
  const drawn = edges.filter((edge) => across(edge, "shape")[group] && !isChanged(edge));
  return [
    ...drawn.map((edge) => {
      const { dash } = EDGE_STYLES[across(edge, "shape")[group]];
      return { ...endsOf(edge), color: GREY, dash, width: 1.2 * thickness, opacity };
    }),
    ...pairs.map((pair) => {
      const correlation = across(pair, TESTED)[group];
      const { color } = EDGE_STYLES[correlation < 0 ? "negative" : "positive"];
      return { ...endsOf(pair), color, width: widthOf(correlation), opacity: 1 };
    }),
  ];
}

/** Draw one `module`, or without one everything that changed, if anything did. */
export function drawChanges(module) {
  const modules = (module ? [module] : TABLES.modules.filter(isChanged)).map((row) => row.module);
  const changed = TABLES.edges.filter(isChanged);
  const own = (id) => !module || TABLES.taxa[POSITIONS.get(id)].module === module.module;
  const pairs = changed.filter(({ source, target }) => own(source) || own(target));
  const ends = new Set(pairs.flatMap(({ source, target }) => [source, target]));
  const taxa = TABLES.taxa.filter(
    (taxon) => modules.includes(taxon.module) || ends.has(taxon.id) || (isChanged(taxon) && own(taxon.id)),
  );
  if (!taxa.length) return;
  const places = placesOf(taxa);
  const colourOf = (number) => PALETTE[modules.indexOf(number)] ?? GREY;
  const nodes = TABLES.taxa.map((taxon) => ({
    ...(places.get(taxon.id) ?? { x: 0, y: 0, hidden: true }),
    label: taxon.label,
    color: colourOf(taxon.module),
    shape: NODE_SHAPES[taxon.kind],
    radius: isChanged(taxon) ? 8 : 4,
    notable: isChanged(taxon),
    hint: taxon.label,
  }));
  const edges = TABLES.edges.filter(({ source, target }) => places.has(source) && places.has(target));
  const signs = ["positive", "negative"].map((sign) => ({ ...EDGE_STYLES[sign], dash: [], width: widthOf(0.3) }));
  const coloured = modules.slice(0, PALETTE.length);
  view ??= new NetworkView(byId("changed-drawing"), { name: "changes", height: 480 });
  view.show({
    panels: NAMES.map((title, group) => ({ title, nodes, edges: lines(edges, pairs, group) })),
    legend: [
      { title: "Module", items: coloured.map((number) => ({ label: `${number}`, color: colourOf(number) })) },
      { title: "Taxon", items: taxa.some(isChanged) ? [{ label: "Changed", color: GREY, radius: 8 }] : [] },
      { title: "Changed pair, at 0.3", items: pairs.length ? signs : [] },
      { title: "Other", items: [{ label: "Edge of the group", color: GREY, dash: [], width: 1.2 }] },
    ],
    legendBelow: true,
    labels: 40,
    selection: null,
    settings: [
      module ? `Module: ${module.module}` : "All changes",
      `Significance: ${format(DATA.run.significance)}`,
      ...RUN_SETTINGS,
    ],
  });
}
