// A painted figure with its legend, its hints and its downloads.
import { element, listen } from "shell/dom.js";
import { figureButtons, headingOf } from "shell/download.js";
import { drawLegend, placeLegend, placeLegendAcross } from "shell/legend.js";
import { CanvasPainter, SvgPainter } from "shell/painters.js";
import { known } from "shell/values.js";

const LEGEND_BESIDE = 860; // in a narrower figure the legend goes below
const LEAST_SAVED_WIDTH = 1000;

export const isInside = ({ x, y }, box) =>
  x >= box.x && x <= box.x + box.width && y >= box.y && y <= box.y + box.height;

/**
 * A kind of figure defines heightAt(width), paint(painter, box, saving) and find(point), which returns
 * {hint, selection?} for what is drawn there. `onPick(selection or null)` follows a click.
 */
export class Figure {
  canvas = element("canvas", { role: "img" });
  tools = element("div", { className: "controls" });
  scene = { legend: [], settings: [] };
  #tip = element("div", { className: "tip", hidden: true });
  #legend = [];
  #width = null;
  #onPick;

  constructor(container, { name, onPick }) {
    this.#onPick = onPick;
    this.canvas.ariaLabel = headingOf(container);
    this.tools.append(figureButtons(() => ({ name, title: headingOf(container), ...this.saved(), svg: this.#svg() })));
    container.append(element("div", { className: "figure" }, this.canvas, this.#tip), this.tools);
    listen(this.canvas, {
      pointermove: (event) => (event.buttons ? (this.#tip.hidden = true) : this.#hover(this.pointOf(event))),
      pointerleave: () => (this.#tip.hidden = true),
      click: (event) => this.click(this.pointOf(event)),
    });
    const resized = () => known(this.#width) && this.canvas.clientWidth !== this.#width && this.draw();
    // Drawing changes the height, which an observer may not do in the frame that it observes.
    new ResizeObserver(() => requestAnimationFrame(resized)).observe(container);
  }

  /** Change any part of the scene: its `legend`, the `title`, `settings` and `note` of a saved file, and more. */
  show(changes) {
    Object.assign(this.scene, changes);
    this.draw();
  }

  draw() {
    this.#width = this.canvas.clientWidth;
    this.#paint(this.#width || LEAST_SAVED_WIDTH, (width, height) => {
      this.canvas.style.height = `${height}px`;
      return new CanvasPainter(this.canvas, width, height, devicePixelRatio);
    });
  }

  saved() {
    return this.scene;
  }

  legendAt() {
    return this.scene.legend;
  }

  pointOf(event) {
    return { x: event.offsetX, y: event.offsetY };
  }

  click(point) {
    this.#onPick?.(this.#find(point)?.selection ?? null);
  }

  #find(point) {
    return this.#legend.find(({ box, selection }) => selection && isInside(point, box)) ?? this.find(point);
  }

  #paint(width, makePainter) {
    const beside = width >= LEGEND_BESIDE && !this.scene.legendBelow;
    const groups = this.legendAt(width);
    const legend = beside ? placeLegend(groups, Math.max(this.heightAt(width), 560)) : placeLegendAcross(groups, width);
    const box = { x: 0, y: 0, width: width - (beside ? legend.width : 0) };
    box.height = Math.round(Math.max(this.heightAt(box.width), beside ? legend.height : 0));
    for (const row of legend.rows) row.box[beside ? "x" : "y"] += beside ? box.width : box.height;
    const painter = makePainter(width, Math.round(box.height + (beside ? 0 : legend.height)));
    this.paint(painter, box, painter instanceof SvgPainter);
    painter.layer("legend", () => drawLegend(painter, (this.#legend = legend.rows)));
    return painter;
  }

  /** A saved figure has the width of a page, however narrow the window is. */
  #svg() {
    const { svg } = this.#paint(Math.max(this.#width, LEAST_SAVED_WIDTH), (...size) => new SvgPainter(...size));
    if (this.#width < LEAST_SAVED_WIDTH) this.draw(); // painting leaves its places behind, for `find`
    return svg;
  }

  #hover(point) {
    const found = this.#find(point);
    const tip = this.#tip;
    this.canvas.style.cursor = found?.selection ? "pointer" : "";
    tip.textContent = found?.hint ?? "";
    tip.hidden = !tip.textContent;
    tip.style.left = "0";
    tip.style.left = `${Math.max(0, Math.min(point.x + 12, this.#width - tip.offsetWidth - 4))}px`;
    tip.style.top = `${Math.min(point.y + 12, this.canvas.clientHeight - tip.offsetHeight - 4)}px`;
  }
}
