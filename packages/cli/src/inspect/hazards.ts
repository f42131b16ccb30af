// The instructions through which a GPU's bits can differ from the emulator's.

import { type CheckedFunction, type CheckedModule, type Instruction, PTX_TYPES, type Register } from "@ptxkit/parser";

export const HAZARD_NOTES = {
  approximation: "approximate: other generations of GPU than the H100 may round differently",
  fusion: "the assembler may fuse this with the mul before it; write .rn on both, or use fma",
  "float-atomic": "the sum depends on the order in which threads arrive",
  matrix: "the order and rounding of the accumulation depend on the GPU",
  "truncating-mad": "sm_1x truncates the product, and later GPUs fuse it",
  "device-state": "reads a clock, or where the thread was placed",
} as const;

export type HazardKind = keyof typeof HAZARD_NOTES;

export interface Hazard {
  readonly kind: HazardKind;
  readonly instruction: string;
  readonly lines: number[];
}

const ROUNDINGS = ["rn", "rz", "rm", "rp"];
/** Before PTX 1.4 these had no `.approx`, and were approximate all the same. */
const APPROXIMATE_BY_DEFAULT = ["div", "rcp", "sqrt", "rsqrt", "sin", "cos", "lg2", "ex2"];
const DEVICE_STATE = /^(clock|globaltimer|n?smid|n?warpid|gridid|pm\d)/;

/** One for each kind and spelling, in the order of their first lines. */
export function findHazards(module: CheckedModule, functions: Iterable<CheckedFunction>): Hazard[] {
  const hazards = new Map<string, Hazard>();
  for (const { body } of functions) {
    const products = new Set<Register>();
    for (const instruction of body?.instructions ?? []) {
      const kind = addsProduct(instruction, products) ? "fusion" : hazardOf(instruction, module);
      if (!kind) continue;
      const spelling = [instruction.opcode, ...instruction.modifiers, ...instruction.types].join(".");
      const hazard = hazards.get(`${kind} ${spelling}`) ?? { kind, instruction: spelling, lines: [] };
      hazard.lines.push(instruction.position.line);
      hazards.set(`${kind} ${spelling}`, hazard);
    }
  }
  return [...hazards.values()].sort((left, right) => left.lines[0] - right.lines[0]);
}

function isFloat({ types }: Instruction): boolean {
  return types.length > 0 && PTX_TYPES[types[0]].kind === "float";
}

function isUnrounded(instruction: Instruction): boolean {
  return isFloat(instruction) && !instruction.modifiers.some((modifier) => ROUNDINGS.includes(modifier));
}

function hazardOf(instruction: Instruction, { target }: CheckedModule): HazardKind | undefined {
  const { name, opcode, modifiers, types, operands } = instruction;
  if (modifiers.includes("approx") || (opcode === "div" && modifiers.includes("full"))) return "approximation";
  if (APPROXIMATE_BY_DEFAULT.includes(opcode) && types[0] === "f32" && isUnrounded(instruction)) return "approximation";
  if (["atom", "red"].includes(opcode) && modifiers.includes("add") && isFloat(instruction)) return "float-atomic";
  if (/^(mma|wmma\.mma|wgmma\.mma_async)/.test(name) && isFloat(instruction)) return "matrix";
  if (opcode === "mad" && types[0] === "f32" && target.sm < 20) return "truncating-mad";
  if (operands.some((operand) => operand.kind === "special" && DEVICE_STATE.test(operand.name))) return "device-state";
  return undefined;
}

/** Also keeps `products` up to date: the registers that may hold the result of a mul with no rounding modifier. */
function addsProduct(instruction: Instruction, products: Set<Register>): boolean {
  const { opcode, guard, operands } = instruction;
  const [destination, ...sources] = operands;
  if (destination?.kind !== "register") return false;
  const readsProduct = sources.some((source) => source.kind === "register" && products.has(source.register));
  const handsOn = readsProduct && (opcode === "mov" || opcode === "neg");
  if (handsOn || (opcode === "mul" && isUnrounded(instruction))) products.add(destination.register);
  else if (!guard) products.delete(destination.register);
  return readsProduct && (opcode === "add" || opcode === "sub") && isUnrounded(instruction);
}
