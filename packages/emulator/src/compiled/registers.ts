// The locals that last through a region's function, and the records that they point to.

import { CompiledRun, CompiledWarp, Worker } from "../abi/index.ts";
import { type Code, Local, ValueType } from "./wasm/code.ts";
import { get, i32 } from "./wasm/instructions.ts";

/** The worker's scratch memory, the running warp's frame, and the lanes that run. */
export const SCRATCH = new Local(ValueType.i32);
export const FRAME = new Local(ValueType.i32);
export const MASK = new Local(ValueType.i32);
export const FUEL = new Local(ValueType.i32);
/** The index of the segment to dispatch to. */
export const SEGMENT = new Local(ValueType.i32);

export function runField(offset: number): Code {
  return i32.load(get(SCRATCH), offset);
}

export function setRunField(offset: number, value: Code): Code {
  return i32.store(get(SCRATCH), offset, value);
}

export function frameField(offset: number): Code {
  return i32.load(get(FRAME), offset);
}

export function setFrameField(offset: number, value: Code): Code {
  return i32.store(get(FRAME), offset, value);
}

export function inScratch(offset: number): Code {
  return i32.add(get(SCRATCH), i32.const(offset));
}

export const WORKER = runField(CompiledRun.worker);
export const BLOCK = runField(CompiledRun.block);
export const WARP = frameField(CompiledWarp.warp);
export const LIVE = frameField(CompiledWarp.live);

/** Tells the interpreter's functions which warp runs. Their pool is the scratch memory. */
export const ANNOUNCE_WARP: Code = [i32.store(WORKER, Worker.frame, get(FRAME)), i32.store(WORKER, Worker.warp, WARP)];
