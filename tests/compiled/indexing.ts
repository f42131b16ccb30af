// Kernels that compute on thread indices, as the compiled engine does with scalars. They race, wrap and sometimes fault:
// the two engines share one order, so even that must come out the same.

import { kernel } from "../emulator/support.ts";
import type { Random } from "../support/random-kernels/random.ts";

const BLOCKS = [[32], [64], [48], [100], [16, 3], [16, 4], [8, 2, 4], [3, 11], [32, 3], [1, 64], [7]];
const SPECIALS = ["%tid.x", "%tid.x", "%tid.y", "%tid.z", "%laneid", "%ctaid.x", "%ntid.x", "%nctaid.x", "%warpid"];
const CONSTANTS = [0, 1, 2, 3, 4, 5, 7, 8, 16, 31, 32, 96, 255, -1, -4, -16, -32, 0x7fff_fff0, 0x8000_0000, 0xffff];
const BINARY = ["add.s32", "add.s32", "sub.s32", "mul.lo.s32", "and.b32", "or.b32", "xor.b32", "min.s32", "max.u32"];
const BY_CONSTANT = ["shl.b32", "shr.u32", "shr.s32", "div.u32", "div.s32", "rem.u32", "rem.s32"];
const RELATIONS = ["eq", "ne", "lt", "le", "gt", "ge"];
/** By how many bytes they move. `V` stands for a register. */
const ACCESSES: [size: number, type: string, operand: string][] = [
  [1, "u8", "V"],
  [2, "s16", "V"],
  [4, "u32", "V"],
  [4, "u32", "V"],
  [8, "v2.u32", "{V, %r14}"],
  [16, "v4.u32", "{%r13, V, %r14, %r12}"],
];
const REDUCTIONS = ["add.u32", "add.u32", "add.f32", "min.s32", "max.u32", "xor.b32", "inc.u32"];
const SPACES = { ".global": "%out", ".shared": "%d6", ".local": "%d7", "": "%d5" };

class Writer {
  private labels = 0;

  constructor(
    private readonly random: Random,
    private readonly mayCall: boolean,
  ) {}

  statements(count: number, depth: number): string[] {
    return Array.from({ length: count }, () => this.statement(depth));
  }

  private word = (): string => `%r${this.random.below(6)}`;
  private wide = (): string => `%d${this.random.below(3)}`;
  private flag = (): string => `%p${this.random.below(3)}`;
  private sign = (): string => this.random.pick(["s", "u"]);
  private operand = (): string => (this.random.chance(0.5) ? this.word() : String(this.random.pick(CONSTANTS)));
  private guard = (): string => (this.random.chance(0.15) ? `@${this.random.pick(["", "!"])}${this.flag()} ` : "");

  private statement(depth: number): string {
    const roll = this.random.below(100);
    if (roll < 8 && depth < 2) return this.branch(depth);
    if (roll < 12 && depth < 2) return this.loop(depth);
    if (roll < 14 && depth === 0) return "bar.sync 0;";
    if (roll < 15) return `@${this.flag()} exit;`;
    if (roll < 18 && this.mayCall)
      return `${this.guard()}call (${this.word()}), f, (${this.word()}, %out, %d5, %d6, %d7);`;
    if (roll < 35) return this.access();
    const result = this.word();
    return `${this.guard()}${this.arithmetic(result)} mad.lo.u32 %r15, %r15, 33, ${result};`;
  }

  private arithmetic(result: string): string {
    const { random, word, wide, flag, sign, operand } = this;
    const test = `setp.${random.pick(RELATIONS)}.${sign()}`;
    const seeWide = (name: string): string =>
      `mov.b64 {%r13, %r14}, ${name}; xor.b32 %r15, %r15, %r${13 + random.below(2)};`;
    const [d, p] = [wide(), flag()];
    const shuffle = `shfl.sync.${random.pick(["up", "down", "bfly", "idx"])}.b32`;
    const clamp = random.pick([31, 0, 0x181f, word()]);
    const seeFlag = `@${p} add.u32 %r15, %r15, 7;`;
    return random.pick([
      `mov.u32 ${result}, ${random.pick(SPECIALS)};`,
      `mov.u32 ${result}, ${random.pick(SPECIALS)};`,
      `${random.pick(BINARY)} ${result}, ${word()}, ${operand()};`,
      `${random.pick(BINARY)} ${result}, ${word()}, ${operand()};`,
      `${random.pick(BY_CONSTANT)} ${result}, ${word()}, ${random.pick([1, 2, 3, 4, 5, 8, 31])};`,
      `mad.lo.s32 ${result}, ${word()}, ${operand()}, ${operand()};`,
      `bfe.${sign()}32 ${result}, ${word()}, ${random.below(6)}, ${random.pick([1, 3, 16])};`,
      `selp.b32 ${result}, ${operand()}, ${operand()}, ${p};`,
      `${test}32 ${p}, ${word()}, ${operand()}; ${seeFlag}`,
      `${test}32 ${p}, ${operand()}, ${word()}; ${seeFlag}`,
      `${test}64 ${p}, ${d}, ${wide()}; ${seeFlag}`,
      `${random.pick(["and", "or", "xor"])}.pred ${p}, ${flag()}, ${flag()}; ${seeFlag}`,
      `cvt.${random.pick(["s64.s32", "u64.u32"])} ${d}, ${word()};`,
      `mul.wide.${sign()}32 ${d}, ${word()}, ${operand()}; ${random.chance(0.5) ? seeWide(d) : ""}`,
      `${random.pick(["add", "sub", "mul.lo"])}.s64 ${d}, ${wide()}, ${random.pick([wide(), "-3"])}; ${seeWide(d)}`,
      `shl.b64 ${d}, ${wide()}, ${random.pick([2, 27, 31])}; ${seeWide(d)}`,
      `activemask.b32 %r13; ${shuffle} ${result}, ${word()}, ${random.below(32)}, ${clamp}, %r13;`,
      `activemask.b32 %r13; ${shuffle} ${result}|${p}, ${word()}, ${operand()}, ${clamp}, %r13; ${seeFlag}`,
      `activemask.b32 %r13; vote.sync.${random.pick(["all", "any", "uni"])}.pred ${p}, ${flag()}, %r13; ${seeFlag}`,
    ]);
  }

