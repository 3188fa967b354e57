// Two surfaces with the same five strokes, so that a downloaded figure is what the screen shows.
import { FONT, INK } from "shell/style.js";

export class CanvasPainter {
  constructor(canvas, width, height, resolution) {
    Object.assign(canvas, { width: Math.round(width * resolution), height: Math.round(height * resolution) });
    this.context = canvas.getContext("2d");
    this.context.scale(resolution, resolution);
    this.box({ x: 0, y: 0, width, height }, "#fff");
  }

  box({ x, y, width, height }, color) {
    this.context.fillStyle = color;
    this.context.fillRect(x, y, width, height);
  }

  clipped({ x, y, width, height }, draw) {
    this.context.save();
    this.context.beginPath();
    this.context.rect(x, y, width, height);
    this.context.clip();
    draw();
    this.context.restore();
  }

  line(from, to, { color, width = 1, dash = [] }, opacity = 1) {
    const { context } = this;
    context.globalAlpha = opacity;
    context.strokeStyle = color;
    context.lineWidth = width;
    context.setLineDash(dash);
    context.beginPath();
    context.moveTo(from.x, from.y);
    context.lineTo(to.x, to.y);
    context.stroke();
  }

  circle({ x, y, radius }, color, outline, opacity = 1) {
    const { context } = this;
    context.globalAlpha = opacity;
    context.fillStyle = color;
    context.strokeStyle = outline.color;
    context.lineWidth = outline.width;
    context.setLineDash([]);
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    context.fill();
    context.stroke();
  }

  text(text, x, y, size, weight = "normal") {
    const { context } = this;
    Object.assign(context, { font: `${weight} ${size}px ${FONT}`, lineJoin: "round", lineWidth: 3 });
    Object.assign(context, { globalAlpha: 0.85, strokeStyle: "#fff", fillStyle: INK });
    context.setLineDash([]);
    context.strokeText(text, x, y);
    context.globalAlpha = 1;
    context.fillText(text, x, y);
  }
}

export class SvgPainter {
  #parent = null;
  #clips = 0;

  constructor(width, height) {
    this.#parent = this.#add("svg", {
      width,
      height,
      viewBox: `0 0 ${width} ${height}`,
      "font-family": FONT,
    });
    this.box({ x: 0, y: 0, width, height }, "#fff");
  }

  svg() {
    return this.#parent;
  }

  box(box, color) {
    this.#add("rect", { ...box, fill: color });
  }

  clipped(box, draw) {
    const [root, id] = [this.#parent, `panel${++this.#clips}`];
    this.#add("clipPath", { id }).append(this.#add("rect", box));
    this.#parent = this.#add("g", { "clip-path": `url(#${id})` });
    draw();
    this.#parent = root;
  }

  line(from, to, { color, width = 1, dash = [] }, opacity = 1) {
    const stroke = { stroke: color, "stroke-width": width, "stroke-dasharray": dash.join(" ") || "none" };
    this.#add("line", { x1: from.x, y1: from.y, x2: to.x, y2: to.y, ...stroke, opacity });
  }

  circle({ x, y, radius }, color, outline, opacity = 1) {
    const stroke = { stroke: outline.color, "stroke-width": outline.width };
    this.#add("circle", { cx: x, cy: y, r: radius, fill: color, ...stroke, opacity });
  }

  text(text, x, y, size, weight = "normal") {
    // The halo is an element of its own because drawing programs ignore `paint-order`.
    const halo = {
      fill: "none",
      stroke: "#fff",
      "stroke-width": 3,
      "stroke-linejoin": "round",
      opacity: 0.85,
    };
    for (const paint of [halo, { fill: INK }]) {
      const made = this.#add("text", { x, y, "font-size": size, "font-weight": weight, ...paint });
      made.textContent = text.replace(/\p{Cc}/gu, " "); // XML has no place for control characters
    }
  }

  #add(tag, attributes) {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) {
      made.setAttribute(name, typeof value === "number" ? Number(value.toFixed(2)) : value);
    }
    this.#parent?.append(made);
    return made;
  }
}
