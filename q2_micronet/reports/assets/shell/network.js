// A network, or several side by side on one layout, with pan, zoom and selection.
import { button, element, listen } from "shell/dom.js";
import { Figure, isInside } from "shell/figure.js";
import { RADIAL_LETTERS } from "shell/labels.js";
import { Selection } from "shell/memory.js";
import { Panel, selectedNodes } from "shell/panel.js";
import { GREY, INK, NODE_SHAPES, textWidth } from "shell/style.js";
import { capitalize, format, shorten } from "shell/text.js";
import { distinct, largest, smallest, sum } from "shell/values.js";

const TITLE_HEIGHT = 28;
const MARGIN = 28;
const SLOW_FRAME_MS = 12;
const WHOLE = { x: 0, y: 0, zoom: 1 };
const PAN_KEYS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/**
 * Its scene holds:
 *   panels: [{title?, nodes, edges, ring?}], in which one index is one taxon throughout
 *     nodes: [{x, y, label?, color?, radius?, shape?, hint?, hidden?, framed?, notable?}]; notable or large ones are
 *       named, and the frame keeps room for a hidden one that is `framed`
 *     edges: [{source, target, color, width?, dash?, opacity?, arrow?}], by node index
 *     ring: [{label, color, from, to}], if the nodes lie on the unit circle, each with an `angle` and its group's `hub`
 *   labels: the most names to write in a panel
 *   selection: {node}, {edge: [source, target]}, {nodes: [...]} or null; the rest fades. `show` may override it
 */
export class NetworkView extends Figure {
  #options;
  #selection;
  #camera = WHOLE; // its shift is in the layout's units, so that it holds at any width
  #panels = [];
  #scale = 1;
  #growth = 1;
  #still = { image: null, camera: WHOLE, slow: false }; // the last full drawing
  #dragged = false;
  #pending = 0;
  #settling = 0;

