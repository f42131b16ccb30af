import type { Position } from "../diagnostic.ts";

/** Turns offsets into lines and columns. */
export class LineIndex {
  private readonly starts: number[] = [0];
  private lastLine = 0;

  constructor(text: string) {
    for (let end = text.indexOf("\n"); end >= 0; end = text.indexOf("\n", end + 1)) this.starts.push(end + 1);
    this.starts.push(Number.MAX_SAFE_INTEGER);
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
