// LLVM declares `int` and `float` parameters alike as `.b32`. What the kernel does with the value tells them apart.

import {
  type CheckedFunction,
  type Instruction,
  type Operand,
  PTX_TYPES,
  type PtxType,
  type Register,
  type Variable,
} from "@ptxkit/parser";

/** "integer", or a float type. */
export type Use = "integer" | PtxType;

/** These hand their operands' bits on, and are used on floats and integers alike. */
const NEUTRAL_OPCODES = new Set(["mov", "selp", "shfl", "and", "or", "xor", "not", "lop3"]);
/** These take bit types, but make sense only for integers. */
const INTEGER_OPCODES = new Set(["shl", "shf", "setp", "set", "popc", "clz", "brev", "bfi"]);

function useOfType(type: PtxType): Use | undefined {
  const { kind } = PTX_TYPES[type];
  if (kind === "float") return type;
  return kind === "signed" || kind === "unsigned" ? "integer" : undefined;
}

function registersIn(operand: Operand): Register[] {
  if (operand.kind === "register") return [operand.register];
  if (operand.kind === "list") return operand.elements.flatMap(registersIn);
  return operand.kind === "pair" ? [operand.first, operand.second].flatMap(registersIn) : [];
}

class UseFinder {
  readonly uses = new Map<Variable, Set<Use>>();
  /** The parameters whose value each register may hold at this point of the text. */
  readonly #holders = new Map<Register, readonly Variable[]>();

  constructor(parameters: readonly Variable[]) {
    for (const parameter of parameters) this.uses.set(parameter, new Set());
  }

  visit(instruction: Instruction): void {
    const [destination, ...sources] = instruction.operands;
    if (!destination) return;
    for (const operand of destination.kind === "address" ? instruction.operands : sources) {
      this.#visitSource(operand, instruction);
    }
    const handedOn = this.#handedOn(instruction, sources);
    for (const register of registersIn(destination)) {
      const kept = instruction.guard ? (this.#holders.get(register) ?? []) : [];
      const held = [...new Set([...kept, ...handedOn])];
      this.#holders.set(register, held);
      this.#note(handedOn, useOfType(register.type));
    }
  }

  /** The parameters whose value the instruction's destination receives. */
  #handedOn({ opcode, operands: [destination], types }: Instruction, sources: Operand[]): readonly Variable[] {
    if (destination.kind === "list") return [];
    if (NEUTRAL_OPCODES.has(opcode)) {
      return sources.flatMap((source) =>
        source.kind === "register" ? (this.#holders.get(source.register) ?? []) : [],
      );
    }
    const [address] = sources;
    if (opcode !== "ld" || address?.kind !== "address" || address.base?.kind !== "variable") return [];
    const parameter = address.base;
    if (!this.uses.has(parameter) || PTX_TYPES[types[0]].bits !== PTX_TYPES[parameter.type].bits) return [];
    this.#note([parameter], useOfType(types[0]));
    return [parameter];
  }

  #visitSource(operand: Operand, instruction: Instruction): void {
    if (operand.kind === "register") {
      const implied = INTEGER_OPCODES.has(instruction.opcode) ? "integer" : undefined;
      this.#note(this.#holders.get(operand.register), useOfType(operand.type) ?? implied);
    } else if (operand.kind === "address" && operand.base?.kind === "register") {
      this.#note(this.#holders.get(operand.base.register), "integer");
    } else if (operand.kind === "list") {
      for (const element of operand.elements) this.#visitSource(element, instruction);
    }
  }

  #note(parameters: readonly Variable[] | undefined, use: Use | undefined): void {
    if (!use) return;
    for (const parameter of parameters ?? []) this.uses.get(parameter)?.add(use);
  }
}

/** The one use of each parameter that has exactly one. */
export function settleUses(kernel: CheckedFunction, parameters: readonly Variable[]): Map<Variable, Use> {
  const finder = new UseFinder(parameters);
  for (const instruction of kernel.body?.instructions ?? []) finder.visit(instruction);
  const settled = [...finder.uses].filter(([, uses]) => uses.size === 1);
  return new Map(settled.map(([parameter, [use]]) => [parameter, use]));
}
