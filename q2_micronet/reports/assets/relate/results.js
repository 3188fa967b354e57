// The results. A cell is a `variable` and an `outcome`, which is a taxon or a module.
import { DATA } from "shell/dom.js";
import { fixed, stated } from "shell/text.js";
import { groupBy } from "shell/values.js";

export const [FOUND, SHORTLISTED] = [1, 2];
export const adjusted = DATA.covariates.length ? `Adjusted for ${DATA.covariates.join(", ")}.` : "No covariates.";
export const members = groupBy(DATA.members, ({ module }) => module);
export const moduleName = (id) => id?.replace(/^module_/, "Module ");

/** Give the cells and rows of a matrix that has one byte a cell. */
function unpack({ bytes, width, step }) {
  const cells = window.atob(bytes);
  const at = (row, column) => {
    const steps = (cells.charCodeAt(row * width + column) << 24) >> 24;
    return steps === -128 ? null : Number((steps * step).toFixed(2));
  };
  return { at, row: (row) => Array.from({ length: width }, (_, column) => at(row, column)) };
}

const [effects, scores, measured] = [DATA.effects, DATA.scores, DATA.measured].map(unpack);
const marks = window.atob(DATA.marks.bytes);
const columns = new Map(DATA.columns);

export const variables = DATA.variables.map((variable, index) => ({ ...variable, index, found: 0 }));
export const outcomes = DATA.outcomes.map((outcome, index) => {
  if (outcome.kind === "taxon") return { ...outcome, index, found: 0 };
  const own = members.get(outcome.id);
  const leader = (own.find(({ scored }) => scored) ?? own[0]).label;
  return { ...outcome, index, found: 0, label: moduleName(outcome.id), size: own.length, leader };
});
export const outcomesOf = (kind) => outcomes.filter((outcome) => outcome.kind === kind);

/** 0, FOUND or SHORTLISTED. */
export const markOf = (variable, outcome) => marks.charCodeAt(variable.index * outcomes.length + outcome.index);
for (const variable of variables) {
  for (const outcome of outcomes) {
    if (!markOf(variable, outcome)) continue;
    variable.found += 1;
    outcome.found += 1;
  }
}

const variableNamed = new Map(variables.map((variable) => [variable.variable, variable]));
const listedCells = new Map();
const keyOf = (variable, outcome) => variable.index * outcomes.length + outcome.index;

/** The surest cells of each kind of outcome, each with the columns of its file, its `term` and its `outcome`. */
export const listed = Object.fromEntries(
  Object.entries(DATA.listed).map(([kind, table]) => {
    const named = new Map(outcomesOf(kind).map((outcome) => [outcome.id, outcome]));
    const keys = Object.keys(table);
    const rows = table.variable.map((name, i) => {
      const row = Object.fromEntries(keys.map((key) => [key, table[key][i]]));
      const [term, outcome] = [variableNamed.get(name), named.get(row.feature ?? row.module)];
      listedCells.set(keyOf(term, outcome), row);
      return Object.assign(row, { term, outcome, name: outcome.label, size: outcome.size, leader: outcome.leader });
    });
    return [kind, rows];
  }),
);

/** Return the cell's row or, if the page does not list it, its effect alone. */
export const cellOf = (term, outcome) =>
  listedCells.get(keyOf(term, outcome)) ?? { term, outcome, effect: effects.at(term.index, outcome.index) };

export function resultOf(cell) {
  if (cell.q_value !== undefined) return `Effect ${fixed(cell.effect)}, ${stated("q", cell.q_value)}`;
  return `Effect ${cell.effect.toFixed(2)}, q ${markOf(cell.term, cell.outcome) ? "≤" : ">"} ${DATA.cut}`;
}

export const scoresOf = (outcome) => scores.row(outcome.index);

/** The measurements come after the variables of the metadata. */
const firstMeasured = variables.findIndex(({ kind }) => kind === "measurement");
export const valuesOf = (term) =>
  term.kind === "measurement" ? measured.row(term.index - firstMeasured) : columns.get(term.column);
