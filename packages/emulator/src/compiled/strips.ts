// A strip is a loop over the chunks of a warp that runs many operations on each, with their values in registers.

import { WARP_SIZE } from "../abi/index.ts";
import { Chunk } from "./chunk.ts";
import { CHUNK_COUNT, CHUNK_LANES } from "./patterns.ts";
import { MASK } from "./registers.ts";
import type { Scratch } from "./scratch.ts";
import type { Node, Value } from "./values.ts";
import { type Code, Label, type Locals, ValueType } from "./wasm/code.ts";
import { branchIf, get, i32, loop, set } from "./wasm/instructions.ts";

/** A strip that costs no more than this for each chunk is unrolled. */
const MAX_UNROLLED_COST = 8;

/** Something that a strip does with its values, once it has computed all of them. */
export interface Output {
  readonly inputs: readonly Value[];
  /** As that of a node. */
  readonly cost: number;
  readonly write: (chunk: Chunk) => Code;
}

export interface Strip {
  /** Scalar code that runs first. */
  readonly before: Code[];
  nodes: Node[];
  readonly outputs: Output[];
}

export interface StripSettings {
  readonly locals: Locals;
  readonly scratch: Scratch;
  /** Whether whole chunks are likely to be idle. */
  readonly diverges: boolean;
}

type VectorCode = Omit<Strip, "before">;

function costOfChunk({ nodes, outputs }: VectorCode): number {
  return [...nodes, ...outputs].reduce((total, { cost }) => total + cost, 0);
}

/** The cost of all the code that is written for a strip. */
export function emittedCostOf(strip: Strip): number {
  const cost = costOfChunk(strip);
  return strip.before.length + (cost <= MAX_UNROLLED_COST ? CHUNK_COUNT * cost : cost);
}

export function emitStrip(strip: VectorCode, settings: StripSettings): Code {
  const { nodes, outputs } = strip;
  const { locals, scratch, diverges } = settings;
  if (outputs.length === 0) return [];
  const emitChunk = (position: Chunk["position"]): Code =>
    locals.borrow(() => {
      const chunk = new Chunk(position, locals, scratch);
      for (const node of nodes) chunk.run(node);
      // An output may overwrite a plane that another one reads, so all are read first.
      for (const { inputs } of outputs) {
        for (const input of inputs) if (input.kind === "plane") chunk.word(input);
      }
      for (const { write } of outputs) {
        const code = write(chunk);
        chunk.code.push(code);
      }
      return chunk.code;
    });

  if (costOfChunk(strip) <= MAX_UNROLLED_COST)
    return Array.from({ length: CHUNK_COUNT }, (_, chunk) => emitChunk(chunk));

  const lane = locals.take(ValueType.i32);
  const again = new Label();
  if (!diverges) {
    const advance = set(lane, i32.add(get(lane), i32.const(CHUNK_LANES)));
    const repeat = branchIf(i32.ne(get(lane), i32.const(WARP_SIZE)), again);
    return [set(lane, i32.const(0)), loop(again, [emitChunk(lane), advance, repeat])];
  }

  const rest = locals.take(ValueType.i32);
  const takeChunk = [
    set(lane, i32.and(i32.ctz(get(rest)), i32.const(-CHUNK_LANES))),
    set(rest, i32.and(get(rest), i32.shl(i32.const(-(2 ** CHUNK_LANES)), get(lane)))),
  ];
  return [set(rest, get(MASK)), loop(again, [takeChunk, emitChunk(lane), branchIf(get(rest), again)])];
}
