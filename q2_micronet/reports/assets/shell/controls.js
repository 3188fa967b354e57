// Menus, boxes and sliders, each of which remembers how it was set.
import { element, listen } from "shell/dom.js";
import { recall, remember } from "shell/memory.js";
import { format } from "shell/text.js";

/** A row of controls. Each has a `value` and a `text`; `onChange()` follows every change by the reader. */
export class Controls {
  #container;
  #onChange;
  #all = [];

  constructor(container, onChange) {
    this.#container = container;
    this.#onChange = onChange;
    container.classList.add("controls");
  }

  /** The shown controls in words, for captions and file names: ["Colour: Module", ...]. */
  settings() {
    return this.#all
      .filter(({ hidden }) => !hidden)
      .map(({ setting }) => setting)
      .filter(Boolean);
  }

  /**
   * `choices` are [value, text] pairs; a caption leaves out the value "". `offer(choices, usual)` replaces them,
   * and keeps the reader's choice if it can.
   */
  menu(id, label, choices = [], usual = undefined) {
    const input = element("select");
    const chosen = () => choices[input.selectedIndex] ?? [];
    const menu = this.#add(id, input, [label, input], {
      value: () => chosen()[0],
      text: () => chosen()[1],
      setting: () => choices.length && chosen()[0] !== "" && `${label}: ${chosen()[1]}`,
      set: (value) => (input.selectedIndex = choices.findIndex((choice) => choice[0] === value)),
    });
    menu.offer = (offered, fallback) => {
      choices = offered;
      input.replaceChildren(...choices.map(([value, text]) => element("option", { value }, text)));
      const indexes = [recall(id), fallback].map((wanted) => choices.findIndex(([value]) => value === wanted));
      input.selectedIndex = indexes.find((index) => index >= 0) ?? 0;
      return menu.value;
    };
    menu.offer(choices, usual);
    return menu;
  }

  /** A caption names it only where it is not as `usual`. */
  checkbox(id, label, usual = false) {
    const input = element("input", { type: "checkbox", checked: recall(id) ?? usual });
    return this.#add(id, input, [input, label], {
      value: () => input.checked,
      text: () => format(input.checked),
      setting: () => input.checked !== usual && `${label}: ${format(input.checked)}`,
      set: (value) => (input.checked = value),
    });
  }

  /** A slider that rests on the numbers in `stops`. */
  slider(id, label, stops, usual) {
    const input = element("input", { type: "range", min: 0, max: stops.length - 1, step: 1, ariaLabel: label });
    const shown = element("span", { id: `${id}-value`, className: "reading" });
    const text = () => format(stops[input.value]);
    const speak = () => input.setAttribute("aria-valuetext", (shown.textContent = text()));
    const set = (value) => {
      input.value = stops.indexOf(value);
      speak();
    };
    set(stops.includes(recall(id)) ? recall(id) : usual);
    listen(input, { input: speak });
    const parts = { value: () => stops[input.value], text, setting: () => `${label} ${text()}`, set };
    return this.#add(id, input, [label, input, shown], parts);
  }

  #add(id, input, children, { value, text, setting, set }) {
    const label = element("label", {}, children);
    Object.assign(input, { id, autocomplete: "off" }); // the browser would restore it, and tell no one
    listen(input, {
      [input.type === "range" ? "input" : "change"]: () => {
        remember(id, value());
        this.#onChange();
      },
    });
    const control = {
      get value() {
        return value();
      },
      set value(to) {
        set(to);
        remember(id, to);
      },
      get text() {
        return text();
      },
      get setting() {
        return setting();
      },
      get hidden() {
        return label.hidden;
      },
      set hidden(to) {
        label.hidden = to;
      },
    };
    this.#container.append(label);
    this.#all.push(control);
    return control;
  }
}

/** Make a search box. `onChange()` follows each key, and Esc empties it. */
export function searchBox(key, placeholder, onChange, more = {}) {
  const changed = () => {
    remember(key, box.value);
    onChange();
  };
  const keydown = (event) => {
    if (event.key !== "Escape" || !box.value) return;
    event.stopPropagation(); // it undoes this, and no selection too
    box.value = "";
    changed();
  };
  const looks = { type: "search", placeholder, ariaLabel: placeholder, autocomplete: "off", ...more };
  const box = element("input", { ...looks, value: recall(key) ?? "", on: { input: changed, keydown } });
  return box;
}
