// A table that sorts and filters. It draws one page of rows at a time, so it stays quick however many there are.
"use strict";
const PAGE = 100;
const byId = (id) => document.getElementById(id);
const add = (parent, tag, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));
const { columns, rows } = JSON.parse(byId("data").textContent);
const [pareto, status, command] = ["pareto", "status", "command"].map((name) => columns.indexOf(name));
const alignments = columns.map((_, column) => (rows.some((row) => typeof row[column] === "string") ? "text" : ""));
const collator = new Intl.Collator("en", { numeric: true });
let matches = rows;
let first = 0;

// A cell as a number, where it is one. "4KiB" is 4,096, as in a machine file.
function amount(cell) {
  if (typeof cell === "number") return cell;
  const [, digits, unit] = /^(-?[\d.]+(?:e[-+]?\d+)?)\s*([kmg]?)(?:i?b)?$/i.exec(cell) ?? [];
  return digits === undefined ? NaN : digits * 1024 ** (unit ? "kmg".indexOf(unit.toLowerCase()) + 1 : 0);
}

function shown(cell) {
  if (typeof cell !== "number") return String(cell ?? "");
  return Number.isInteger(cell) ? cell.toLocaleString("en") : String(Number(cell.toPrecision(4)));
}

// "<0.1", ">=4KiB" and "=fps" compare. Anything else looks for the text.
function test(filter) {
  const [, sign, rest] = /^(<=|>=|<|>|=|)\s*(.*)$/.exec(filter.trim().toLowerCase());
  const bound = amount(rest.replaceAll(",", ""));
  const text = (cell) => String(cell ?? "").toLowerCase();
  const contains = (cell) => text(cell).includes(rest);
  if (rest === "") return () => true;
  return {
    "<": (cell) => amount(cell) < bound,
    ">": (cell) => amount(cell) > bound,
    "<=": (cell) => amount(cell) <= bound,
    ">=": (cell) => amount(cell) >= bound,
    "=": (cell) => amount(cell) === bound || text(cell) === rest,
    "": (cell) => contains(cell) || (typeof cell === "number" && cell === bound),
  }[sign];
}

function draw() {
  const body = byId("rows").tBodies[0];
  body.replaceChildren();
  for (const row of matches.slice(first, first + PAGE)) {
    const line = body.insertRow();
    line.className = row[pareto] ? "front" : row[status] === "ok" ? "" : "out";
    line.onclick = () => (byId("command").textContent = row[command]);
    row.forEach((cell, column) => add(line, "td", { textContent: shown(cell), className: alignments[column] }));
  }
  const last = Math.min(first + PAGE, matches.length);
  byId("shown").value = `Rows ${shown(Math.min(first + 1, last))} to ${shown(last)} of ${shown(matches.length)}`;
  byId("previous").disabled = first === 0;
  byId("next").disabled = last === matches.length;
}

function filter() {
  const tests = filters.map((input) => test(input.value));
  const search = byId("search").value.trim().toLowerCase();
  const frontOnly = byId("front-only").checked;
  matches = rows.filter(
    (row) =>
      (!frontOnly || row[pareto]) &&
      tests.every((passes, column) => passes(row[column])) &&
      (search === "" || row.join("\n").toLowerCase().includes(search)),
  );
  first = 0;
  draw();
}

// Numbers come before text, and empty cells last in either direction.
function sort(column, heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.children) other.ariaSort = null;
  heading.ariaSort = sign === 1 ? "ascending" : "descending";
  const keys = new Map(rows.map((row) => [row, amount(row[column])]));
  rows.sort((a, b) => {
    const [x, y] = [keys.get(a), keys.get(b)];
    const byValue = isNaN(x) && isNaN(y) ? collator.compare(a[column], b[column]) : isNaN(x) - isNaN(y) || x - y;
    return (a[column] === null) - (b[column] === null) || sign * byValue;
  });
  filter();
}

const [headings, inputs] = [0, 1].map(() => byId("rows").tHead.insertRow());
const filters = columns.map((name, column) => {
  const heading = add(headings, "th", { className: alignments[column] });
  add(heading, "button", { textContent: name, onclick: () => sort(column, heading) });
  return add(add(inputs, "th"), "input", { ariaLabel: `Filter by ${name}`, oninput: filter });
});
byId("search").oninput = byId("front-only").onchange = filter;
for (const [id, step] of [["previous", -PAGE], ["next", PAGE]]) {
  byId(id).onclick = () => {
    first += step;
    draw();
  };
}
draw();
