// Numbers and names, written for a reader.
import { isTaxon, known, tally } from "shell/values.js";

/** Whole numbers in full, others to three digits, a missing value as a dash. */
export function format(value) {
  if (!known(value) || Number.isNaN(value)) return "–";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "number") return String(value);
  if (Number.isInteger(value) || Math.abs(value) >= 1000)
    return String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ",");
  return Math.abs(value) < 0.001 ? value.toExponential(1) : String(Number(value.toPrecision(3)));
}

/** A p-value or q-value, which is never zero however it was rounded. */
export const formatP = (p) => (!known(p) || p >= 0.001 ? format(p) : p < 0.0001 ? "<0.0001" : p.toFixed(5));

/** A probability, which is never one. */
export const formatProbability = (p) => (p > 0.999 ? ">0.999" : format(p));

/** Three decimals, so that a column lines up. */
export const fixed = (value) => (known(value) ? value.toFixed(3).replace(/^-(?=[0.]+$)/, "") : "–");

export const percent = (share) => (known(share) ? `${format(100 * share)}%` : "–");
export const counted = (count, one, many = `${one}s`) => `${format(count)} ${count === 1 ? one : many}`;
export const capitalize = (text) => String(text).replace(/^./, (letter) => letter.toUpperCase());

/** A result, as in "q = 0.03" or "q < 0.0001". */
export const stated = (name, p) => `${name} ${p < 0.0001 ? "< 0.0001" : `= ${formatP(p)}`}`;

/** Count nodes by their kinds, as in "21 taxa and 1 variable". */
export function countedNodes(nodes) {
  const kinds = tally(nodes.map(({ kind }) => kind ?? "taxon"));
  const parts = kinds.map(([kind, count]) => counted(count, kind, kind === "taxon" ? "taxa" : `${kind}s`));
  return new Intl.ListFormat("en-GB").format(parts) || "0 taxa";
}

/** Whether most taxa go by a code, such as "Otu12" or a sequence, for which a taxonomy would give a name. */
export function lackNames(nodes) {
  const taxa = nodes.filter(isTaxon);
  return taxa.filter(({ label }) => !/[a-z]{4}(?![a-z]*[_ .-]?\d)/.test(label)).length > taxa.length / 2;
}

/** What to call a node, and several: a measurement or a variable is no taxon. */
export const nounsFor = (nodes) =>
  nodes.every(isTaxon) ? { one: "Taxon", many: "Taxa" } : { one: "Node", many: "Nodes" };

/** Cut the middle out of a long name: lineages and numbered namesakes differ at their ends. */
export function shorten(text, length) {
  const letters = [...text];
  if (letters.length <= length) return text;
  const tail = Math.floor(length / 3);
  return `${letters.slice(0, length - tail - 1).join("")}…${letters.slice(letters.length - tail).join("")}`;
}
