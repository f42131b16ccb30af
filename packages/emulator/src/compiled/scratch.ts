// The layout of a worker's scratch memory: the run's state, tables, and planes. The warps' frames follow it.

import { alignUp } from "@ptxkit/backend";
import { CompiledRun, PLANE_BYTES } from "../abi/index.ts";

const VECTOR_BYTES = 16;

export class Scratch {
  /** What it holds when a launch starts. */
  readonly words: number[] = new Array(CompiledRun.SIZE / 4).fill(0);
  private readonly places = new Map<unknown, number>();

  /** The offset of the bytes that belong to `key`. They are laid out when first asked for. */
  place(key: unknown, contents: () => readonly number[], alignment = VECTOR_BYTES): number {
    const known = this.places.get(key);
    if (known !== undefined) return known;
    const words = contents();
    const offset = alignUp(4 * this.words.length, alignment);
    while (this.words.length < offset / 4) this.words.push(0);
    for (const word of words) this.words.push(word);
    this.places.set(key, offset);
    return offset;
  }

  placeOf(key: unknown): number | undefined {
    return this.places.get(key);
  }

  word(key: unknown): number {
    return this.place(key, () => [0], 4);
  }

  plane(key: unknown): number {
    return this.place(key, () => new Array(PLANE_BYTES / 4).fill(0), PLANE_BYTES);
  }

  /** A table of constants. */
  table(words: readonly number[]): number {
    const alignment = words.length * 4 === PLANE_BYTES ? PLANE_BYTES : VECTOR_BYTES;
    const offset = this.places.get(words) ?? this.place(words.join(), () => words, alignment);
    // Most tables are asked for again and again, and comparing contents is slow.
    this.places.set(words, offset);
    return offset;
  }
}
