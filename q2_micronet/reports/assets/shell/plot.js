// Plotly charts in one style, with SVG and PNG downloads.
import { element, warning } from "shell/dom.js";
import { figureButtons, headingOf } from "shell/download.js";
import { FONT, INK, PALETTE } from "shell/style.js";

const AXIS_STYLE = {
  showline: true,
  linecolor: INK,
  ticks: "outside",
  showgrid: false,
  zeroline: false,
  automargin: true,
  title: { font: { size: 14 }, standoff: 10 },
};
const TEMPLATE = {
  layout: {
    font: { family: FONT, size: 13, color: INK },
    colorway: PALETTE,
    margin: { l: 60, r: 20, t: 30, b: 50 },
    hovermode: "closest",
    autotypenumbers: "strict", // a label such as 007 stays a label
    // Above the axes, where it covers nothing. A curve hidden by a click would be in no caption.
    legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom", itemclick: false, itemdoubleclick: false },
    xaxis: AXIS_STYLE,
    yaxis: AXIS_STYLE,
  },
};
const LEAST_SAVED_WIDTH = 640;
const LEAST_AREA = { width: 220, height: 170 }; // between the axes
const NO_PLOTLY =
  "This chart cannot be drawn, because plotly.min.js did not load. Keep that file beside index.html, or open the visualization again.";

const captions = new WeakMap();
let loading;
let queue = Promise.resolve();

/** Plotly is large, so it loads with the first chart, and the rest of a page shows meanwhile. */
function loadPlotly() {
  loading ??= new Promise((done) => {
    document.head.append(element("script", { src: "plotly.min.js", on: { load: done, error: done } }));
  });
  return loading;
}

/** Plotly reads tags in every string, so escape them all, except in the page's own templates. */
function asPlotText(value, key = "") {
  if (typeof value === "string" && !key.endsWith("template")) {
    return value.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll("\n", "<br>");
  }
  if (Array.isArray(value)) return value.map((item) => asPlotText(item, key));
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, asPlotText(item, name)]));
}

/** Whether the reader has moved any axis from where `layout` put it. */
const isZoomed = (chart, layout) =>
  Object.entries(chart.layout).some(([name, now]) => {
    if (!/^[xy]axis/.test(name)) return false;
    return layout[name]?.range ? String(now.range) !== String(layout[name].range) : now.autorange === false;
  });

function addChart(container) {
  const chart = element("div", { className: "chart" });
  const render = async () => {
    await queue;
    const size = { width: Math.max(chart.clientWidth, LEAST_SAVED_WIDTH), height: chart.clientHeight };
    const text = await window.Plotly.toImage(chart, { format: "svg", imageDataOnly: true, ...size });
    const { layout, settings, ...caption } = captions.get(chart);
    return {
      svg: new DOMParser().parseFromString(text, "image/svg+xml").documentElement,
      settings: isZoomed(chart, layout) ? [...settings, "Zoomed: the axes are not those of the whole chart"] : settings,
      ...caption,
    };
  };
  container.append(
    element("div", { className: "scroll" }, chart),
    element("div", { className: "controls" }, figureButtons(render)),
  );
  return chart;
}

/** Names and legends take their room first. Where they leave too little, the chart grows, and scrolls if it must. */
async function makeRoom(chart) {
  // A margin that was cut short grows with the chart, so once may not be enough.
  for (let round = 0; round < 3 && chart.clientWidth; round++) {
    const { w, h } = chart._fullLayout._size;
    if (w >= LEAST_AREA.width - 1 && h >= LEAST_AREA.height - 1) return;
    if (w < LEAST_AREA.width) chart.style.minWidth = `${Math.ceil(chart.clientWidth + LEAST_AREA.width - w)}px`;
    if (h < LEAST_AREA.height) chart.style.height = `${Math.ceil(chart.clientHeight + LEAST_AREA.height - h)}px`;
    await window.Plotly.relayout(chart, { autosize: true });
  }
}

/**
 * Draw or redraw a chart, and promise its element. Every string shows as text, and "\n" breaks a
 * line. Only `hovertemplate` and `texttemplate` take markup: give them users' text as %{text}.
 * `saved` may give the file's {name}, the caption's {title, note}, and {settings} for both.
 * `onClick(point)` follows a click on a point, and `onLegend(trace)` one on its entry in the legend.
 */
