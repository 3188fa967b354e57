// What a search box finds.
import { known } from "shell/values.js";

/** Join an item's texts into the form that `search` reads: no case, accents or separators of thousands. */
export const searchable = (texts) =>
  texts
    .filter(known)
    .join("\t")
    .normalize("NFD")
    .replace(/\p{M}|(?<=\d),(?=\d{3}\b)/gu, "")
    .replace(/_+/g, " ")
    .replace(/ *#/g, " #")
    .replace(/−|(?<=\w)–(?=\w)/g, "-")
    .toLowerCase();

const WORD_START = "(?<![a-z0-9]|\\d\\.|non[- ])";
const WORD_END = "(?![a-z0-9]|\\.\\d)";

/** The patterns of `term`, the strictest first: a whole word, the start of one, and any part of one. */
function patternsOf(term) {
  // A name that a figure shortened can be pasted as it is.
  const body = term.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&").replaceAll("…", "[^\t]*");
  const start = /^\w/.test(term) ? WORD_START : "";
  const whole = start + body + WORD_END;
  // Half an ID is found, but "#1" never stands for "#10", nor "50" for "500". It may stand for "Otu0050".
  if (term.includes("#")) return [whole];
  return /^\d{1,3}$/.test(term) ? [whole, `(?<=[a-z]0*)${body}${WORD_END}`] : [whole, start + body, body];
}

/** Return the strictest pattern of `term` that any of the `texts` has, or null. */
const strictest = (term, texts) =>
  patternsOf(term)
    .map((pattern) => new RegExp(pattern))
    .find((pattern) => texts.some((text) => pattern.test(text))) ?? null;

/**
 * Return the positions of the `texts`, from `searchable`, that hold the query as it is, or else all its words.
 * Part of a word counts only if no text has it whole. What follows an arrow must be in a later cell.
 */
export function search(query, texts) {
  const phrase = searchable([query]).trim();
  const holding = (patterns) =>
    patterns.includes(null) ? [] : [...texts.keys()].filter((i) => patterns.every((each) => each.test(texts[i])));
  const sides = phrase.split(/\s*(?:→|->)\s*/);
  if (sides.length > 1) {
    const patterns = sides.map((side) => (side ? strictest(side, texts) : /[^\t]/));
    return patterns.includes(null) ? [] : holding([new RegExp(patterns.map(({ source }) => source).join(".*\t.*"))]);
  }
  const found = holding(phrase ? [strictest(phrase, texts)] : []);
  const words = phrase.split(/[\s,;–—]+(?!#)/).filter((word) => word && word !== "-");
  return found.length ? found : holding(words.map((word) => strictest(word, texts)));
}
