// The kernel's instructions as a reader meets them: their text, and the types that they give to registers.

import type { MemorySpace, SteppedLaunch } from "@ptxkit/backend";
import {
  type CheckedFunction,
  type Instruction,
  type Operand,
  PTX_TYPES,
  type PtxType,
  type Register,
} from "@ptxkit/parser";
import type { CodeLocation } from "./types.ts";

const ACCESS_OPCODES: readonly string[] = ["ld", "ldu", "st", "atom", "red"];
const COMMENT = /\/\/.*|\/\*[\s\S]*?\*\//g;
const STATEMENT = new RegExp(`(?:${COMMENT.source}|[^;])*`, "y");

function* registerUses(operand: Operand | undefined): Generator<{ register: Register; type: PtxType }> {
  if (operand?.kind === "register") yield operand;
  if (operand?.kind === "list") for (const element of operand.elements) yield* registerUses(element);
  if (operand?.kind === "pair") yield* registerUses(operand.first);
}

/** Whether a use says more about a register than that it has so many bits. */
function isTelling({ register, type }: { register: Register; type: PtxType }): boolean {
  return PTX_TYPES[type].kind !== "bits" && PTX_TYPES[type].bits === PTX_TYPES[register.type].bits;
}

export class Listing {
  readonly instructions: SteppedLaunch["instructions"];
  readonly #text: string;
  readonly #lineStarts: readonly number[];
  readonly #locations = new Map<number, CodeLocation>();
  readonly #usedTypes = new Map<CheckedFunction, Map<Register, PtxType>>();
  readonly #movedTypes = new Map<MemorySpace, Set<PtxType>>();

  constructor(text: string, instructions: SteppedLaunch["instructions"]) {
    this.instructions = instructions;
    this.#text = text;
    this.#lineStarts = [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
  }

  locate(index: number): CodeLocation {
    const known = this.#locations.get(index);
    if (known) return known;
    const { instruction, owner } = this.instructions[index];
    const { position, source } = instruction;
    const { line, column } = position;
    const location = { line, column, ...(source && { source }), function: owner.name, text: this.#textOf(instruction) };
    this.#locations.set(index, location);
    return location;
  }

  /** For an untyped register, the type that an instruction of its function writes it as, or else reads it as. */
  typeOf(register: Register, instruction: number): PtxType {
    const owner = this.instructions[instruction]?.owner;
    if (!owner || PTX_TYPES[register.type].kind !== "bits") return register.type;
    const types = this.#usedTypes.get(owner) ?? findUsedTypes(owner);
    this.#usedTypes.set(owner, types);
    return types.get(register) ?? register.type;
  }

  /** The type of the elements that an instruction loads or stores. */
  movedType(index: number): PtxType {
    const { types, operands } = this.instructions[index].instruction;
    const type = types.at(-1) ?? "b32";
    if (PTX_TYPES[type].kind !== "bits") return type;
    const [data] = operands.flatMap((operand) => [...registerUses(operand)]);
    const used = data && this.typeOf(data.register, index);
    return used && PTX_TYPES[used].bits === PTX_TYPES[type].bits ? used : type;
  }

  /** The one type, if there is one, of all the accesses that name a space. */
  typeMovedIn(space: MemorySpace): PtxType | undefined {
    const typeAt = (
      { instruction: { opcode, modifiers } }: Listing["instructions"][number],
      index: number,
    ): PtxType[] => (ACCESS_OPCODES.includes(opcode) && modifiers.includes(space) ? [this.movedType(index)] : []);
    const types = this.#movedTypes.get(space) ?? new Set(this.instructions.flatMap(typeAt));
    this.#movedTypes.set(space, types);
    return types.size === 1 ? [...types][0] : undefined;
  }

  #textOf({ position, guard }: Instruction): string {
    STATEMENT.lastIndex = this.#lineStarts[position.line - 1] + position.column - 1;
    const text = (STATEMENT.exec(this.#text)?.[0] ?? "").replace(COMMENT, " ").replace(/\s+/g, " ").trim();
    return guard && !text.startsWith("@") ? `@${guard.negated ? "!" : ""}${guard.register.name} ${text}` : text;
  }
}

function findUsedTypes({ body }: CheckedFunction): Map<Register, PtxType> {
  const instructions = body?.instructions ?? [];
  const firstOperands = instructions.map(({ operands }) => operands[0]);
  const otherOperands = instructions.flatMap(({ operands }) => operands.slice(1));
  const types = new Map<Register, PtxType>();
  for (const operand of [...firstOperands, ...otherOperands]) {
    for (const use of registerUses(operand)) {
      if (isTelling(use) && !types.has(use.register)) types.set(use.register, use.type);
    }
  }
  return types;
}
