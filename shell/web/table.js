// Draws any of the reports' typed tables. It sorts by any column, and grows on request.
//
// A table is {columns, rows, total, omitted}; see cells.js. A row is {cells, below}: its cells by
// key, and those of lines that go on from it. As in text, a column that is blank throughout is left
// out.
import { choose, chosen } from "./address.js";
import { drawCell, partsOf, textIn, valueIn } from "./cells.js";
import { button, byId, element, holding } from "./dom.js";
import { count, counted } from "./format.js";
import { fillList } from "./keys.js";

const FIRST_ROWS = 100;
const REVERSED = "-";
const collator = new Intl.Collator("en");

function sortRows(rows, column, ascends) {
  const { rank, isText } = column.type;
  const compare = isText ? collator.compare : (a, b) => a - b;
  const ranked = rows.map((row) => {
    const value = valueIn(column, row.cells);
    return [value === undefined ? "" : rank(value), row];
  });
  return ranked.sort(([a], [b]) => (ascends ? 1 : -1) * compare(a, b)).map(([, row]) => row);
}

// `order` is a column's id, with REVERSED in front for the other way.
function arrange(table, order) {
  const id = order?.startsWith(REVERSED) ? order.slice(1) : order;
  const isSorted = ({ key }) => [key, `${key}.old`, `${key}.new`].includes(id);
  const columns = table.columns
    .flatMap((column) => partsOf(column, isSorted(column)))
    .filter((column) => table.rows.some((row) => textIn(column, row.cells)));
  const sorted = columns.find((column) => column.id === id);
  if (!sorted) return { columns, rows: table.rows };
  const ascends = Boolean(sorted.type.isText || sorted.type.ascends) !== (id !== order);
  return { columns, sorted, order, ascends, rows: sortRows(table.rows, sorted, ascends) };
}

export class Table {
  container;
  #limit = FIRST_ROWS;
  #options;

  constructor(container) {
    this.container = container;
    // Or a browser makes what scrolls a stop for Tab.
    container.tabIndex = -1;
  }

  #drawHead({ columns, sorted, order, ascends }, again) {
    const headings = columns.map((column) => {
      const onclick = () => {
        choose({
          [`sort-${this.container.id}`]: (order === column.id ? REVERSED : "") + column.id,
        });
        again();
      };
      const id = `${this.container.id}-sort-${column.id}`;
      const ariaSort = column !== sorted ? null : ascends ? "ascending" : "descending";
      const className = column.type.isText ? "text" : "";
      return element("th", { ariaSort, className }, button({ id, onclick }, column.title));
    });
    return element("thead", {}, element("tr", {}, ...headings));
  }

  #drawRow(row, columns, total, { onChoose, chosenId }) {
    const link = onChoose && {
      id: `${this.container.id}-${row.id}`,
      onclick: () => onChoose(row.id),
    };
    const className = onChoose && row.id === chosenId ? "chosen" : "";
    return [row.cells, ...(row.below ?? [])].map((cells) => {
      const draw = (column) => drawCell(column, cells, total, column === columns.at(-1) && link);
      return element("tr", { className }, ...columns.map(draw));
    });
  }

  // Moves the mark of the chosen row, which is far quicker than to show all anew.
  mark(id) {
    this.#options.chosenId = id;
    this.container.querySelector(".chosen")?.classList.remove("chosen");
    byId(`${this.container.id}-${id}`)?.closest("tr").classList.add("chosen");
  }

  // Until the user picks a column, it is sorted by the one with the key `sort`, if any.
  // With `onChoose`, the last column is a link; a row then has an `id`, and `chosenId` is one.
  // `empty` is said if there are no rows.
  show(table, options = {}) {
    this.#options = options;
    const again = () => this.show(table, options);
    const picked = chosen(`sort-${this.container.id}`);
    let arranged = arrange(table, picked ?? options.sort);
    if (picked && !arranged.sorted) arranged = arrange(table, options.sort);
    const { columns, rows } = arranged;
    const body = rows
      .slice(0, this.#limit)
      .flatMap((row) => this.#drawRow(row, columns, table.total, options));
    const showMore = () => {
      this.#limit *= 4;
      again();
    };
    const more = { id: `${this.container.id}-more`, className: "more", onclick: showMore };
    const children = [
      element("table", {}, this.#drawHead(arranged, again), holding(element("tbody"), body)),
      rows.length > this.#limit && button(more, `${count(rows.length - this.#limit)} more`),
      !rows.length && options.empty && element("h3", {}, options.empty),
      table.omitted && element("h3", {}, `${counted(table.omitted, "more rows")} left out.`),
    ];
    fillList(this.container, children.filter(Boolean), ".chosen button", "tbody button");
  }
}

// For a table that does not change.
export function drawTable(table, id) {
  const made = new Table(element("div", { id }));
  made.show(table);
  return made.container;
}
