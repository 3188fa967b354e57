// What the reader has set and selected. It is kept in the browser's history, so Back brings it back.
import { byId, listen } from "shell/dom.js";

const MOST_STEPS = 50;
// Another page may be written to the same address, and a selection made in this one would not fit it.
const page = byId("page-data").textContent.length;
const memory = history.state?.page === page ? history.state : { page, settings: {}, steps: [{}] };
const selections = new Map();
const store = () => history.replaceState(memory, "");
const isSame = (one, other) => JSON.stringify(one ?? null) === JSON.stringify(other ?? null);

export const recall = (key) => memory.settings[key];

export function remember(key, value) {
  memory.settings[key] = value;
  store();
}

/** Make `steps` the reader's path. `record(state, "")` writes it to the history before the page changes. */
function follow(steps, record) {
  const before = memory.steps.at(-1);
  memory.steps = steps;
  record.call(history, memory, "");
  for (const [key, onChange] of selections) if (!isSame(before[key], steps.at(-1)[key])) onChange();
}

/** Something that the reader selects. Each change is one step, which Esc or Back undoes. */
export class Selection {
  #key;

  /** `onChange()` follows every change, whether it was made or undone. */
  constructor(key, onChange) {
    this.#key = key;
    selections.set(key, onChange);
  }

  get value() {
    return memory.steps.at(-1)[this.#key] ?? null;
  }

  /** With `amend`, the last step is changed, as it is by each further letter of a search. */
  set(value, amend = false) {
    if (isSame(value, this.value)) return;
    const { steps } = memory;
    const step = { ...steps.at(-1), [this.#key]: value };
    if (amend) follow([...steps.slice(0, -1), step], history.replaceState);
    else follow([steps[0], ...steps.slice(1).slice(-MOST_STEPS), step], history.pushState);
  }
}

store();
// A link to a section starts an entry without a state.
listen(window, {
  popstate: ({ state }) => follow(state?.page === page ? state.steps : memory.steps, history.replaceState),
});
// Esc does not call history.back(), which in a frame may belong to the page around this one.
listen(document, {
  keydown: ({ key }) => {
    if (key === "Escape" && memory.steps.length > 1) follow(memory.steps.slice(0, -1), history.pushState);
  },
});
