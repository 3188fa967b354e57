// What was found of how the study was made: hidden factors, and samples that go together.
import { NODES, NOUNS } from "network/model.js";
import { valueAxis } from "shell/axes.js";
import { Controls } from "shell/controls.js";
import { byId, DATA, paragraph } from "shell/dom.js";
import { downloadLink } from "shell/download.js";
import { plot } from "shell/plot.js";
import { DataTable, present } from "shell/table.js";
import { counted, format } from "shell/text.js";
import { distinct, groupBy, inOrder, known, sum } from "shell/values.js";

/** A factor that takes the values 0 and 1 alone marks a cluster of samples, and has its `size`. */
const FACTORS = DATA.factors.map((key, i) => {
  const scores = DATA.hidden.samples.map((sample) => sample[key]);
  const size = String(distinct(scores).sort()) === "0,1" ? sum(scores) : null;
  return { key, label: `Factor ${i + 1}`, size, share: DATA.run.factor_shares?.[i] ?? 1 };
});

function describe({ samples, lookedFor }, groups) {
  const { effective_samples } = DATA.run;
  const loaded = ({ key }) => NODES.filter((node) => known(node[key])).length;
  const describeFactor = (factor) =>
    `${factor.label} is ${factor.size ? `a cluster of ${counted(factor.size, "sample")}` : "a gradient"}, ` +
    `on which ${counted(loaded(factor), "taxon loads", "taxa load")}` +
    `${factor.share < 1 ? `; ${Math.round(100 * factor.share)}% of it was removed` : ""}.`;
  const effect =
    DATA.run.edge_type === "associated"
      ? "A pair that only a factor explains is an indirect link."
      : "Each was removed from the edges as far as the taxa's own links could not explain it.";
  const factors = FACTORS.length
    ? `${counted(FACTORS.length, "hidden factor")} moved many taxa at once, as a sequencing run, a habitat or a gradient does. ${effect} ` +
      FACTORS.map(describeFactor).join(" ")
    : "No hidden factor was found.";
  const together = groups.length
    ? `${counted(sum(groups.map(({ size }) => size)), "sample")} in ${counted(groups.length, "group")} are not independent, as those of one subject or series are.`
    : "No samples were found to go together.";
  const worth =
    effective_samples < samples.length - 0.5 &&
    ` The tests count the ${format(samples.length)} samples as ${format(Math.round(effective_samples))}` +
      `${groups.length ? " independent ones" : " all the same, because allowing for depth, other adjustments and uneven noise uses some up"}.`;
  const metadata =
    (FACTORS.length || groups.length) &&
    paragraph(
      "To learn what they stand for, set them beside your own columns: ",
      downloadLink("sample-metadata.tsv", "Download as QIIME 2 metadata"),
    );
  const parts = [
    lookedFor.factors && paragraph(factors),
    lookedFor.groups && paragraph(together + (worth || "")),
    metadata,
  ];
  byId("hidden-notes").append(...parts.filter(Boolean));
}

/** Two factors against each other, or one in the order of the samples' IDs, which often follows the runs. */
function plotScores(samples) {
  const controls = new Controls(byId("factor-choices"), () => draw());
  const choices = FACTORS.map(({ key, label }) => [key, label]);
  const y = controls.menu("factor-y", "Vertical", choices);
  const x = controls.menu("factor-x", "Horizontal", [["", "Order of IDs"], ...choices], FACTORS[1]?.key);
  const ordered = [...samples].sort((a, b) => inOrder(a.id, b.id));
  const draw = () => {
    const axisOf = (key, seed) => {
      const { label, size } = FACTORS.find((factor) => factor.key === key) ?? { label: "Order of IDs" };
      const scores = ordered.map((sample, i) => (key ? sample[key] : i + 1));
      const values = size ? scores.map((score) => (score ? "In the cluster" : "Outside")) : scores;
      // In the order of IDs no sample hides another, so none is moved.
      return valueAxis(label, values, x.value ? seed : null);
    };
    const [across, up] = [axisOf(x.value, 1), axisOf(y.value, 2)];
    const trace = {
      name: "One sample",
      mode: "markers",
      hoverinfo: "text",
      marker: { size: 6, opacity: 0.7 },
      x: across.places,
      y: up.places,
      text: ordered.map(({ id, sample_group }) => [id, sample_group].filter(known).join("\n")),
    };
    const layout = { height: 380, showlegend: true, xaxis: across.layout, yaxis: up.layout };
    plot(byId("factor-scores"), [trace], layout, { settings: controls.settings() });
  };
  draw();
}

export function showHiddenStructure(reveal) {
  const { samples } = DATA.hidden;
  const groups = [...groupBy(samples, ({ sample_group }) => sample_group)]
    .filter(([group, members]) => group && members.length > 1)
    .map(([group, members]) => ({ group, size: members.length, members: members.map(({ id }) => id).join(", ") }));
  byId("hidden").hidden = false;
  describe(DATA.hidden, groups);
  for (const id of ["factor-scores", "loadings", "samples"]) byId(id).hidden = !FACTORS.length;
  byId("sample-groups").hidden = !groups.length;
  const pageSize = 10;
  new DataTable(byId("sample-table"), {
    columns: present([{ key: "id", label: "Sample" }, ...FACTORS, { key: "sample_group", label: "Group" }], samples),
    rows: samples,
    pageSize,
    download: "samples.tsv",
  });
  const columns = [
    { key: "group", label: "Group" },
    { key: "size", label: "Size" },
    { key: "members", label: "Samples" },
  ];
  new DataTable(byId("sample-group-table"), {
    columns,
    rows: groups,
    pageSize,
    sort: { key: "size", descending: true },
  });
  if (!FACTORS.length) return;
  plotScores(samples);
  const loadings = FACTORS.flatMap(({ key, label: factor }) =>
    NODES.filter((node) => known(node[key]))
      .sort((a, b) => Math.abs(b[key]) - Math.abs(a[key]))
      .map(({ index, id, label, taxon, [key]: loading }) => ({ index, id, label, taxon, factor, loading })),
  );
  new DataTable(byId("loading-table"), {
    columns: [
      { key: "factor", label: "Factor" },
      { key: "label", label: NOUNS.one },
      { key: "loading", label: "Loading", help: "The taxon's correlation with the factor" },
    ],
    rows: loadings,
    pageSize: 12,
    onClick: ({ index }) => reveal({ node: index }),
  });
}
