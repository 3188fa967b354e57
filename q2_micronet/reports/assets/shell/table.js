// A sortable, searchable table that shows one page of rows at a time.
import { recall, remember, searchBox } from "shell/controls.js";
import { button, element } from "shell/dom.js";
import { downloadLink, saveRows } from "shell/download.js";
import { search, searchable } from "shell/search.js";
import { counted, format, formatP, formatProbability } from "shell/text.js";
import { hasColumn, inOrder } from "shell/values.js";

const FEW_ROWS = 6; // need no search

/** How a column's values are written, unless it says otherwise. */
function usualFormat(key) {
  if (/(^|_)[pq](_value)?$/.test(key)) return formatP;
  return key === "probability" ? formatProbability : format;
}

export const cellText = (column, row) => (column.format ?? usualFormat(column.key))(row[column.key], row);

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
  #page = 0;
  #head = element("tr");
  #body = element("tbody");
  #count = element("span", { className: "muted", role: "status" });
  #download = element("span", { className: "end" });
  #back = button("Previous", () => this.#show(this.#page - 1));
  #forward = button("Next", () => this.#show(this.#page + 1));

  /**
   * columns: [{key, label, help?, format?(value, row)}]; rows: objects with those keys.
   * Optional: sort {key, descending}, pageSize, download (a file beside the page), onClick(row).
   * The search reads the cells as they are shown, and every text of the row, such as an ID without a column.
   */
  constructor(container, { rows, columns, ...options }) {
    this.#id = container.id;
    this.#options = { pageSize: 15, ...options, sort: recall(`${this.#id} sort`) ?? options.sort };
    this.#search = searchBox(`${this.#id} search`, "Filter rows", () => this.#arrange());
    const tools = [this.#search, this.#back, this.#forward, this.#count, this.#download];
    const table = element("table", {}, element("thead", {}, this.#head), this.#body);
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
      const className = rows.some((row) => typeof row[key] === "number") ? "number" : "";
      return element(
        "th",
        { title: help, className, scope: "col" },
        button(label, () => this.#sortBy(key)),
      );
    });
    this.#head.replaceChildren(...this.#headers);
    this.#arrange();
  }

  #sortBy(key) {
    const { sort } = this.#options;
    this.#options.sort = { key, descending: sort?.key === key && !sort.descending };
    remember(`${this.#id} sort`, this.#options.sort);
    this.#arrange();
  }

  #filter(query) {
    this.#texts ??= this.#rows.map((row) => {
      const cells = this.#options.columns.map((column) => cellText(column, row));
      return searchable([...cells, ...Object.values(row).filter((value) => typeof value === "string")]);
    });
    return search(query, this.#texts).map((position) => this.#rows[position]);
  }

  #arrange() {
    const { columns, sort, download, pageSize } = this.#options;
    const query = this.#search.value.trim();
    this.#matches = query ? this.#filter(query) : [...this.#rows];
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
    this.#search.hidden =
      this.#rows.length <= Math.min(pageSize, FEW_ROWS) && !query && document.activeElement !== this.#search;
    this.#count.hidden = this.#search.hidden && this.#rows.length > 0;
    if (download) this.#download.replaceChildren(this.#downloadButton(download, query));
    this.#show(0);
  }

  #downloadButton(file, query) {
    const settings = [...this.#settings, ...(query ? [`Filter: ${query}`] : [])];
    if (!settings.length) return downloadLink(file);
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
