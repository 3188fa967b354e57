// A table that can be sorted and filtered, and shows one page of rows at a time.
import { searchBox } from "shell/controls.js";
import { button, element } from "shell/dom.js";
import { downloadLink, saveRows } from "shell/download.js";
import { recall, remember } from "shell/memory.js";
import { byColumn, byWords, cellText, isNumeric, isReadable, NUMBER_HELP } from "shell/rows.js";
import { searchable } from "shell/search.js";
import { counted, format } from "shell/text.js";
import { distinct, hasColumn, inOrder } from "shell/values.js";

const FEW_ROWS = 6; // need no filter
const MOST_SUGGESTED = 40;

/** Keep the columns in which some row has a value. */
export const present = (columns, rows) => columns.filter(({ key }) => hasColumn(rows, key));

export class DataTable {
  #id;
  #options;
  #rows;
  #texts;
  #matches;
  #settings;
  #headers;
  #search;
  #boxes;
  #page = 0;
  #head = element("tr");
  #filters = element("tr", { className: "filters" });
  #body = element("tbody");
  #count = element("span", { className: "muted", role: "status" });
  #download = element("span", { className: "end" });
  #back = button("Previous", () => this.#show(this.#page - 1));
  #forward = button("Next", () => this.#show(this.#page + 1));

  /**
   * columns: [{key, label, help?, format?(value, row)}]; rows: objects with those keys.
   * Optional: sort {key, descending}, pageSize, download (a file beside the page), onClick(row).
   */
  constructor(container, { rows, columns, ...options }) {
    this.#id = container.id;
    this.#options = { pageSize: 15, ...options, sort: recall(`${this.#id} sort`) ?? options.sort };
    this.#search = searchBox(`${this.#id} search`, "Filter rows", () => this.#arrange());
    const tools = [this.#search, this.#back, this.#forward, this.#count, this.#download];
    const table = element("table", {}, element("thead", {}, this.#head, this.#filters), this.#body);
    container.replaceChildren(
      element("div", { className: "controls" }, tools),
      element("div", { className: "scroll" }, table),
    );
    this.setRows(rows, { columns });
  }

  /**
   * Show other rows, or columns; the reader's filter and order stay. Where the rows are not those of
   * the whole file, `settings` says why in words, and the download then holds just these rows.
   */
  setRows(rows, { columns = this.#options.columns, settings = [] } = {}) {
    [this.#rows, this.#texts, this.#settings, this.#options.columns] = [rows, null, settings, columns];
    this.#headers = columns.map(({ key, label, help = "" }) => {
      const className = isNumeric({ key }, rows) ? "number" : "";
      return element(
        "th",
        { title: help, className, scope: "col" },
        button(label, () => this.#sortBy(key)),
      );
    });
    this.#head.replaceChildren(...this.#headers);
    this.#filters.replaceChildren(...columns.map((column) => this.#filterCell(column)));
    this.#boxes = [...this.#filters.querySelectorAll("input")];
    this.#arrange();
  }

  /** The box below a column's name. It suggests the values of a column that has few. */
  #filterCell(column) {
    const numeric = isNumeric(column, this.#rows);
    const key = `${this.#id} filter ${column.key}`;
    const looks = { ariaLabel: `Filter by ${column.label}`, title: numeric ? NUMBER_HELP : "", size: 1 };
    const box = searchBox(key, numeric ? "= < >" : "Any", () => this.#arrange(), looks);
    const values = numeric ? [] : distinct(this.#rows.map((row) => cellText(column, row)));
    const options = values.length > MOST_SUGGESTED ? [] : values.sort(inOrder);
    const list = element("datalist", { id: encodeURIComponent(key) });
    list.append(...options.map((value) => element("option", { value })));
    if (options.length) box.setAttribute("list", list.id);
    return element("th", {}, box, list);
  }

  #sortBy(key) {
    const { sort } = this.#options;
    this.#options.sort = { key, descending: sort?.key === key && !sort.descending };
    remember(`${this.#id} sort`, this.#options.sort);
    this.#arrange();
  }

  /** Each filter is judged against every row, so that their order does not matter. */
  #pick(query, filters) {
    const [rows, { columns }] = [this.#rows, this.#options];
    const picks = filters.map(({ column, text }) => new Set(byColumn(rows, column, text)));
    if (query) {
      this.#texts ??= rows.map((row) => searchable(columns.map((column) => cellText(column, row))));
      picks.push(new Set(byWords(rows, columns, this.#texts, query)));
    }
    return rows.filter((row) => picks.every((picked) => picked.has(row)));
  }

  #arrange() {
    const { columns, sort, download, pageSize } = this.#options;
    const query = this.#search.value.trim();
    const filters = columns
      .map((column, i) => ({ column, text: this.#boxes[i].value.trim() }))
      .filter(({ text }) => text);
    this.#matches = this.#pick(query, filters);
    if (sort) {
      const sign = sort.descending ? -1 : 1;
      this.#matches.sort(({ [sort.key]: a = null }, { [sort.key]: b = null }) => {
        if (a === null || b === null) return (a === null) - (b === null); // missing values go last
        return sign * (typeof a === "string" ? inOrder(a, b) : a - b);
      });
    }
    columns.forEach(({ key }, i) => {
      this.#headers[i].ariaSort = sort?.key !== key ? "none" : sort.descending ? "descending" : "ascending";
    });
    this.#back.hidden = this.#forward.hidden = this.#rows.length <= pageSize;
    const inUse = query || filters.length || [this.#search, ...this.#boxes].includes(document.activeElement);
    this.#search.hidden = this.#filters.hidden = this.#rows.length <= Math.min(pageSize, FEW_ROWS) && !inUse;
    this.#count.hidden = this.#search.hidden && this.#rows.length > 0;
    const settings = [
      ...this.#settings,
      ...(query ? [`Filter: ${query}`] : []),
      ...filters.map(({ column, text }) => `${column.label}: ${text}`),
    ];
    if (download) this.#download.replaceChildren(this.#downloadButton(download, settings));
    this.#show(0);
    const unread = filters.find(({ column, text }) => !isReadable(this.#rows, column, text));
    if (unread) this.#count.textContent = `${unread.column.label}: ${NUMBER_HELP}`;
  }

  /** The file beside the page serves for as long as the table has its rows, in its order. */
  #downloadButton(file, settings) {
    if (!settings.length && this.#matches.every((row, i) => row === this.#rows[i])) return downloadLink(file);
    const text = `Download TSV (${counted(this.#matches.length, "row")})`;
    return button(text, () => saveRows(file, this.#matches, settings), settings.join("; "));
  }

  #show(page) {
    const { pageSize } = this.#options;
    const [first, total] = [page * pageSize, this.#matches.length];
    const rows = this.#matches.slice(first, first + pageSize);
    this.#page = page;
    this.#body.replaceChildren(...rows.map((row) => this.#row(row)));
    this.#count.textContent = total
      ? `${format(first + 1)}–${format(first + rows.length)} of ${format(total)}`
      : "No rows";
    this.#back.disabled = page === 0;
    this.#forward.disabled = first + pageSize >= total;
  }

  #row(row) {
    const { columns, onClick } = this.#options;
    const cells = columns.map((column, i) => {
      const text = cellText(column, row);
      return element("td", { className: this.#headers[i].className, title: text.length > 40 ? text : "" }, text);
    });
    if (!onClick) return element("tr", {}, cells);
    const keydown = (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      onClick(row);
    };
    return element("tr", { className: "clickable", tabIndex: 0, on: { click: () => onClick(row), keydown } }, cells);
  }
}
