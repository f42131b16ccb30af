// The driver's system calls take 64-bit pointers. A 32-bit module calls these stand-ins, which take 32-bit ones.

import type { CheckedFunction, Variable } from "@ptxkit/parser";
import { PREFIX } from "../editing.ts";
import { hex, oneLine, type Widening, widenGeneric, widenGlobal } from "./widen.ts";

/** As many arguments as the driver's printf takes. */
const MOST_ARGUMENTS = 32;

/** Twice the driver's default heap, since sizes are rounded up to powers of two. */
export const HEAP_BYTES = 16 * 2 ** 20;
/** The heap starts with the head of a free list for each size, then the count of bytes handed out. All start as 0. */
export const HEAP_HEADER_BYTES = 512;
const HEAP_USED = 256;

export interface SystemCallContext extends Widening {
  /** The 32-bit address of the module's heap. */
  readonly heap: number;
}

const isCharacter = (predicate: string, characters: string): string =>
  [...characters]
    .map((character, index) => {
      const code = character.charCodeAt(0);
      return index === 0
        ? `setp.eq.u32 ${predicate}, c, ${code};`
        : `setp.eq.or.u32 ${predicate}, c, ${code}, ${predicate};`;
    })
    .join(" ");

/** Walks the format, and copies each argument to a list in which pointers, `long` and `size_t` have 64 bits. */
const vprintf = (context: SystemCallContext): string => `
  .extern .func (.param .b32 count) vprintf(.param .b64 format, .param .b64 list);
  .func (.param .b32 count32) ${PREFIX}vprintf(.param .b32 format32, .param .b32 list32) {
    .local .align 8 .b8 list64[${8 * MOST_ARGUMENTS}];
    .reg .u32 c, word, from, longs, size, taken;
    .reg .u64 format64, cursor, source, to, value, start;
    .reg .pred p, isStar;
    ld.param.b32 word, [format32];
    ${widenGeneric("format64", "word", context)}
    setp.eq.u32 p, word, 0;
    @p mov.u64 format64, 0;
    mov.u64 start, list64;
    cvta.local.u64 start, start;
    @p bra print;
    ld.param.b32 from, [list32];
    mov.u64 cursor, format64;
    mov.u64 to, start;
    mov.u32 taken, 0;
  text:
    ld.u8 c, [cursor];
    add.u64 cursor, cursor, 1;
    setp.eq.u32 p, c, 0;
    @p bra print;
    ${isCharacter("p", "%")}
    @!p bra text;
    mov.u32 longs, 0;
  conversion:
    ld.u8 c, [cursor];
    add.u64 cursor, cursor, 1;
    setp.eq.u32 p, c, 0;
    setp.eq.or.u32 p, taken, ${MOST_ARGUMENTS}, p;
    @p bra print;
    ${isCharacter("p", "%")}
    @p bra text;
    ${isCharacter("p", "lzt")}
    @p add.u32 longs, longs, 1;
    @p bra conversion;
    ${isCharacter("p", "#0123456789+-. h")}
    @p bra conversion;

    // A double and a long long have 8 bytes on both sides.
    add.u32 taken, taken, 1;
    ${isCharacter("isStar", "*")}
    ${isCharacter("p", "aAeEfFgG")}
    setp.ge.or.u32 p, longs, 2, p;
    selp.u32 size, 8, 4, p;
    @p add.u32 from, from, 7;
    @p and.b32 from, from, -8;
    ${widenGeneric("source", "from", context)}
    add.u32 from, from, size;
    @p ld.u64 value, [source];
    @p bra store64;
    ld.u32 word, [source];
    cvt.u64.u32 value, word;
    ${isCharacter("p", "di")}
    @p cvt.s64.s32 value, word;
    ${isCharacter("p", "s")}
    @p bra string;
    ${isCharacter("p", "pn")}
    setp.ne.or.u32 p, longs, 0, p;
    @p bra store64;
    st.u32 [to], word;
    add.u64 to, to, 4;
    @isStar bra conversion;
    bra text;
  string:
    setp.eq.u32 p, word, 0;
    @p bra store64;
    ${widenGeneric("value", "word", context)}
  store64:
    add.u64 to, to, 7;
    and.b64 to, to, -8;
    st.u64 [to], value;
    add.u64 to, to, 8;
    bra text;
  print:
    {
      .param .b64 a; .param .b64 b; .param .b32 r;
      st.param.b64 [a], format64;
      st.param.b64 [b], start;
      call (r), vprintf, (a, b);
      ld.param.b32 word, [r];
    }
    st.param.b32 [count32], word;
    ret;
  }`;

