// Registers and parameters keep their 32 bits. An address is widened only where it is used to reach memory.

import {
  type AddressOperand,
  type Expression,
  type Instruction,
  type InstructionNode,
  type Operand,
  PTX_TYPES,
  type RegisterOperand,
  type Variable,
} from "@ptxkit/parser";
import { PREFIX, print, spelt } from "../editing.ts";
import { GLOBAL_END, SPACE_BASES, SPACE_BYTES, type WindowedSpace } from "./address-map.ts";
import { standsIn } from "./system-calls.ts";
import { hex, type Widening, widenGeneric, widenGlobal } from "./widen.ts";

export interface Placement extends Widening {
  /** The 32-bit address of each `.global` variable. */
  readonly slots: ReadonlyMap<Variable, number>;
  /** The functions in each table declared so far, which an indirect call may name in place of a prototype. */
  readonly callTables: ReadonlyMap<string, readonly string[]>;
}

const STATE_SPACES = new Set(["global", ...Object.keys(SPACE_BASES)]);

/** In the order of the address operands that they belong to. */
export function spacesOf({ modifiers }: Instruction): string[] {
  return modifiers.map((modifier) => modifier.split("::")[0]).filter((name) => STATE_SPACES.has(name));
}

export function word(value: number | bigint): string {
  return hex(BigInt.asUintN(32, BigInt(value)));
}

function printIfChanged(node: InstructionNode, operands: readonly Expression[]): string | undefined {
  return operands.some((operand, index) => operand !== node.operands[index]) ? print(node, { operands }) : undefined;
}

function readLowWord(into: string, { register, element }: RegisterOperand): string {
  const name = register.vectorLength > 1 ? `${register.name}.${"xyzw"[element]}` : register.name;
  const { bits } = PTX_TYPES[register.type];
  return bits === 32 ? `mov.b32 ${into}, ${name};` : `cvt.u32.u${bits} ${into}, ${name};`;
}

/** Leaves the 64-bit address in `wide`. Undefined for an address that is right as it is. */
function widenAddress(wide: string, address: AddressOperand, space: string | undefined, placement: Placement) {
  const { base, index, byteOffset } = address;
  const narrow = `${wide}_narrow`;
  const declarations = `.reg .u32 ${narrow}; .reg .u64 ${wide};`;
  if (base?.kind === "register" && (space === undefined || space === "global")) {
    // The sum wraps at 32 bits, so the offset cannot stay in the brackets.
    const sum = `${readLowWord(narrow, base)} add.u32 ${narrow}, ${narrow}, ${word(byteOffset)};`;
    return `${declarations} ${sum} ${(space ? widenGlobal : widenGeneric)(wide, narrow, placement)}`;
  }
  const slot = base?.kind === "variable" ? placement.slots.get(base) : undefined;
  if (slot === undefined) return undefined;
  const start = word(BigInt(slot) + byteOffset);
  const sum = index
    ? `${readLowWord(narrow, index.register)} mad.lo.u32 ${narrow}, ${narrow}, ${index.scale}, ${start};`
    : `mov.u32 ${narrow}, ${start};`;
  return `${declarations} ${sum} ${widenGlobal(wide, narrow, placement)}`;
}

/** Puts each global variable's address in place of its name. */
function withSlots(node: Expression, operand: Operand, placement: Placement): Expression {
  if (operand.kind === "list" && "elements" in node) {
    const elements = node.elements.map((element, index) => withSlots(element, operand.elements[index], placement));
    return elements.some((element, index) => element !== node.elements[index]) ? { ...node, elements } : node;
  }
  if (operand.kind !== "symbol" || operand.symbol.kind !== "variable") return node;
  const slot = placement.slots.get(operand.symbol);
  return slot === undefined ? node : spelt(word(slot + operand.byteOffset));
}

function rewriteCall(node: InstructionNode, instruction: Instruction, placement: Placement): string | undefined {
  const [, callee, args] = instruction.operands;
  const calleeIndex = node.operands.findIndex(({ kind }) => kind === "name");
  const operands = node.operands.map((operand, index) => {
    if (index === calleeIndex + 1) return withSlots(operand, args, placement);
    const isRenamed = index === calleeIndex && callee.kind === "symbol" && standsIn(callee.symbol);
    return isRenamed ? spelt(PREFIX + callee.symbol.name) : operand;
  });
  const last = operands[operands.length - 1];
  const targets = callee.kind === "register" && last.kind === "name" ? placement.callTables.get(last.name) : undefined;
  if (!targets) return printIfChanged(node, operands);
  // The table's own declaration no longer names its functions.
  const call = print(node, { operands: operands.with(-1, spelt(`${PREFIX}targets`)) });
  return `{ ${PREFIX}targets: .calltargets ${targets.join(", ")}; ${call} }`;
}

/** `cvta` and `isspacep` become arithmetic on the 32-bit address map. */
function rewriteSpaceQuery(node: InstructionNode, instruction: Instruction, source: Expression): string {
  const [space] = spacesOf(instruction);
  const base = space === "global" ? 0 : SPACE_BASES[space as WindowedSpace];
  const [destination] = node.operands;
  const address = spelt(`${PREFIX}address`);
  const read = print(node, { guard: undefined, opcode: "mov", modifiers: ["u32"], operands: [address, source] });
  const start = `.reg .u32 ${PREFIX}address; ${read}`;
  if (instruction.opcode === "cvta") {
    const opcode = instruction.modifiers.includes("to") ? "sub" : "add";
    const operands = [destination, address, spelt(hex(base))];
    return `{ ${start} ${print(node, { opcode, modifiers: ["u32"], operands })} }`;
  }
  const operands = [destination, address, spelt(hex(space === "global" ? GLOBAL_END : SPACE_BYTES))];
  const test = print(node, { opcode: "setp", modifiers: ["lt", "u32"], operands });
  return `{ ${start} sub.u32 ${PREFIX}address, ${PREFIX}address, ${hex(base)}; ${test} }`;
}

/** The instruction's new text, on one line. Undefined when it stays as it is. */
export function rewriteInstruction(node: InstructionNode, instruction: Instruction, placement: Placement) {
  if (instruction.opcode === "call") return rewriteCall(node, instruction, placement);
  const operands = node.operands.map((operand, index) => withSlots(operand, instruction.operands[index], placement));
  if (instruction.opcode === "cvta" || instruction.opcode === "isspacep") {
    return rewriteSpaceQuery(node, instruction, operands[1]);
  }
  const spaces = spacesOf(instruction);
  const widenings: string[] = [];
  let addresses = 0;
  instruction.operands.forEach((operand, index) => {
    if (operand.kind !== "address") return;
    const wide = `${PREFIX}pointer${index}`;
    const widening = widenAddress(wide, operand, spaces[Math.min(addresses++, spaces.length - 1)], placement);
    if (!widening) return;
    widenings.push(widening);
    operands[index] = spelt(`[${wide}]`);
  });
  if (widenings.length > 0) return `{ ${widenings.join(" ")} ${print(node, { operands })} }`;
  return printIfChanged(node, operands);
}
