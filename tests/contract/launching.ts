import * as assert from "uvu/assert";
import * as api from "../../packages/api/src/index.ts";
import { DYNAMIC_SHARED, echo, entry, HEADER, IMAGES, IOTA, oldBlockSize, SAXPY, STRUCT_COPY } from "./kernels.ts";
import { holds, refuses } from "./support.ts";

const { In, InOut, Out, jitKernel, struct } = api;

/** A declaration, an argument, and the bytes that the kernel must see. */
const BY_VALUE = [
  [".u8 value", 255, "ff"],
  [".s8 value", -2, "fe"],
  [".u8 value", true, "01"],
  [".u16 value", -1, "ffff"],
  [".u32 value", -(2 ** 31), "00000080"],
  [".u64 value", -2, "feffffffffffffff"],
  [".s64 value", 2n ** 63n + 1n, "0100000000000080"],
  [".u64 value", null, "0000000000000000"],
  [".f32 value", 0.1, "cdcccc3d"],
  [".f64 value", -2, "00000000000000c0"],
  [".b32 value", api.f32(2), "00000040"],
  [".b16 value", api.f16(1), "003c"],
  [".align 2 .b8 value[2]", api.bf16(1), "803f"],
  [".align 8 .b8 value[8]", api.int2(1, -1), "01000000ffffffff"],
  [".align 16 .b8 value[16]", api.float4(0, 1, 0, -2), "000000000000803f00000000000000c0"],
  [".align 1 .b8 value[3]", api.byValue(new Uint8Array([1, 2, 3])), "010203"],
  [
    ".align 4 .b8 value[12]",
    struct({ a: api.u8(1), b: api.u32(2), c: [api.u8(3), api.u8(4)] }),
    "010000000200000003040000",
  ],
];