  private access(): string {
    const { random } = this;
    const [size, type, operands] = random.pick(ACCESSES);
    const [space, base] = random.pick(Object.entries(SPACES));
    const value = this.word();
    const index = random.chance(0.97) ? `and.b32 %r11, ${this.word()}, 63;` : `mov.b32 %r11, ${this.word()};`;
    const address = `[%d4+${size * random.pick([0, 0, 1, 5, -1])}]`;
    const operand = operands.replace("V", value);
    const forms = [
      `ld${space}.${type} ${operand}, ${address}; xor.b32 %r15, %r15, ${value};`,
      `st${space}.${type} ${address}, ${operand};`,
    ];
    if (space !== ".local" && random.chance(0.2)) forms.push(forms[0].replace("ld", "ld.volatile"));
    if (size === 4 && space !== ".local") {
      const [reduction, old] = [random.pick(REDUCTIONS), this.word()];
      const atomic = random.chance(0.8) ? `${reduction} ${old}, ${address}` : `cas.b32 ${old}, ${address}, 0xcdcdcdcd`;
      forms.push(`red${space}.${reduction} ${address}, ${value};`);
      forms.push(`atom${space}.${atomic}, ${value}; xor.b32 %r15, %r15, ${old};`);
    }
    return `${index} mad.wide.${this.sign()}32 %d4, %r11, ${size}, ${base}; ${this.guard()}${random.pick(forms)}`;
  }

  private branch(depth: number): string {
    const label = `L${this.labels++}`;
    const [then, otherwise] = [0, 1].map(() => this.statements(this.random.below(4), depth + 1).join("\n"));
    return `@${this.flag()} bra ${label}a;\n${then}\nbra ${label}b;\n${label}a:\n${otherwise}\n${label}b:`;
  }

  private loop(depth: number): string {
    const [label, counter] = [`L${this.labels++}`, `%r${8 + depth}`];
    const body = this.statements(1 + this.random.below(4), depth + 1).join("\n");
    const repeat = `sub.s32 ${counter}, ${counter}, 1; setp.ge.s32 %p7, ${counter}, 0; @%p7 bra ${label};`;
    return `and.b32 ${counter}, ${this.operand()}, 3;\n${label}:\n${body}\n${repeat}`;
  }
}

/** Gives the registers that statements work on their first values. */
function prologue(random: Random): string[] {
  return [
    ...[0, 1, 2, 3, 4, 5].map((index) => `mov.u32 %r${index}, ${random.pick(SPECIALS)};`),
    ...[0, 1, 2].map(
      (index) => `cvt.u64.u32 %d${index}, %r${index}; setp.lt.u32 %p${index}, %r${index}, ${1 + random.below(20)};`,
    ),
  ];
}

function randomFunction(random: Random): string {
  return [
    ".func (.reg .b32 y) f(.reg .b32 x, .reg .b64 %out, .reg .b64 %d5, .reg .b64 %d6, .reg .b64 %d7) {",
    ".reg .pred %p<8>; .reg .b32 %r<16>; .reg .b64 %d<5>;",
    ...prologue(random),
    "mov.u32 %r0, x; mov.u32 y, x; @%p1 ret;",
    ...new Writer(random, false).statements(4, 1),
    "add.u32 y, %r15, %r0; }",
  ].join("\n");
}

export function randomIndexing(random: Random) {
  const generic = random.pick(["mov.b64 %d5, %out;", "cvta.shared.u64 %d5, %d6;", "cvta.local.u64 %d5, %d7;"]);
  const body = [
    ".shared .align 16 .b8 tile[1200]; .local .align 16 .b8 own[1200];",
    `mov.u64 %d6, tile+16; mov.u64 %d7, own+16; add.u64 %out, %out, 16; ${generic}`,
    ...prologue(random),
    ...new Writer(random, true).statements(20, 0),
    "mov.u32 %r13, %warpid; mov.u32 %r14, %laneid; mad.lo.u32 %r13, %r13, 32, %r14; mov.u32 %r14, %ctaid.x;",
    "mad.lo.u32 %r13, %r14, 128, %r13; mad.wide.u32 %d4, %r13, 4, %out; st.global.u32 [%d4+4096], %r15;",
  ];
  const target = random.pick(["sm_90", "sm_90", "sm_60"]);
  const ptx = kernel(body.join("\n"), { target, declarations: randomFunction(random) });
  return { ptx, grid: random.pick([1, 2, 9]), block: random.pick(BLOCKS) };
}
