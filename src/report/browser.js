// A table that sorts and filters. It draws one page of rows at a time, so it stays quick however many there are.
/* global shown, describeColumn, amountOf, parseFilter, advice, parseSearch */
"use strict";
const PAGE = 100;

/** @template {HTMLElement} T @param {string} id @param {new () => T} kind @returns {T} */
function byId(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`The page lacks #${id}`);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {HTMLElement} parent @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

/** @type {{ columns: string[], rows: Cell[][] }} */
const { columns, rows } = JSON.parse(byId("data", HTMLScriptElement).text);
const [paretoAt, statusAt, commandAt] = ["pareto", "status", "command"].map((name) => columns.indexOf(name));
const kinds = columns.map((name, column) => describeColumn(name, rows.map((row) => row[column])));
const alignments = columns.map((_, column) => (rows.some((row) => typeof row[column] === "string") ? "text" : ""));
const table = byId("rows", HTMLTableElement);
const [search, frontOnly] = ["search", "front-only"].map((id) => byId(id, HTMLInputElement));
const [previous, next] = ["previous", "next"].map((id) => byId(id, HTMLButtonElement));
const collator = new Intl.Collator("en", { numeric: true });
let matches = rows;
let first = 0;
/** @type {Cell[] | undefined} The row whose command is on show. It is always in view, and marked. */
let selected;

function draw() {
  const visible = matches.slice(first, first + PAGE);
  table.tBodies[0].replaceChildren();
  for (const row of visible) {
    const line = table.tBodies[0].insertRow();
    line.className = row[paretoAt] ? "front" : row[statusAt] === "ok" ? "" : "out";
    line.onclick = () => select(row);
    row.forEach((cell, column) => add(line, "td", { textContent: shown(cell), className: alignments[column] }));
  }
  select(visible.find((row) => row === selected));
  const last = first + visible.length;
  const range = `Rows ${shown(Math.min(first + 1, last))} to ${shown(last)} of ${shown(matches.length)}`;
  byId("shown", HTMLOutputElement).value = range;
  previous.disabled = first === 0;
  next.disabled = last === matches.length;
}

/** @param {Cell[] | undefined} row */
function select(row) {
  selected = row;
  byId("command", HTMLElement).textContent = shown(row?.[commandAt] ?? null);
  [...table.tBodies[0].rows].forEach((line, at) => line.classList.toggle("selected", matches[first + at] === row));
}

// A filter that is not understood lets no row through, and says why.
function filter() {
  /** @type {string[]} */
  const problems = [];
  /** @type {Test[]} */
  const tests = [];
  filters.forEach((input, column) => {
    const test = parseFilter(input.value, kinds[column]);
    if (test === null) {
      problems.push(`The filter "${input.value}" on ${columns[column]} was not understood. ${advice(kinds[column])}`);
    }
    input.ariaInvalid = String(test === null);
    tests.push(test ?? (() => false));
  });
  const isComparison = /^\s*(?:[<>≤≥]|[!=]?=)/.test(search.value);
  const finds = search.value.trim() === "" ? null : parseSearch(search.value, kinds);
  matches = rows.filter(
    (row) =>
      (!frontOnly.checked || row[paretoAt]) &&
      tests.every((test, column) => test(row[column])) &&
      (finds === null || finds.some((test, column) => test(row[column]))),
  );
  if (isComparison && matches.length === 0) {
    problems.push("The search was not understood. A comparison goes in the box below its column's heading.");
  }
  byId("problem", HTMLElement).textContent = problems.join(" ");
  first = 0;
  draw();
}

/**
 * Numbers come before text, and empty cells last in either direction.
 * @param {number} column @param {HTMLElement} heading
 */
function sort(column, heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of headings.cells) other.ariaSort = null;
  heading.ariaSort = sign === 1 ? "ascending" : "descending";
  const keys = new Map(rows.map((row) => [row, amountOf(row[column], kinds[column])]));
  rows.sort((a, b) => {
    const [x, y] = [keys.get(a) ?? NaN, keys.get(b) ?? NaN];
    const byText = () => collator.compare(shown(a[column]), shown(b[column]));
    const byValue = isNaN(x) && isNaN(y) ? byText() : Number(isNaN(x)) - Number(isNaN(y)) || x - y;
    return Number(a[column] === null) - Number(b[column] === null) || sign * byValue;
  });
  filter();
}

/** @param {number} step */
function turnPage(step) {
  first += step * PAGE;
  draw();
}

const [headings, inputs] = [0, 1].map(() => table.createTHead().insertRow());
const filters = columns.map((name, column) => {
  const heading = add(headings, "th", { className: alignments[column] });
  add(heading, "button", { textContent: name, onclick: () => sort(column, heading) });
  // With autocomplete, Back would refill the boxes after this script has run, and with no event.
  return add(add(inputs, "th"), "input", { ariaLabel: `Filter by ${name}`, autocomplete: "off", oninput: filter });
});
search.oninput = frontOnly.onchange = filter;
previous.onclick = () => turnPage(-1);
next.onclick = () => turnPage(1);
filter();