  /** Optional: name (of its files), height and leastWidth (of a panel), onSelect(). */
  constructor(container, { name = "network", ...options } = {}) {
    super(container, { name, onPick: (selection) => this.select(selection) });
    this.#options = { height: 620, leastWidth: 380, ...options };
    Object.assign(this.scene, { panels: [{ nodes: [], edges: [] }], labels: 40 });
    this.#selection = new Selection(`${container.id} selection`, () => this.#selected());
    this.scene.selection = this.selection;
    this.canvas.tabIndex = 0;
    this.canvas.classList.add("movable");
    this.tools.prepend(
      button("+", () => this.#zoom(1.5), "Zoom in"),
      button("−", () => this.#zoom(1 / 1.5), "Zoom out"),
      button("Fit", () => this.fit(), "Show the whole network"),
      element(
        "span",
        { className: "muted" },
        "Drag, or use the arrow keys. Double-click, or Ctrl and scroll, to zoom. Esc goes back.",
      ),
    );
    this.#listen();
  }

  fit() {
    this.#move(WHOLE);
  }

  /** What the reader selected. */
  get selection() {
    return this.#selection.value;
  }

  /** Change the selection, as a step of its own or, with `amend`, as part of the last one. */
  select(selection, amend = false) {
    this.#selection.set(selection, amend);
  }

  /** Show a new selection, and bring it into view. */
  #selected() {
    const [{ selection }, [{ points, box }]] = [this, this.#panels];
    if (selectedNodes(selection).some((index) => !isInside(points[index], box))) this.#camera = WHOLE;
    this.scene.selection = selection;
    if (this.#options.onSelect)
      this.#options.onSelect(); // it shows the scene anew
    else this.draw();
  }

  /** Where a node is drawn, in pixels from the drawing's top left corner. */
  position(index, panel = 0) {
    return this.#panels[panel].points[index];
  }

  /** The view in words, for a caption. */
  #viewpoint() {
    const { x, y, zoom } = this.#camera;
    return x || y || zoom !== 1 ? [`Zoom: ${format(zoom)} at ${format(-x)}, ${format(-y)}`] : [];
  }

  saved() {
    return { ...this.scene, settings: [...this.scene.settings, ...this.#viewpoint()] };
  }

  #grid(width) {
    const count = this.scene.panels.length;
    const columns = Math.max(1, Math.min(count === 4 ? 2 : count, 3, Math.floor(width / this.#options.leastWidth)));
    const top = this.scene.panels.some(({ title }) => title) ? TITLE_HEIGHT : 0;
    const round = this.scene.panels[0].ring;
    const height = Math.min((round ? 1.25 : 1) * this.#options.height, (width / columns) * (round || top ? 1 : 0.85));
    return { columns, top, rows: Math.ceil(count / columns), height };
  }

  heightAt(width) {
    const { rows, top, height } = this.#grid(width);
    return rows * (top + height);
  }

  /** Nodes shrink with a narrow window, and grow a little with the zoom. */
  legendAt(width) {
    this.#growth = Math.min(1, 0.3 + width / 1100) * Math.min(this.#camera.zoom ** 0.4, 2);
    const grow = (item) => (item.radius ? { ...item, radius: item.radius * this.#growth } : item);
    return this.scene.legend.map(({ title, items }) => ({ title, items: items.map(grow) }));
  }

  /** The centre and the one scale at which every panel's nodes fit. */
  #frame(width, height) {
    const { panels, labels } = this.scene;
    const nodes = panels.flatMap((panel) => panel.nodes).filter((node) => !node.hidden || node.framed);
    if (panels[0].ring) {
      const name = largest([0, ...nodes.map(({ label }) => textWidth(shorten(label, RADIAL_LETTERS), 10))]);
      const radius = Math.min(width, height) / 2;
      return { x: 0, y: 0, scale: Math.max(radius - 36 - (labels ? name : 0), radius / 2.2) };
    }
    const [across, down] = ["x", "y"].map((key) => {
      const values = nodes.length ? nodes.map((node) => node[key]) : [0];
      return { middle: (smallest(values) + largest(values)) / 2, span: largest(values) - smallest(values) };
    });
    const fit = Math.min((width - Math.min(4 * MARGIN, width / 8)) / across.span, (height - 2 * MARGIN) / down.span);
    const scale = Number.isFinite(fit) ? fit * Math.min(1, 0.25 + nodes.length / 30) : 1;
    return { x: across.middle, y: down.middle, scale };
  }

  paint(painter, area, saving) {
    const { columns, rows, top } = this.#grid(area.width);
    const size = { width: area.width / columns, height: area.height / rows - top };
    const frame = this.#frame(size.width, size.height);
    const { x: dx, y: dy, zoom } = this.#camera;
    const scale = (this.#scale = frame.scale) * zoom;
    this.#panels = this.scene.panels.map((network, i) => {
      const box = { x: (i % columns) * size.width, y: Math.floor(i / columns) * (size.height + top) + top, ...size };
      const [left, above] = [box.x + box.width / 2, box.y + box.height / 2];
      const place = ({ x, y }) => ({ x: left + (x - frame.x + dx) * scale, y: above + (y - frame.y + dy) * scale });
      const panel = new Panel(network, box, place, this.#growth, this.scene.selection);
      const title = shorten(network.title ?? "", Math.floor(box.width / 9));
      if (title) painter.text(title, { x: left, y: box.y - 10 }, { size: 14, weight: "bold", align: "middle" });
      // A saved figure may be wider than the screen's, yet names the same nodes.
      const named = saving ? this.#panels[i].named : null;
      painter.layer("panel", () => panel.draw(painter, this.scene.labels, named), box);
      return panel;
    });
  }

  find(point) {
    return this.#panels.find(({ box }) => isInside(point, box))?.find(point);
  }

  click(point) {
    if (!this.#dragged) super.click(point);
  }

  draw() {
    clearTimeout(this.#settling);
    const started = performance.now();
    super.draw();
    const edges = sum(this.scene.panels.map((panel) => panel.edges.length));
    const slow = edges > 2000 || performance.now() - started > SLOW_FRAME_MS;
    this.#still = { image: null, camera: this.#camera, slow };
  }

  /** Move the last full drawing to where the camera now is: a large network cannot be redrawn each frame. */
  #slide() {
    const { width, height, clientWidth } = this.canvas;
    if (!this.#still.image) {
      this.#still.image = element("canvas", { width, height });
      this.#still.image.getContext("2d").drawImage(this.canvas, 0, 0);
    }
    const [{ image, camera: then }, now, ratio] = [this.#still, this.#camera, width / clientWidth];
    const [context, growth] = [this.canvas.getContext("2d"), now.zoom / then.zoom];
    for (const { box } of this.#panels) {
      const shift = (key, side) =>
        box[key] + (now[key] - then[key]) * this.#scale * now.zoom + (box[side] * (1 - growth)) / 2;
      const source = [box.x, box.y, box.width, box.height].map((length) => length * ratio);
      context.save();
      context.beginPath();
      context.rect(box.x, box.y, box.width, box.height);
      context.clip();
      Object.assign(context, { fillStyle: "#fff", globalAlpha: 1 }).fill();
      context.drawImage(
        image,
        ...source,
        shift("x", "width"),
        shift("y", "height"),
        box.width * growth,
        box.height * growth,
      );
      context.restore();
    }
  }

  #move(camera, dragging = false) {
    this.#camera = camera;
    cancelAnimationFrame(this.#pending);
    clearTimeout(this.#settling);
    this.#pending = requestAnimationFrame(() => {
      if (!this.#still.slow) return this.draw();
      this.#slide();
      this.#settling = setTimeout(() => this.draw(), dragging ? 400 : 120);
    });
  }

  #shifted({ x, y, zoom }, across, down) {
    return { x: x + across / (this.#scale * zoom), y: y + down / (this.#scale * zoom), zoom };
  }

  /** Zoom about a point, or about the middle of each panel. */
  #zoom(factor, point) {
    const box = point && this.#panels.find((panel) => isInside(point, panel.box))?.box;
    const [dx, dy] = box ? [point.x - box.x - box.width / 2, point.y - box.y - box.height / 2] : [0, 0];
    const zoom = Math.min(Math.max(this.#camera.zoom * factor, 0.5), 100);
    this.#move(this.#shifted({ ...this.#shifted(this.#camera, -dx, -dy), zoom }, dx, dy));
  }

  #listen() {
    let drag = null;
    listen(this.canvas, {
      pointerdown: (event) => {
        [drag, this.#dragged] = [{ ...this.pointOf(event), camera: this.#camera }, false];
        this.canvas.setPointerCapture(event.pointerId);
      },
      pointermove: (event) => {
        if (!drag) return;
        const [dx, dy] = [event.offsetX - drag.x, event.offsetY - drag.y];
        this.#dragged ||= Math.hypot(dx, dy) > 3;
        if (this.#dragged) this.#move(this.#shifted(drag.camera, dx, dy), true);
      },
      lostpointercapture: () => {
        if (this.#dragged) this.#move(this.#camera);
        drag = null;
      },
      dblclick: (event) => this.#zoom(2, this.pointOf(event)),
      // A plain scroll is left to the page; browsers report a pinch as a scroll with Ctrl.
      wheel: (event) => {
        if (!event.ctrlKey && !event.metaKey) return;
        event.preventDefault();
        this.#zoom(Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 100), this.pointOf(event));
      },
      keydown: (event) => {
        const [step, factor] = [PAN_KEYS[event.key], { "+": 1.5, "=": 1.5, "-": 1 / 1.5 }[event.key]];
        if (event.ctrlKey || event.metaKey || event.altKey || !(step || factor)) return;
        event.preventDefault();
        if (step) this.#move(this.#shifted(this.#camera, 60 * step[0], 60 * step[1]));
        else this.#zoom(factor);
      },
    });
  }
}

/** Edges get paler and thinner as they crowd. Returns {opacity, thickness} for `count` of them. */
export const crowding = (count, uncrowded = 500) => ({
  opacity: 0.02 + 0.83 * Math.min(1, (uncrowded / count) ** 0.7),
  thickness: Math.min(1, 0.35 + Math.sqrt(100 / count)),
});

/** The legend's groups for the kinds of node and for arrows, where the network has them. */
export function kindsAndArrows(nodes, directed) {
  const kinds = distinct(nodes.map(({ kind }) => kind).filter((kind) => kind in NODE_SHAPES));
  const items = kinds.map((kind) => ({ label: capitalize(kind), color: GREY, shape: NODE_SHAPES[kind] }));
  return [
    { title: "Kind", items: kinds.some((kind) => kind !== "taxon") ? items : [] },
    {
      title: "Direction",
      items: directed ? [{ label: "Earlier to later", color: INK, dash: [], width: 1.2, arrow: true }] : [],
    },
  ];
}
