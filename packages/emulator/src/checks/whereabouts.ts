// From the numbers that the checks keep to the user's terms: threads, variables and registers.

import { coordinatesOf, volume } from "@ptxkit/backend";
import type { Instruction } from "@ptxkit/parser";
import {
  Block,
  CLUSTER_RANK_SHIFT,
  PLANE_BYTES,
  Region,
  Space,
  WARP_NUMBER_SHIFT,
  WARP_SIZE,
  Warp,
  WINDOW_START,
  Worker,
} from "../abi/index.ts";
import type { Code } from "../debug/code.ts";
import { callersOf } from "../debug/warps.ts";
import { RESERVED_SHARED } from "../lowering/windows.ts";
import type { Site } from "../program/encode.ts";
import { describeAddress } from "../reports/addresses.ts";
import { type Place, placeOf } from "../reports/places.ts";
import type { LaunchState } from "../runtime/launch-state.ts";

export function runningPlace(state: LaunchState, site: Site, lane: number): Place {
  const { heap, worker } = state;
  return placeOf(state, site, heap.get(worker, Worker.block), heap.get(worker, Worker.warp), lane);
}

/** The calls that have led a lane of the running path to `site`, the innermost first. */
export function runningCalls(state: LaunchState, code: Code, { owner }: Site, lane: number): Instruction[] {
  const { heap, worker } = state;
  const warp = heap.get(worker, Worker.warp);
  const frame = { warp, offset: heap.get(worker, Worker.frame) - heap.get(warp, Warp.stack), owner };
  return callersOf(state, code, frame, lane).map(({ instruction }) => code.instructions[instruction].instruction);
}

/** A lane of any warp of the launch, by its number. */
export function placeInWarp(state: LaunchState, site: Site, warp: number, lane: number): Place {
  const { cluster, clusterGrid, request } = state;
  const number = warp >>> WARP_NUMBER_SHIFT;
  const outer = coordinatesOf(Math.floor(number / volume(cluster)), clusterGrid);
  const inner = coordinatesOf(number % volume(cluster), cluster);
  return {
    ...runningPlace(state, site, lane),
    block: { x: outer.x * cluster.x + inner.x, y: outer.y * cluster.y + inner.y, z: outer.z * cluster.z + inner.z },
    thread: coordinatesOf((warp % WARP_SIZE) * WARP_SIZE + lane, request.block),
  };
}

export function warpOf({ request: { block } }: LaunchState, { thread }: Place): number {
  return Math.floor((thread.x + block.x * (thread.y + block.y * thread.z)) / WARP_SIZE);
}

/** The address by which a lane of the running warp knows a byte of its local memory. */
export function localAddress({ heap, worker }: LaunchState, flat: number, lane: number): number {
  const warp = heap.get(worker, Worker.warp);
  return flat - heap.get(warp, Warp.localMemory) - lane * heap.get(warp, Warp.localStride) + WINDOW_START;
}

function sharedAddress({ heap, worker, blockLayout }: LaunchState, flat: number): number {
  const block = heap.get(worker, Worker.block);
  const offset = flat - heap.get(block + Block.shared, Region.flat);
  const distance = Math.floor(offset / blockLayout.stride);
  const rank = distance === 0 ? 0 : heap.get(block, Block.clusterRank) + distance + 1;
  return rank * 2 ** CLUSTER_RANK_SHIFT + WINDOW_START + offset - distance * blockLayout.stride;
}

/** Cooperative groups keep their own state there, by rules that the hardware honours and PTX does not state. */
export function isReserved(state: LaunchState, space: Space, flat: number): boolean {
  const start = state.program.kernel.shared.addresses.get(RESERVED_SHARED);
  if (space !== Space.shared || start === undefined) return false;
  const offset = sharedAddress(state, flat) - start;
  return offset >= 0 && offset < RESERVED_SHARED.byteSize;
}

/** `where` is a flat address, or in local memory the thread's own address. */
export function describeByte(state: LaunchState, space: Space, where: number): string {
  if (space === Space.shared) return describeAddress(state, space, BigInt(sharedAddress(state, where)));
  if (space === Space.local) return describeAddress(state, space, BigInt(where));
  const allocation = state.machine.allocations.containing(where);
  if (!allocation) return "global memory that has since been freed";
  return describeAddress(state, space, allocation.address + BigInt(where - allocation.start));
}

/** The register that a plane of a function's frame holds. */
export function describeRegister({ owner }: Site, operand: number): string {
  for (const [{ name }, words] of owner.registers) {
    if (words.some(({ id }) => owner.slots.planes[id] === operand / PLANE_BYTES)) return `register ${name}`;
  }
  return "a parameter or result";
}
