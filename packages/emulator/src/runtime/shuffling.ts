// The host's part of `seed`: the order of blocks, and that of the two sides of a branch.

/** Mixes two whole numbers into 32 bits. */
export function mix(seed: number, index: number): number {
  let bits = 0;
  for (const word of [seed, seed / 2 ** 32, index, index / 2 ** 32]) {
    bits = Math.imul(bits ^ word ^ 0x9e37_79b9, 0x85eb_ca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2_ae35);
    bits ^= bits >>> 16;
  }
  return bits >>> 0;
}

export function shuffled<Item>(items: readonly Item[], seed: number): Item[] {
  const result = [...items];
  for (let last = result.length - 1; last > 0; last--) {
    const other = mix(seed, last) % (last + 1);
    [result[last], result[other]] = [result[other], result[last]];
  }
  return result;
}

/**
 * The numbers below `count`, shuffled within each wave of as many as the device holds at once. So a block that waits
 * for a lower-numbered one, as single-pass scans do, still finds it finished or able to start.
 */
export function* shuffledInWaves(count: number, waveSize: number, seed: number): Generator<number, void> {
  for (let first = 0; first < count; first += waveSize) {
    const wave = Array.from({ length: Math.min(waveSize, count - first) }, (_, index) => first + index);
    yield* shuffled(wave, mix(seed, first));
  }
}
