// Today's drivers refuse PTX with 32-bit pointers. This turns such a module into a 64-bit one that computes the same.

import { alignUp } from "@ptxkit/backend";
import type { CheckedModule, DeclarationNode, Variable } from "@ptxkit/parser";
import { editModule, instructionsOf, type Meanings, print, variablesOf } from "../editing.ts";
import type { WindowedSpace } from "./address-map.ts";
import { rewriteInstruction, spacesOf } from "./instructions.ts";
import { HEAP_BYTES, HEAP_HEADER_BYTES, needsHeap, standIn, standsIn } from "./system-calls.ts";
import { driverPlacedSymbols, placeVariables, rewriteDeclarator, SYMBOL_TABLE } from "./variables.ts";

/** Where a module's own memory lies: its variables, then its heap if it has one. */
export interface ModuleMemory {
  readonly slots: ReadonlyMap<Variable, number>;
  readonly heap: number;
  readonly end: number;
}

export function layoutModuleMemory(module: CheckedModule, start: number): ModuleMemory {
  const { slots, end } = placeVariables(module, start);
  const heap = alignUp(end, HEAP_HEADER_BYTES);
  return { slots, heap, end: module.functions.some(needsHeap) ? heap + HEAP_HEADER_BYTES + HEAP_BYTES : end };
}

/** A generic access tests only for the spaces that the module makes generic pointers to. */
function genericSpaces(module: CheckedModule): Set<WindowedSpace> {
  const conversions = instructionsOf(module).filter(
    ({ opcode, modifiers }) => opcode === "cvta" && !modifiers.includes("to"),
  );
  const initialized = variablesOf(module)
    .flatMap(({ initializer }) => initializer?.addresses ?? [])
    .flatMap(({ symbol, generic }) => (generic && symbol.kind === "variable" ? [symbol.space] : []));
  const spaces = [...conversions.flatMap(spacesOf), ...initialized];
  return new Set(spaces.filter((space) => space !== "global") as WindowedSpace[]);
}

function rewriteDeclaration(
  node: DeclarationNode,
  meanings: Meanings,
  { slots }: ModuleMemory,
  callTables: Map<string, string[]>,
): string | undefined {
  const declarators = node.declarators.map((declarator) => {
    const variable = meanings.variable(declarator);
    if (!variable?.initializer?.addresses.length) return declarator;
    const functions = variable.initializer.addresses.filter(({ symbol }) => symbol.kind === "function");
    if (functions.length > 0) callTables.set(variable.name, [...new Set(functions.map(({ symbol }) => symbol.name))]);
    return rewriteDeclarator(declarator, variable, slots);
  });
  const isChanged = declarators.some((declarator, index) => declarator !== node.declarators[index]);
  return isChanged ? print(node, { declarators }) : undefined;
}

/** The module as 64-bit PTX, for a window whose addresses all have `highWord`. */
export function widenModule(module: CheckedModule, memory: ModuleMemory, highWord: number): string {
  const callTables = new Map<string, string[]>();
  const placement = { ...memory, highWord, callTables, spaces: genericSpaces(module) };
  const systemCalls = new Set(module.functions.filter(standsIn).map(({ name }) => name));
  const undefinedCalls = new Set(systemCalls);
  const text = editModule(module, (statement, meanings) => {
    switch (statement.kind) {
      case "directive":
        return statement.name === "address_size" ? ".address_size 64" : undefined;
      case "instruction":
        return rewriteInstruction(statement, meanings.instruction(statement), placement);
      case "declaration":
        return rewriteDeclaration(statement, meanings, memory, callTables);
      case "function":
        if (statement.keyword !== "func" || !systemCalls.has(statement.name)) return undefined;
        return undefinedCalls.delete(statement.name) ? standIn(statement.name, placement) : "";
      default:
        return undefined;
    }
  });
  const symbols = driverPlacedSymbols(module, memory.slots).map(({ name }) => name);
  return symbols.length > 0
    ? `${text}\n.global .u64 ${SYMBOL_TABLE}[${symbols.length}] = {${symbols.join(", ")}};\n`
    : text;
}
