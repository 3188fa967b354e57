// Saving tables and figures, under names and captions that say how they were set.
import { attempt, button, element, FILE_COLUMNS } from "shell/dom.js";
import { FONT, INK, textWidth } from "shell/style.js";
import { shorten } from "shell/text.js";

const SVG = "http://www.w3.org/2000/svg";
const CAPTION_SIZE = 12;
const CAPTION_LINE = 17;
const LONGEST_NAME = 140;
const PNG_SCALE = 3;
const MOST_PIXELS = 16e6; // Safari's largest canvas

function save(blob, filename) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** Name a file by its settings. Where the name cannot spell them all out, a checksum keeps two apart. */
function fileName(name, settings, extension) {
  const parts = [name, ...settings];
  const slug = (text) =>
    text
      .toLowerCase()
      .replace(/[^a-z0-9.]+/g, "-")
      .replace(/^-|-$/g, "");
  const spelt = parts.map(slug).join("_");
  const whole = parts.join("\n");
  const sum = [...whole].reduce((total, letter) => (total * 31 + letter.codePointAt(0)) % 1679609, 0);
  const exact = spelt.length <= LONGEST_NAME && !/[^\w\s.,:≤()-]|\s-/.test(whole);
  return `${exact ? spelt : `${spelt.slice(0, LONGEST_NAME)}_${sum.toString(36)}`}.${extension}`;
}

/** Make the button that downloads a file beside the page. */
export function downloadLink(filename, text = "Download TSV") {
  // QIIME 2 View serves files from a service worker, which a download link may bypass and fetch does not.
  const click = attempt(`${filename} could not be downloaded`, async (event) => {
    if (location.protocol === "file:") return;
    event.preventDefault();
    const response = await fetch(filename);
    // A server may answer for a file that it lacks with its front page.
    if (!response.ok || response.headers.get("content-type")?.includes("html")) {
      throw new Error("the server did not send it. Open the visualization again, or export it with qiime tools export.");
    }
    save(await response.blob(), filename);
  });
  return element("a", { className: "button", href: filename, download: filename, on: { click } }, text);
}

/** Save some of the rows of a file beside the page, with its columns, and as `write_tsv` would. */
export function saveRows(filename, rows, settings) {
  const cell = (value) => {
    if (typeof value === "boolean") return value ? "True" : "False";
    if (typeof value !== "string") return value ?? "";
    const text = /^(?!-\d+$)\s*[=+\-@]/.test(value) ? `'${value}` : value;
    return /["\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  const keys = FILE_COLUMNS[filename];
  const lines = [keys, ...rows.map((row) => keys.map((key) => row[key]))];
  const text = lines.map((line) => `${line.map(cell).join("\t")}\r\n`);
  save(new Blob(text, { type: "text/tab-separated-values" }), fileName(filename.slice(0, -4), settings, "tsv"));
}

/** Make an SVG element, with its numbers rounded. */
export function svgElement(tag, attributes, text = "") {
  const made = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) {
    made.setAttribute(name, typeof value === "number" ? Number(value.toFixed(2)) : value);
  }
  if (text) made.textContent = text.replace(/\p{Cc}/gu, " "); // XML has no place for control characters
  return made;
}

function addCaption(svg, caption) {
  const [width, top] = ["width", "height"].map((side) => Number(svg.getAttribute(side)));
  const lines = [];
  for (const word of caption.split(" ").map((text) => shorten(text, 60))) {
    if (lines.length && textWidth(`${lines.at(-1)} ${word}`, CAPTION_SIZE) < width - 32)
      lines.push(`${lines.pop()} ${word}`);
    else lines.push(word);
  }
  const height = top + CAPTION_LINE * (lines.length + 1);
  const group = svgElement("g", { id: "caption", "font-family": FONT, "font-size": CAPTION_SIZE, fill: INK });
  group.append(
    svgElement("rect", { y: top - 1, width, height: height - top + 1, fill: "#fff" }),
    ...lines.map((line, i) => svgElement("text", { x: 16, y: top + CAPTION_LINE * (i + 1) }, line)),
  );
  svg.append(group);
  svg.setAttribute("height", height);
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
}

async function asPng(blob) {
  const image = element("img", { src: URL.createObjectURL(blob) });
  await image.decode();
  const scale = Math.min(PNG_SCALE, Math.sqrt(MOST_PIXELS / image.width / image.height));
  const canvas = element("canvas", { width: image.width * scale, height: image.height * scale });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

/** Make a figure's SVG and PNG buttons. `render()` gives, or promises, {svg, name, title, settings, note?}. */
export function figureButtons(render) {
  const saveAs = async (type) => {
    const { svg, name, title, settings, note = "" } = await render();
    const sentences = [title, settings.join("; "), note].filter(Boolean);
    addCaption(svg, sentences.map((text) => text.replace(/([^.?])$/, "$1.")).join(" "));
    const blob = new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
    save(type === "svg" ? blob : await asPng(blob), fileName(name, settings, type));
  };
  const buttons = ["SVG", "PNG"].map((type) =>
    button(
      type,
      attempt("The figure could not be saved", () => saveAs(type.toLowerCase())),
      `Download this figure as ${type}`,
    ),
  );
  return element("span", { className: "end" }, buttons);
}

/** The nearest heading of a figure, which its caption starts with. */
export function headingOf(container) {
  const above = container.previousElementSibling;
  const own = container.querySelector("h3") ?? (above?.matches("h3") ? above : null);
  return (own ?? container.closest("section")?.querySelector("h2") ?? document.querySelector("h1")).textContent;
}
