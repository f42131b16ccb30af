import fc from "fast-check";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import * as api from "../../packages/api/src/index.ts";
import { scalar } from "../../packages/api/src/values/scalars.ts";
import { entry, HEADER } from "../contract/kernels.ts";
import { holds, refuses } from "../contract/support.ts";
import { record } from "./recorder.ts";

const { In, InOut, Out, f32, struct } = api;
const test = suite("argument packing");
const SEEDED = { seed: 2007, numRuns: 150 };

function load(parameters, body = "") {
  const { backend, context } = record();
  const kernel = context.loadModule(HEADER + entry("k", parameters, body)).getFunction();
  const pack = (...args) => {
    kernel.run(1, 1, ...args);
    return backend.request.parameters.toString("hex");
  };
  return { backend, context, kernel, pack };
}

const littleEndian = (value, size) =>
  Array.from({ length: size }, (_, at) => Number((BigInt(value) >> BigInt(8 * at)) & 0xffn));

const roundUp = (bytes, alignment) => [
  ...bytes,
  ...Array((alignment - (bytes.length % alignment)) % alignment).fill(0),
];

/** Items with `bytes` and `alignment`, one after another as C places them. */
const place = (items) => items.reduce((bytes, item) => [...roundUp(bytes, item.alignment), ...item.bytes], []);

const widths = fc.constantFrom(8, 16, 32, 64);

const bareInteger = fc.tuple(widths, fc.constantFrom("u", "s"), fc.boolean()).chain(([bits, sign, asNumber]) =>
  fc.bigInt(-(2n ** BigInt(bits - 1)), 2n ** BigInt(bits) - 1n).map((value) => ({
    type: `.${sign}${bits}`,
    value: asNumber && Number.isSafeInteger(Number(value)) ? Number(value) : value,
    bytes: littleEndian(value, bits / 8),
    alignment: bits / 8,
  })),
);

const bareFloat = fc
  .tuple(fc.constantFrom(Float32Array, Float64Array), fc.double({ noNaN: true }))
  .map(([Type, value]) => ({
    type: `.f${8 * Type.BYTES_PER_ELEMENT}`,
    value,
    bytes: [...new Uint8Array(Type.of(value).buffer)],
    alignment: Type.BYTES_PER_ELEMENT,
  }));

const { aggregate } = fc.letrec((tie) => ({
  field: fc.oneof(
    { maxDepth: 3 },
    widths.chain((bits) =>
      fc.bigInt(0n, 2n ** BigInt(bits) - 1n).map((value) => ({
        value: scalar(`u${bits}`, value),
        bytes: littleEndian(value, bits / 8),
        alignment: bits / 8,
      })),
    ),
    fc.constantFrom(
      { value: null, bytes: littleEndian(0, 8), alignment: 8 },
      { value: api.short3(1, 2, 3), bytes: [1, 0, 2, 0, 3, 0], alignment: 2 },
      { value: api.uchar4(1, 2, 3, 4), bytes: [1, 2, 3, 4], alignment: 4 },
      { value: api.longlong2(1, -1), bytes: [...littleEndian(1, 8), ...littleEndian(-1, 8)], alignment: 16 },
    ),
    tie("aggregate"),
  ),
  aggregate: fc.array(tie("field"), { minLength: 1, maxLength: 4 }).map((fields) => {
    const alignment = Math.max(...fields.map((field) => field.alignment));
    const value = struct(Object.fromEntries(fields.map((field, index) => [`field${index}`, field.value])));
    return { value, bytes: roundUp(place(fields), alignment), alignment };
  }),
}));

test("any list of integers, floats and nested structs lies as in C", () => {
  const declare = ({ type, alignment, bytes }, index) =>
    type ? `.param ${type} p${index}` : `.param .align ${alignment} .b8 p${index}[${bytes.length}]`;
  const property = fc.property(fc.array(fc.oneof(bareInteger, bareFloat, aggregate), { maxLength: 6 }), (items) => {
    const { pack } = load(items.map(declare).join(", "));
    assert.is(pack(...items.map(({ value }) => value)), Buffer.from(place(items)).toString("hex"));
  });
  fc.assert(property, SEEDED);
});

