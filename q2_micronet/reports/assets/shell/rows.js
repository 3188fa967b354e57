// Which rows of a table a reader's filters pick.
import { search, searchable } from "shell/search.js";
import { format, formatP, formatProbability, percent } from "shell/text.js";
import { known } from "shell/values.js";

const NUMBER = "(-?(?:\\d+\\.?\\d*|\\.\\d+)(?:e[+-]?\\d+)?) *%?";
const COMPARISON = new RegExp(`^(<=|>=|[<>≤≥=]?) *${NUMBER}$`);
const RANGE = new RegExp(`^${NUMBER} *(?:to|-|–) *${NUMBER}$`);

export const NUMBER_HELP = "Type a number, a bound such as > 0.5 or <= 0.05, or a range such as 2 to 5.";

/** How a column's values are written, unless it says otherwise. */
function usualFormat(key) {
  if (/(^|_)[pq](_value)?$/.test(key)) return formatP;
  return key === "probability" ? formatProbability : format;
}

export const cellText = (column, row) => (column.format ?? usualFormat(column.key))(row[column.key], row);
export const isNumeric = ({ key }, rows) => rows.some((row) => typeof row[key] === "number");

/** Return the test of a row that `query` asks for, or null if it is no number, bound or range. */
function numberTest(column, query) {
  const text = query.trim().toLowerCase().replaceAll("−", "-").replace(/(?<=^[^.]*[1-9]\d*),(?=\d{3}\b)/g, "");
  const read = (number) => Number(number) / (column.format === percent ? 100 : 1);
  const [range, comparison] = [RANGE.exec(text), COMPARISON.exec(text)];
  const on = (test) => (row) => known(row[column.key]) && test(row[column.key], row);
  if (range) {
    const [low, high] = range.slice(1).map(read).sort((a, b) => a - b);
    return on((value) => low <= value && value <= high);
  }
  if (!comparison) return null;
  const [, sign, number] = comparison;
  const bound = read(number);
  if (/[<≤]/.test(sign)) return on((value) => value < bound || (sign !== "<" && value === bound));
  if (/[>≥]/.test(sign)) return on((value) => value > bound || (sign !== ">" && value === bound));
  const shown = (row) => parseFloat(cellText(column, row).replaceAll(",", ""));
  return on((value, row) => value === bound || shown(row) === Number(number));
}

/** Whether `query` can be read as a filter of this column. */
export const isReadable = (rows, column, query) => !isNumeric(column, rows) || Boolean(numberTest(column, query));

/** Return the rows whose cell of `column` is within a range, or is `query`, or failing that holds it. */
export function byColumn(rows, column, query) {
  if (isNumeric(column, rows)) return rows.filter(numberTest(column, query) ?? (() => false));
  const [wanted, texts] = [searchable([query]).trim(), rows.map((row) => searchable([cellText(column, row)]))];
  return texts.includes(wanted) ? rows.filter((_, i) => texts[i] === wanted) : search(query, texts).map((i) => rows[i]);
}

/**
 * Return the rows that show `query`; `texts` has each row's cells, from `searchable`. A column's name and a value,
 * as in "module 1", pick by that column. Its name alone picks the rows that are not empty, 0 or "no" there.
 */
export function byWords(rows, columns, texts, query) {
  const phrase = searchable([query]).trim();
  const [named] = columns
    .map((column) => ({ column, name: searchable([column.label]) }))
    .filter(({ name }) => `${phrase} `.startsWith(`${name} `))
    .sort((a, b) => b.name.length - a.name.length);
  const value = named && phrase.slice(named.name.length).trim();
  if (value && isReadable(rows, named.column, value)) return byColumn(rows, named.column, value);
  if (named && !value && !texts.some((text) => text.split("\t").includes(phrase))) {
    return rows.filter((row) => row[named.column.key]);
  }
  // A name shows only the start of a long ID, so a whole ID picks its rows too.
  const shown = new Set(search(query, texts));
  return rows.filter(({ id, source, target }, i) => shown.has(i) || [id, source, target].includes(query));
}
