// Gives each word a plane. Short-lived words share planes in the worker's pool, which all warps use and so stays in
// cache, and which can be written without a mask. The others share planes in the function's frame.

import type { IrFunction } from "./ir.ts";
import type { Liveness } from "./liveness.ts";

export interface Slots {
  /** By word id: the index of its plane, in the frame or in the pool. */
  readonly planes: Int32Array;
  readonly inFrame: Uint8Array;
  readonly framePlanes: number;
  readonly poolPlanes: number;
  /** The most words that hold a value at one time. */
  readonly peak: number;
}

class PlaneSupply {
  count = 0;
  readonly free: number[] = [];

  take(): number {
    return this.free.pop() ?? this.count++;
  }
}

/** A linear scan. With `keepRegisters`, every word of a PTX register has a plane of its own, for observers to read. */
export function assignSlots(ir: IrFunction, { starts, ends, lasting }: Liveness, keepRegisters: boolean): Slots {
  const planes = new Int32Array(ir.words.length).fill(-1);
  const inFrame = lasting.slice();
  const pool = new PlaneSupply();
  const frame = new PlaneSupply();
  const supplyOf = (id: number): PlaneSupply => (inFrame[id] ? frame : pool);

  const shared: number[] = [];
  for (const { id, temporary } of ir.words) {
    if (keepRegisters && !temporary) {
      inFrame[id] = 1;
      planes[id] = frame.take();
    } else if (ends[id] >= 0) {
      shared.push(id);
    }
  }

  const byEnd = shared.toSorted((a, b) => ends[a] - ends[b]);
  let expired = 0;
  let peak = 0;
  shared.sort((a, b) => starts[a] - starts[b]);
  shared.forEach((id, index) => {
    for (; ends[byEnd[expired]] < starts[id]; expired++) supplyOf(byEnd[expired]).free.push(planes[byEnd[expired]]);
    planes[id] = supplyOf(id).take();
    peak = Math.max(peak, index + 1 - expired);
  });
  return { planes, inFrame, framePlanes: frame.count, poolPlanes: pool.count, peak };
}
