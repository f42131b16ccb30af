interface Range {
  start: number;
  end: number;
}

/** Hands out parts of a range, lowest first, and joins them again when they come back. */
export class FreeList {
  private readonly free: Range[];

  constructor(start: number, end: number) {
    this.free = [{ start, end }];
  }

  take(size: number): number | undefined {
    const index = this.free.findIndex(({ start, end }) => end - start >= size);
    if (index < 0) return undefined;
    const range = this.free[index];
    const { start } = range;
    range.start += size;
    if (range.start === range.end) this.free.splice(index, 1);
    return start;
  }

  give(start: number, size: number): void {
    const index = this.countBelow(start);
    const joinsLower = this.free[index - 1]?.end === start;
    const joinsUpper = this.free[index]?.start === start + size;
    const joined = {
      start: joinsLower ? this.free[index - 1].start : start,
      end: joinsUpper ? this.free[index].end : start + size,
    };
    this.free.splice(joinsLower ? index - 1 : index, Number(joinsLower) + Number(joinsUpper), joined);
  }

  private countBelow(start: number): number {
    let low = 0;
    let high = this.free.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.free[middle].start < start) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