const assertfail = (context: SystemCallContext): string => {
  const passString = (name: string) => `
    ld.param.b32 word, [${name}32];
    ${widenGeneric("wide", "word", context)}
    st.param.b64 [${name}64], wide;`;
  return `
  .extern .func __assertfail(
    .param .b64 message, .param .b64 file, .param .b32 line, .param .b64 name, .param .b64 size
  );
  .func ${PREFIX}__assertfail(
    .param .b32 message32, .param .b32 file32, .param .b32 line32, .param .b32 name32, .param .b32 size32
  ) {
    .reg .u32 word; .reg .u64 wide;
    .param .b64 message64; .param .b64 file64; .param .b32 line64; .param .b64 name64; .param .b64 size64;
    ${["message", "file", "name"].map(passString).join("")}
    ld.param.b32 word, [line32];
    st.param.b32 [line64], word;
    ld.param.b32 word, [size32];
    cvt.u64.u32 wide, word;
    st.param.b64 [size64], wide;
    call __assertfail, (message64, file64, line64, name64, size64);
    ret;
  }`;
};

// The driver's heap lies outside the window, so the module gets one of its own. Before each block are 16 bytes that
// end with the next free block and the power of two. A list's head counts its changes beside its first block, so
// that a compare-and-swap fails when the same block has come back meanwhile.

const malloc = (context: SystemCallContext): string => `
  .func (.param .b32 result32) ${PREFIX}malloc(.param .b32 size32) {
    .reg .u32 size, power, block, next, changes;
    .reg .u64 heap, head, before, after, wide, bytes;
    .reg .pred p;
    ld.param.b32 size, [size32];
    setp.gt.u32 p, size, ${HEAP_BYTES};
    @p bra fail;
    add.u32 power, size, 15;
    clz.b32 power, power;
    sub.u32 power, 32, power;
    mov.u32 block, ${hex(context.heap)};
    ${widenGlobal("heap", "block", context)}
    mad.wide.u32 head, power, 8, heap;
  reuse:
    ld.volatile.global.u64 before, [head];
    mov.b64 {block, changes}, before;
    setp.eq.u32 p, block, 0;
    @p bra fresh;
    ${widenGlobal("wide", "block", context)}
    membar.gl;
    ld.volatile.global.u32 next, [wide+-8];
    add.u32 changes, changes, 1;
    mov.b64 after, {next, changes};
    atom.global.cas.b64 after, [head], before, after;
    setp.ne.u64 p, after, before;
    @p bra reuse;
    bra done;
  fresh:
    // Looking first keeps one request that is too large from using up the heap.
    shl.b64 bytes, 1, power;
    ld.volatile.global.u64 before, [heap+${HEAP_USED}];
    add.u64 after, before, bytes;
    setp.gt.u64 p, after, ${HEAP_BYTES};
    @p bra fail;
    atom.global.add.u64 before, [heap+${HEAP_USED}], bytes;
    add.u64 after, before, bytes;
    setp.gt.u64 p, after, ${HEAP_BYTES};
    @p bra fail;
    add.u64 wide, heap, before;
    add.u64 wide, wide, ${HEAP_HEADER_BYTES + 16};
    st.volatile.global.u32 [wide+-4], power;
    cvt.u32.u64 block, wide;
    bra done;
  fail:
    mov.u32 block, 0;
  done:
    st.param.b32 [result32], block;
    ret;
  }`;

const free = (context: SystemCallContext): string => `
  .func ${PREFIX}free(.param .b32 block32) {
    .reg .u32 power, block, next, changes;
    .reg .u64 head, before, after, wide;
    .reg .pred p;
    ld.param.b32 block, [block32];
    setp.eq.u32 p, block, 0;
    @p ret;
    ${widenGlobal("wide", "block", context)}
    ld.volatile.global.u32 power, [wide+-4];
    mad.lo.u32 next, power, 8, ${hex(context.heap)};
    ${widenGlobal("head", "next", context)}
  again:
    ld.volatile.global.u64 before, [head];
    mov.b64 {next, changes}, before;
    st.volatile.global.u32 [wide+-8], next;
    membar.gl;
    add.u32 changes, changes, 1;
    mov.b64 after, {block, changes};
    atom.global.cas.b64 after, [head], before, after;
    setp.ne.u64 p, after, before;
    @p bra again;
    ret;
  }`;

const STAND_INS = new Map(Object.entries({ vprintf, __assertfail: assertfail, malloc, free }));

/** Whether this is a system call that has a stand-in. */
export function standsIn(symbol: CheckedFunction | Variable): boolean {
  return symbol.kind === "function" && !symbol.body && STAND_INS.has(symbol.name);
}

export function needsHeap(callee: CheckedFunction): boolean {
  return standsIn(callee) && (callee.name === "malloc" || callee.name === "free");
}

/** A word that is no mnemonic, directive or system call, and has no prefix yet. */
const LOCAL_NAME = /(?<![.\w])(?!(?:bra|call|ret|vprintf)\b)[a-z]\w*(?![.\w])/g;

/** The PTX that replaces a system call's declaration. It defines the function `PREFIX + name`. */
export function standIn(name: string, context: SystemCallContext): string {
  // The driver's compiler can crash on a module whose names these hide.
  return oneLine(STAND_INS.get(name)?.(context) ?? "").replace(LOCAL_NAME, `${PREFIX}$&_`);
}