export function plot(container, traces, layout = {}, { onClick, onLegend, ...saved } = {}) {
  const chart = container.querySelector(".chart") ?? addChart(container);
  captions.set(chart, { name: container.id, title: headingOf(container), settings: [], layout, ...saved });
  const height = `${layout.height ?? 360}px`;
  chart.style.height ||= height;
  const counts = traces.every(
    ({ type, y }) => type === "bar" && y.every((count) => Number.isInteger(count) && count < 8),
  );
  const yaxis = { ...(counts && { dtick: 1 }), ...layout.yaxis }; // there is no half of a count
  const styled = { template: TEMPLATE, ...asPlotText({ ...layout, yaxis }), height: undefined };
  const draw = async () => {
    await loadPlotly();
    await new Promise((resolve) => setTimeout(resolve)); // one at a time, so that the page answers meanwhile
    if (!chart.isConnected) return chart;
    if (!window.Plotly) {
      chart.replaceChildren(warning(NO_PLOTLY));
      chart.style.height = "auto";
      chart.parentElement.nextElementSibling.hidden = true;
      return chart;
    }
    Object.assign(chart.style, { height, minWidth: "" });
    await window.Plotly.react(chart, asPlotText(traces), styled, { displayModeBar: false, responsive: true });
    await makeRoom(chart);
    chart.removeAllListeners("plotly_click");
    chart.removeAllListeners("plotly_legendclick");
    chart.on("plotly_legendclick", ({ curveNumber }) => {
      setTimeout(() => onLegend?.(traces[curveNumber])); // it may remove the chart, which Plotly still reads
      return false;
    });
    if (onClick) chart.on("plotly_click", ({ points }) => onClick(points[0]));
    return chart;
  };
  const drawn = queue.then(draw);
  queue = drawn.catch(reportError);
  return drawn;
}

/** Promise that every chart asked for so far is drawn. */
export const chartsDrawn = () => queue;

/**
 * Add a menu to `controls` that singles out one of the `names`, as a click in a legend does too. A trace says in
 * `meta` which it belongs to. Returns `onLegend`, and `fade(traces)`, which makes the others pale.
 */
export function singleOut(controls, names, redraw) {
  const menu = controls.menu("single", "Single out", [["", "None"], ...names.map((name) => [name, name])]);
  menu.hidden = names.length < 2;
  const isOther = ({ meta }) => menu.value && meta && meta !== menu.value;
  return {
    fade: (traces) => traces.map((trace) => (isOther(trace) ? { ...trace, opacity: 0.15 } : trace)),
    onLegend: ({ meta = "" }) => {
      menu.value = meta === menu.value ? "" : meta;
      redraw();
    },
  };
}

export const axis = (text, more = {}) => ({ title: { text }, ...more });

/** Options for an axis of counts up to `most`. */
export const wholeTicks = (most) => (most < 8 ? { dtick: 1 } : {});

/** A trace that only explains a mark in the legend. `style` is {line} or {marker}. */
export const legendEntry = (name, style) => ({
  name,
  x: [null],
  y: [null],
  mode: style.line ? "lines" : "markers",
  showlegend: true,
  hoverinfo: "skip",
  ...style,
});

/** Bars that count `values` in `count` equal bins from `low` to `high`. */
export function bars(values, low, high, count, color) {
  const width = (high - low) / count;
  const y = Array(count).fill(0);
  for (const value of values) y[Math.min(Math.floor((value - low) / width + 1e-9), count - 1)] += 1;
  const x = y.map((_, i) => low + (i + 0.5) * width);
  return { type: "bar", x, y, width: 0.94 * width, marker: { color }, hoverinfo: "y" };
}

/** A vertical line with its name, as parts of a chart's layout. */
export function markAt(x, text) {
  const color = PALETTE[5];
  return {
    shapes: [{ type: "line", x0: x, x1: x, yref: "paper", y0: 0, y1: 1, line: { color, width: 2.5 } }],
    annotations: [{ x, yref: "paper", y: 1, yanchor: "bottom", text, showarrow: false, font: { color } }],
  };
}
