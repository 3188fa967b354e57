// A study in plain words.
import { byId, DATA, element, facts, leftOut, paragraph } from "shell/dom.js";
import { DataTable } from "shell/table.js";

facts(byId("facts"), Object.entries(DATA.facts));
for (const id of ["supports", "hidden", "notes"]) byId(id).append(...DATA[id].map((text) => paragraph(text)));
// A line breaks before an option, never at its hyphens.
const options = (command) => command.split(/ (?=--)/).flatMap((option) => [element("span", {}, option), " "]);
byId("steps").append(
  ...DATA.steps.map(([text, command]) => element("li", {}, text, command && element("pre", {}, options(command)))),
);
byId("methods").append(paragraph(DATA.methods));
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
