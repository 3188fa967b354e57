// Which edges the page shows: one state, for the drawing, the figures, the table and the text.
import { OWN_SETTINGS, PAIRS } from "network/model.js";
import { Controls } from "shell/controls.js";
import { byId, DATA } from "shell/dom.js";
import { EDGE_STYLES } from "shell/style.js";
import { capitalize, format } from "shell/text.js";
import { distinct, known, largest } from "shell/values.js";

const CUTS = [0.0001, 0.001, 0.005, 0.01, 0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.75, 1];

/** The slider's stops. It ends where the page stops holding every pair. */
function stops({ cut, pairCount }) {
  if (!known(cut) || !PAIRS.length || !PAIRS.every(({ q_value }) => known(q_value))) return [];
  const loosest = largest(PAIRS.map(({ q_value }) => q_value));
  const whole =
    pairCount > PAIRS.length ? CUTS.findLast((stop) => stop < loosest) : CUTS.find((stop) => stop >= loosest);
  const last = loosest > cut ? Math.max(whole ?? cut, cut) : cut;
  return distinct([...CUTS.filter((stop) => stop <= last), cut]).sort((a, b) => a - b);
}

export class EdgeFilter {
  #controls;
  #slider = null;
  #tests = [];

  constructor(onChange) {
    const controls = (this.#controls = new Controls(byId("edge-choices"), onChange));
    const cuts = stops(DATA);
    if (cuts.length > 1) this.#slider = controls.slider("cut", "q-value ≤", cuts, DATA.cut);
    for (const [shape, { label }] of Object.entries(EDGE_STYLES)) {
      if (!PAIRS.some((edge) => edge.shape === shape)) continue;
      const box = controls.checkbox(shape, label, true);
      this.#tests.push(() => box.value || ((edge) => edge.shape !== shape));
    }
    const links = distinct(PAIRS.map(({ link }) => link).filter(known)).sort();
    if (links.length > 1) {
      const menu = controls.menu("link", "Link", [["", "Any"], ...links.map((link) => [link, capitalize(link)])]);
      this.#tests.push(() => !menu.value || ((edge) => edge.link === menu.value));
    }
    const rank = ["genus", "species", "genome"].find((name) => PAIRS.some(({ within }) => within === name));
    if (rank) {
      const box = controls.checkbox("within", `Edges within a ${rank}`, true);
      this.#tests.push(() => box.value || ((edge) => !edge.within));
    }
  }

  /** Return the `edges` that pass, their `cut`, the `settings` in words, and whether they are the network's `own`. */
  apply() {
    const cut = this.#slider?.value ?? DATA.cut;
    const tests = this.#tests.map((make) => make()).filter((test) => test !== true);
    const passes = (edge) => (cut === DATA.cut ? edge.selected : edge.q_value <= cut);
    const edges = PAIRS.filter((edge) => passes(edge) && tests.every((test) => test(edge)));
    const own = cut === DATA.cut && !tests.length;
    const type = OWN_SETTINGS.filter((setting) => !this.#slider || !setting.startsWith("q-value"));
    const capped = DATA.edgeCount > PAIRS.length ? [`Of the ${format(PAIRS.length)} surest edges`] : [];
    return { edges, cut, own, settings: [...type, ...this.#controls.settings(), ...capped] };
  }
}
