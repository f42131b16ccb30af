// The Wasm instructions that the compiled engine emits. Each takes the code of its operands.

import { type Callee, type Code, Label, type Local, Structure, signed, unsigned, type ValueType } from "./code.ts";

export const SIMD_PREFIX = 0xfd;
const NO_RESULT = 0x40;
const ELSE = 0x05;

export type Instruction = (...operands: Code[]) => Code;

function plain(opcode: Code): Instruction {
  return (...operands) => [operands, opcode];
}

function simd(opcode: number): number[] {
  return [SIMD_PREFIX, ...unsigned(opcode)];
}

function bytesOf(word: number): number[] {
  return [word & 0xff, (word >> 8) & 0xff, (word >> 16) & 0xff, word >>> 24];
}

/** Alignment is only a hint, so none is promised. */
function load(opcode: Code): (address: Code, offset?: number) => Code {
  return (address, offset = 0) => [address, opcode, 0, unsigned(offset)];
}

function store(opcode: Code): (address: Code, offset: number, value: Code) => Code {
  return (address, offset, value) => [address, value, opcode, 0, unsigned(offset)];
}

function laneAccess(opcode: number): (address: Code, offset: number, vector: Code, lane: number) => Code {
  const access = store(simd(opcode));
  return (address, offset, vector, lane) => [access(address, offset, vector), lane];
}

function extractLane(opcode: number): (vector: Code, lane: number) => Code {
  return (vector, lane) => [vector, simd(opcode), lane];
}

function replaceLane(opcode: number): (vector: Code, lane: number, value: Code) => Code {
  return (vector, lane, value) => [vector, value, simd(opcode), lane];
}

export const i32 = {
  const: (value: number): Code => [0x41, signed(value)],
  load: load(0x28),
  load8: load(0x2d),
  load16: load(0x2f),
  store: store(0x36),
  store8: store(0x3a),
  store16: store(0x3b),
  eqz: plain(0x45),
  eq: plain(0x46),
  ne: plain(0x47),
  ltS: plain(0x48),
  ltU: plain(0x49),
  leS: plain(0x4c),
  leU: plain(0x4d),
  clz: plain(0x67),
  ctz: plain(0x68),
  add: plain(0x6a),
  sub: plain(0x6b),
  mul: plain(0x6c),
  divU: plain(0x6e),
  and: plain(0x71),
  or: plain(0x72),
  xor: plain(0x73),
  shl: plain(0x74),
  shrS: plain(0x75),
  shrU: plain(0x76),
  wrap: plain(0xa7),
};

export const i64 = {
  /** Of a signed 32-bit number. */
  const: (value: number): Code => [0x42, signed(value)],
  add: plain(0x7c),
  sub: plain(0x7d),
  mul: plain(0x7e),
  or: plain(0x84),
  shl: plain(0x86),
  shrU: plain(0x88),
  extendS: plain(0xac),
  extendU: plain(0xad),
};

export const v128 = {
  const: (words: readonly number[]): Code => [simd(12), words.map(bytesOf)],
  load: load(simd(0)),
  load16x4: load(simd(4)),
  load32Splat: load(simd(9)),
  load64Splat: load(simd(10)),
  load32Zero: load(simd(92)),
  load64Zero: load(simd(93)),
  store: store(simd(11)),
  /** By the size of the lane in bytes. */
  loadLane: { 1: laneAccess(84), 2: laneAccess(85), 4: laneAccess(86), 8: laneAccess(87) },
  storeLane: { 1: laneAccess(88), 2: laneAccess(89), 4: laneAccess(90), 8: laneAccess(91) },
  shuffle: (a: Code, b: Code, bytes: Code): Code => [a, b, simd(13), bytes],
  and: plain(simd(78)),
  andNot: plain(simd(79)),
  or: plain(simd(80)),
  xor: plain(simd(81)),
  bitselect: plain(simd(82)),
  anyTrue: plain(simd(83)),
};

export const i16x8 = { extendLowU: plain(simd(137)) };

export const i32x4 = {
  splat: plain(simd(17)),
  extractLane: extractLane(27),
  replaceLane: replaceLane(28),
  /** Words 0 to 3 are those of `a`, and 4 to 7 those of `b`. */
  shuffle(a: Code, b: Code, words: readonly number[]): Code {
    const bytes = words.map((word) => [4 * word, 4 * word + 1, 4 * word + 2, 4 * word + 3]);
    return v128.shuffle(a, b, bytes);
  },
  bitmask: plain(simd(164)),
  extendLowU: plain(simd(169)),
  shl: plain(simd(171)),
  add: plain(simd(174)),
  mul: plain(simd(181)),
  eq: plain(simd(55)),
  gtS: plain(simd(59)),
  minU: plain(simd(183)),
};

export const i64x2 = { splat: plain(simd(18)), extractLane: extractLane(29), replaceLane: replaceLane(30) };

export const f32x4 = {
  abs: plain(simd(224)),
  neg: plain(simd(225)),
  sqrt: plain(simd(227)),
  add: plain(simd(228)),
  sub: plain(simd(229)),
  mul: plain(simd(230)),
  div: plain(simd(231)),
  relaxedMadd: plain(simd(261)),
};

export const UNREACHABLE: Code = 0x00;
export const drop = plain(0x1a);
export const returnWith = plain(0x0f);
/** The first operand if the third is not zero, else the second. */
export const select = plain(0x1b);

export function get(local: Local): Code {
  return [0x20, local];
}

export function set(local: Local, value: Code): Code {
  return [value, 0x21, local];
}

export function call(callee: Callee, ...operands: Code[]): Code {
  return [operands, 0x10, callee];
}

export function block(label: Label, body: Code, result?: ValueType): Code {
  return new Structure([0x02, result ?? NO_RESULT], label, body);
}

export function loop(label: Label, body: Code): Code {
  return new Structure([0x03, NO_RESULT], label, body);
}

export function when(condition: Code, then: Code, otherwise?: Code, result?: ValueType): Code {
  const body = otherwise === undefined ? then : [then, ELSE, otherwise];
  return [condition, new Structure([0x04, result ?? NO_RESULT], new Label(), body)];
}

export function branch(label: Label): Code {
  return [0x0c, label];
}

export function branchIf(condition: Code, label: Label): Code {
  return [condition, 0x0d, label];
}

export function branchTable(index: Code, labels: readonly Label[], otherwise: Label): Code {
  return [index, 0x0e, unsigned(labels.length), labels, otherwise];
}

export function splatConstant(value: number): Code {
  return v128.const([value, value, value, value]);
}

export function not(bits: Code): Code {
  return i32.xor(bits, i32.const(-1));
}

export function joinWords(low: Code, high: Code): Code {
  return i64.or(i64.extendU(low), i64.shl(i64.extendU(high), i64.const(32)));
}

export function highWord(wide: Code): Code {
  return i32.wrap(i64.shrU(wide, i64.const(32)));
}
