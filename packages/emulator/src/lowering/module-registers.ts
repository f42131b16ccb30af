// Early PTX may declare registers outside any function. They outlive frames, so they live in local memory.

import type { RegisterOperand } from "@ptxkit/parser";
import { constant, type Value } from "../ir/ir.ts";
import { load, localAddress, store } from "./accesses.ts";
import type { Address } from "./addresses.ts";
import type { Lowerer } from "./lowerer.ts";
import { elementBytes } from "./windows.ts";

function homeOf(lower: Lowerer, { register, element }: RegisterOperand): Address {
  const address = lower.scope.kernel.local.addresses.get(register) as number;
  return localAddress(constant(address), element * elementBytes(register));
}

export function readModuleRegister(lower: Lowerer, operand: RegisterOperand): Value {
  return load(lower, homeOf(lower, operand), elementBytes(operand.register));
}

export function writeModuleRegister(lower: Lowerer, operand: RegisterOperand, value: Value): void {
  store(lower, homeOf(lower, operand), elementBytes(operand.register), value);
}
