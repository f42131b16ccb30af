import type { Position } from "../diagnostic.ts";

const PAST_ANY_TEXT = 2 ** 30;

/** Turns offsets into lines and columns. */
export class LineIndex {
  private readonly starts: Uint32Array;
  private lastLine = 0;

  constructor(text: string) {
    let lines = 1;
    for (let end = text.indexOf("\n"); end >= 0; end = text.indexOf("\n", end + 1)) lines++;
    const starts = new Uint32Array(lines + 1);
    for (let line = 1; line < lines; line++) starts[line] = text.indexOf("\n", starts[line - 1]) + 1;
    starts[lines] = PAST_ANY_TEXT;
    this.starts = starts;
  }

  positionOf(offset: number): Position {
    const { starts } = this;
    // Offsets are mostly asked for line after line.
    let line = this.lastLine + 1;
    if (!(starts[line] <= offset && offset < starts[line + 1])) line = this.search(offset);
    this.lastLine = line;
    return { line: line + 1, column: offset - starts[line] + 1 };
  }

  private search(offset: number): number {
    let low = 0;
    let high = this.starts.length - 1;
    while (high - low > 1) {
      const middle = (low + high) >>> 1;
      if (this.starts[middle] <= offset) low = middle;
      else high = middle;
    }
    return low;
  }
}
