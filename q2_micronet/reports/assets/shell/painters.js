// Two surfaces with the same strokes, so that a downloaded figure is what the screen shows.
import { svgElement } from "shell/download.js";
import { FONT, INK } from "shell/style.js";

const round = (length) => Math.round(length * 10) / 10;

/** Such text is never turned: a 6 would be a 9. */
export const isNumeral = (text) => /^\d\d?$/.test(text);

/** Points as the coordinates of an SVG path. */
export const through = (...points) => points.map(({ x, y }) => `${round(x)} ${round(y)}`).join(" ");

/** The point at an angle, clockwise from the top of a circle. */
export const onCircle = ({ x, y }, radius, angle) => ({
  x: x + radius * Math.sin(angle),
  y: y - radius * Math.cos(angle),
});

/** Continue a path along a circle, in two halves, as one arc cannot close on itself. */
export function arc(centre, radius, from, to) {
  const half = (angle) => `A${radius} ${radius} 0 0 ${Number(to > from)} ${through(onCircle(centre, radius, angle))}`;
  return half((from + to) / 2) + half(to);
}

/** The path of a piece of a ring. */
export const band = (centre, inner, outer, from, to) =>
  `M${through(onCircle(centre, outer, from))}${arc(centre, outer, from, to)}` +
  `L${through(onCircle(centre, inner, to))}${arc(centre, inner, to, from)}Z`;

/** A stroke is {color, width, dash, opacity}, and a fill is a colour. */
class Painter {
  /** Draw a node. Every shape has the area of the circle. */
  mark(point, shape, fill, stroke) {
    if (!shape || shape === "circle") return this.circle(point, fill, stroke);
    const turn = shape === "square" ? Math.PI / 4 : 0;
    const corners = [0, 1, 2, 3].map((i) => onCircle(point, 1.25 * point.radius, turn + (i * Math.PI) / 2));
    return this.path(`M${through(...corners)}Z`, fill, stroke, stroke.opacity);
  }

  /** Draw the head of an arrow that comes `from` one point and stops `gap` short of another. Returns its box. */
  arrowhead(from, to, gap, { color, width = 1, opacity }) {
    const back = Math.atan2(from.x - to.x, to.y - from.y);
    const tip = onCircle(to, gap, back);
    const wings = [-0.42, 0.42].map((turn) => onCircle(tip, 6 + 2.4 * width, back + turn));
    this.path(`M${through(tip, ...wings)}Z`, color, null, opacity);
    const [xs, ys] = ["x", "y"].map((key) => [tip, ...wings].map((corner) => corner[key]));
    const [x, y] = [Math.min(...xs), Math.min(...ys)];
    return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
  }

  /** Write along the ray at `angle`, outwards from `radius`, and never upside down. */
  radialText(text, centre, radius, angle, style) {
    if (isNumeral(text)) return this.text(text, onCircle(centre, radius + 5, angle), { ...style, align: "middle" });
    const left = angle > Math.PI;
    const turn = angle + (left ? Math.PI / 2 : -Math.PI / 2);
    return this.text(text, onCircle(centre, radius, angle), { ...style, turn, align: left ? "end" : "start" });
  }
}

export class CanvasPainter extends Painter {
  #context;

  constructor(canvas, width, height, resolution) {
    super();
    Object.assign(canvas, { width: Math.round(width * resolution), height: Math.round(height * resolution) });
    this.#context = canvas.getContext("2d");
    this.#context.scale(resolution, resolution);
    this.box({ x: 0, y: 0, width, height }, "#fff");
  }

