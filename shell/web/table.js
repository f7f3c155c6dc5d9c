// A table that sorts by any column, and grows on request.
import { button, element, refill, styled } from "./dom.js";
import { count, cssShare, percent, signed, trend } from "./format.js";

const FIRST_ROWS = 100;

// A column is {title, key(row), cell(row), isText}; it sorts by the key.
export function amountColumn(title, key, total = 0) {
  const cell = (row) => {
    const share = total ? element("small", {}, percent(key(row), total)) : null;
    const made = element("td", { className: "amount" }, count(key(row)), share);
    return styled(made, { "--share": cssShare(key(row), total) });
  };
  return { title, key, cell };
}

export function changeColumn(title, change) {
  const cell = (row) => element("td", { className: trend(change(row)) }, signed(change(row)));
  return { title, key: (row) => Math.abs(change(row)), cell };
}

export function textColumn(title, key, content) {
  const cell = (row) => element("td", { className: "text" }, ...content(row));
  return { title, key, cell, isText: true };
}

export class Table {
  container;
  #order = null;
  #limit = FIRST_ROWS;

  constructor(container) {
    this.container = container;
  }

  // `firstTitle` is the column to sort by until the user picks one.
  show(columns, rows, firstTitle, isChosen = () => false) {
    const again = () => this.show(columns, rows, firstTitle, isChosen);
    const titled = (title) => columns.find((column) => column.title === title);
    if (!titled(this.#order?.title)) this.#order = null;
    const { title, isReversed } = this.#order ?? { title: firstTitle, isReversed: false };
    const { key, isText } = titled(title);
    const ascends = Boolean(isText) !== isReversed;
    const compare = isText ? new Intl.Collator("en").compare : (a, b) => a - b;
    const sorted = [...rows].sort((a, b) => (ascends ? 1 : -1) * compare(key(a), key(b)));

    const headings = columns.map((column, place) => {
      const onclick = () => {
        this.#order = { title: column.title, isReversed: column.title === title && !isReversed };
        again();
      };
      const id = `${this.container.id}-sort-${place}`;
      const ariaSort = column.title !== title ? null : ascends ? "ascending" : "descending";
      const className = column.isText ? "text" : "";
      return element("th", { ariaSort, className }, button({ id, onclick }, column.title));
    });
    const body = sorted.slice(0, this.#limit).map((row) => {
      const cells = columns.map((column) => column.cell(row));
      return element("tr", { className: isChosen(row) ? "chosen" : "" }, ...cells);
    });
    const showMore = () => {
      this.#limit *= 4;
      again();
    };
    const hiddenCount = rows.length - body.length;
    const more = { id: `${this.container.id}-more`, className: "more", onclick: showMore };
    const head = element("thead", {}, element("tr", {}, ...headings));
    refill(
      this.container,
      element("table", {}, head, element("tbody", {}, ...body)),
      hiddenCount ? button(more, `${count(hiddenCount)} more`) : "",
    );
  }
}