export default function launching(contract) {
  contract("invoke gives the caller's own array", (context) => {
    const saxpy = jitKernel(SAXPY, { context });
    const y = new Float32Array([10, 20, 30]);
    const args = [3, 2, new Float32Array([1, 2, 3]), InOut(y)];
    assert.is(saxpy.invoke(2, 2, ...args), y);
    const result = new api.KernelInvocation(saxpy.entry, args).launch(1, 32);
    holds(result.get(3), [14, 28, 42]);
    assert.ok(result.result === y && result.wallTimeMs >= 0);
    assert.is(result.engine === "cuda", context.backend === "cuda");
  });

  contract("every kind of value arrives at its own alignment", (context) => {
    for (const [declaration, value, hex] of BY_VALUE) {
      const kernel = jitKernel(echo(declaration, hex.length / 2), { context });
      assert.is(kernel.invoke(1, 1, Out(Buffer.alloc(hex.length / 2)), 1, value).toString("hex"), hex, declaration);
    }
  });

  contract("In is not copied back, a bare array is, and a view keeps to its part", (context) => {
    const iota = jitKernel(IOTA, { context });
    const array = new Uint32Array(4);
    iota.run(1, 4, In(array), 1);
    holds(array, [0, 0, 0, 0]);
    iota.run(1, 2, array.subarray(1, 3), 1);
    holds(array, [0, 1, 2, 0]);
    iota.run(1, 1, new DataView(array.buffer, 12), 9);
    holds(array, [0, 1, 2, 9]);
  });

  contract("one array passed twice is one piece of memory", (context) => {
    const array = new Float32Array([1, 2]);
    holds(jitKernel(SAXPY, { context }).invoke(1, 2, 2, 2, array, InOut(array)), [3, 6]);
  });

  contract("nested arrays come back in their shape", (context) => {
    const saxpy = jitKernel(SAXPY, { context });
    const x = [new Float32Array([1, 2]), new Float32Array([3, 4])];
    const y = [
      [10, 20],
      [30, 40],
    ];
    assert.is(saxpy.invoke(1, 4, 4, 0.5, x, InOut(y, "f32")), y);
    assert.equal(y, [
      [10.5, 21],
      [31.5, 42],
    ]);
    refuses("INVALID_VALUE", /argument 3 \(y\) is ragged: \[1\]/, () =>
      saxpy.run(1, 3, 3, 1, x, In([[1, 2], [3]], "f32")),
    );
  });

  contract("a struct's fields point at buffers and at arrays", (context) => {
    const from = context.upload(new Int32Array([1, 2, 3]));
    const job = struct({ tag: api.s8(1), ends: struct({ from, to: Out(new Int32Array(3)) }), add: api.s16(-5) });
    holds(jitKernel(STRUCT_COPY, { context }).invoke(1, 3, job), [-4, -3, -2]);
    holds(from.read(Int32Array), [1, 2, 3]);
  });

  contract("an address is an argument, also among ready-made bytes", (context) => {
    const iota = jitKernel(IOTA, { context });
    const buffer = context.alloc(12).fill(0);
    iota.run(1, 1, buffer.address + 4n, 6);
    iota.launch({ grid: 1, block: 1 }, { paramBytes: new BigUint64Array([buffer.address + 8n, 7n]) });
    holds(buffer.read(Uint32Array), [0, 6, 7]);
  });

  contract("a 32-bit module takes the same buffers and arguments", (context) => {
    const buffer = context.alloc(16).fill(0);
    const size = jitKernel(oldBlockSize("1.4", 32), { context });
    holds(size.invoke(1, 2, Out(new Uint32Array(2))), [2, 2]);
    size.run(1, 3, buffer);
    size.run(1, 2, buffer.view(4));
    size.run(1, 1, buffer.address + 12n);
    holds(buffer.read(Uint32Array), [3, 2, 2, 1]);
  });

  contract("a wrong launch is refused before anything runs", (context) => {
    const iota = jitKernel(IOTA, { context });
    const out = new Uint32Array(1);
    refuses("INVALID_VALUE", /takes 2 arguments.*got 1/, () => iota.run(1, 1, out));
    refuses("INVALID_VALUE", /first.*integer; got 0\.5/, () => iota.run(1, 1, out, 0.5));
    refuses("INVALID_VALUE", /1056 threads.*at most 1024/, () => iota.run(1, [32, 33], out, 1));
    refuses("INVALID_VALUE", /grid\.x.*at least 1/, () => iota.run(0, 1, out, 1));
    refuses("INVALID_VALUE", /no argument is Out/, () => iota.invoke(1, 1, out, 1));
    refuses("COOPERATIVE_LAUNCH_TOO_LARGE", /resident/, () =>
      iota.launch({ grid: 1e6, block: 1, cooperative: true }, [out, 1]),
    );
    holds(out, [0]);
  });

  contract("dynamic shared memory above 48 KB needs no opting in", (context) => {
    const through = jitKernel(DYNAMIC_SHARED, { context });
    const launch = (sharedBytes) =>
      through.launch({ grid: 1, block: 1, sharedBytes }, [Out(new Uint32Array(1)), sharedBytes - 4, 42]);
    const most = context.device.maxSharedBytesPerBlock;
    holds(launch(most).result, [42]);
    refuses("INVALID_VALUE", new RegExp(`at most ${most}`), () => launch(most + 4));
  });

  contract("cooperative launches and clusters run", (context) => {
    const iota = jitKernel(IOTA, { context });
    holds(iota.launch({ grid: 2, block: 1, cooperative: true }, [Out(new Uint32Array(2)), 1]).result, [1, 2]);
    if (context.device.maxBlocksPerCluster === 0) return;
    const body = "\n  ld.param.u64 %rd0, [out];\n  mov.u32 %r0, %cluster_nctarank;\n  st.global.u32 [%rd0], %r0;";
    const rank = jitKernel(HEADER.replace("sm_70", "sm_90") + entry("rank", ".param .u64 out", body), { context });
    holds(rank.launch({ grid: 4, block: 1, cluster: 2 }, [Out(new Uint32Array(1))]).result, [2]);
    refuses("INVALID_CLUSTER_SIZE", /does not divide/, () => rank.launch({ grid: 3, block: 1, cluster: 2 }, [null]));
  });

  contract("textures and surfaces work as objects and as references", (context) => {
    const module = context.loadModule(IMAGES);
    const texture = context.createTexture({ buffer: new Float32Array([0, 10, 20]), size: [3, 1], filter: "linear" });
    holds(module.getFunction("byObject").invoke(1, 4, Out(new Float32Array(4)), texture), [0, 5, 15, 20]);
    module.bindTexture("pixels", texture);
    holds(module.getFunction("byReference").invoke(1, 4, Out(new Float32Array(4))), [0, 5, 15, 20]);
    texture.dispose();
    refuses("INVALID_HANDLE", /bound to pixels/, () => module.getFunction("byReference").run(1, 1, null));

    const fresh = context.loadModule(IMAGES);
    const surface = context.createSurface({ buffer: context.alloc(24).fill(api.u32(9)), type: "u32", size: [3, 2] });
    fresh.getFunction("paint").run(1, 3, surface);
    holds(surface.read(Uint32Array), [9, 9, 9, 0, 1, 2]);
  });
}
