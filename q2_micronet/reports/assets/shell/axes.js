// The axes of a plot of samples, and its trend. An axis has each sample's `places` and `texts`, its `centres` before
// they were spread, its `strips` by their centres, the number of `levels` if it is of categories, and its `layout`.
import { axis } from "shell/plot.js";
import { PALETTE } from "shell/style.js";
import { format, percent } from "shell/text.js";
import { groupBy, inOrder, known, largest, smallest, sum } from "shell/values.js";

const LEAST_IN_MEAN = 8;
const MOST_MEANS = 8;

/** A repeatable number from -0.5 to 0.5 that follows no order of the samples (MurmurHash3's last step). */
function jitter(sample, seed) {
  let bits = sample + Math.imul(seed, 0x9e3779b9);
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32 - 0.5;
}

/** Shares of a sample go on a log scale, with the samples that lack the taxon in a strip before it. */
export function abundanceAxis(title, shares, seed) {
  const centres = shares.map((share) => (share ? Math.log10(share) : null));
  const [least, most] = shares.some(Boolean) ? [smallest(centres), largest(centres)] : [-1, 0];
  const powers = Array.from({ length: Math.ceil(most - least) + 4 }, (_, i) => Math.floor(least) - 1 + i);
  const marks = powers.flatMap((power) => (most - least < 1.5 ? [1, 2, 5] : [1]).map((by) => power + Math.log10(by)));
  // The axis runs from a tick to a tick, so that it has two or more.
  const high = Math.min(marks.find((mark) => mark >= most), 0);
  const low = marks.findLast((mark) => mark <= least && mark < high);
  const strip = (high - low) / 10;
  const absent = low - 1.5 * strip;
  const ticks = [
    ...(shares.includes(0) ? [[absent, "Absent"]] : []),
    ...marks
      .filter((mark) => low <= mark && mark <= high)
      .map((mark) => [mark, `${Number((100 * 10 ** mark).toPrecision(1))}%`]),
  ];
  return {
    places: shares.map((share, i) => (share === 0 ? absent + strip * jitter(i, seed) : centres[i])),
    centres: shares.map((share, i) => (share === 0 ? absent : centres[i])),
    strips: [absent],
    levels: 0,
    texts: shares.map(percent),
    layout: axis(title, {
      tickvals: ticks.map(([at]) => at),
      ticktext: ticks.map(([, text]) => text),
      range: [ticks[0][0] - strip, high + strip / 2],
    }),
  };
}

/**
 * Numbers go on a plain axis. Categories, and numbers that take two values only, go in strips, each with its size.
 * Without a `seed`, the samples of a strip are not spread.
 */
export function valueAxis(title, values, seed) {
  const [groups, texts] = [groupBy(values.filter(known), (value) => value), values.map(format)];
  const levels = [...groups.keys()].sort(inOrder);
  if (typeof levels[0] === "number" && levels.length > 2) {
    return { places: values, centres: values, strips: [], levels: 0, texts, layout: axis(title) };
  }
  const centres = values.map((value) => (known(value) ? levels.indexOf(value) : null));
  const places = centres.map((centre, i) => (known(centre) && seed ? centre + 0.5 * jitter(i, seed) : centre));
  const strips = [...levels.keys()];
  const ticktext = levels.map((level) => `${format(level)}\nn = ${format(groups.get(level).length)}`);
  const layout = axis(title, { tickvals: strips, ticktext, range: [-0.5, levels.length - 0.5] });
  return { places, centres, strips, levels: levels.length, texts, layout };
}

/** The trace, if there are samples enough, of the mean of `y` in each strip of `x` and in equal shares of the rest. */
export function trendOf(x, y) {
  const samples = [...x.centres.keys()].filter((i) => known(x.centres[i]) && known(y.centres[i]));
  if (samples.length < 2 * LEAST_IN_MEAN || y.levels > 2) return [];
  const sorted = samples.map((i) => x.centres[i]).filter((centre) => !x.strips.includes(centre));
  sorted.sort((a, b) => a - b);
  const count = Math.min(Math.floor(sorted.length / LEAST_IN_MEAN), MOST_MEANS);
  // Equal values stay together, or the order of their samples would show as a trend.
  const groupOf = (centre) =>
    x.strips.includes(centre) ? `strip ${centre}` : Math.floor((count * sorted.indexOf(centre)) / sorted.length);
  const mean = (group, { centres }) => sum(group.map((i) => centres[i])) / group.length;
  const groups = [...groupBy(samples, (i) => groupOf(x.centres[i])).values()].sort((a, b) => mean(a, x) - mean(b, x));
  const trace = {
    name: x.levels ? "Mean" : "Mean of samples near each other",
    mode: x.levels ? "markers" : "lines+markers",
    x: groups.map((group) => mean(group, x)),
    y: groups.map((group) => mean(group, y)),
    marker: { color: PALETTE[5], size: x.levels ? 12 : 8, symbol: "diamond" },
    line: { color: PALETTE[5] },
    hoverinfo: "skip",
  };
  return [trace];
}
