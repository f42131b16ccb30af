import { WARP_SIZE } from "../abi/index.ts";

/** Lanes that lie further apart are likely to wrap, and gain nothing from being known. */
const MAX_SPAN = 2 ** 27;

export const CHUNK_LANES = 4;
export const CHUNK_COUNT = WARP_SIZE / CHUNK_LANES;
export const LANE_INDICES: readonly number[] = Array.from({ length: WARP_SIZE }, (_, lane) => lane);
export const LANES_OF_CHUNK = LANE_INDICES.slice(0, CHUNK_LANES);

/** How a pattern looks chunk by chunk. */
export interface Chunking {
  /** The least distance in each chunk. */
  readonly starts: readonly number[];
  /** How far a chunk's lanes lie from its start, if that is the same in all chunks. */
  readonly within: readonly number[] | undefined;
}

/** How far each lane's value lies above the least of the warp, where that is known when the kernel is compiled. */
export class Pattern {
  private knownKey?: string;
  private knownChunking?: Chunking;

  private constructor(
    readonly distances: readonly number[],
    /** The greatest distance. */
    readonly span: number,
  ) {}

  /** Every lane has the same value. */
  static readonly UNIFORM = new Pattern(new Array(WARP_SIZE).fill(0), 0);

  /** Splits what each lane adds to a common base into the least of it and a pattern. */
  static of(addend: (lane: number) => number): { least: number; pattern: Pattern } | undefined {
    const addends = LANE_INDICES.map(addend);
    const least = Math.min(...addends);
    const span = Math.max(...addends) - least;
    if (span > MAX_SPAN || Math.abs(least) > 2 ** 32) return undefined;
    if (span === 0) return { least, pattern: Pattern.UNIFORM };
    const distances = addends.map((value) => value - least);
    return { least, pattern: new Pattern(distances, span) };
  }

  /** The same for equal patterns. */
  get key(): string {
    this.knownKey ??= this.distances.join();
    return this.knownKey;
  }

  get isUniform(): boolean {
    return this.span === 0;
  }

  get chunking(): Chunking {
    this.knownChunking ??= this.findChunking();
    return this.knownChunking;
  }

  /** Whether each lane lies `stride` above the one before. */
  hasStride(stride: number): boolean {
    return this.distances.every((distance, lane) => distance === lane * stride);
  }

  /** The same, where each chunk may start anywhere. */
  hasStrideInChunks(stride: number): boolean {
    return this.chunking.within?.every((distance, lane) => distance === lane * stride) ?? false;
  }

  distancesOfChunk(chunk: number): number[] {
    return this.distances.slice(CHUNK_LANES * chunk, CHUNK_LANES * (chunk + 1));
  }

  private findChunking(): Chunking {
    const starts = Array.from({ length: CHUNK_COUNT }, (_, chunk) => Math.min(...this.distancesOfChunk(chunk)));
    const within = this.distances.map((distance, lane) => distance - starts[Math.floor(lane / CHUNK_LANES)]);
    const repeats = within.every((distance, lane) => distance === within[lane % CHUNK_LANES]);
    return { starts, within: repeats ? within.slice(0, CHUNK_LANES) : undefined };
  }
}
