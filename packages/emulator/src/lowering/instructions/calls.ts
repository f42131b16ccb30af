// PTX ISA, "Control Flow Instructions" and "Stack Manipulation Instructions". `bra` is the function builder's own.

import { type Operand, type Parameter, PTX_TYPES } from "@ptxkit/parser";
import { SystemCall } from "../../abi/index.ts";
import { ALL_ONES, type Value, wordCount, ZERO } from "../../ir/ir.ts";
import { system } from "../../primitives/asynchrony.ts";
import { control } from "../../primitives/control.ts";
import { integer } from "../../primitives/integer.ts";
import { stack } from "../../primitives/memory.ts";
import { symbolAddress } from "../addresses.ts";
import { lowerReturn } from "../frames.ts";
import type { Lowerer, Lowering, Lowerings } from "../lowerer.ts";
import { elementsOf } from "../packing.ts";
import { isUnsized, passedInAll, passedWords, readWhole, writeWhole } from "../parameters.ts";

/** One operation holds a call's words, and counts its operands in 16 bits. */
export const MAX_PASSED_WORDS = 0xf000;
const DEFAULT_ALLOCA_ALIGNMENT = 8;

interface SystemFunction {
  readonly call: SystemCall;
  readonly arity: number;
}

const SYSTEM_CALLS = new Map<string, SystemFunction>([
  ["vprintf", { call: SystemCall.vprintf, arity: 2 }],
  ["__assertfail", { call: SystemCall.assertFail, arity: 4 }],
  ["malloc", { call: SystemCall.malloc, arity: 1 }],
  ["free", { call: SystemCall.free, arity: 1 }],
]);

function parameterOf(operand: Operand): Parameter | undefined {
  const isParameter =
    operand.kind === "symbol" && operand.symbol.kind === "variable" && operand.symbol.space === "param";
  return isParameter ? operand.symbol : undefined;
}

export function wordsIn(operand: Operand): number {
  const parameter = parameterOf(operand);
  if (parameter) return passedWords(parameter);
  if (operand.kind === "list") return operand.elements.reduce((total, element) => total + wordsIn(element), 0);
  return "type" in operand ? wordCount(PTX_TYPES[operand.type].bits) : 0;
}

function fit(value: Value, count: number): Value {
  return Array.from({ length: count }, (_, index) => value[index] ?? ZERO);
}

function readArgument(lower: Lowerer, argument: Operand): Value {
  const parameter = parameterOf(argument);
  return parameter ? readWhole(lower, parameter) : lower.read(argument);
}

function readArgumentFor(lower: Lowerer, parameter: Parameter, argument: Operand | undefined): Value {
  if (!isUnsized(parameter)) return fit(argument ? readArgument(lower, argument) : [], passedWords(parameter));
  // The argument for an unsized parameter may be left out.
  return argument?.kind === "symbol" ? symbolAddress(lower, argument.symbol, 0).slice(0, 1) : [ZERO];
}

function writeResult(lower: Lowerer, result: Operand, value: Value): void {
  const parameter = parameterOf(result);
  if (parameter) writeWhole(lower, parameter, fit(value, wordsIn(result)));
  else lower.write(result, fit(value, wordsIn(result)));
}

function callSystem(lower: Lowerer, { call, arity }: SystemFunction): void {
  const [results, , parameters] = lower.operands;
  const given = elementsOf(parameters).slice(0, arity);
  const sources = fit(
    given.flatMap((argument) => fit(readArgument(lower, argument), 2)),
    2 * arity,
  );
  const value = lower.perform(system.systemCall, { results: 2, sources, immediates: [call] });
  for (const result of elementsOf(results)) writeResult(lower, result, value);
}

const call: Lowering = (lower) => {
  const [results, target, parameters] = lower.operands;
  const callee = target.kind === "symbol" && target.symbol.kind === "function" ? target.symbol : undefined;
  if (callee && (!callee.body || callee.isEntry)) {
    callSystem(lower, SYSTEM_CALLS.get(callee.name) ?? lower.unsupported(`a call of ${callee.name}`));
    return;
  }
  const declared = callee ? [callee.parameters, callee.results].map(passedInAll) : [];
  if (Math.max(wordsIn(parameters), wordsIn(results), ...declared) > MAX_PASSED_WORDS) {
    lower.unsupported(`a call that passes more than ${4 * MAX_PASSED_WORDS} bytes`);
  }

  const given = elementsOf(parameters);
  const sources = callee
    ? callee.parameters.flatMap((parameter, index) => readArgumentFor(lower, parameter, given[index]))
    : given.flatMap((argument) => readArgument(lower, argument));
  if (callee) {
    lower.perform(control.call, { sources, callee });
  } else {
    const [address] = lower.readBits(target);
    lower.perform(control.callIndirect, { sources: [address, ...sources], immediates: [wordsIn(results)] });
  }

  const counts = callee?.results.map(passedWords) ?? elementsOf(results).map(wordsIn);
  if (counts.length === 0) return;
  const received = [...lower.perform(control.receive, { results: counts.reduce((a, b) => a + b) })];
  elementsOf(results).forEach((result, index) => {
    writeResult(lower, result, received.splice(0, counts[index]));
  });
};

function writeAddress(lower: Lowerer, address: Value): void {
  lower.write(lower.operands[0], fit(address, wordsIn(lower.operands[0])));
}

const alloca: Lowering = (lower) => {
  const [, size, alignment] = lower.operands;
  const [low, high = ZERO] = lower.read(size);
  // A size of 4 GiB or more must overflow the stack, not wrap.
  const sources = lower.choose(lower.emit(integer.equal32, [high], 0), [low], [ALL_ONES]);
  const bytes = Math.max(alignment?.kind === "immediate" ? Number(alignment.bits) : 0, DEFAULT_ALLOCA_ALIGNMENT);
  writeAddress(lower, lower.perform(stack.stackAllocate, { results: 1, sources, immediates: [bytes] }));
};

export const calls: Lowerings = {
  call,
  ret: lowerReturn,
  exit: (lower) => void lower.perform(control.exit),
  trap: (lower) => void lower.perform(control.trap),
  brx: (lower) => void lower.perform(control.branchIndexed, { sources: lower.read(lower.operands[0]) }),
  alloca,
  stacksave: (lower) => writeAddress(lower, lower.perform(stack.stackSave, { results: 1 })),
  stackrestore: (lower) => void lower.perform(stack.stackRestore, { sources: [lower.read(lower.operands[0])[0]] }),
};
