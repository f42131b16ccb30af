// Whether a kernel without data races could still show the order in which its threads ran.

import { Ordering, Reduction, Space } from "../abi/index.ts";
import type { Operation } from "../ir/ir.ts";
import type { Primitive, WarpPrimitive } from "../primitives/define.ts";
import { atomic, memory } from "../primitives/memory.ts";
import { special } from "../primitives/special.ts";
import { operationsOf, type Program } from "./program.ts";

/** Primitives that show the order whatever their operands. */
const ALWAYS_SENSITIVE = new Map<Primitive, string>([[special.readClock, "reads a clock"]]);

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

function sensitivityOf(operation: Operation): string | undefined {
  if (isStrongLoad(operation)) return "has a strong load";
  if (operation.primitive !== atomic.updateMemory) return ALWAYS_SENSITIVE.get(operation.primitive);
  if (operation.destinations.length > 0) return "uses the value of an atomic";
  return COMMUTING.has(immediateOf(operation, "reduction")) ? undefined : "has an atomic that does not commute";
}

function hasUnlikeAtomics(operations: readonly Operation[]): boolean {
  const atomics = operations.filter(({ primitive }) => primitive === atomic.updateMemory);
  return [Space.global, Space.shared].some((space) => {
    const reaching = atomics.filter((update) => [space, Space.generic].includes(immediateOf(update, "space")));
    const kinds = reaching.map((update) => `${immediateOf(update, "reduction")}/${immediateOf(update, "size")}`);
    return new Set(kinds).size > 1;
  });
}

/** Why the kernel must keep the one order, as words that follow "the kernel"; undefined if it need not. */
export function orderSensitivity({ functions }: Program): string | undefined {
  const operations = functions.flatMap(operationsOf);
  for (const operation of operations) {
    const reason = sensitivityOf(operation);
    if (reason) return reason;
  }
  return hasUnlikeAtomics(operations) ? "has unlike atomics that may share a word" : undefined;
}
