// A study in plain words.
import { byId, command, copyButton, DATA, element, facts, leftOut, paragraph } from "shell/dom.js";
import { DataTable } from "shell/table.js";

facts(byId("facts"), Object.entries(DATA.facts));
for (const id of ["supports", "hidden", "notes"]) byId(id).append(...DATA[id].map((text) => paragraph(text)));
byId("steps").append(...DATA.steps.map(([text, line]) => element("li", {}, text, line && command(line))));
const methods = paragraph(DATA.methods);
byId("methods").append(methods, copyButton("Copy the paragraph", methods));
leftOut(byId("left-out"), DATA.leftOut);

byId("modules").hidden = !DATA.modules.length;
new DataTable(byId("module-table"), {
  columns: [
    { key: "module", label: "Module" },
    { key: "nodes", label: "Nodes" },
    { key: "confidence", label: "Confidence", help: "The mean, over its nodes, of how surely each belongs to it" },
    { key: "best_connected", label: "Best connected" },
  ],
  rows: DATA.modules,
  pageSize: 10,
  download: "modules.tsv",
});
