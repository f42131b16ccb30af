// Four lanes of a strip: their values as vectors in locals.

import { CompiledWarp } from "../abi/index.ts";
import { CHUNK_LANES, LANES_OF_CHUNK, type Pattern } from "./patterns.ts";
import { FRAME, frameField, MASK, SCRATCH } from "./registers.ts";
import type { Scratch } from "./scratch.ts";
import { codeOf, isUniform, type Node, type Pair, type Plane, type Results, type Value } from "./values.ts";
import { type Code, type Local, type Locals, ValueType } from "./wasm/code.ts";
import { get, i32, i32x4, i64x2, joinWords, set, v128 } from "./wasm/instructions.ts";

export const CHUNK_BYTES = 4 * CHUNK_LANES;

/** For each value of four bits, a vector with all ones in those lanes. */
const NIBBLE_VECTORS = Array.from({ length: 16 * CHUNK_LANES }, (_, at) => -((at >> (2 + (at & 3))) & 1));

const AREAS = { scratch: get(SCRATCH), frame: get(FRAME), threadIndices: frameField(CompiledWarp.threadIndices) };

/** The operands of a Wasm load or store. */
export type Address = readonly [base: Code, offset: number];

export function startOf({ area, offset }: Plane): Address {
  return [AREAS[area], offset];
}

export function addressCode([base, offset]: Address): Code {
  return i32.add(base, i32.const(offset));
}

export class Chunk {
  readonly code: Code[] = [];
  private readonly results = new Map<Node, Results>();
  private readonly remembered = new Map<unknown, Code>();

  constructor(
    /** The chunk's number where the strip is unrolled, else the local that holds its first lane. */
    readonly position: number | Local,
    readonly locals: Locals,
    private readonly scratch: Scratch,
  ) {}

  get firstLane(): Code {
    return typeof this.position === "number" ? i32.const(CHUNK_LANES * this.position) : get(this.position);
  }

  /** All ones in the lanes that run. */
  get activeLanes(): Code {
    return this.remember(MASK, () => this.spread(get(MASK)));
  }

  /** Evaluates `code` here, and gives what reads its result. */
  keep(code: Code, type = ValueType.v128): Code {
    const local = this.locals.take(type);
    this.code.push(set(local, code));
    return get(local);
  }

  run(node: Node): void {
    this.results.set(node, node.produce(this));
  }

  /** This chunk's part of a plane, or of anything else with `stride` bytes for each lane. */
  within([base, offset]: Address, stride = 4): Address {
    if (typeof this.position === "number") return [base, offset + this.position * CHUNK_LANES * stride];
    return [stride === 0 ? base : i32.add(base, i32.mul(this.firstLane, i32.const(stride))), offset];
  }

  /** Where each lane's access lies, when lanes are at the distances of `pattern` from `flat`. */
  laneAddresses([flat, offset]: Address, pattern: Pattern): Address[] {
    const { position } = this;
    if (typeof position === "number") {
      return pattern.distancesOfChunk(position).map((distance) => [flat, offset + distance]);
    }

    const lookUp = (table: readonly number[], lane: number): Code => {
      const entry = this.within([AREAS.scratch, this.scratch.table(table) + 4 * lane]);
      return i32.add(
        flat,
        this.remember(`${table} ${lane}`, () => i32.load(...entry), ValueType.i32),
      );
    };
    const { starts, within } = pattern.chunking;
    if (!within) return LANES_OF_CHUNK.map((lane) => [lookUp(pattern.distances, lane), offset]);

    const isLinear = starts[1] % CHUNK_LANES === 0 && starts.every((start, chunk) => start === chunk * starts[1]);
    const table = (): number[] => starts.flatMap((start) => new Array(CHUNK_LANES).fill(start));
    const base = isLinear ? this.within([flat, 0], starts[1] / CHUNK_LANES)[0] : lookUp(table(), 0);
    return within.map((distance) => [base, offset + distance]);
  }

  /** All ones in those of the chunk's lanes that `bits` has on. */
  spread(bits: Code): Code {
    const nibble = i32.and(i32.shrU(bits, this.firstLane), i32.const(0xf));
    return v128.load(i32.add(AREAS.scratch, i32.shl(nibble, i32.const(4))), this.scratch.table(NIBBLE_VECTORS));
  }

  word(value: Value): Code {
    switch (value.kind) {
      case "affine": {
        const { base, pattern } = value;
        const splat = base.local ? i32x4.splat(codeOf(base)) : v128.const(new Array(CHUNK_LANES).fill(base.constant));
        if (pattern.isUniform) return splat;
        const distances = this.within([AREAS.scratch, this.scratch.table(pattern.distances)]);
        return this.remember(value, () => i32x4.add(splat, v128.load(...distances)));
      }
      case "bits":
        return this.remember(value, () => this.spread(codeOf(value.bits)));
      case "plane":
        return this.remember(value, () => v128.load(...this.within(startOf(value))));
      default: {
        const results = this.results.get(value.node);
        if (!results) return this.word(value.node.planes[value.index] as Plane);
        if ("words" in results) return results.words[value.index];
        const words = [0, 2, 4, 6].map((word) => word + value.index);
        return this.remember(value, () => i32x4.shuffle(...results.pair, words));
      }
    }
  }

  /** A 64-bit value. A chain of operations on such values never takes them apart. */
  pair(low: Value, high: Value): Pair {
    if (low.kind === "computed" && high.kind === "computed" && low.node === high.node && low.index < high.index) {
      const results = this.results.get(low.node);
      if (results && "pair" in results) return results.pair;
    }
    if (isUniform(low) && isUniform(high)) {
      const [lowBase, highBase] = [low.base, high.base];
      const constant = [lowBase.constant, highBase.constant, lowBase.constant, highBase.constant];
      const isConstant = !lowBase.local && !highBase.local;
      const both = isConstant ? v128.const(constant) : i64x2.splat(joinWords(codeOf(lowBase), codeOf(highBase)));
      return [both, both];
    }
    const [lows, highs] = [this.word(low), this.word(high)];
    return [this.keep(i32x4.shuffle(lows, highs, [0, 4, 1, 5])), this.keep(i32x4.shuffle(lows, highs, [2, 6, 3, 7]))];
  }

  remember(key: unknown, compute: () => Code, type = ValueType.v128): Code {
    const code = this.remembered.get(key) ?? this.keep(compute(), type);
    this.remembered.set(key, code);
    return code;
  }
}
