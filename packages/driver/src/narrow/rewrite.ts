// Today's drivers refuse PTX with 32-bit pointers. This turns such a module into a 64-bit one that computes the same,
// statement by statement, so that every line keeps its number.

import { alignUp } from "@ptxkit/backend";
import {
  type CheckedModule,
  type Instruction,
  type Position,
  parsePtx,
  printPtx,
  type Statement,
  type Variable,
} from "@ptxkit/parser";
import type { WindowedSpace } from "./address-map.ts";
import { type Placement, rewriteInstruction, spacesOf } from "./instructions.ts";
import { HEAP_BYTES, HEAP_HEADER_BYTES, needsHeap, type SystemCallContext, standIn, standsIn } from "./system-calls.ts";
import { placeVariables, rewriteDeclarator, variablesOf } from "./variables.ts";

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

function instructionsOf(module: CheckedModule): Instruction[] {
  return module.functions.flatMap(({ body }) => body?.instructions ?? []);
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

/** Ties the checker's objects to the syntax tree, by where they start. */
function byOffset<Item extends { position: Position }>(items: readonly Item[], lineStarts: readonly number[]) {
  return new Map(items.map((item) => [lineStarts[item.position.line - 1] + item.position.column - 1, item]));
}

class Rewriter {
  private readonly instructions: Map<number, Instruction>;
  private readonly variables: Map<number, Variable>;
  private readonly systemCalls: Set<string>;
  private readonly definedStandIns = new Set<string>();
  private readonly pieces: string[] = [];
  private copied = 0;

  constructor(
    private readonly module: CheckedModule,
    private readonly placement: Placement & SystemCallContext,
  ) {
    const lineStarts = [0, ...Array.from(module.text.matchAll(/\n/g), ({ index }) => index + 1)];
    this.instructions = byOffset(instructionsOf(module), lineStarts);
    this.variables = byOffset(variablesOf(module), lineStarts);
    this.systemCalls = new Set(module.functions.filter(standsIn).map(({ name }) => name));
  }

  run(): string {
    this.visit(parsePtx(this.module.text).tree.statements);
    return this.pieces.join("") + this.module.text.slice(this.copied);
  }

  private visit(statements: readonly Statement[]): void {
    for (const statement of statements) {
      const replacement = this.rewrite(statement);
      if (replacement !== undefined) this.replace(statement, replacement);
      else if (statement.kind === "block") this.visit(statement.statements);
      else if (statement.kind === "function") this.visit(statement.body?.statements ?? []);
    }
  }

  private replace({ start, end }: Statement, replacement: string): void {
    const { text } = this.module;
    const lineBreaks = text.slice(start, end).replace(/[^\n]/g, "");
    this.pieces.push(text.slice(this.copied, start), replacement.replaceAll("\n", " "), lineBreaks);
    this.copied = end;
  }

  private rewrite(statement: Statement): string | undefined {
    switch (statement.kind) {
      case "directive":
        return statement.name === "address_size" ? ".address_size 64" : undefined;
      case "instruction": {
        const instruction = this.instructions.get(statement.start);
        return instruction && rewriteInstruction(statement, instruction, this.placement);
      }
      case "declaration": {
        const declarators = statement.declarators.map((declarator) => {
          const variable = this.variables.get(declarator.start);
          const holdsAddresses = variable?.initializer?.addresses.length;
          return holdsAddresses ? rewriteDeclarator(declarator, variable, this.placement.slots) : declarator;
        });
        const isChanged = declarators.some((declarator, index) => declarator !== statement.declarators[index]);
        return isChanged ? printPtx({ statements: [{ ...statement, declarators }] }).trim() : undefined;
      }
      case "function":
        if (statement.keyword !== "func" || !this.systemCalls.has(statement.name)) return undefined;
        if (this.definedStandIns.has(statement.name)) return "";
        this.definedStandIns.add(statement.name);
        return standIn(statement.name, this.placement);
      default:
        return undefined;
    }
  }
}

/** The module as 64-bit PTX, for a window whose addresses all have `highWord`. */
export function widenModule(module: CheckedModule, memory: ModuleMemory, highWord: number): string {
  return new Rewriter(module, { ...memory, highWord, spaces: genericSpaces(module) }).run();
}
