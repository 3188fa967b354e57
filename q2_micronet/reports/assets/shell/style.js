// The colours and strokes of every figure.

// Okabe and Ito's colours, then four of Paul Tol's; all stay apart for colour-blind readers.
export const PALETTE = [
  "#0072b2",
  "#e69f00",
  "#009e73",
  "#cc79a7",
  "#56b4e9",
  "#d55e00",
  "#f0e442",
  "#332288",
  "#882255",
  "#999933",
  "#44aa99",
];
export const LINE_PALETTE = PALETTE.filter((color) => color !== "#f0e442"); // a yellow line is too faint
export const GREY = "#c4cad0";
export const INK = "#1f2933";
export const FONT = "Arial, Helvetica, sans-serif";

// An edge's shape shows in its dashes too, so that it survives printing in grey.
export const EDGE_STYLES = {
  positive: { label: "Positive", color: "#4a8fc2", dash: [] },
  negative: { label: "Negative", color: "#d55e00", dash: [5, 3] },
  "non-monotonic": { label: "U-shaped", color: "#1f2933", dash: [1.5, 2.5] },
};

export const NODE_SHAPES = { taxon: "circle", measurement: "square", variable: "diamond" };

const ruler = document.createElement("canvas").getContext("2d");

export function textWidth(text, size, weight = "normal") {
  ruler.font = `${weight} ${size}px ${FONT}`;
  return ruler.measureText(text).width;
}
