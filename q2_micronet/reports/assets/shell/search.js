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
    .replaceAll("−", "-")
    .toLowerCase();

/** A test for `term`. As a `whole`, "50" is not found in "500" or "0.50", nor "no" in "unknown". */
function finder(term, whole) {
  // A name that a figure shortened can be pasted as it is.
  const body = term.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&").replaceAll("…", "[^\t]*");
  const before = whole && /^\w/.test(term) ? "(?<![a-z0-9]|\\d\\.)" : "";
  const pattern = new RegExp(before + body + (whole ? "(?![a-z0-9]|\\.\\d)" : ""));
  return (text) => pattern.test(text);
}

/** Return the positions of the `texts`, from `searchable`, that hold the query as it is, or else all its words. */
export function search(query, texts) {
  const phrase = searchable([query]).trim();
  const holding = (rows, term) => {
    const exact = /\d$|^(yes|no)$/.test(term);
    const [whole, part] = [finder(term, exact), finder(term, false)];
    const found = rows.filter((row) => whole(texts[row]));
    // Half an ID is still found, but "#1" never stands for "#10".
    return found.length || !exact || term.includes("#") ? found : rows.filter((row) => part(texts[row]));
  };
  const all = [...texts.keys()];
  if (!phrase) return all;
  const found = holding(all, phrase);
  const words = phrase.split(/[\s,;–—→]+(?!#)/).filter((word) => word && word !== "-");
  if (found.length || (words.length === 1 && words[0] === phrase)) return found;
  // Each word is judged against every row, so that their order does not matter.
  const sets = words.map((word) => new Set(holding(all, word)));
  return all.filter((row) => sets.every((set) => set.has(row)));
}
