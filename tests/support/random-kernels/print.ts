import { headerOf, MODERN } from "./forms.ts";
import { COLUMNS, SLOT_BYTES } from "./operands.ts";
import {
  type Block,
  COUNTER_BYTES,
  MAX_DEPTH,
  PRIVATE_BYTES,
  type RandomKernel,
  REGISTERS,
  THREAD_OUTPUT_BYTES,
} from "./program.ts";

const WIDTHS = [16, 32, 64];

function declarations({ block }: RandomKernel): string[] {
  return [
    `.shared .align 4 .b8 exchange[${4 * block}];`,
    `.local .align 16 .b8 locals[${PRIVATE_BYTES}];`,
    `.reg .pred flag, ${REGISTERS[1].join(", ")};`,
    ...WIDTHS.map((bits) => `.reg .b${bits} operand${bits}_<${COLUMNS}>, ${REGISTERS[bits].join(", ")};`),
    `.reg .b32 thread, warp, block, checksum, scratch, other, sharedBase, trips<${MAX_DEPTH}>;`,
    ".reg .b64 input, output, address, localBase, genericBase, privateBase;",
  ];
}

function prologue({ block }: RandomKernel): string[] {
  const privateSlots = Array.from({ length: PRIVATE_BYTES / 8 }, (_, index) => 8 * index);
  return [
    "mov.u32 thread, %tid.x; mov.u32 block, %ctaid.x; shr.u32 warp, thread, 5;",
    `mad.lo.u32 checksum, block, ${block}, thread;`,
    "ld.param.u64 input, [inputs]; ld.param.u64 output, [outputs];",
    `mad.wide.u32 input, checksum, ${SLOT_BYTES}, input;`,
    `mad.wide.u32 privateBase, checksum, ${THREAD_OUTPUT_BYTES}, output;`,
    `add.u64 privateBase, privateBase, ${COUNTER_BYTES};`,
    "mov.u32 sharedBase, exchange; mov.u64 localBase, locals; cvta.local.u64 genericBase, localBase;",
    ...WIDTHS.flatMap((bits) =>
      REGISTERS[bits].map((name, index) => `ld.global.b${bits} ${name}, [input+${SLOT_BYTES * (bits + index)}];`),
    ),
    ...REGISTERS[1].map((name, index) => `setp.lt.s32 ${name}, ${REGISTERS[32][index]}, 0;`),
    ...privateSlots.map((at, index) => `st.local.b64 [locals+${at}], ${REGISTERS[64][index % REGISTERS[64].length]};`),
  ];
}

function printBlock(statements: Block, depth: number, newLabel: () => string): string[] {
  return statements.flatMap((statement) => {
    if (statement.kind === "lines") return statement.lines;
    const [first, second] = statement.arms.map((arm) =>
      printBlock(arm, depth + 1, newLabel).map((line) => `  ${line}`),
    );
    const [middle, end] = [newLabel(), newLabel()];
    if (statement.kind === "if") {
      return [...statement.test, `@!flag bra ${middle};`, ...first, `bra ${end};`, `${middle}:`, ...second, `${end}:`];
    }
    const trips = `trips${depth}`;
    return [
      `and.b32 ${trips}, ${statement.count}, 3;`,
      `${middle}:`,
      ...first,
      ...(statement.leave ? [...statement.leave, `@flag bra ${end};`] : []),
      `sub.s32 ${trips}, ${trips}, 1; setp.ge.s32 flag, ${trips}, 0;`,
      `@flag bra ${middle};`,
      `${end}:`,
    ];
  });
}

function printKernel(kernel: RandomKernel): string {
  let labels = 0;
  const lines = [
    ...declarations(kernel),
    ...prologue(kernel),
    ...printBlock(kernel.body, 0, () => `L${labels++}`),
    `st.global.u32 [privateBase+${PRIVATE_BYTES}], checksum;`,
  ];
  const body = lines.map((line) => `  ${line}\n`).join("");
  return `.visible .entry ${kernel.name}(.param .u64 inputs, .param .u64 outputs) {\n${body}}\n`;
}

/** One module with an entry for each kernel. */
export function printModule(kernels: readonly RandomKernel[]): string {
  return headerOf(MODERN) + kernels.map(printKernel).join("");
}