test("any value at all is packed or refused with a CudaException", () => {
  const kernels = [".u8 p", ".u64 p", ".b32 p", ".f64 p", ".align 4 .b8 p[8]"].map((type) => load(`.param ${type}`));
  const anything = fc.anything({
    withBigInt: true,
    withTypedArray: true,
    withSparseArray: true,
    withNullPrototype: true,
  });
  const wrappers = [(value) => value, In, (value) => InOut(value, "s16"), struct, (value) => struct([value])];
  const property = fc.property(
    fc.constantFrom(...kernels),
    fc.constantFrom(...wrappers),
    anything,
    (kernel, wrap, value) => {
      try {
        kernel.pack(wrap(value));
      } catch (error) {
        assert.instance(error, api.CudaException, error.stack);
      }
      assert.is(kernel.backend.count("memory"), 0);
    },
  );
  fc.assert(property, { ...SEEDED, numRuns: 1500 });
});

test("an N-bit parameter takes -2^(N-1) to 2^N-1, and nothing beyond", () => {
  for (const bits of [8n, 16n, 32n, 64n]) {
    const { pack } = load(`.param .u${bits} n`);
    const [least, most] = [-(2n ** (bits - 1n)), 2n ** bits - 1n];
    assert.match(pack(least), /^0*80$/);
    assert.match(pack(most), /^f+$/);
    const range = new RegExp(`argument 0 \\(n\\) of k, a .u${bits}, takes an integer from ${least} to ${most}`);
    for (const value of [least - 1n, most + 1n]) refuses("INVALID_VALUE", range, () => pack(value));
    for (const value of [0.5, Number.NaN, Infinity]) refuses("INVALID_VALUE", /takes an integer/, () => pack(value));
  }
  refuses("INVALID_VALUE", /bigint/, () => load(".param .u64 n").pack(2 ** 53));
});

test("a bare number for an untyped parameter takes the type that its use settles", () => {
  const used = (use) => load(".param .b32 v", `\n ld.param.b32 %r0, [v]; ${use}`).pack;
  const [float, integer] = ["00000040", "02000000"];
  assert.is(used("add.f32 %r1, %r0, %r0;")(2), float);
  assert.is(used("mov.b32 %r1, %r0; xor.b32 %r2, %r1, 0x80000000; mul.f32 %r3, %r2, %r2;")(2), float);
  assert.is(used("setp.lt.s32 %p0, %r1, %r0;")(2), integer);
  assert.is(used("cvt.rn.f32.s32 %r0, %r0; add.f32 %r1, %r0, %r0;")(2), integer);
  assert.is(load(".param .b32 v", "\n ld.param.f32 %f0, [v];").pack(2), float);
  assert.is(load(".param .b64 v", "\n ld.param.b64 %rd0, [v]; st.global.b32 [%rd0], %r0;").pack(2), "0200000000000000");
  const unsettled = [
    "st.global.b32 [%rd0], %r0;",
    "add.f32 %r1, %r0, %r0; add.s32 %r1, %r0, 1;",
    "st.global.b32 [%rd0], %r0; mov.u32 %r0, %tid.x; add.s32 %r1, %r0, 1;",
  ];
  for (const use of unsettled) {
    refuses("INVALID_VALUE", /write s32\(2\) or f32\(2\)/, () => used(use)(2));
    holds(
      [f32(2), 2n, 0].map((value) => used(use)(value)),
      [float, integer, "00000000"],
    );
  }
});

