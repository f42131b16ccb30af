// The driver places a module's variables beyond a 32-bit pointer's reach, so each `.global` one moves to a slot.

import { alignUp } from "@ptxkit/backend";
import {
  type AddressInitializer,
  type CheckedModule,
  type Declarator,
  type Expression,
  PTX_TYPES,
  type Variable,
} from "@ptxkit/parser";
import { spelt, variablesOf } from "../editing.ts";
import { SPACE_BASES } from "./address-map.ts";
import { word } from "./instructions.ts";

/** What the driver gives a variable, and what kernels that cast an array to a vector rely on. */
const SLOT_ALIGNMENT = 256;

/** Gives each `.global` variable an address from `start` on. */
export function placeVariables(module: CheckedModule, start: number): { slots: Map<Variable, number>; end: number } {
  const slots = new Map<Variable, number>();
  let end = start;
  for (const variable of variablesOf(module)) {
    const { space, type, linkage, alignment, byteSize } = variable;
    if (space !== "global" || linkage === "extern" || PTX_TYPES[type].kind === "opaque") continue;
    const slot = alignUp(end, Math.max(alignment, SLOT_ALIGNMENT));
    slots.set(variable, slot);
    end = slot + byteSize;
  }
  return { slots, end };
}

function slotValue({ symbol, addend, shift, byteSize }: AddressInitializer, slots: ReadonlyMap<Variable, number>) {
  const slot = symbol.kind === "variable" ? slots.get(symbol) : undefined;
  return slot === undefined ? undefined : BigInt.asUintN(8 * byteSize, BigInt(slot + addend) >> BigInt(shift));
}

/** A variable's first bytes. Undefined when they hold an address that only the driver knows, such as a function's. */
export function initialBytes({ initializer }: Variable, slots: ReadonlyMap<Variable, number>): Uint8Array | undefined {
  const bytes = Uint8Array.from(initializer?.bytes ?? []);
  for (const address of initializer?.addresses ?? []) {
    const value = slotValue(address, slots);
    if (value === undefined) return undefined;
    bytes.set(new Uint8Array(BigUint64Array.of(value).buffer, 0, address.byteSize), address.byteOffset);
  }
  return bytes;
}

function rewriteAddress(leaf: Expression, address: AddressInitializer, slots: ReadonlyMap<Variable, number>) {
  const value = slotValue(address, slots);
  if (value !== undefined) return spelt(word(value));
  const { symbol, addend, generic } = address;
  if (symbol.kind === "function" || symbol.space !== "const" || !generic) return leaf;
  const inWindow = spelt(`${symbol.name}+${word(SPACE_BASES.const + addend)}`);
  const isMasked = address.byteSize === 1 && leaf.kind === "application";
  return isMasked ? { ...leaf, argument: inWindow } : inWindow;
}

/** The declarator with 32-bit addresses in its initialiser. */
export function rewriteDeclarator(node: Declarator, variable: Variable, slots: ReadonlyMap<Variable, number>) {
  const elementSize = PTX_TYPES[variable.type].bits / 8;
  const addresses = new Map(variable.initializer?.addresses.map((address) => [address.byteOffset, address]));
  let leaves = 0;
  const visit = (expression: Expression): Expression => {
    if (expression.kind === "braces") return { ...expression, elements: expression.elements.map(visit) };
    const address = addresses.get(elementSize * leaves++);
    return address ? rewriteAddress(expression, address, slots) : expression;
  };
  return { ...node, initializer: node.initializer && visit(node.initializer) };
}
