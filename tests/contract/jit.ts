import * as assert from "uvu/assert";
import { HardwareIsa, JitCompiler, JitException, jitKernel, Out } from "../../packages/api/src/index.ts";
import { entry, HEADER, IOTA, IOTA_ENTRY, oldBlockSize, SAXPY, SAXPY_ENTRY } from "./kernels.ts";
import { holds, refuses } from "./support.ts";

const withShared = (bytes) =>
  HEADER + entry("k", "", `\n  .shared .align 4 .b8 tile[${bytes}];\n  st.volatile.shared.u32 [tile], 1;`);

export default function jit(contract) {
  contract("a module lists its entries with their attributes", (context) => {
    const module = context.loadModule(withShared(1024) + SAXPY_ENTRY + IOTA_ENTRY);
    holds(
      module.functions.map(({ name }) => name),
      ["k", "saxpy", "iota"],
    );
    assert.is(module.getFunction("saxpy"), module.functions[1]);
    assert.type(module.handle, "bigint");
    const { numRegs, ...attributes } = module.getFunction("k").attributes;
    assert.ok(module.getFunction("saxpy").numRegs >= 4 && numRegs <= 255);
    assert.equal(attributes, {
      maxThreadsPerBlock: 1024,
      sharedSizeBytes: 1024,
      constSizeBytes: 0,
      localSizeBytes: 0,
      ptxVersion: 70,
      binaryVersion: context.device.sm,
    });
    const { params } = module.getFunction("saxpy");
    holds(
      params.map(({ name, type, byteOffset }) => `${type} ${name} ${byteOffset}`),
      ["u32 n 0", "f32 a 4", "u64 x 8", "u64 y 16"],
    );
    assert.is(module.getFunction("saxpy").occupancy(256).occupancy, 1);
    refuses("NOT_FOUND", /saxpy\s+iota/, () => module.getFunction("saxpi"));
    refuses("INVALID_VALUE", /k, saxpy, iota/, () => module.getFunction());
  });

  contract("PTX loads from bytes as Windows saves them, and from a renderer", (context) => {
    const text = `\uFEFF// café\n${IOTA}`.replaceAll("\n", "\r\n");
    for (const source of [text, Buffer.from(text), Buffer.from(text, "utf16le"), { renderPtx: () => IOTA }]) {
      holds(jitKernel(source, { context }).invoke(1, 2, Out(new Uint32Array(2)), 3), [3, 4]);
    }
  });

  contract("a compilation gives its account", (context) => {
    const compiler = new JitCompiler(context);
    const result = compiler.compile(SAXPY);
    assert.ok(compiler.targetFromContext && result.wallTimeMs > 0);
    assert.equal([result.target, result.optimizationLevel], [context.device.arch, 4]);
    assert.equal([result.errorCode, result.errorLog, result.ptx], [0, null, SAXPY]);
    assert.is(result.module.jitResult, result);
    compiler.optimizationLevel = 0;
    assert.is(compiler.compile(SAXPY).optimizationLevel, 0);
  });

  contract("wrong PTX throws a JitException that shows the line", (context) => {
    const wrong = HEADER + entry("k", "", "\n  add.u32 %r0, %r1, %nothing;");
    const error = refuses("INVALID_PTX", /k\.ptx:7:\d+[\s\S]*%nothing;[\s\S]*\^/, () =>
      context.loadModule(wrong, { file: "k.ptx" }),
    );
    assert.instance(error, JitException);
    assert.equal([error.jitResult.errorCode, error.jitResult.module, error.diagnostics[0].line], [218, null, 7]);
    assert.match(error.errorLog, /%nothing/);
    refuses("INVALID_IMAGE", /file's name/, () => context.loadModule("kernels/saxpy.ptx"));
    refuses("INVALID_IMAGE", null, () => context.loadModule("__global__ void k() {}"));
    refuses("UNSUPPORTED_PTX_VERSION", null, () => context.loadModule(SAXPY.replace("7.8", "99.0")));
  });

  contract("a module that cannot be linked or does not fit is refused", (context) => {
    const unresolved = `${HEADER}.extern .func helper();\n${entry("k", "", "\n  call helper;")}`;
    refuses("INVALID_PTX", /helper/, () => context.loadModule(unresolved));
    // Left to itself, a driver may compile for sm_90a, which allows more.
    refuses("INVALID_PTX", /shared/, () => context.loadModule(withShared(49156), { target: context.device.arch }));
    refuses("INVALID_PTX", /const/, () => context.loadModule(`${HEADER}.const .b8 table[65537];\n${IOTA_ENTRY}`));
    assert.is(context.loadModule(withShared(49152)).getFunction().sharedSizeBytes, 49152);
  });

  contract("an explicit target refuses what needs more, and sets the limits", (context) => {
    refuses("INVALID_PTX", /sm_70.*sm_20/, () => context.loadModule(SAXPY, { target: HardwareIsa.SM_20 }));
    const size = jitKernel(oldBlockSize("1.4"), { context, target: HardwareIsa.SM_13 });
    assert.is(size.jitResult.target, "sm_13");
    assert.is(size.invoke(1, 512, Out(new Uint32Array(512)))[511], 512);
    refuses("INVALID_VALUE", /sm_13 allows at most 512/, () => size.run(1, 513, null));
    refuses("INVALID_VALUE", /grid\.z is 2/, () => size.run([1, 1, 2], 1, null));
  });

  contract("tuning reaches every entry, and moves no line", (context) => {
    const ptx = SAXPY + IOTA_ENTRY;
    const module = context.loadModule(ptx, { tuning: { maxntid: 64, maxnreg: 32, minnctapersm: 2 } });
    assert.is(module.ptx.split("\n").length, ptx.split("\n").length);
    assert.is(module.ptx.match(/\.maxnreg 32 \.maxntid 64, 1, 1 \.minnctapersm 2/g).length, 2);
    const iota = module.getFunction("iota");
    assert.is(iota.maxThreadsPerBlock, 64);
    assert.is(iota.invoke(1, 64, Out(new Uint32Array(64)), 0)[63], 63);
    refuses("INVALID_VALUE", /\.maxntid of iota allows at most 64/, () => iota.run(1, [8, 9], null, 0));
  });

  contract("tuning may tighten a directive, but not loosen or contradict it", (context) => {
    const ptx = HEADER + entry("k", "", "", ".maxntid 128, 1, 1");
    const tightened = jitKernel(ptx, { context, reqntid: [8, 8] });
    assert.not.match(tightened.ptx, /maxntid/);
    tightened.launch({ grid: 1 });
    refuses("INVALID_VALUE", /loosen \.maxntid/, () => context.loadModule(ptx, { tuning: { maxntid: 256 } }));
    refuses("INVALID_VALUE", /contradict \.maxntid/, () => context.loadModule(ptx, { tuning: { reqntid: 256 } }));
  });

  for (const version of ["1.0", "1.3", "1.4"]) {
    contract(`reqntid holds on PTX ${version}, which cannot spell it`, (context) => {
      const size = jitKernel(oldBlockSize(version), { context, reqntid: 3 });
      assert.ok(size.ptx.startsWith(`.version ${version}\n`));
      assert.not.match(size.ptx, /reqntid/);
      assert.match(size.jitResult.infoLog, /reqntid.*enforced at launch/);
      holds(size.invoke(1, undefined, Out(new Uint32Array(3))), [3, 3, 3]);
      refuses("INVALID_VALUE", /\.reqntid of size requires \(3, 1, 1\)/, () => size.run(1, 2, null));
    });
  }

  contract("the trace tells of compilations, entries and launches", (context) => {
    const heard = [];
    const trace = (message, topic) => heard.push(`${topic}: ${message}`);
    const iota = jitKernel(IOTA, { backend: context.backend, trace, file: "iota.ptx" });
    iota.run(2, 4, new Uint32Array(8), 0);
    iota.context.dispose();
    const log = heard.join("\n");
    assert.match(log, /jit: compiled iota\.ptx for sm_\d+ in [\d.]+ ms/);
    assert.match(log, /jit: entry iota: .*numRegs \d+/);
    assert.match(log, /run: launch iota: grid \(2, 1, 1\), block \(4, 1, 1\).* ms/);
  });
}
