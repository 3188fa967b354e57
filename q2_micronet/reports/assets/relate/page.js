import { alternativesOf, showCells } from "relate/cell.js";
import { drawHeatMap } from "relate/heat-map.js";
import { adjusted, listed, members, moduleName, outcomesOf, variables } from "relate/results.js";
import { Controls, searchBox } from "shell/controls.js";
import { byId, command, DATA, facts, paragraph, warning } from "shell/dom.js";
import { downloadLink } from "shell/download.js";
import { search, searchable } from "shell/search.js";
import { DataTable } from "shell/table.js";
import { counted, fixed, format } from "shell/text.js";
import { sum } from "shell/values.js";

const SIZES = [25, 60, 150, 300];
const MOST_NAMED = 3;
const [taxa, modules] = [outcomesOf("taxon"), outcomesOf("module")];
const shortlisted = listed.taxon.filter(({ shortlist }) => shortlist);
const foundIn = (outcomes) => sum(outcomes.map(({ found }) => found));
const RESULTS = [
  { key: "variable_label", label: "Variable" },
  { key: "effect", label: "Effect", format: fixed, help: "The partial correlation" },
  { key: "effect_low", label: "Low", format: fixed, help: "The low end of the 95% interval" },
  { key: "effect_high", label: "High", format: fixed, help: "The high end of the 95% interval" },
  { key: "q_value", label: "q" },
  { key: "shape", label: "Shape" },
  { key: "samples", label: "Samples" },
];
const KINDS = {
  taxon: {
    all: taxa,
    table: "taxa",
    download: "taxa.tsv",
    columns: [
      { key: "name", label: "Taxon" },
      { key: "module", label: "Module", format: (id) => moduleName(id) ?? "–" },
      ...RESULTS,
      { key: "shortlist", label: "Shortlist" },
      { key: "alternatives", label: "Cannot be told from", format: (_, row) => alternativesOf(row) },
    ],
  },
  module: {
    all: modules,
    table: "effects",
    download: "effects.tsv",
    columns: [
      { key: "name", label: "Module" },
      ...RESULTS,
      { key: "size", label: "Size" },
      { key: "leader", label: "Best connected taxon" },
    ],
  },
};

/** Return a function that gives those of the `items` that a query finds. */
function finder(items, textsOf) {
  const texts = items.map((item) => searchable(textsOf(item)));
  return (query) => (query ? search(query, texts).map((i) => items[i]) : []);
}
const findVariables = finder(variables, ({ label, variable }) => [label, variable]);
const findTaxa = finder(taxa, ({ label, id, module }) => [label, id, module]);

/** What a query leaves of the variables, taxa and modules. It narrows only the side on which it finds something. */
function narrow(query) {
  const [terms, found] = [findVariables(query), findTaxa(query)];
  const owners = new Set(found.map(({ module }) => module));
  const where = ({ label, module }) =>
    `${label} is in ${module ? `${moduleName(module)}, of ${members.get(module).length}` : "no module"}.`;
  const counts = `${counted(terms.length, "variable")} and ${counted(found.length, "taxon", "taxa")} found.`;
  byId("matches").textContent = query ? [counts, ...found.slice(0, MOST_NAMED).map(where)].join(" ") : "";
  // A word that both have, such as "acid", is taken for a variable.
  const byTaxon = found.length && !terms.length;
  return {
    terms: terms.length ? terms : variables,
    taxon: byTaxon ? found : taxa,
    module: byTaxon ? modules.filter(({ id }) => owners.has(id)) : modules,
    settings: terms.length || found.length ? [`Search: ${query}`] : [],
  };
}

function explore() {
  const surest = [listed.module[0], listed.taxon[0]].filter(Boolean).sort((a, b) => a.q_value - b.q_value);
  const open = showCells(surest[0]);
  const choices = new Controls(byId("choices"), show);
  const box = searchBox("search", "Find a molecule, variable or taxon", show, { id: "search", size: 36 });
  byId("choices").append(box);
  const sizes = SIZES.map((size) => [size, `The surest ${size}`]);
  const size = choices.menu("rows", "Rows and columns", sizes, variables.length > SIZES[0] ? SIZES[1] : SIZES[0]);
  const lists = new Controls(byId("taxon-choices"), show);
  const onlyShort = lists.checkbox("shortlists", "List only the shortlists");
  const tables = Object.entries(KINDS).map(([kind, { all, table, download, columns }]) => {
    const count = all.length * variables.length;
    byId(`${kind}-section`).hidden = !count;
    if (listed[kind].length < count) {
      byId(`${kind}-limit`).textContent =
        `This table has the ${format(listed[kind].length)} surest of ${format(count)} tests, with each variable's ` +
        `best and any shortlist. Unless you filter it, the download has more.`;
    }
    return [kind, new DataTable(byId(table), { rows: [], download, columns, pageSize: 10, onClick: open })];
  });

  function show() {
    const left = narrow(box.value.trim());
    const terms = new Set(left.terms);
    for (const [kind, table] of tables) {
      const [rows, columns] = [
        { all: KINDS[kind].all, chosen: left[kind] },
        { all: variables, chosen: left.terms },
      ];
      drawHeatMap(kind, rows, columns, size.value, [...choices.settings(), ...left.settings], open);
      const [outcomes, short] = [new Set(left[kind]), kind === "taxon" && onlyShort.value];
      const kept = (short ? shortlisted : listed[kind]).filter(
        (row) => terms.has(row.term) && outcomes.has(row.outcome),
      );
      table.setRows(kept, { settings: [...left.settings, ...(short ? lists.settings() : [])] });
    }
  }
  show();
}

facts(byId("facts"), [
  ["Samples", DATA.sampleCount],
  ["Variables", variables.length],
  ["Taxa", taxa.length],
  ["Modules", modules.length],
  [`Pairs with a taxon at q ≤ ${DATA.cut}`, foundIn(taxa)],
  ["On the shortlists", shortlisted.length],
  ["Pairs with a module", foundIn(modules)],
]);
byId("notes").append(...[adjusted, ...DATA.notes, ...DATA.warnings].map((note) => paragraph(note)));
if (DATA.warnings.length) byId("verdict").append(warning(DATA.warnings.slice(0, 3).join(" ")));
if (!foundIn([...taxa, ...modules])) {
  byId("verdict").append(warning(`No taxon or module goes with a variable at q ≤ ${DATA.cut}.`));
}
if (modules.length) {
  byId("notes").append(paragraph(downloadLink("scores.tsv", "Download the modules' scores")));
} else {
  byId("verdict").append(
    paragraph(
      "The network has no module to test. If it is a direct network, the associated one may have modules. That is " +
        "associated_network.qza from core-network, or the result of:",
    ),
    command("qiime micronet infer --i-table table.qza --p-edges associated --o-network associated_network.qza"),
  );
}
explore();
