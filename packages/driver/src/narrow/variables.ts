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
import { PREFIX, spelt, variablesOf } from "../editing.ts";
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

/**
 * Only the driver knows where a function or a `.const` variable is, and it writes 8 bytes of address even into a
 * 32-bit element. So it fills this table of them, from which the host completes the initialisers after the load.
 */
export const SYMBOL_TABLE = `${PREFIX}symbols`;

type AddressedSymbol = AddressInitializer["symbol"];

/** The entries of the symbol table. */
export function driverPlacedSymbols(module: CheckedModule, slots: ReadonlyMap<Variable, number>): AddressedSymbol[] {
  const symbols = variablesOf(module).flatMap(({ initializer }) => initializer?.addresses.map((it) => it.symbol) ?? []);
  return [...new Set(symbols)].filter((symbol) => symbol.kind === "function" || !slots.has(symbol));
}

function initialValue(address: AddressInitializer, places: ReadonlyMap<AddressedSymbol, number>): bigint {
  const { symbol, addend, generic, shift, byteSize } = address;
  const place = places.get(symbol);
  if (place === undefined) return 0n;
  const base = generic && symbol.kind === "variable" && symbol.space === "const" ? SPACE_BASES.const : 0;
  return BigInt.asUintN(8 * byteSize, BigInt.asUintN(32, BigInt(base + place + addend)) >> BigInt(shift));
}

/** A variable's first bytes, given the 32-bit address of each symbol in its own space. */
export function initialBytes({ initializer }: Variable, places: ReadonlyMap<AddressedSymbol, number>): Uint8Array {
  const bytes = Uint8Array.from(initializer?.bytes ?? []);
  for (const address of initializer?.addresses ?? []) {
    bytes.set(
      new Uint8Array(BigUint64Array.of(initialValue(address, places)).buffer, 0, address.byteSize),
      address.byteOffset,
    );
  }
  return bytes;
}

/** The declarator with numbers for the addresses in its initialiser: 0 for one that is not known yet. */
export function rewriteDeclarator(node: Declarator, variable: Variable, slots: ReadonlyMap<Variable, number>) {
  const elementSize = PTX_TYPES[variable.type].bits / 8;
  const addresses = new Map(variable.initializer?.addresses.map((address) => [address.byteOffset, address]));
  let leaves = 0;
  const visit = (expression: Expression): Expression => {
    if (expression.kind === "braces") return { ...expression, elements: expression.elements.map(visit) };
    const address = addresses.get(elementSize * leaves++);
    return address ? spelt(word(initialValue(address, slots))) : expression;
  };
  return { ...node, initializer: node.initializer && visit(node.initializer) };
}