  box({ x, y, width, height }, fill) {
    Object.assign(this.#context, { fillStyle: fill, globalAlpha: 1 }).fillRect(x, y, width, height);
  }

  layer(name, draw, box) {
    this.#context.save();
    if (box) this.#context.clip(new Path2D(`M${through(box)}h${box.width}v${box.height}h${-box.width}Z`));
    draw();
    this.#context.restore();
  }

  line(from, to, stroke) {
    const context = this.#pen(stroke);
    context.beginPath();
    context.moveTo(from.x, from.y);
    context.lineTo(to.x, to.y);
    context.stroke();
  }

  path(outline, fill, stroke, opacity = stroke?.opacity ?? 1) {
    const path = new Path2D(outline);
    if (fill) Object.assign(this.#context, { fillStyle: fill, globalAlpha: opacity }).fill(path);
    if (stroke) this.#pen({ ...stroke, opacity }).stroke(path);
  }

  circle({ x, y, radius }, fill, stroke) {
    const context = Object.assign(this.#pen(stroke), { fillStyle: fill });
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    context.fill();
    context.stroke();
  }

  /** Write a line whose middle is at the height of the point. */
  text(text, { x, y }, { size = 12, weight = "normal", align = "start", turn = 0, halo = false } = {}) {
    const context = this.#pen({ color: "#fff", width: 3, opacity: 0.85 });
    context.save();
    context.translate(x, y);
    context.rotate(turn);
    Object.assign(context, { font: `${weight} ${size}px ${FONT}`, lineJoin: "round", fillStyle: INK });
    context.textAlign = align === "middle" ? "center" : align;
    if (halo) context.strokeText(text, 0, 0.35 * size);
    context.globalAlpha = 1;
    context.fillText(text, 0, 0.35 * size);
    context.restore();
  }

  #pen({ color, width = 1, dash = [], opacity = 1 }) {
    const context = this.#context;
    context.strokeStyle = color;
    context.lineWidth = width;
    context.globalAlpha = opacity;
    context.setLineDash(dash);
    return context;
  }
}

const strokeAttributes = ({ color, width = 1, dash = [], opacity = 1 }) => ({
  stroke: color,
  "stroke-width": width,
  ...(dash.length && { "stroke-dasharray": dash.join(" ") }),
  "stroke-opacity": opacity, // `opacity` would have a renderer make a layer of every edge
});

export class SvgPainter extends Painter {
  svg;
  #parent;
  #clips = 0;

  constructor(width, height) {
    super();
    this.svg = this.#parent = svgElement("svg", { width, height, "font-family": FONT });
    this.box({ x: 0, y: 0, width, height }, "#fff");
  }

  box({ x, y, width, height }, fill) {
    this.#add("rect", { x, y, width, height, fill });
  }

  /** Group what `draw` draws, for drawing programs, and keep it inside `box` if there is one. */
  layer(name, draw, box) {
    const [outer, id] = [this.#parent, `clip${++this.#clips}`];
    if (box) this.#add("clipPath", { id }).append(svgElement("rect", box));
    this.#parent = this.#add("g", { class: name, ...(box && { "clip-path": `url(#${id})` }) });
    draw();
    this.#parent = outer;
  }

  line(from, to, stroke) {
    this.#add("line", { x1: from.x, y1: from.y, x2: to.x, y2: to.y, ...strokeAttributes(stroke) });
  }

  path(outline, fill, stroke, opacity = stroke?.opacity ?? 1) {
    const paint = fill ? { fill, "fill-opacity": opacity } : { fill: "none" };
    this.#add("path", { d: outline, ...paint, ...(stroke && strokeAttributes({ ...stroke, opacity })) });
  }

  circle({ x, y, radius }, fill, stroke) {
    this.#add("circle", {
      cx: x,
      cy: y,
      r: radius,
      fill,
      "fill-opacity": stroke.opacity ?? 1,
      ...strokeAttributes(stroke),
    });
  }

  text(text, { x, y }, { size = 12, weight = "normal", align = "start", turn = 0, halo = false } = {}) {
    const place = { x, y: y + 0.35 * size, "font-size": size, "font-weight": weight, "text-anchor": align };
    if (turn) place.transform = `rotate(${round((turn * 180) / Math.PI)} ${through({ x, y })})`;
    // The halo is an element of its own because drawing programs ignore `paint-order`.
    const white = strokeAttributes({ color: "#fff", width: 3, opacity: 0.85 });
    if (halo) this.#add("text", { ...place, fill: "none", "stroke-linejoin": "round", ...white }, text);
    this.#add("text", { ...place, fill: INK }, text);
  }

  #add(tag, attributes, text) {
    return this.#parent.appendChild(svgElement(tag, attributes, text));
  }
}
