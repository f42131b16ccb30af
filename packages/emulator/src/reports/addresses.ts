// An address in the user's terms: which buffer or variable, and how far into it.

import type { Variable } from "@ptxkit/parser";
import { CLUSTER_RANK_SHIFT, LOCAL_GAP, LOCAL_TAG, SHARED_TAG, Space, WINDOW_START } from "../abi/index.ts";
import { isDynamicShared } from "../lowering/windows.ts";
import { stack } from "../primitives/memory.ts";
import { type TaggedAllocation, tagOf } from "../runtime/allocations.ts";
import type { LaunchState } from "../runtime/launch-state.ts";

/** Below this, an address is taken for a null pointer and an offset. */
const NEAR_NULL = 0x10_0000;

export function nameOfAllocation({ request }: LaunchState, allocation: TaggedAllocation): string {
  const argument = request.pointers.find(({ address }) => tagOf(address) === allocation.tag);
  return argument?.label ?? allocation.label ?? `the buffer at 0x${allocation.address.toString(16)}`;
}

function inside(name: string, offset: bigint | number, byteLength: number): string {
  return `offset ${offset} of ${name}, which has ${byteLength} bytes`;
}

function describeGlobal(state: LaunchState, address: bigint): string {
  const { allocations } = state.machine;
  const tag = tagOf(address);
  // An index that is far out carries into the tag, and then names a neighbour that lies nowhere near.
  const distance = ({ address: start }: TaggedAllocation): bigint =>
    address < start ? start - address : address - start;
  const passed = state.request.pointers.flatMap((pointer) => allocations.find(tagOf(pointer.address)) ?? []);
  const named = allocations.find(tag);
  const isNear = named && distance(named) < BigInt(named.byteLength + NEAR_NULL);
  const [allocation] =
    isNear || passed.length === 0 ? [named] : passed.sort((a, b) => Number(distance(a) - distance(b)));

  const hex = `address 0x${address.toString(16)}`;
  if (address < NEAR_NULL) return `${hex}, which is null or near it (a shared or local address needs cvta first)`;
  if (tag === SHARED_TAG || tag === LOCAL_TAG) return `${hex}, a generic address outside global memory`;
  if (!allocation || distance(allocation) >= 2n ** 36n) return `${hex}, which is in no allocation`;
  const name = nameOfAllocation(state, allocation);
  const offset = address - allocation.address;
  return allocation.freed
    ? `offset ${offset} of ${name}, which has been freed`
    : inside(name, offset, allocation.byteLength);
}

/** A variable of a C++ function, such as `_ZZ6kernelPfE4tile`, by its name in the source. */
function sourceName({ name }: Variable): string {
  if (!name.startsWith("_ZZ")) return name;
  const ends = [...name.matchAll(/E(\d+)(?=(\w+?)(_\d)?$)/g)];
  return ends.find(([, length, rest]) => rest.length === Number(length))?.[2] ?? name;
}

/** By the variable that the address lies in, or nearest to. */
function describeInWindow(state: LaunchState, space: "shared" | "local", address: number): string {
  const { kernel } = state.program;
  const placed = [...kernel[space].addresses].flatMap(([variable, start]) => {
    if (variable.kind !== "variable") return [];
    const size = isDynamicShared(variable) ? state.request.sharedBytes : variable.byteSize;
    return { variable, start, size, distance: Math.max(start - address, address - start - size + 1, 0) };
  });
  const [nearest] = placed.sort((a, b) => a.distance - b.distance);
  // The variables of called functions lie beyond the kernel's own.
  const hasFrames = space === "local" && state.program.primitives.has(stack.stackAllocate);
  const isInFrame = hasFrames && address >= WINDOW_START + kernel.local.windowBytes + LOCAL_GAP / 2;
  const hex = `${space} address 0x${(address >>> 0).toString(16)}`;
  if (!nearest || isInFrame) return isInFrame ? `${hex}, on the stack` : hex;

  const { variable, start, size, distance } = nearest;
  if (!isDynamicShared(variable)) return inside(`${space} variable ${sourceName(variable)}`, address - start, size);
  const place = inside(`dynamic shared memory (${variable.name})`, address - start, size);
  return distance > 0 ? `${place}; the launch's sharedBytes sets its size` : place;
}

export function describeAddress(state: LaunchState, space: Space, address: bigint): string {
  const tag = space === Space.generic ? tagOf(address) : undefined;
  const low = Number(BigInt.asIntN(32, address));
  if (space === Space.local || tag === LOCAL_TAG) return describeInWindow(state, "local", low);
  if (space !== Space.shared && tag !== SHARED_TAG) return describeGlobal(state, address);

  const rank = (low >> CLUSTER_RANK_SHIFT) - 1;
  if (rank < 0 || !state.request.cluster) return describeInWindow(state, "shared", low);
  return `${describeInWindow(state, "shared", low % 2 ** CLUSTER_RANK_SHIFT)}, in block ${rank} of the cluster`;
}
