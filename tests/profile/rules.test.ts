// Each expectation is worked from the rules in docs/profiler.md, for one warp and one access.

import { test } from "uvu";
import * as assert from "uvu/assert";
import { createContext } from "../../packages/api/src/index.ts";

const MODELS = ["sm_10", "sm_13", "sm_20", "sm_90"];
const IDLE = -1;
const context = createContext({ backend: "emulator" });

/** The counters of an instruction's line under each model, when lane n's address is `byteOffset(n)`. */
function count(instruction, byteOffset) {
  const ptx = `.version 7.0 .target sm_70 .address_size 64
    .entry probe(.param .u64 buffer, .param .u64 offsets) {
      .shared .align 16 .b8 tile[16384]; .reg .b32 %lane, %offset, %v<4>; .reg .b64 %at, %wide; .reg .pred %on;
      mov.u32 %lane, %tid.x; ld.param.u64 %at, [offsets]; mad.wide.u32 %at, %lane, 4, %at; ld.u32 %offset, [%at];
      ${instruction.includes("shared") ? "mov.u64 %at, tile" : "ld.param.u64 %at, [buffer]"};
      mad.wide.s32 %at, %offset, 1, %at; setp.ge.s32 %on, %offset, 0;
      @%on ${instruction}; }`;
  const offsets = Int32Array.from({ length: 32 }, (_, lane) => byteOffset(lane));
  const kernel = context.loadModule(ptx).getFunction();
  const { profiles } = kernel.launch({ grid: 1, block: 32, profile: MODELS }, [new Uint8Array(16384), offsets]);
  return profiles.map(({ lines }) => lines.at(-1));
}

function load(space, size) {
  if (size === 16) return `ld.${space}.v4.b32 {%v0, %v1, %v2, %v3}, [%at]`;
  return size === 8 ? `ld.${space}.b64 %wide, [%at]` : `ld.${space}.u${8 * size} %v0, [%at]`;
}

// Transactions, then bytes transferred, for sm_10, sm_13, sm_20 and sm_90.
const GLOBAL = [
  ["words in order", 4, (n) => 4 * n, [2, 2, 1, 4], [128, 128, 128, 128]],
  ["words reversed", 4, (n) => 4 * (31 - n), [32, 2, 1, 4], [1024, 128, 128, 128]],
  // On sm_13: bytes 4-67 need a whole segment; 68-127 its upper half; and 128-131 a quarter of the next.
  ["words shifted by one", 4, (n) => 4 * n + 4, [32, 3, 2, 5], [1024, 224, 256, 160]],
  ["words shifted by a half-warp", 4, (n) => 4 * n + 64, [2, 2, 2, 4], [128, 128, 256, 128]],
  ["every second word", 4, (n) => 8 * n, [32, 2, 2, 8], [1024, 256, 256, 256]],
  ["a line for each lane", 4, (n) => 128 * n, [32, 32, 32, 32], [1024, 1024, 4096, 1024]],
  ["one word for all", 4, () => 0, [32, 2, 1, 1], [1024, 64, 128, 32]],
  ["words in order with idle lanes", 4, (n) => (n % 3 ? IDLE : 4 * n), [2, 2, 1, 4], [128, 128, 128, 128]],
  ["four lanes in order", 4, (n) => (n < 4 ? 4 * n : IDLE), [1, 1, 1, 1], [64, 32, 128, 32]],
  ["bytes in order", 1, (n) => n, [32, 2, 1, 1], [1024, 64, 128, 32]],
  ["every fourth byte", 1, (n) => 4 * n, [32, 4, 1, 4], [1024, 128, 128, 128]],
  ["shorts in order", 2, (n) => 2 * n, [32, 2, 1, 2], [1024, 64, 128, 64]],
  ["every fourth short", 2, (n) => 8 * n, [32, 4, 2, 8], [1024, 256, 256, 256]],
  ["doubles in order", 8, (n) => 8 * n, [2, 2, 2, 8], [256, 256, 256, 256]],
  ["one double for all", 8, () => 0, [32, 2, 2, 1], [1024, 64, 256, 32]],
  ["quads in order", 16, (n) => 16 * n, [4, 4, 4, 16], [512, 512, 512, 512]],
  ["one quad for all", 16, () => 0, [32, 2, 4, 1], [1024, 64, 512, 32]],
];

for (const [name, size, offset, transactions, bytes] of GLOBAL) {
  test(`global memory: ${name}`, () => {
    const counted = count(load("global", size), offset);
    assert.equal(
      counted.map((line) => line.globalTransactions),
      transactions,
    );
    assert.equal(
      counted.map((line) => line.globalBytesTransferred),
      bytes,
    );
  });
}

test("bytes that several lanes share are used once", () => {
  const counted = count(load("global", 4), (n) => 4 * (n % 2));
  assert.equal(
    counted.map((line) => line.globalBytesUsed),
    [128, 16, 8, 8],
  );
  assert.equal(
    counted.map((line) => line.globalBytesWasted),
    [896, 48, 120, 24],
  );
});

test("on sm_20, a load that is cached only in L2 moves 32 bytes at a time", () => {
  const [, , fermi] = count("ld.global.cg.u32 %v0, [%at]", (n) => 4 * n + 4);
  assert.equal([fermi.globalTransactions, fermi.globalBytesTransferred], [5, 160]);
});

// Passes, then conflicts, for 16 banks, for sm_20 and for sm_90.
const SHARED = [
  ["words in order", 4, (n) => 4 * n, [2, 1, 1], [0, 0, 0]],
  ["an odd stride", 4, (n) => 12 * n, [2, 1, 1], [0, 0, 0]],
  ["a stride of two", 4, (n) => 8 * n, [4, 2, 2], [2, 1, 1]],
  ["a stride of sixteen", 4, (n) => 64 * n, [32, 16, 16], [30, 15, 15]],
  ["a column of 32 words a row", 4, (n) => 128 * n, [32, 32, 32], [30, 31, 31]],
  ["the same, padded", 4, (n) => 132 * n, [2, 1, 1], [0, 0, 0]],
  ["one word for all", 4, () => 0, [2, 1, 1], [0, 0, 0]],
  ["two words, each for half of the lanes", 4, (n) => 4 * (n % 2), [4, 1, 1], [2, 0, 0]],
  ["half-warps a row apart", 4, (n) => 4 * (n % 16) + 128 * (n >> 4), [2, 2, 2], [0, 1, 1]],
  ["bytes in order", 1, (n) => n, [8, 1, 1], [6, 0, 0]],
  ["shorts in order", 2, (n) => 2 * n, [4, 1, 1], [2, 0, 0]],
  ["doubles in order", 8, (n) => 8 * n, [8, 2, 2], [4, 0, 0]],
  ["quads in order", 16, (n) => 16 * n, [32, 8, 4], [24, 4, 0]],
];

for (const [name, size, offset, passes, conflicts] of SHARED) {
  test(`shared memory: ${name}`, () => {
    const [g80, gt200, ...later] = count(load("shared", size), offset);
    assert.equal(g80, gt200);
    assert.equal(
      [g80, ...later].map((line) => line.sharedPasses),
      passes,
    );
    assert.equal(
      [g80, ...later].map((line) => line.bankConflicts),
      conflicts,
    );
  });
}

test.run();
