// The tables of modules, taxa, edges and of the comparison with chance.
import { byId, element } from "shell/dom.js";
import { EDGE_STYLES } from "shell/style.js";
import { DataTable, present } from "shell/table.js";
import { capitalize, format, percent } from "shell/text.js";
import { known, tally } from "shell/values.js";

export function tabulateChance(chance) {
  const help = `One-sided, from ${chance[0].random.length} random networks`;
  const columns = [
    { key: "name", label: "Statistic", format: capitalize },
    { key: "observed", label: "This network" },
    { key: "mean", label: "Random mean" },
    { key: "sd", label: "Random SD" },
    { key: "p", label: "p-value", help },
  ];
  new DataTable(byId("chance-table"), { columns, rows: chance });
  const least = format(1 / (chance[0].random.length + 1));
  byId("chance-figures").append(
    element("p", { className: "muted" }, `${help}, so the least possible p-value is ${least}.`),
  );
}

export function tabulateModules({ nodes, ranks }, onClick) {
  const rank = ["family", ...[...ranks].reverse()].find((name) => ranks.includes(name));
  const modules = new Map();
  for (const node of nodes)
    (modules.get(node.module) ?? modules.set(node.module, []).get(node.module)).push(node);
  const rows = [...modules]
    .filter(([, members]) => members.length > 1)
    .map(([module, members]) => {
      const hub = members.reduce((best, node) => (node.degree > best.degree ? node : best));
      const commonest = tally(members.map((node) => node[rank])).slice(0, 2);
      return {
        module,
        size: members.length,
        abundance: known(hub.mean_abundance)
          ? members.reduce((sum, node) => sum + node.mean_abundance, 0)
          : null,
        hub: hub.label,
        index: hub.index,
        makeUp: commonest.map(([name, count]) => `${name} (${count})`).join(", ") || null,
      };
    });
  const columns = [
    { key: "module", label: "Module" },
    { key: "size", label: "Taxa" },
    { key: "abundance", label: "Mean abundance", format: percent, help: "The summed share of a sample" },
    { key: "hub", label: "Best connected" },
    { key: "makeUp", label: `Commonest ${rank}` },
  ];
  byId("modules").hidden = !rows.length;
  new DataTable(byId("module-table"), {
    columns: present(columns, rows),
    rows,
    sort: { key: "module" },
    pageSize: 10,
    onClick,
  });
}

export function tabulateNodes({ nodes }, onClick) {
  const columns = [
    { key: "label", label: "Name" },
    { key: "id", label: "ID" },
    { key: "table", label: "Table" },
    { key: "phylum", label: "Phylum" },
    { key: "module", label: "Module" },
    { key: "role", label: "Role" },
    { key: "degree", label: "Degree" },
    { key: "closeness", label: "Closeness" },
    {
      key: "betweenness",
      label: "Betweenness",
      help: "The share of shortest paths that pass through the taxon",
    },
    {
      key: "prevalence",
      label: "Prevalence",
      format: percent,
      help: "The share of the samples that hold the taxon",
    },
    {
      key: "mean_abundance",
      label: "Abundance",
      format: percent,
      help: "The taxon's mean share of a sample",
    },
  ];
  const sort = { key: "degree", descending: true };
  new DataTable(byId("node-table"), {
    columns: present(columns, nodes),
    rows: nodes,
    sort,
    download: "nodes.tsv",
    onClick,
  });
}

export function tabulateEdges({ edges }, onClick) {
  const columns = [
    { key: "from", label: "Taxon" },
    { key: "to", label: "Partner" },
    { key: "shape", label: "Association", format: (shape) => EDGE_STYLES[shape].label },
    { key: "weight", label: "Weight", help: "The strength and sign of the association" },
    {
      key: "q_value",
      label: "q-value",
      help: "The expected share of false edges among those at least this sure",
    },
    { key: "probability", label: "Probability", help: "The probability that the edge is real" },
    { key: "mutual_information", label: "Mutual information", help: "In nats" },
  ];
  byId("edges").hidden = !edges.length;
  return new DataTable(byId("edge-table"), {
    columns: present(columns, edges),
    rows: [],
    download: "edges.tsv",
    onClick,
  });
}
