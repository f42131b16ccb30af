// Tables of numbers as programs and spreadsheets save them. What could mean two things is refused, never guessed.

import { DataError, quote, within } from "./data-error.ts";
import { type DataArray, type ElementType, elementSize, elementValues, elementWriter, toElement } from "./elements.ts";
import { checkSeparators } from "./limits.ts";

interface Row {
  readonly line: number;
  readonly cells: string[];
}

/** How a cell starts when it is meant as a value, right or wrong, and so cannot be a heading. */
const MEANT_AS_VALUE = /^[+-]?(\.?\d[\d.,' ]*(e|%|$)|\d\S*$|(nan|inf|infinity|na|n\/a|null|none)$)|^#\S+[!?A]$/i;
/** A comma that cannot separate thousands, and the same for a point. */
const DECIMAL_COMMA = /(^[+-]?(0|\d{4,})?|\..*),\d+$|,(\d{1,2}|\d{4,})$|,\d+e/i;
const DECIMAL_POINT = /(^[+-]?(0|\d{4,})?|,.*)\.\d+$|\.(\d{1,2}|\d{4,})$|\.\d+e/i;
const MAX_CELL_LENGTH = 1000;

/** Reads the cells row by row. Titles, headings, comments, empty rows and a column of row numbers are passed over. */
export function readCsv(text: string, type: ElementType): DataArray {
  checkSeparators(text, /\r\n?|[\n,;\t|]|\d (?=[\d +-])/g);
  const table = splitTable(text);
  const rows = dataRows(table.rows);
  const width = rows[0].cells.length;
  const toPlainNumber = numberStyle(rows, table.delimiter);
  const bytes = new Uint8Array(rows.length * width * elementSize(type));
  const write = elementWriter(type, bytes);
  rows.forEach(({ line, cells }, row) => {
    cells.forEach((cell, column) => {
      const value = within(`line ${line}, column ${column + 1}`, () => toElement(type, toPlainNumber(cell)));
      write(row * width + column, value);
    });
  });
  return { type, bytes, shape: width === 1 ? [rows.length] : [rows.length, width] };
}

export function writeCsv(array: DataArray): string {
  const cells = elementValues(array).map((value) => (Object.is(value, -0) ? "-0" : String(value)));
  const width = array.shape && array.shape.length > 1 ? array.shape[array.shape.length - 1] : 1;
  return cells.map((cell, index) => cell + ((index + 1) % width === 0 ? "\n" : ",")).join("");
}

function splitTable(text: string): { rows: Row[]; delimiter: string } {
  const lines = text
    .replace(/[\u200b\ufeff]/g, "")
    .replace(/[\u00a0\u202f\uff01-\uff5e]/g, (wideOrUnbreakable) => wideOrUnbreakable.normalize("NFKC"))
    .replaceAll("\u2212", "-")
    .split(/\r?\r\n|\r|\n/)
    .map((content, index) => ({ content, line: index + 1 }))
    .filter(({ content }) => !/^(#(\s|#|$)|```)/.test(content));
  const declared = /^"?sep=([,;\t|])/i.exec(lines[0]?.content ?? "")?.[1];
  const delimiter = declared ?? findDelimiter(lines.map(({ content }) => content));
  return { rows: lines.map(({ content, line }) => ({ line, cells: splitCells(content, delimiter, line) })), delimiter };
}

/** Judged by the last line that holds a digit, as the first may be a title. */
function findDelimiter(lines: readonly string[]): string {
  const last = (lines.findLast((line) => /\d/.test(line)) ?? "").replace(/"[^"]*"/g, "0");
  const found = ["\t", ";", "|", ","].find((delimiter) => last.includes(delimiter));
  return found ?? (/\S +\S/.test(last) ? " " : ",");
}

function splitCells(content: string, delimiter: string, line: number): string[] {
  let cells: string[] = [];
  let start = 0;
  let quoted = false;
  for (let index = 0; index <= content.length; index++) {
    if (content[index] === '"') quoted = !quoted;
    if (index < content.length && (quoted || content[index] !== delimiter)) continue;
    if (index - start > MAX_CELL_LENGTH) {
      throw new DataError(`line ${line}: a cell has over ${MAX_CELL_LENGTH} characters`);
    }
    const cell = content.slice(start, index).trim();
    cells.push(cell.replace(/^=?"(.*)"$/, "$1").trim());
    start = index + 1;
  }
  if (delimiter === " ") cells = cells.filter((cell) => cell !== "");
  while (cells.at(-1) === "") cells.pop();
  return cells;
}

function dataRows(withEmpty: readonly Row[]): Row[] {
  const all = withEmpty.filter(({ cells }) => cells.length > 0);
  let first = all.findIndex(({ cells }) => cells.some((cell) => MEANT_AS_VALUE.test(cell)));
  if (first < 0) throw new DataError("the file holds no numbers");
  // pandas and R write row numbers under an empty heading, and pandas numbers the other headings too.
  if (all[first].cells[0] === "" && isNumbered(all.slice(first + 1))) first++;
  const heading = all[first - 1]?.cells;
  let rows = all.slice(first);
  const hasRowNumbers = heading?.[0] === "" && isNumbered(rows);
  if (hasRowNumbers || rows.every(({ cells }) => cells[0] === "")) {
    rows = rows.map(({ line, cells }) => ({ line, cells: cells.slice(1) }));
  }
  if (rows[0].cells.length === 1) checkColumn(withEmpty, rows, all.slice(0, first));
  checkWidths(rows, heading);
  return rows;
}

/** In a single column, a missing value looks like an empty row, and a wrong first value like a second heading. */
function checkColumn(withEmpty: readonly Row[], rows: readonly Row[], headings: readonly Row[]): void {
  const heading = headings.at(-1);
  const [firstLine, lastLine] = [(heading ?? rows[0]).line, rows[rows.length - 1].line];
  const gap = withEmpty.find(({ line, cells }) => cells.length === 0 && line > firstLine && line < lastLine);
  if (gap) throw new DataError(`line ${gap.line} is empty, as if a value were missing; fill it in or remove it`);
  if (heading && headings.at(-2)?.line === heading.line - 1 && /\d\W?$/.test(heading.cells[0])) {
    throw new DataError(
      `line ${heading.line}: ${quote(heading.cells[0])} is not a number; if it is a heading, keep only one`,
    );
  }
}

function checkWidths(rows: readonly Row[], heading: readonly string[] | undefined): void {
  const width = rows[0].cells.length;
  const hint = "if commas mark decimals, save the file with decimal points";
  for (const { line, cells } of rows) {
    if (cells.length !== width) {
      const note = Math.max(cells.length, width) === 2 ? `; ${hint}` : "";
      throw new DataError(`line ${line} has ${cells.length} values, but line ${rows[0].line} has ${width}${note}`);
    }
  }
  const isSplitNumber = ({ cells }: Row) => /^[+-]?\d+$/.test(cells[0]) && /^\d+(e[+-]?\d+)?$/i.test(cells[1]);
  if (width === 2 && rows.every(isSplitNumber)) {
    if (heading?.length === 1 || rows.some(({ cells }) => /^0\d/.test(cells[1]) || cells[0] === "-0")) {
      throw new DataError(`line ${rows[0].line}: ${quote(rows[0].cells.join(","))} may be one value or two; ${hint}`);
    }
  }
}

function isNumbered(rows: readonly Row[]): boolean {
  const start = rows[0]?.cells[0] === "1" ? 1 : 0;
  return rows.length > 0 && rows.every(({ cells }, index) => cells.length > 1 && cells[0] === String(start + index));
}

/** Learns from the whole table which mark is the decimal one, and returns what rewrites a cell to plain digits. */
function numberStyle(rows: readonly Row[], delimiter: string): (cell: string) => string {
  const anyCell = (pattern: RegExp) => rows.some(({ cells }) => cells.some((cell) => pattern.test(cell)));
  const hasDecimalComma = anyCell(DECIMAL_COMMA);
  const hasDecimalPoint = anyCell(DECIMAL_POINT);
  const [grouped, separators] = hasDecimalComma
    ? [/^[+-]?[1-9]\d{0,2}([.' ]\d{3})+(,\d+)?$/, /[.' ]/g]
    : [/^[+-]?[1-9]\d{0,2}([,' ]\d{3})+(\.\d+)?$/, /[,' ]/g];
  // Semicolons are how spreadsheets save where a point sets off thousands.
  const ambiguous = delimiter === ";" ? /^[+-]?\d+[,.]\d+$/ : /^[+-]?\d+,\d+$/;

  return (cell) => {
    if (cell === "") throw new DataError("the cell is empty");
    if (cell.includes(",") && hasDecimalComma && hasDecimalPoint) {
      throw new DataError(`${quote(cell)} has a comma, but other cells have a decimal point; use one of the two`);
    }
    if (!hasDecimalComma && !hasDecimalPoint && ambiguous.test(cell)) {
      throw new DataError(`the mark in ${quote(cell)} may set off decimals or thousands; save plain numbers`);
    }
    if (hasDecimalComma && hasDecimalPoint) return cell;
    const ungrouped = grouped.test(cell) ? cell.replace(separators, "") : cell;
    return hasDecimalComma ? ungrouped.replace(",", ".") : ungrouped;
  };
}
