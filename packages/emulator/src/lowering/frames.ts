// The start and the end of a function.

import { alignUp } from "@ptxkit/backend";
import type { Variable } from "@ptxkit/parser";
import { LINK_WORDS } from "../abi/index.ts";
import { constant, type Operation, type Value } from "../ir/ir.ts";
import { control } from "../primitives/control.ts";
import { stack } from "../primitives/memory.ts";
import { Emitter } from "./emitter.ts";
import type { FunctionScope } from "./function-scope.ts";
import { addressedParameters, isUnsized, passedInAll, passedWords, readWhole, writeWhole } from "./parameters.ts";

const LARGEST_SIZE = 0xffff_ffff;

function allocateOnStack(emitter: Emitter, variable: Variable): void {
  // Parameters are copied a word at a time.
  const unit = variable.space === "param" ? 4 : 1;
  const address = emitter.perform(stack.stackAllocate, {
    results: 1,
    sources: [constant(Math.min(alignUp(variable.byteSize, unit), LARGEST_SIZE))],
    immediates: [Math.max(variable.alignment, unit)],
  });
  keepAddress(emitter, variable, address);
}

function keepAddress(emitter: Emitter, variable: Variable, address: Value): void {
  const word = emitter.scope.variable();
  emitter.assign([word], address);
  emitter.scope.stackAddresses.set(variable, word);
  if (variable.space === "param") emitter.scope.hasParametersOnStack = true;
}

export function lowerPrologue(scope: FunctionScope): Operation[] {
  const { isEntry, parameters, results, body } = scope.source;
  const locals = isEntry ? [] : (body?.variables ?? []).filter(({ space }) => space === "local");
  const onStack = [...locals, ...addressedParameters(scope.source)];
  const emitter = new Emitter(scope);
  if (isEntry) {
    for (const variable of onStack) allocateOnStack(emitter, variable);
    return emitter.finish();
  }

  const operands = { results: LINK_WORDS + passedInAll(parameters), immediates: [passedInAll(results)] };
  const received = [...emitter.perform(control.enter, operands)];
  emitter.assign(scope.link, received.splice(0, LINK_WORDS));
  if (onStack.length > 0 || body?.instructions.some(({ opcode }) => opcode === "alloca")) {
    scope.savedStackTop = scope.variable();
    emitter.assign([scope.savedStackTop], emitter.perform(stack.stackSave, { results: 1 }));
  }
  for (const variable of onStack) allocateOnStack(emitter, variable);

  // The addresses on the stack are set only once the first emitter has finished.
  const copier = new Emitter(scope);
  for (const parameter of parameters) {
    const words = received.splice(0, passedWords(parameter));
    if (parameter.kind === "variable" && isUnsized(parameter)) keepAddress(copier, parameter, words);
    else writeWhole(copier, parameter, words);
  }
  return [...emitter.finish(), ...copier.finish()];
}

export function lowerReturn(emitter: Emitter): void {
  const { source, link, savedStackTop } = emitter.scope;
  if (source.isEntry) {
    emitter.perform(control.exit);
    return;
  }
  const results = source.results.flatMap((result) => readWhole(emitter, result));
  if (savedStackTop) emitter.perform(stack.stackRestore, { sources: [savedStackTop] });
  emitter.perform(control.leave, { sources: [...link, ...results] });
}
