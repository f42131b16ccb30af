// A kernel around one matrix instruction. Each block is one trial, with words for its registers and memory of its own.

import { PTX_TYPES } from "@ptxkit/parser";
import { isStore, isWarpgroup, type MatrixForm, type MatrixOperand } from "./forms.ts";

/** For `wgmma`, A lies in the first third of the memory and B in the rest. */
export const WARPGROUP_MEMORY_BYTES = 48 * 1024;
const WARP_MEMORY_BYTES = 6 * 1024;
const COPY_BYTES = 16;

export function threadsOf(form: MatrixForm): number {
  return isWarpgroup(form) ? 128 : 32;
}

export function memoryBytesOf(form: MatrixForm): number {
  if (isWarpgroup(form)) return WARPGROUP_MEMORY_BYTES;
  return form.operands.some(({ kind }) => kind === "address") ? WARP_MEMORY_BYTES : 0;
}

/** An address is given as an offset into the trial's memory, and so is the start in a descriptor. */
export function wordsOf(operand: MatrixOperand): number {
  if (operand.kind === "constant") return 0;
  if (operand.kind === "address") return 1;
  return Math.ceil(PTX_TYPES[operand.type].bits / 32) * (operand.kind === "registers" ? operand.count : 1);
}

export function sourcesOf(form: MatrixForm): readonly MatrixOperand[] {
  return isWarpgroup(form) || isStore(form) ? form.operands : form.operands.slice(1);
}

function registersOf(operand: MatrixOperand): string[] {
  if (operand.kind === "constant") return [];
  const count = operand.kind === "registers" ? operand.count : 1;
  return Array.from({ length: count }, (_, index) => `%${operand.name}${index}`);
}

function spell(operand: MatrixOperand): string {
  const registers = registersOf(operand).join(", ");
  const spellings = { registers: `{${registers}}`, scalar: registers, address: `[${registers}]` };
  return operand.kind === "constant" ? String(operand.value) : spellings[operand.kind];
}

function declare(operand: MatrixOperand): string[] {
  if (operand.kind === "constant") return [];
  const type = operand.kind === "address" ? "u64" : operand.type;
  const holder = type === "pred" || type === "f32" ? type : `b${PTX_TYPES[type].bits}`;
  return [`.reg .${holder} ${registersOf(operand).join(", ")};`];
}

function readRegister(operand: MatrixOperand, register: string, next: () => string): string {
  const type = "type" in operand ? operand.type : undefined;
  const low = `ld.global.b32 %low, ${next()};`;
  if (type === undefined) return `${low} cvt.u64.u32 ${register}, %low; add.u64 ${register}, ${register}, %base;`;
  if (type === "pred") return `${low} setp.ne.u32 ${register}, %low, 0;`;
  if (PTX_TYPES[type].bits === 32) return `${low} mov.b32 ${register}, %low;`;
  const wide = `${low} ld.global.b32 %high, ${next()}; mov.b64 ${register}, {%low, %high};`;
  return type === "u64" ? `${wide} shr.u64 %at, %base, 4; add.u64 ${register}, ${register}, %at;` : wide;
}

function writeRegister(operand: MatrixOperand, register: string, next: () => string): string {
  if (!("type" in operand) || operand.type !== "f64") return `st.global.b32 ${next()}, ${register};`;
  return `mov.b64 {%low, %high}, ${register}; st.global.b32 ${next()}, %low; st.global.b32 ${next()}, %high;`;
}

/** Word i of a thread lies i rows of threads into its trial's words. */
function transfer(form: MatrixForm, buffer: string, operands: readonly MatrixOperand[], move = readRegister): string[] {
  const rowBytes = 4 * threadsOf(form);
  let row = 0;
  const next = (): string => `[%words+${rowBytes * row++}]`;
  const moves = operands.flatMap((operand) => registersOf(operand).map((register) => move(operand, register, next)));
  return [
    `ld.param.u64 %words, [${buffer}];`,
    `mad.wide.u32 %words, %trial, ${rowBytes * row}, %words; mad.wide.u32 %words, %thread, 4, %words;`,
    ...moves,
  ];
}

function copyMemory(form: MatrixForm, direction: "in" | "out"): string[] {
  const places = [".global.v2.b64 [%at]", ".shared.v2.b64 [%sharedAt]"];
  const [from, to] = direction === "in" ? places : places.reverse();
  return [
    `mul.lo.u32 %low, %thread, ${COPY_BYTES};`,
    `copy_${direction}:`,
    "mad.wide.u32 %at, %low, 1, %memory; mov.u32 %sharedAt, tile; add.u32 %sharedAt, %sharedAt, %low;",
    `ld${from.replace(" ", " {%first, %second}, ")}; st${to}, {%first, %second};`,
    `add.u32 %low, %low, ${COPY_BYTES * threadsOf(form)}; setp.lt.u32 %more, %low, ${memoryBytesOf(form)};`,
    `@%more bra copy_${direction};`,
  ];
}

function headerOf({ tokens }: MatrixForm): string {
  const isRetired = tokens.includes("satfinite") && !tokens.includes("s32");
  return `${isRetired ? ".version 6.3\n.target sm_70" : ".version 8.7\n.target sm_90a"}\n.address_size 64`;
}

function repeated(instruction: string, repeats: number): string {
  if (repeats === 1) return instruction;
  const loop = "sub.u32 %low, %low, 1; setp.ne.u32 %more, %low, 0; @%more bra again;";
  return `mov.u32 %low, ${repeats};\nagain: ${instruction}\n${loop}`;
}

export function printKernel(form: MatrixForm, repeats = 1): string {
  const { opcode, tokens, operands } = form;
  const usesShared = memoryBytesOf(form) > 0 && !tokens.includes("global");
  const isGeneric = usesShared && !tokens.includes("shared") && !isWarpgroup(form);
  const instruction = repeated(`${opcode} ${operands.map(spell).join(", ")};`, repeats);
  const asynchronous = [
    "fence.proxy.async; bar.sync 0; wgmma.fence.sync.aligned;",
    instruction,
    "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;",
  ];
  const stored = usesShared ? ["bar.sync 0;", ...copyMemory(form, "out")] : [];
  return [
    headerOf(form),
    ".extern .shared .align 1024 .b8 tile[];",
    ".visible .entry trial(.param .u64 results, .param .u64 sources, .param .u64 memory) {",
    ".reg .b32 %trial, %thread, %low, %high, %sharedAt; .reg .pred %more;",
    ".reg .b64 %words, %memory, %base, %at, %first, %second;",
    ...operands.flatMap(declare),
    "mov.u32 %trial, %ctaid.x; mov.u32 %thread, %tid.x;",
    `ld.param.u64 %memory, [memory]; mad.wide.u32 %memory, %trial, ${memoryBytesOf(form)}, %memory;`,
    ...(usesShared ? [...copyMemory(form, "in"), "bar.sync 0;", "mov.u64 %base, tile;"] : ["mov.u64 %base, %memory;"]),
    ...(isGeneric ? ["cvta.shared.u64 %base, %base;"] : []),
    ...transfer(form, "sources", sourcesOf(form)),
    ...(isWarpgroup(form) ? asynchronous : [instruction]),
    ...(isStore(form) ? stored : transfer(form, "results", [operands[0]], writeRegister)),
    "}\n",
  ].join("\n");
}
