import { type ElementType, elementSize, elementWriter, isFloatType } from "./elements.ts";

export interface RandomSequence {
  readonly seed: number;
  readonly min: number;
  readonly max: number;
}

/** The case format's sequence: each element is a hash of the seed and its index, so any language can repeat it. */
export function randomElements(type: ElementType, count: number, { seed, min, max }: RandomSequence): Uint8Array {
  const bytes = new Uint8Array(count * elementSize(type));
  const write = elementWriter(type, bytes);
  const round = type === "f64" ? Number : isFloatType(type) ? Math.fround : Math.floor;
  const base = Math.imul(seed, 0x9e3779b9);
  for (let index = 0; index < count; index++) {
    let hash = (base + index) | 0;
    hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
    hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
    hash = (hash ^ (hash >>> 16)) >>> 0;
    write(index, round(min + (hash / 2 ** 32) * (max - min)));
  }
  return bytes;
}
