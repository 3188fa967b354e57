// A network, or several side by side on one layout, with pan, zoom, selection and downloads.
import { button, element } from "shell/dom.js";
import { figureButtons } from "shell/download.js";
import { drawLegend, drawPanel, framePanels, isInside, legendRows, panelColumns, project } from "shell/figure.js";
import { CanvasPainter, SvgPainter } from "shell/painters.js";
import { textWidth } from "shell/style.js";
import { shorten } from "shell/text.js";

export class NetworkView {
  static #SLOW_FRAME_MS = 12;
  #options;
  #scene = { panels: [{ nodes: [], edges: [] }], legend: [], labels: 40, selected: null, marked: null };
  #camera = { x: 0, y: 0, zoom: 1 };
  #canvas = element("canvas", { role: "img", ariaLabel: "Drawing of the network" });
  #tip = element("div", { className: "tip", hidden: true });
  #still = { image: element("canvas"), camera: null, slow: false }; // the last full drawing
  #frame;
  #points = [];
  #pending = 0;
  #settling = 0;

  /** Optional: height (of a row of panels), filename, onSelect(index or null). */
  constructor(container, options = {}) {
    this.#options = { height: 620, filename: "network", ...options };
        container.replaceChildren(
      element("div", { className: "network" }, this.#canvas, this.#tip),
      element(
        "div",
        { className: "controls" },
        button("+", () => this.#zoom(1.5), "Zoom in"),
        button("−", () => this.#zoom(1 / 1.5), "Zoom out"),
        button("Fit", () => this.#move({ x: 0, y: 0, zoom: 1 }), "Show the whole network"),
        element(
          "span",
          { className: "muted" },
          "Drag to pan. Double-click, or scroll with Ctrl or ⌘, to zoom.",
        ),
        figureButtons(() => this.#export()),
      ),
    );
    this.#listen();
    new ResizeObserver(() => this.#canvas.clientWidth !== this.#still.width && this.#draw()).observe(
      container,
    );
  }

  /**
   * Change any part of what is drawn.
   *   panels: [{title?, nodes, edges}], in which one index is one taxon throughout
   *     nodes: [{x, y, label?, color?, radius?, hint?, hidden?}]; larger nodes are named first
   *     edges: [{source, target, color, width?, dash?, opacity?}], by node index
   *   legend: [{title, items: [{label, color, radius?} or, for a line, {label, color, dash}]}]
   *   labels: the most names to write in a panel
   *   marked: a Set of node indexes to bring forward, or null
   */
  show(changes) {
    Object.assign(this.#scene, changes);
    this.#draw();
  }

  /** Bring a node and its neighbours forward, or nothing with null. */
  select(index) {
    const box = this.#frame.boxes[0];
    const point = this.#points[0][index];
    if (point && !isInside(point, box)) {
      this.#camera.x += box.x + box.width / 2 - point.x;
      this.#camera.y += box.y + box.height / 2 - point.y;
    }
    this.show({ selected: index });
    this.#options.onSelect?.(index);
  }

  /** Where a node is drawn, in pixels from the drawing's top left corner. */
  position(index, panel = 0) {
    return this.#points[panel][index];
  }

  #size() {
    const count = this.#scene.panels.length;
    return [this.#canvas.clientWidth, this.#options.height * Math.ceil(count / panelColumns(count))];
  }

  #paint(painter) {
    const [width, height] = this.#size();
    const { panels } = this.#scene;
    const legend = legendRows(this.#scene.legend);
    this.#frame = framePanels(panels, width - legend.width, height);
    drawLegend(painter, legend.rows, width - legend.width);
    this.#points = panels.map((panel, i) => {
      const box = this.#frame.boxes[i];
      const points = project(panel.nodes, this.#frame, box, this.#camera);
      const title = shorten(panel.title ?? "", Math.floor(box.width / 8));
      if (title)
        painter.text(title, box.x + (box.width - textWidth(title, 14, "bold")) / 2, box.y - 8, 14, "bold");
      painter.clipped(box, () => drawPanel(painter, panel, points, box, this.#scene));
      return points;
    });
  }

  #draw() {
    clearTimeout(this.#settling);
    const [width, height] = this.#size();
    const { image } = this.#still;
    const started = performance.now();
    this.#canvas.style.height = `${height}px`;
    this.#paint(new CanvasPainter(image, Math.max(width, 1), height, devicePixelRatio));
    Object.assign(this.#canvas, { width: image.width, height: image.height });
    this.#canvas.getContext("2d").drawImage(image, 0, 0);
    const edges = this.#scene.panels.reduce((sum, panel) => sum + panel.edges.length, 0);
    const slow = edges > 2000 || performance.now() - started > NetworkView.#SLOW_FRAME_MS;
    this.#still = { image, camera: { ...this.#camera }, slow, width };
  }

  /** Move the last full drawing to where the camera now is: a large network cannot be redrawn each frame. */
  #slide() {
    const { image, camera: then } = this.#still;
    const context = this.#canvas.getContext("2d");
    const [now, ratio] = [this.#camera, image.width / this.#still.width];
    const growth = now.zoom / then.zoom;
    for (const box of this.#frame.boxes) {
      const area = [box.x, box.y, box.width, box.height].map((length) => length * ratio);
      const x = box.x + now.x - growth * then.x + (box.width * (1 - growth)) / 2;
      const y = box.y + now.y - growth * then.y + (box.height * (1 - growth)) / 2;
      context.save();
      context.beginPath();
      context.rect(...area);
      context.clip();
      context.fillStyle = "#fff";
      context.fill();
      context.drawImage(image, ...area, x * ratio, y * ratio, area[2] * growth, area[3] * growth);
      context.restore();
    }
  }

  #move(camera, dragging = false) {
    this.#camera = camera;
    this.#tip.hidden = true;
    cancelAnimationFrame(this.#pending);
    clearTimeout(this.#settling);
    this.#pending = requestAnimationFrame(() => {
      if (!this.#still.slow) return this.#draw();
      this.#slide();
      this.#settling = setTimeout(() => this.#draw(), dragging ? 400 : 120);
    });
  }

  /** Zoom about a point, or about the middle of each panel. */
  #zoom(factor, point) {
    const box = point && this.#frame.boxes.find((panel) => isInside(point, panel));
    const [dx, dy] = box ? [point.x - box.x - box.width / 2, point.y - box.y - box.height / 2] : [0, 0];
    const { x, y, zoom } = this.#camera;
    const growth = Math.min(Math.max(zoom * factor, 0.5), 100) / zoom;
    this.#move({ x: dx + (x - dx) * growth, y: dy + (y - dy) * growth, zoom: zoom * growth });
  }

  #nodeAt(point) {
    const panel = this.#frame.boxes.findIndex((box) => isInside(point, box));
    let [nearest, least] = [null, Infinity];
    this.#points[panel]?.forEach(({ x, y, radius }, index) => {
      const node = this.#scene.panels[panel].nodes[index];
      const distance = Math.hypot(x - point.x, y - point.y);
      if (!node.hidden && distance < Math.min(least, radius + 4))
        [nearest, least] = [{ node, index }, distance];
    });
    return nearest;
  }

  #hover(point) {
    const node = this.#nodeAt(point)?.node;
    const [width, height] = this.#size();
    this.#canvas.style.cursor = node ? "pointer" : "";
    this.#tip.textContent = node?.hint ?? node?.label ?? "";
    this.#tip.hidden = !this.#tip.textContent;
    this.#tip.style.left = `${Math.min(point.x + 12, width - 200)}px`;
    this.#tip.style.top = `${Math.min(point.y + 12, height - this.#tip.offsetHeight - 4)}px`;
  }

  #listen() {
    const canvas = this.#canvas;
    const at = (event) => ({ x: event.offsetX, y: event.offsetY });
    let drag = null;
    canvas.onpointerdown = (event) => {
      drag = { start: at(event), camera: { ...this.#camera }, moved: false };
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      if (!drag) return this.#hover(at(event));
      const [dx, dy] = [event.offsetX - drag.start.x, event.offsetY - drag.start.y];
      drag.moved ||= Math.hypot(dx, dy) > 3;
      if (drag.moved) this.#move({ ...this.#camera, x: drag.camera.x + dx, y: drag.camera.y + dy }, true);
    };
    canvas.onpointerup = (event) => {
      if (drag?.moved) this.#move(this.#camera);
      else if (drag) this.select(this.#nodeAt(at(event))?.index ?? null);
      drag = null;
    };
    canvas.onpointercancel = () => (drag = null);
    canvas.onpointerleave = () => (this.#tip.hidden = true);
    canvas.ondblclick = (event) => this.#zoom(2, at(event));
    // A plain scroll is left to the page; browsers report a pinch as a scroll with Ctrl.
    canvas.addEventListener(
      "wheel",
      (event) => {
        if (!event.ctrlKey && !event.metaKey) return;
        event.preventDefault();
        this.#zoom(Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 100), at(event));
      },
      { passive: false },
    );
  }

  #export() {
    const painter = new SvgPainter(...this.#size());
    this.#paint(painter);
    return { svg: painter.svg(), name: this.#options.filename, settings: [] };
  }
}
