// An address in the user's terms: which buffer or variable, and how far into it.

import type { Register, Variable } from "@ptxkit/parser";
import { CLUSTER_RANK_SHIFT, LOCAL_TAG, SHARED_TAG, Space } from "../abi/index.ts";
import { isDynamicShared } from "../lowering/windows.ts";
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

/** The variable that starts last at or below the address, or else the first. */
function describeInWindow(state: LaunchState, space: "shared" | "local", address: number): string {
  const { kernel } = state.program;
  const placed: [Variable | Register, number][] = [...kernel[space].addresses];
  const found = placed.findLast(([, start]) => start <= address) ?? placed.at(0);
  const [variable, start] = found ?? [];
  if (variable?.kind !== "variable" || start === undefined) return `${space} address 0x${(address >>> 0).toString(16)}`;
  if (!isDynamicShared(variable))
    return inside(`${space} variable ${variable.name}`, address - start, variable.byteSize);
  const name = `dynamic shared memory (${variable.name})`;
  return `${inside(name, address - start, state.request.sharedBytes)}; the launch's sharedBytes sets its size`;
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
