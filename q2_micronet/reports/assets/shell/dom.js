// The page's data, and elements built from text.
import { counted, format } from "shell/text.js";
import { known } from "shell/values.js";

const given = JSON.parse(document.getElementById("page-data").textContent);

/** What `write_page` was given as `data`. */
export const DATA = given.data;

/** The columns of each table that lies beside the page, by file name. */
export const FILE_COLUMNS = given.columns;

export const byId = (id) => document.getElementById(id);

/** Call `handlers`, by the name of their event. Returns the target. */
export function listen(target, handlers) {
  for (const [type, handler] of Object.entries(handlers)) target.addEventListener(type, handler);
  return target;
}

/** Make an element. `on` holds its handlers. Strings among the children become text, never markup. */
export function element(tag, { on = {}, ...properties } = {}, ...children) {
  const made = listen(Object.assign(document.createElement(tag), properties), on);
  made.append(...children.flat().filter(known));
  return made;
}

export const paragraph = (...text) => element("p", {}, ...text);
export const remark = (...text) => element("p", { className: "muted" }, ...text);
export const warning = (...text) => element("p", { className: "notice" }, ...text);
export const code = (text) => element("code", {}, text);
export const button = (text, click, title = "") => element("button", { title, on: { click } }, text);

/** Call `clear` when the reader presses Esc, wherever the focus is. */
export function onEscape(clear) {
  listen(document, { keydown: ({ key }) => key === "Escape" && clear() });
}

/** Show [label, value] pairs as a row of headline figures. */
export function facts(container, pairs) {
  const cards = pairs.map(([label, value]) =>
    element("div", {}, element("dt", {}, label), element("dd", {}, format(value))),
  );
  container.replaceChildren(element("dl", { className: "facts" }, cards));
}

/** List the samples and features that were left out: [{kind, reason, ids}]. */
export function leftOut(container, omissions) {
  const entries = omissions.map(({ kind, reason, ids }) => {
    const list = remark();
    const title = `${counted(ids.length, kind.replace(/s$/, ""), kind)}: ${reason}`;
    const toggle = () => (list.textContent = ids.join(", "));
    return element("details", { on: { toggle } }, element("summary", {}, title), list);
  });
  container.replaceChildren(...(entries.length ? entries : [paragraph("Nothing was left out.")]));
}

/** Link to the sections that are shown. It runs by itself after the page's script. */
export function listSections() {
  const headings = document.querySelectorAll("section[id]:not([hidden]) > h2");
  const links = [...headings].map((h2) => element("a", { href: `#${h2.parentElement.id}` }, h2.textContent));
  document.querySelector("nav").replaceChildren(...links);
}
