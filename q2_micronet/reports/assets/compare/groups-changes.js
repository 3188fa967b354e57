// Draws what `compare-groups` names, whether or not it is an edge in any group.
import { across, isChanged, NAMES, RUN_SETTINGS, SAVED, TABLES } from "compare/common.js";
import { button, byId, DATA } from "shell/dom.js";
import { Selection } from "shell/memory.js";
import { crowding, NetworkView } from "shell/network.js";
import { EDGE_STYLES, GREY, NODE_SHAPES, PALETTE } from "shell/style.js";
import { counted, format, stated } from "shell/text.js";
import { known, largest, smallest } from "shell/values.js";

export const TESTED = DATA.run.edges === "direct" ? "partial_correlation" : "correlation";

const POSITIONS = new Map(TABLES.taxa.map(({ id }, index) => [id, index]));
const endsOf = ({ source, target }) => ({ source: POSITIONS.get(source), target: POSITIONS.get(target) });
const widthOf = (correlation) => 0.6 + 9 * Math.abs(correlation);
const chosen = new Selection("module", drawChanges);
let view;

/** What the test says of a module, to follow its name. */
export function describeChange(module) {
  if (!isChanged(module)) return "shows no change";
  if (module.change === "ties") return `changed its ties to module ${module.partner}`;
  if (module.change === "taxa") return "has taxa that changed their links";
  const cohesion = across(module, "cohesion");
  const [tight, loose] = [largest, smallest].map((pick) => NAMES[cohesion.indexOf(pick(cohesion))]);
  return `is tighter in ${tight} than in ${loose}`;
}

export function showModule({ module }) {
  chosen.set(module);
  byId("modules").scrollIntoView();
}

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
    ...pairs.filter((pair) => known(across(pair, TESTED)[group])).map((pair) => {
      const correlation = across(pair, TESTED)[group];
      const { color } = EDGE_STYLES[correlation < 0 ? "negative" : "positive"];
      return { ...endsOf(pair), color, width: widthOf(correlation), opacity: 1 };
    }),
  ];
}

/** Draw the chosen module, or without one everything that changed, if anything did. */
export function drawChanges() {
  const module = TABLES.modules.find((row) => row.module === chosen.value);
  const modules = (module ? [module] : TABLES.modules.filter(isChanged)).map((row) => row.module);
  const changed = TABLES.edges.filter(isChanged);
  const own = (id) => !module || TABLES.taxa[POSITIONS.get(id)].module === module.module;
  const pairs = changed.filter(({ source, target }) => own(source) || own(target));
  const ends = new Set(pairs.flatMap(({ source, target }) => [source, target]));
  const taxa = TABLES.taxa.filter(
    (taxon) => modules.includes(taxon.module) || ends.has(taxon.id) || (isChanged(taxon) && own(taxon.id)),
  );
  const container = byId("changed-drawing");
  container.hidden = !taxa.length;
  if (!taxa.length) return;
  const title = module
    ? `Module ${module.module} ${describeChange(module)} (${stated("q", module.q_value)})`
    : `All changes at q ≤ ${format(DATA.run.significance)}: ${counted(modules.length, "module")}, ` +
      `${counted(taxa.filter(isChanged).length, "taxon", "taxa")} and ${counted(pairs.length, "pair")}`;
  container.querySelector("h3").textContent = title;
  container.querySelector("p").replaceChildren(module ? button("Back to all changes", () => chosen.set(null)) : "");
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
  view ??= new NetworkView(container, { name: "changes", height: 480 });
  view.show({
    name: module ? "module" : "changes",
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
    title,
    note: SAVED.note,
    settings: [
      ...(module ? [`Module: ${module.module}`] : []),
      `Significance: ${format(DATA.run.significance)}`,
      ...RUN_SETTINGS,
    ],
  });
}
