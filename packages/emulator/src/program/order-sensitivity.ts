// Whether a kernel without data races could still show the order in which its blocks ran.

import { Access, Ordering, Reduction, Space } from "../abi/index.ts";
import type { Operation } from "../ir/ir.ts";
import { copies, system } from "../primitives/asynchrony.ts";
import { control } from "../primitives/control.ts";
import type { Primitive, WarpPrimitive } from "../primitives/define.ts";
import { surfaces } from "../primitives/images.ts";
import { atomic, memory } from "../primitives/memory.ts";
import { special } from "../primitives/special.ts";
import { operationsOf, type Program } from "./program.ts";

/** These show the order whatever their operands. A thread that sleeps may be waiting for a later block. */
const ALWAYS_SENSITIVE: ReadonlySet<Primitive> = new Set([special.readClock, system.systemCall, control.sleep]);

/** Any number of one of these on a word give the same result in every order. */
const COMMUTING: ReadonlySet<Reduction> = new Set([
  Reduction.add,
  Reduction.and,
  Reduction.or,
  Reduction.xor,
  Reduction.minUnsigned,
  Reduction.maxUnsigned,
  Reduction.minSigned,
  Reduction.maxSigned,
]);

/** The immediate of that name in the operation's row of the primitive table. */
export function immediateOf({ primitive, immediates }: Operation, name: string): number {
  return immediates[(primitive as WarpPrimitive).immediates.indexOf(name)];
}

export function isStrongLoad(operation: Operation): boolean {
  return operation.primitive === memory.loadMemory && immediateOf(operation, "ordering") !== Ordering.weak;
}

/** The reduction that an operation may apply to global memory, and to how many bytes at a time. */
function globalUpdateOf(operation: Operation): { reduction: Reduction; size: number } | undefined {
  const { primitive } = operation;
  const immediate = (name: string): number => immediateOf(operation, name);
  const update = (size: string) => ({ reduction: immediate("reduction"), size: immediate(size) });
  if (primitive === atomic.updateMemory) return mayBeGlobal(immediate("space")) ? update("size") : undefined;
  if (primitive === surfaces.accessSurface) return immediate("access") === Access.atomic ? update("size") : undefined;
  const reducesInBulk = primitive === copies.copyBulk && immediate("reduction") !== Reduction.exchange;
  return reducesInBulk && mayBeGlobal(immediate("toSpace")) ? update("elementSize") : undefined;
}

function mayBeGlobal(space: Space): boolean {
  return space === Space.global || space === Space.generic;
}

function showsOrder(operation: Operation): boolean {
  const { primitive, destinations } = operation;
  if (primitive === memory.loadMemory || primitive === memory.storeMemory) {
    return mayBeGlobal(immediateOf(operation, "space")) && immediateOf(operation, "ordering") !== Ordering.weak;
  }
  const update = globalUpdateOf(operation);
  return update ? destinations.length > 0 || !COMMUTING.has(update.reduction) : ALWAYS_SENSITIVE.has(primitive);
}

/** What a block does in shared memory does not count, as one thread of the host runs all of a cluster. */
export function isOrderSensitive({ functions }: Program): boolean {
  const operations = functions.flatMap(operationsOf);
  const updates = operations.flatMap((operation) => globalUpdateOf(operation) ?? []);
  const mayMixOnOneWord = new Set(updates.map(({ reduction, size }) => `${reduction}/${size}`)).size > 1;
  return mayMixOnOneWord || operations.some(showsOrder);
}
