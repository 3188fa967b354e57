// Small helpers for lists of values, any of which may be missing.

export const known = (value) => value !== null && value !== undefined;
export const hasColumn = (rows, key) => rows.some((row) => known(row[key]));
export const isTaxon = ({ kind }) => (kind ?? "taxon") === "taxon";
export const distinct = (values) => [...new Set(values)];
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
export const largest = (numbers) => numbers.filter(known).reduce((a, b) => Math.max(a, b), -Infinity);
export const smallest = (numbers) => numbers.filter(known).reduce((a, b) => Math.min(a, b), Infinity);

/** Order text as a reader would: "OTU2" before "OTU10". */
export const inOrder = new Intl.Collator("en", { numeric: true }).compare;

/** Return a Map from each key to the items that have it. */
export function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

/** Return [value, count] for the known values, the commonest first. */
export function tally(values) {
  const counts = [...groupBy(values.filter(known), (value) => value)].map(([value, all]) => [value, all.length]);
  return counts.sort((a, b) => b[1] - a[1] || inOrder(a[0], b[0]));
}
