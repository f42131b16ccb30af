import { WARP_SIZE } from "../abi/index.ts";

/** Lanes that lie further apart are likely to wrap, and gain nothing from being known. */
const MAX_SPAN = 2 ** 27;

export const CHUNK_LANES = 4;
export const CHUNK_COUNT = WARP_SIZE / CHUNK_LANES;

/** How far each lane's value lies above the least of the warp, where that is known when the kernel is compiled. */
export class Pattern {
  /** The greatest distance. */
  readonly span: number;
  readonly key: string;

  private constructor(readonly distances: readonly number[]) {
    this.span = Math.max(...distances);
    this.key = distances.join();
  }

  /** Every lane has the same value. */
  static readonly UNIFORM = new Pattern(new Array(WARP_SIZE).fill(0));

  /** Splits what each lane adds to a common base into the least of it and a pattern. */
  static of(addend: (lane: number) => number): { least: number; pattern: Pattern } | undefined {
    const addends = Array.from({ length: WARP_SIZE }, (_, lane) => addend(lane));
    const least = Math.min(...addends);
    const span = Math.max(...addends) - least;
    if (span > MAX_SPAN || Math.abs(least) > 2 ** 32) return undefined;
    return { least, pattern: span === 0 ? Pattern.UNIFORM : new Pattern(addends.map((value) => value - least)) };
  }

  get isUniform(): boolean {
    return this.span === 0;
  }

  /** Whether each lane lies `stride` above the one before. */
  hasStride(stride: number): boolean {
    return this.distances.every((distance, lane) => distance === lane * stride);
  }

  /** The same, where each chunk may start anywhere. */
  hasStrideInChunks(stride: number): boolean {
    return this.withinChunks()?.every((distance, lane) => distance === lane * stride) ?? false;
  }

  /** The least distance in a chunk. */
  chunkStart(chunk: number): number {
    return Math.min(...this.distances.slice(CHUNK_LANES * chunk, CHUNK_LANES * (chunk + 1)));
  }

  /** How far a chunk's lanes lie from its start, if that is the same in all chunks. */
  withinChunks(): number[] | undefined {
    const within = this.distances.map((distance, lane) => distance - this.chunkStart(Math.floor(lane / CHUNK_LANES)));
    const repeats = within.every((distance, lane) => distance === within[lane % CHUNK_LANES]);
    return repeats ? within.slice(0, CHUNK_LANES) : undefined;
  }
}
