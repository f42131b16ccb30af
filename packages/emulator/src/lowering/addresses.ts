import type { AddressOperand, CheckedFunction, Operand, Variable } from "@ptxkit/parser";
import { Launch, Space } from "../abi/index.ts";
import { constant, launchWord, type Value, wideConstant, ZERO } from "../ir/ir.ts";
import { integer } from "../primitives/integer.ts";
import { pointers } from "../primitives/memory.ts";
import { functionAddress } from "./kernel-scope.ts";
import type { Lowerer } from "./lowerer.ts";

/** What a memory primitive takes: two words, and a signed 32-bit offset from them. */
export interface Address {
  readonly space: Space;
  readonly words: Value;
  readonly offset: number;
}

/** The state spaces as modifiers name them. */
export const SPACES = {
  global: Space.global,
  const: Space.global,
  param: Space.global,
  "param::entry": Space.global,
  "param::func": Space.local,
  shared: Space.shared,
  "shared::cta": Space.shared,
  "shared::cluster": Space.shared,
  local: Space.local,
} as const;

/** The space that the instruction names, or the generic one. */
export function spaceOf(lower: Lowerer): Space {
  // The only parameters of a device function that have an address are on its stack.
  const isOnStack = lower.has("param") && !lower.scope.source.isEntry && lower.scope.hasParametersOnStack;
  return isOnStack ? Space.local : (lower.pick(SPACES) ?? Space.generic);
}

export function addConstant(lower: Lowerer, value: Value, addend: bigint | number): Value {
  if (BigInt(addend) === 0n) return value;
  return lower.emit(value.length === 2 ? integer.add64 : integer.add32, value, BigInt(addend));
}

/** Where a variable is, as the emulator stores it. */
export function homeOf(lower: Lowerer, variable: Variable): Address {
  const { kernel, stackAddresses } = lower.scope;
  const onStack = stackAddresses.get(variable);
  if (onStack) return { space: Space.local, words: [onStack, ZERO], offset: 0 };

  const local = kernel.local.addresses.get(variable);
  if (local !== undefined) return { space: Space.local, words: [constant(local), ZERO], offset: 0 };

  const shared = kernel.shared.addresses.get(variable);
  if (shared !== undefined) return { space: Space.shared, words: [constant(shared), ZERO], offset: 0 };

  const offset = kernel.parameterOffsets.get(variable);
  if (offset === undefined) {
    return { space: Space.global, words: wideConstant(kernel.loaded.addressOf(variable)), offset: 0 };
  }
  kernel.addressesParameters = true;
  return { space: Space.global, words: [launchWord(Launch.parametersLow), launchWord(Launch.parametersHigh)], offset };
}

/** The address of a variable within its own space, or of a function, as two words. */
export function symbolAddress(lower: Lowerer, symbol: Variable | CheckedFunction, byteOffset: number): Value {
  if (symbol.kind === "function") return [constant(functionAddress(lower.module, symbol)), ZERO];
  const { words, offset } = homeOf(lower, symbol);
  const [low, high] = words;
  if (low.kind !== "constant" || high.kind !== "constant") return addConstant(lower, words, offset + byteOffset);
  return wideConstant((BigInt(high.bits) << 32n) + BigInt(low.bits + offset + byteOffset));
}

/** Gives an address that has no tag the one that belongs to it. */
export function widenAddress(lower: Lowerer, low: Value, space: Space): Value {
  return lower.perform(pointers.widenAddress, { results: 2, sources: low, immediates: [space] });
}

export function isWindow(space: Space): boolean {
  return space === Space.shared || space === Space.local;
}

/** Whether a pointer of this many words lacks its tag. */
export function isUntagged(lower: Lowerer, pointer: Value): boolean {
  if (pointer.length === 1 || lower.module.addressSize === 32) return true;
  return lower.scope.kernel.shortConstantPointers && lower.has("const");
}

function scaledIndex(lower: Lowerer, { register, scale }: NonNullable<AddressOperand["index"]>): Value {
  const index = lower.read(register).slice(0, 1);
  return lower.widen(lower.emit(integer.multiply32, index, scale), "s32", 64);
}

function withOffset(lower: Lowerer, { space, words, offset }: Address, byteOffset: bigint): Address {
  const total = BigInt.asIntN(isWindow(space) ? 32 : 64, BigInt(offset) + byteOffset);
  if (total === BigInt.asIntN(32, total)) return { space, words, offset: Number(total) };
  return { space, words: addConstant(lower, words, total), offset: 0 };
}

/** The address that a memory operand names. `space` is for instructions that name more than one. */
export function addressOf(lower: Lowerer, operand: Operand, space: Space = spaceOf(lower)): Address {
  if (operand.kind !== "address") throw new Error(`an operand of kind "${operand.kind}" is no address`);
  const { base, index, byteOffset } = operand;

  if (base?.kind === "variable") {
    const home = homeOf(lower, base);
    const words = index ? lower.emit(integer.add64, home.words, scaledIndex(lower, index)) : home.words;
    return withOffset(lower, { ...home, words }, byteOffset);
  }

  const pointer = base ? lower.read(base) : [ZERO, ZERO];
  if (isWindow(space)) return withOffset(lower, { space, words: [pointer[0], ZERO], offset: 0 }, byteOffset);
  if (!isUntagged(lower, pointer)) return withOffset(lower, { space, words: pointer, offset: 0 }, byteOffset);
  // The offset comes first, so that it wraps at 32 bits.
  return { space, words: widenAddress(lower, addConstant(lower, [pointer[0]], byteOffset), space), offset: 0 };
}

/** The address that a memory operand names, with its offset added, as two words. */
export function addressValue(lower: Lowerer, operand: Operand, space?: Space): Value {
  const { words, offset } = addressOf(lower, operand, space);
  return addConstant(lower, words, offset);
}
