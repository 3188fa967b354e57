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

/** A command to copy. A line breaks before an option, never at its hyphens. */
export const command = (text) =>
  element("pre", {}, text.split(/ (?=--)/).flatMap((option, i) => [i ? " " : "", element("span", {}, option)]));

/** Make a click's handler of `action`. If that fails, a message below the button's row says `what` and why. */
export function attempt(what, action) {
  let message;
  return async (event) => {
    const row = event.currentTarget.closest(".controls, p") ?? event.currentTarget;
    message?.remove();
    try {
      await action(event);
    } catch (error) {
      row.after((message = Object.assign(warning(`${what}: ${error.message}`), { role: "alert" })));
    }
  };
}

/** Make a button that copies the text of `source`. */
export function copyButton(text, source) {
  const status = element("span", { className: "muted", role: "status" });
  const copy = async () => {
    window.getSelection().selectAllChildren(source);
    try {
      await window.navigator.clipboard.writeText(source.textContent);
      status.textContent = "Copied.";
    } catch {
      status.textContent = "This browser did not allow it. The text is selected: press Ctrl+C or ⌘C.";
    }
  };
  return element("div", { className: "controls" }, button(text, copy), status);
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
