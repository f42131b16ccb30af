// Rewriting a checked module for the driver, statement by statement, so that every line keeps its number.

import {
  type CheckedModule,
  type Declarator,
  type Expression,
  type Instruction,
  type InstructionNode,
  type Position,
  parsePtx,
  printPtx,
  type Statement,
  type Variable,
} from "@ptxkit/parser";

/** Starts every name that a rewrite adds. */
export const PREFIX = "__ptxkit_";

export function instructionsOf(module: CheckedModule): Instruction[] {
  return module.functions.flatMap(({ body }) => body?.instructions ?? []);
}

/** At module scope and in bodies. */
export function variablesOf(module: CheckedModule): Variable[] {
  return [...module.variables, ...module.functions.flatMap(({ body }) => body?.variables ?? [])];
}

/** An expression that prints as the given text. */
export function spelt(text: string): Expression {
  return { kind: "name", name: text, suffix: undefined, start: 0 };
}

export function print<Node extends Statement>(node: Node, changes: Partial<Node>): string {
  return printPtx({ statements: [{ ...node, ...changes }] }).trim();
}

/** Finds the checker's object for a node of the syntax tree. */
export interface Meanings {
  instruction(node: InstructionNode): Instruction;
  variable(node: Declarator): Variable | undefined;
}

function meaningsOf(module: CheckedModule): Meanings {
  const lineStarts = [0, ...Array.from(module.text.matchAll(/\n/g), ({ index }) => index + 1)];
  const byOffset = <Item extends { position: Position }>(items: readonly Item[]) =>
    new Map(items.map((item) => [lineStarts[item.position.line - 1] + item.position.column - 1, item]));
  const instructions = byOffset(instructionsOf(module));
  const variables = byOffset(variablesOf(module));
  return {
    instruction: ({ start }) => instructions.get(start) as Instruction,
    variable: ({ start }) => variables.get(start),
  };
}

/**
 * `edit` gives a statement's new text, or undefined to keep it and look at the statements and parameters inside.
 * `preamble` goes before the first variable or function.
 */
export function editModule(
  module: CheckedModule,
  edit: (statement: Statement, meanings: Meanings) => string | undefined,
  preamble = "",
): string {
  const { text } = module;
  const meanings = meaningsOf(module);
  const pieces: string[] = [];
  let copied = 0;

  function visit(statement: Statement): void {
    const replacement = edit(statement, meanings);
    if (replacement !== undefined) {
      const lineBreaks = text.slice(statement.start, statement.end).replace(/[^\n]/g, "");
      pieces.push(text.slice(copied, statement.start), replacement.replaceAll("\n", " "), lineBreaks);
      copied = statement.end;
    } else if (statement.kind === "block") {
      statement.statements.forEach(visit);
    } else if (statement.kind === "function") {
      statement.parameters?.forEach(visit);
      if (statement.body) visit(statement.body);
    }
  }

  const { statements } = parsePtx(text).tree;
  const first = statements.find(({ kind }) => kind === "declaration" || kind === "function");
  for (const statement of statements) {
    if (statement === first) {
      pieces.push(text.slice(copied, statement.start), preamble);
      copied = statement.start;
    }
    visit(statement);
  }
  return pieces.join("") + text.slice(copied);
}
