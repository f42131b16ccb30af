import { type DataArray, elementCount, elementReader, formatElement } from "@ptxkit/api/data/elements.ts";
import { checkValueCount } from "@ptxkit/api/data/limits.ts";

const LINE_WIDTH = 100;
const MAX_SHOWN = 1024;
/** How many are shown at each end of a longer array. */
const EDGE = 32;

export function describeArray(array: DataArray): string {
  return `${array.type}[${(array.shape ?? [elementCount(array)]).join("x")}]`;
}

/** A short array on the heading's line; a longer one in aligned rows, each after its first element's index. */
export function showArray(heading: string, array: DataArray, showAll: boolean): string {
  const count = elementCount(array);
  const valueAt = elementReader(array.type, array.bytes);
  const cellsOf = (start: number, length: number) =>
    Array.from({ length }, (_, index) => formatElement(array.type, valueAt(start + index)));
  if (showAll) checkValueCount(count);
  const isWhole = showAll || count <= MAX_SHOWN;
  const [head, tail] = isWhole ? [cellsOf(0, count), []] : [cellsOf(0, EDGE), cellsOf(count - EDGE, EDGE)];
  const rowLength = array.shape && array.shape.length > 1 ? array.shape.at(-1) : undefined;

  const oneLine = `${heading}: ${head.slice(0, LINE_WIDTH).join(", ")}`;
  if (isWhole && !rowLength && oneLine.length <= LINE_WIDTH) return oneLine;

  const cellWidth = [...head, ...tail].reduce((width, cell) => Math.max(width, cell.length), 0);
  const indexWidth = String(count - 1).length;
  const fitting = Math.floor((LINE_WIDTH - indexWidth - 4) / (cellWidth + 2));
  const columns = isWhole && rowLength && rowLength <= fitting ? rowLength : 2 ** Math.floor(Math.log2(fitting));
  const rowsOf = (cells: string[], start: number) =>
    Array.from({ length: Math.ceil(cells.length / columns) }, (_, row) => {
      const shown = cells.slice(row * columns, (row + 1) * columns).map((cell) => cell.padStart(cellWidth));
      return `  [${String(start + row * columns).padStart(indexWidth)}] ${shown.join(", ")}`;
    });
  const gap = isWhole ? [] : [`  … ${count - 2 * EDGE} more; --all shows them`];
  return [`${heading}:`, ...rowsOf(head, 0), ...gap, ...rowsOf(tail, count - EDGE)].join("\n");
}
