// Memory as one thread sees it.

import { lanesOf, type MemorySpace, type MemoryVariable, WARP_SIZE } from "@ptxkit/backend";
import type { Variable } from "@ptxkit/parser";
import { Block, CLUSTER_RANK_SHIFT, Launch, PLANE_BYTES, Region, Warp, WINDOW_START } from "../abi/index.ts";
import { isDynamicShared } from "../lowering/windows.ts";
import type { TappedAccess } from "../profile/access-tap.ts";
import { type TaggedAllocation, tagOf } from "../runtime/allocations.ts";
import type { LaunchState } from "../runtime/launch-state.ts";
import type { Call } from "./warps.ts";

/** The Block and Warp records of a thread, and its lane. */
export interface Viewpoint {
  readonly block: number;
  readonly warp: number;
  readonly lane: number;
}

/** The addresses from `start` on that lie at `flat` in Wasm memory. */
interface Window {
  readonly start: bigint;
  readonly flat: number;
  readonly byteLength: number;
}

function allocationAt({ machine }: LaunchState, flat: number): TaggedAllocation | undefined {
  return machine.allocations.live().find(({ start, byteLength }) => flat >= start && flat < start + byteLength);
}

/** A pointer as the kernel holds it. */
function pointerOf({ program }: LaunchState, address: bigint): bigint {
  return BigInt.asUintN(program.kernel.module.addressSize, address);
}

function windowOfAllocation(state: LaunchState, allocation: TaggedAllocation | undefined): Window | undefined {
  if (!allocation || allocation.freed) return undefined;
  return { start: pointerOf(state, allocation.address), flat: allocation.start, byteLength: allocation.byteLength };
}

function sharedWindow({ heap }: LaunchState, block: number): Window {
  const region = block + Block.shared;
  const byteLength = heap.get(region, Region.byteLength);
  return { start: BigInt(WINDOW_START), flat: heap.get(region, Region.flat), byteLength };
}

function localWindow({ heap }: LaunchState, warp: number, lane: number): Window {
  return {
    start: BigInt(WINDOW_START),
    flat: heap.get(warp, Warp.localMemory) + lane * heap.get(warp, Warp.localStride),
    byteLength: heap.get(warp, Warp.localTop + 4 * lane) - WINDOW_START,
  };
}

function windowOf(state: LaunchState, view: Viewpoint, space: MemorySpace, address: bigint): Window | undefined {
  if (space === "shared") return sharedWindow(state, view.block);
  if (space === "local") return localWindow(state, view.warp, view.lane);
  if (space === "param") {
    return { start: 0n, flat: state.launch + Launch.SIZE, byteLength: state.request.parameters.length };
  }
  const isTagged = state.program.kernel.module.addressSize === 64;
  const allocation = isTagged ? state.machine.allocations.find(tagOf(address)) : allocationAt(state, Number(address));
  return windowOfAllocation(state, allocation);
}

export function readMemory(
  state: LaunchState,
  view: Viewpoint,
  space: MemorySpace,
  address: bigint,
  byteLength: number,
): Uint8Array | undefined {
  const window = windowOf(state, view, space, address);
  if (!window || address < window.start) return undefined;
  const offset = Number(address - window.start);
  if (offset + byteLength > window.byteLength) return undefined;
  return state.heap.bytes.slice(window.flat + offset, window.flat + offset + byteLength);
}

/** Shared memory may be that of another block of the cluster, whose rank then stands above the address. */
function sharedAddress(state: LaunchState, block: number, flat: number): bigint {
  const { heap, blockLayout } = state;
  const first = heap.get(block, Block.cluster);
  const rank = Math.floor((flat - first) / blockLayout.stride);
  const owner = first + rank * blockLayout.stride;
  const prefix = owner === block ? 0 : (rank + 1) << CLUSTER_RANK_SHIFT;
  return BigInt(prefix + WINDOW_START + flat - sharedWindow(state, owner).flat);
}

/** Each lane's address in the space of an access by this warp. */
export function addressesOf(state: LaunchState, block: number, warp: number, access: TappedAccess): bigint[] {
  const addresses: bigint[] = new Array(WARP_SIZE).fill(0n);
  let window: Window | undefined;
  for (const lane of lanesOf(access.lanes)) {
    const flat = access.addresses[lane];
    if (access.space === "shared") {
      addresses[lane] = sharedAddress(state, block, flat);
      continue;
    }
    if (access.space === "local") window = localWindow(state, warp, lane);
    else if (!window || flat < window.flat || flat >= window.flat + window.byteLength) {
      window = windowOfAllocation(state, allocationAt(state, flat));
    }
    const start = access.space === "param" ? 0n : (window?.start ?? 0n);
    addresses[lane] = start + BigInt(flat - (window?.flat ?? 0));
  }
  return addresses;
}

function buffersOf(state: LaunchState): MemoryVariable[] {
  const { parameters } = state.program.kernel;
  return state.request.pointers.flatMap(({ address, byteOffset }) => {
    const allocation = state.machine.allocations.find(tagOf(address));
    const index = parameters.findLastIndex((placed) => placed.byteOffset <= byteOffset);
    if (!allocation || index < 0) return [];
    const within = byteOffset - parameters[index].byteOffset;
    const suffix = within === 0 ? "" : `.${within}`;
    return {
      name: `arg${index}${suffix}`,
      parameter: parameters[index].variable.name + suffix,
      space: "global",
      address: pointerOf(state, address),
      byteLength: allocation.byteLength - Number(address - allocation.address),
    };
  });
}

/** The variables of the innermost call come first, so that a name finds them before any other. */
export function listVariables(state: LaunchState, lane: number, calls: readonly Call[]): MemoryVariable[] {
  const { heap, program, request } = state;
  const { kernel } = program;
  const describe = (variable: Variable, space: MemorySpace, address: bigint | number): MemoryVariable => ({
    name: variable.name,
    space,
    type: variable.type,
    address: BigInt(address),
    byteLength: isDynamicShared(variable) ? request.sharedBytes : variable.byteSize,
  });

  const onStack = calls.flatMap(({ warp, offset, owner }) =>
    [...owner.stackAddresses].map(([variable, { id }]) => {
      const plane = heap.get(warp, Warp.stack) + offset + owner.slots.planes[id] * PLANE_BYTES;
      return describe(variable, "local", heap.get(plane, 4 * lane));
    }),
  );
  const fixed = [...new Set([...kernel.variables, ...kernel.module.variables])].flatMap((variable) => {
    const { space, type } = variable;
    if (space === "shared" || space === "local") {
      const address = kernel[space].addresses.get(variable);
      return address === undefined ? [] : describe(variable, space, address);
    }
    if ((space !== "global" && space !== "const") || type.endsWith("ref")) return [];
    return describe(variable, space, pointerOf(state, kernel.loaded.addressOf(variable)));
  });
  const parameters = kernel.parameters.map(({ variable, byteOffset }) => describe(variable, "param", byteOffset));
  return [
    ...onStack,
    ...buffersOf(state).sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true })),
    ...fixed,
    ...parameters,
  ];
}
