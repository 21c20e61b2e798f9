// What a table's cells show, and what the text in a filter means.
/* exported shown, describeColumn, amountOf, parseFilter, advice, parseSearch */
"use strict";

/** @typedef {number | string | boolean | null} Cell */
/** @typedef {(cell: Cell) => boolean} Test */
/** @typedef {Record<string, number>} Units What each unit is worth, in the column's own. */
/** @typedef {{ name: string, units: Units, words: string[], isNumeric: boolean }} Column */

const COUNTS = { k: 1e3, K: 1e3, M: 1e6, G: 1e9 };
const SECONDS = { s: 1, ms: 1e-3, us: 1e-6, ns: 1e-9 };
/** @type {[RegExp, Units][]} By the column's name. As in a machine file, a kB is 1,024 bytes. */
const UNITS = [
  [/seconds$/, SECONDS],
  [/_ns$/, { ms: 1e6, us: 1e3, ns: 1 }],
  [/joules$/, { J: 1, mJ: 1e-3, uJ: 1e-6, nJ: 1e-9, pJ: 1e-12 }],
  [/_mhz$/, { MHz: 1, GHz: 1e3 }],
  [/_mm2$/, { mm2: 1 }],
  [/hit_rate$|^waiting$|^accuracy/, { "%": 0.01 }],
  [/_size$/, { B: 1, bytes: 1, ...inBytes("k", 1), ...inBytes("M", 2), ...inBytes("G", 3) }],
  [/cycles$/, { ...COUNTS, cycles: 1 }],
];
// A comma must part thousands. In "3,5" it could be a decimal point or a slip.
const QUANTITY = /^([-+]?(?:[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?|\d+\.?\d*|\.\d+))(e[-+]?\d+)?\s*(\S*)$/i;

/** @param {string} prefix @param {number} power @returns {Units} */
function inBytes(prefix, power) {
  return Object.fromEntries(["", "B", "iB"].map((ending) => [prefix + ending, 1024 ** power]));
}

/** @param {number} value @param {number} digits */
function rounded(value, digits) {
  return Number(value.toPrecision(digits));
}

/** @param {number} value */
function asShown(value) {
  return Number.isInteger(value) ? value : rounded(value, 4);
}

/** @param {Cell} cell */
function shown(cell) {
  if (typeof cell !== "number") return String(cell ?? "");
  return Number.isInteger(cell) ? cell.toLocaleString("en") : String(asShown(cell));
}

/** @param {string} name @param {Cell[]} cells @returns {Column} */
function describeColumn(name, cells) {
  const units = UNITS.find(([pattern]) => pattern.test(name))?.[1] ?? COUNTS;
  const column = { name, units, words: [], isNumeric: false };
  const distinct = [...new Set(cells)].filter((cell) => cell !== null);
  const words = distinct.filter((cell) => isNaN(amountOf(cell, column))).map((cell) => shown(cell).toLowerCase());
  return { ...column, words, isNumeric: words.length < distinct.length };
}

/**
 * A number with one of `units` or with none, and how many digits it was given to.
 * @param {string} text @param {Units} units
 */
function parseQuantity(text, units) {
  const [, digits, exponent = "", typed] = QUANTITY.exec(text.trim()) ?? [];
  if (digits === undefined) return null;
  const unit = typed.replace(/[µμ]/, "u").replace("²", "2");
  // Letter case is free, except that "m" is not a million.
  const known = Object.keys(units).find((name) => name.toLowerCase() === unit.toLowerCase());
  if (unit !== "" && (known === undefined || (unit === "m" && !("MiB" in units)))) return null;
  const value = Number(digits.replaceAll(",", "") + exponent) * (known === undefined ? 1 : units[known]);
  const precision = digits.replace(/\D/g, "").replace(/^0+/, "").length;
  return { value: rounded(value, 15), precision, hasUnit: unit !== "" };
}

/**
 * A cell as a number, or NaN. An axis keeps its file's spelling, such as "4KiB", but "512,128" there is a list.
 * @param {Cell} cell @param {Column} column
 */
function amountOf(cell, { name, units }) {
  if (typeof cell === "number") return cell;
  if (typeof cell !== "string" || cell.includes(",") || name === "cloud") return NaN;
  return parseQuantity(cell.replaceAll("_", ""), units)?.value ?? NaN;
}

/**
 * How cells lie against the quantity in `text`: below 0, at 0, above 0, or NaN. A cell that shows it is equal to it.
 * @param {string} text @param {Column} column @param {boolean} isRounded @returns {((cell: Cell) => number) | null}
 */
function comparer(text, column, isRounded) {
  const bound = column.isNumeric ? parseQuantity(text, column.units) : null;
  if (bound === null) return null;
  // The front's table shows "2.30 ms" for 0.002304.
  const takesRounded = isRounded && bound.hasUnit && bound.precision >= 3 && bound.precision < 15;
  return (cell) => {
    const amount = amountOf(cell, column);
    const isNear = takesRounded && !Number.isInteger(amount) && rounded(amount, bound.precision) === bound.value;
    return isNear || [rounded(amount, 15), asShown(amount)].includes(bound.value) ? 0 : amount - bound.value;
  };
}

/** @type {Record<string, (difference: number) => boolean>} */
const ORDERINGS = { "<": (d) => d < 0, "<=": (d) => d <= 0, ">": (d) => d > 0, ">=": (d) => d >= 0 };

/**
 * The test that `text` stands for, or null if it is not understood.
 * @param {string} text @param {Column} column @returns {Test | null}
 */
function parseFilter(text, column) {
  const plain = text.trim().replace("≤", "<=").replace("≥", ">=");
  if (plain === "") return () => true;
  const [, sign, rest] = /^(<=|>=|!=|==|<|>|=|)\s*(.*)$/.exec(plain) ?? [];
  const compare = comparer(rest, column, !(sign in ORDERINGS));
  if (compare && sign in ORDERINGS) return (cell) => ORDERINGS[sign](compare(cell));

  const isFlag = column.name === "pareto";
  const word = isFlag ? rest.toLowerCase().replace(/^yes$/, "true").replace(/^no$/, "false") : rest.toLowerCase();
  /** @param {string} other */
  const fits = (other) => (sign === "" && !compare ? other.includes(word) : other === word);
  const isText = word !== "" && (column.words.some(fits) || !(column.isNumeric || isFlag || /^[<>=!]/.test(word)));
  if (sign in ORDERINGS || !(compare || isText)) return null;
  /** @type {Test} */
  const matches = (cell) => compare?.(cell) === 0 || (typeof cell !== "number" && fits(shown(cell).toLowerCase()));
  return sign === "!=" ? (cell) => !matches(cell) : matches;
}

/** What a column's filter takes. @param {Column} column */
function advice({ name, units, isNumeric }) {
  if (name === "pareto") return "It takes true or false.";
  if (!isNumeric) return "It takes text, alone or after = or !=.";
  const names = Object.keys(units).join(", ");
  return `It takes one number such as 3.5 or 3,500, alone or after <, <=, >, >=, = or !=. Its units are ${names}.`;
}

/**
 * A test for each column. A number must match whole, so that 4KiB does not find 64KiB.
 * @param {string} text @param {Column[]} columns @returns {Test[]}
 */
function parseSearch(text, columns) {
  const literal = text.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const [before, after] = [/^\d/.test(literal) ? "(?<![1-9.]0*)" : "", /\d$/.test(literal) ? "(?!\\.?\\d)" : ""];
  const pattern = new RegExp(before + literal + after, "i");
  return columns.map((column) => {
    const compare = comparer(text, column, true);
    return (cell) => compare?.(cell) === 0 || (typeof cell !== "number" && pattern.test(shown(cell)));
  });
}