test("a value of the wrong size or kind names its parameter", () => {
  const { pack } = load(".param .u32 n");
  refuses("INVALID_VALUE", /\(n\).* has 4 bytes; f64\(1\) has 8/, () => pack(api.f64(1)));
  refuses("INVALID_VALUE", /\(n\).*a Float32Array.*64-bit pointer/, () => pack(new Float32Array(1)));
  refuses("INVALID_VALUE", /\(n\).*cannot take undefined/, () => pack(undefined));
  refuses("INVALID_VALUE", /\(n\).*cannot take "1"/, () => pack("1"));
  const byValue = load(".param .align 4 .b8 s[12]").pack;
  refuses("INVALID_VALUE", /12 bytes; the struct has 8/, () => byValue(struct([f32(1), f32(2)])));
  refuses("INVALID_VALUE", /byValue/, () => byValue(new Float32Array(3)));
  refuses("INVALID_VALUE", /write struct/, () => byValue({ x: 1 }));
  refuses("INVALID_VALUE", /field \.a\[1\] is 2.*s32\(2\)/, () => struct({ a: [f32(1), 2] }));
  refuses("INVALID_VALUE", /In only/, () => Out(f32(1)));
  refuses("INVALID_VALUE", /does not convert/, () => In(new Float64Array(1), "f32"));
  refuses("INVALID_VALUE", /In\(array, "f32"\)/, () => load(".param .u64 p").pack([1, 2]));
});

test("ready-made bytes must have the parameters' size", () => {
  const { kernel } = load(".param .u64 p, .param .u32 n");
  refuses("INVALID_VALUE", /takes 12 bytes.*has 8/, () =>
    kernel.launch({ grid: 1, block: 1 }, { paramBytes: new Uint8Array(8) }),
  );
  refuses("INVALID_VALUE", /must be a list/, () => kernel.launch({ grid: 1, block: 1 }, new Uint8Array(12)));
});

test("Out is not uploaded, In is not downloaded, and pointers are labelled", () => {
  const { backend, pack } = load(".param .u64 a, .param .u64 k_param_1, .param .align 8 .b8 s[8]");
  pack(In(new Uint8Array(1)), Out(new Uint8Array(2)), struct({ data: new Uint8Array(3) }));
  holds(backend.calls, ["write 1", "write 3", "read 2", "read 3"]);
  holds(
    backend.request.pointers.map(({ label }) => label),
    ["argument 0 (a)", "argument 1", "field .data of argument 2 (s)"],
  );
});

test("a launch that throws frees its own memory, and no caller's", () => {
  const { backend, context, pack } = load(".param .u64 a, .param .u64 b");
  const buffer = context.alloc(4);
  backend.onLaunch = () => {
    throw new api.CudaException("CUDA_ERROR_LAUNCH_FAILED", "trap");
  };
  refuses("LAUNCH_FAILED", /trap/, () => pack(Out(buffer), new Float32Array(1)));
  assert.is(backend.count("memory"), 1);
});

test("arrays that would overwrite each other on the way back are refused", () => {
  const { pack } = load(".param .u64 a, .param .u64 b");
  const array = new Float32Array(4);
  refuses("INVALID_VALUE", /\(a\) and .*\(b\) overlap/, () => pack(array, Out(array.subarray(1))));
  refuses("INVALID_VALUE", /several rows/, () => pack(null, Out(Array(2).fill([0]), "f32")));
  pack(In(array), Out(array.subarray(1)));
  pack(array.subarray(0, 1), Out(array.subarray(1)));
});

test("the result is the one Out or InOut", () => {
  const { kernel } = load(".param .u64 a, .param .u64 b");
  const [a, b] = [new Uint8Array(1), new Uint8Array(1)];
  assert.is(kernel.invoke(1, 1, a, Out(b)), b);
  const both = kernel.run(1, 1, InOut(a), Out(b));
  refuses("INVALID_VALUE", /2 arguments are Out or InOut/, () => both.result);
  assert.is(both.get(0), a);
  refuses("INVALID_VALUE", /from 0 to 1/, () => both.get(2));
});

test("pointers in a 32-bit module's structs take four bytes", () => {
  const { backend, context } = record();
  const ptx = ".version 2.3\n.target sm_20\n.address_size 32\n.entry k(.param .align 4 .b8 s[8]) { ret; }";
  context
    .loadModule(ptx)
    .getFunction()
    .run(1, 1, struct([api.u8(7), context.alloc(4)]));
  assert.is(backend.request.parameters.toString("hex"), "0700000000100000");
  assert.is(backend.request.pointers[0].byteOffset, 4);
});

test.run();
