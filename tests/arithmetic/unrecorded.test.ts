// Arithmetic that no GPU at hand can run, against values worked out from the manual.

import { createContext } from "@ptxkit/api";
import { test } from "uvu";
import * as assert from "uvu/assert";

/** Runs PTX on one thread and returns the 64 bits of `d`. */
function evaluate(header, body, arch) {
  const ptx = `${header}
.entry k(.param .u64 out) {
.reg .b64 address, d, a, b; .reg .b32 x, y; .reg .b16 h, g; .reg .b8 n;
mov.b32 y, 0;
${body}
ld.param.u64 address, [out]; st.global.b64 [address], d;
}`;
  const context = createContext({ backend: "emulator", arch });
  const result = new BigUint64Array(1);
  try {
    context.loadModule(ptx).getFunction("k").run(1, 1, result);
  } finally {
    context.dispose();
  }
  return result[0];
}

const bitsOf = (value) => new BigUint64Array(new Float64Array([value]).buffer)[0];
const inWord = (body) => `${body} mov.b64 d, {x, y};`;

const MAPPED = ".version 1.4\n.target sm_10, map_f64_to_f32";
const SM_13 = ".version 1.4\n.target sm_13";
const SM_100 = ".version 8.8\n.target sm_100a\n.address_size 64";

test("a device without an f64 unit computes doubles as floats", () => {
  const single = Math.fround;
  for (const arch of ["sm_10", "sm_12"]) {
    assert.is(evaluate(MAPPED, "add.f64 d, 0.1, 0.2;", arch), bitsOf(single(single(0.1) + single(0.2))));
    assert.is(evaluate(MAPPED, "div.rn.f64 d, 1.0, 3.0;", arch), bitsOf(single(1 / 3)));
    assert.is(evaluate(MAPPED, "mul.f64 d, 1e30, 1e30;", arch), bitsOf(Number.POSITIVE_INFINITY));
    assert.is(evaluate(MAPPED, "mul.f64 d, 1e-20, 1e-20;", arch), 0n);
    assert.is(evaluate(MAPPED, "cvt.rn.f64.s32 d, 16777217;", arch), bitsOf(16777216));
    assert.is(evaluate(MAPPED, inWord("cvt.rzi.s32.f64 x, 16777217.0;"), arch), 16777216n);
    assert.is(evaluate(MAPPED, inWord("set.eq.u32.f64 x, 1.0, 1.000000001;"), arch), 0xffffffffn);
  }
  assert.is(evaluate(SM_13, "add.f64 d, 0.1, 0.2;", "sm_13"), bitsOf(0.1 + 0.2));
});

test("cvt of sm_1x flushes next to a 64-bit type only from PTX 1.5 on", () => {
  const body = "cvt.f64.f32 d, 0f00000001;";
  assert.is(evaluate(SM_13, body), bitsOf(2 ** -149));
  assert.is(evaluate(".version 1.5\n.target sm_13", body), 0n);
});

test("the pair, mixed and three-source forms of sm_100 run", () => {
  const pairs = "mov.b64 a, 0x400000003f800000; mov.b64 b, 0x3f80000033000000;";
  assert.is(evaluate(SM_100, `${pairs} add.rp.f32x2 d, a, b;`), 0x40400000_3f800001n);
  assert.is(evaluate(SM_100, inWord("mov.b16 h, 0x4000; fma.rn.f32.f16 x, h, h, 1.0;")), 0x40a00000n);
  assert.is(evaluate(SM_100, inWord("mov.b16 h, 0x4000; sub.f32.bf16 x, h, 0.5;")), 0x3fc00000n);
  assert.is(evaluate(SM_100, inWord("max.abs.f32 x, 1.0, -4.0, 2.0;")), 0x40800000n);
  assert.is(evaluate(SM_100, inWord("cvt.rn.satfinite.tf32.f32 x, 0f7f7fffff;")), 0x7f7fe000n);
});

test("the 4-bit and 6-bit floats of sm_100 round, saturate and widen", () => {
  const narrow = (type, a, b) => evaluate(SM_100, `cvt.rn.satfinite.${type}.f32 h, ${a}, ${b}; cvt.u64.u16 d, h;`);
  assert.is(narrow("e2m3x2", "-100.0", "0.1875"), 0x3f02n);
  assert.is(narrow("e3m2x2", "0f7fffffff", "1.0"), 0x1f0cn);
  // 5 lies halfway between 4 and 6, and 0.5 is the one subnormal.
  const roundTrip = "cvt.rn.satfinite.e2m1x2.f32 n, 5.0, -0.6; cvt.rn.f16x2.e2m1x2 x, n;";
  assert.is(evaluate(SM_100, inWord(roundTrip)), 0x4400b800n);
});

test("a conversion that the emulator lacks is refused by name", () => {
  assert.throws(
    () => evaluate(SM_100, "cvt.rz.ue8m0x2.f32 h, x, y;"),
    (error) => error.code === "CUDA_ERROR_NOT_SUPPORTED" && error.message.includes("ue8m0x2"),
  );
});

test.run();
