// `.param` variables. A kernel's are words of the launch. Those of calls are words of the function, like registers,
// unless their address is taken, which puts them on the stack.

import { layoutSize } from "@ptxkit/backend";
import {
  type CheckedFunction,
  type Instruction,
  type Operand,
  type Parameter,
  PTX_TYPES,
  type Variable,
} from "@ptxkit/parser";
import { Launch } from "../abi/index.ts";
import { launchWord, type Value, type Word, wordCount, ZERO } from "../ir/ir.ts";
import { load, localAddress, store } from "./accesses.ts";
import type { Emitter } from "./emitter.ts";
import type { Lowerer } from "./lowerer.ts";
import { elementsOf, extractField, insertField } from "./packing.ts";

/** A last parameter such as `.param .b8 rest[]`. It stays on the caller's stack, and the call passes its address. */
export function isUnsized(parameter: Parameter | undefined): boolean {
  return parameter?.kind === "variable" && parameter.byteSize === 0;
}

/** What a direct call passes for an unsized parameter. */
function unsizedArgument({ opcode, operands: [, callee, given] }: Instruction): Operand | undefined {
  if (opcode !== "call" || callee.kind !== "symbol" || callee.symbol.kind !== "function") return undefined;
  const { parameters } = callee.symbol;
  return isUnsized(parameters.at(-1)) ? elementsOf(given)[parameters.length - 1] : undefined;
}

/** The `.param` variables of a function that need an address. */
export function addressedParameters({ isEntry, parameters, body }: CheckedFunction): Variable[] {
  const addressed = new Set<Variable>();
  for (const instruction of body?.instructions ?? []) {
    const unsized = unsizedArgument(instruction);
    for (const operand of unsized ? [unsized] : instruction.operands) {
      if (operand.kind === "symbol" && operand.symbol.kind === "variable") addressed.add(operand.symbol);
      if (operand.kind === "address" && operand.index && operand.base?.kind === "variable") addressed.add(operand.base);
    }
  }
  const ofLaunch = new Set(isEntry ? parameters : []);
  return [...addressed].filter(
    (variable) => variable.space === "param" && !isUnsized(variable) && !ofLaunch.has(variable),
  );
}

/** The variable and offset of an operand that names a parameter which is held in words. */
function fieldOf(lower: Lowerer, operand: Operand): { variable: Variable; byteOffset: number } | undefined {
  if (operand.kind !== "address" || operand.index || operand.base?.kind !== "variable") return undefined;
  if (operand.base.space !== "param" || lower.scope.stackAddresses.has(operand.base)) return undefined;
  return { variable: operand.base, byteOffset: Number(BigInt.asIntN(64, operand.byteOffset)) };
}

function checkInside(lower: Lowerer, variable: Variable, byteOffset: number, size: number): void {
  const inside = byteOffset >= 0 && byteOffset + size <= 4 * wordCount(8 * variable.byteSize);
  if (!inside) lower.unsupported(`an access outside the parameter ${variable.name}`);
}

function isAligned(byteOffset: number, size: number): boolean {
  return byteOffset % Math.min(size, 4) === 0;
}

/** `size` bytes of a parameter, or undefined if they have to come from memory. */
export function readParameter(lower: Lowerer, operand: Operand, size: number): Value | undefined {
  const field = fieldOf(lower, operand);
  if (!field) return undefined;
  const { variable, byteOffset } = field;
  const { kernel } = lower.scope;

  const kernelOffset = kernel.parameterOffsets.get(variable);
  if (kernelOffset !== undefined) {
    const start = kernelOffset + byteOffset;
    if (start < 0 || start + size > layoutSize(kernel.parameters) || !isAligned(start, size)) return undefined;
    const first = Launch.SIZE + start - (start % 4);
    const words = Array.from({ length: wordCount(8 * size) }, (_, index) => launchWord(first + 4 * index));
    return extractField(lower, words, 8 * (start % 4), 8 * size);
  }

  checkInside(lower, variable, byteOffset, size);
  const words = lower.scope.wordsOfParameter(variable);
  if (isAligned(byteOffset, size)) return extractField(lower, words, 8 * byteOffset, 8 * size);
  const value: Word[] = new Array(wordCount(8 * size)).fill(ZERO);
  copyBytes(lower, value, 0, words, byteOffset, size);
  return value;
}

/** False if the bytes have to go to memory. */
export function writeParameter(lower: Lowerer, operand: Operand, size: number, value: Value): boolean {
  const field = fieldOf(lower, operand);
  if (!field || lower.scope.kernel.parameterOffsets.has(field.variable)) return false;
  const { variable, byteOffset } = field;
  checkInside(lower, variable, byteOffset, size);

  const first = Math.floor(byteOffset / 4);
  const targets = lower.scope.wordsOfParameter(variable).slice(first, Math.ceil((byteOffset + size) / 4));
  const words: Word[] = [...targets];
  if (size >= 4 && isAligned(byteOffset, size)) words.splice(0, value.length, ...value);
  else copyBytes(lower, words, byteOffset % 4, value, 0, size);
  lower.assign(targets, words);
  return true;
}

function copyBytes(emitter: Emitter, to: Word[], toOffset: number, from: Value, offset: number, size: number): void {
  for (let index = 0; index < size; index++) {
    const [byte] = extractField(emitter, from, 8 * (offset + index), 8);
    const at = toOffset + index;
    to[at >> 2] = insertField(emitter, to[at >> 2], byte, 8 * (at % 4), 8);
  }
}

/** How many words a call passes for a parameter or result. */
export function passedWords(parameter: Parameter): number {
  if (parameter.kind === "variable") return Math.max(1, wordCount(8 * parameter.byteSize));
  return parameter.vectorLength * wordCount(PTX_TYPES[parameter.type].bits);
}

export function passedInAll(parameters: readonly Parameter[]): number {
  return parameters.reduce((total, parameter) => total + passedWords(parameter), 0);
}

/** All of a parameter or result, as a call passes it. */
export function readWhole(emitter: Emitter, parameter: Parameter): Value {
  const { scope } = emitter;
  if (parameter.kind === "register") return scope.wordsOfRegister(parameter);
  const address = scope.stackAddresses.get(parameter);
  const kernelOffset = scope.kernel.parameterOffsets.get(parameter);
  if (!address && kernelOffset === undefined) return scope.wordsOfParameter(parameter);
  return Array.from({ length: passedWords(parameter) }, (_, index) =>
    address
      ? load(emitter, localAddress(address, 4 * index), 4)[0]
      : launchWord(Launch.SIZE + (kernelOffset as number) + 4 * index),
  );
}

export function writeWhole(emitter: Emitter, parameter: Parameter, value: Value): void {
  const { scope } = emitter;
  if (parameter.kind === "register") {
    emitter.assign(scope.wordsOfRegister(parameter), value);
    return;
  }
  const address = scope.stackAddresses.get(parameter);
  if (!address) {
    emitter.assign(scope.wordsOfParameter(parameter), value);
    return;
  }
  value.forEach((word, index) => {
    store(emitter, localAddress(address, 4 * index), 4, [word]);
  });
}
