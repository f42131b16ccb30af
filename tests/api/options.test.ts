import { suite } from "uvu";
import * as assert from "uvu/assert";
import { CudaDriver, createContext, JitCompiler, JitTuning, jitKernel } from "../../packages/api/src/index.ts";
import { entry, HEADER, IOTA } from "../contract/kernels.ts";
import { refuses } from "../contract/support.ts";
import { record } from "./recorder.ts";

const test = suite("options and tuning");

test("a wrong or unknown option is named", () => {
  const wrong = {
    backend: "gpu",
    device: -1,
    checks: ["races"],
    engine: 1,
    threads: 0,
    maxSteps: 1.5,
    stdout: "",
    chekcs: "all",
  };
  for (const [name, value] of Object.entries(wrong)) {
    refuses("INVALID_VALUE", new RegExp(name), () => createContext({ [name]: value }));
  }
  const { context } = record();
  refuses("INVALID_VALUE", /"tunning"/, () => context.loadModule(IOTA, { tunning: {} }));
  refuses("INVALID_VALUE", /optimizationLevel.*0 to 4/, () => context.loadModule(IOTA, { optimizationLevel: 5 }));
  refuses("INVALID_VALUE", /arch cannot be given beside context/, () => jitKernel(IOTA, { context, arch: "sm_13" }));
  const launch = (config) => () => jitKernel(IOTA, { context }).launch({ grid: 1, block: 1, ...config }, [null, 0]);
  refuses("INVALID_VALUE", /"shared"/, launch({ shared: 4 }));
  refuses("INVALID_VALUE", /"signal"/, launch({ signal: AbortSignal.abort() }));
  refuses("INVALID_VALUE", /needs a block/, launch({ block: undefined }));
  refuses("NOT_SUPPORTED", /emulator/, launch({ profile: true }));
});

test("the backend comes from the option, then from the environment", () => {
  const saved = process.env.PTXKIT_BACKEND;
  try {
    process.env.PTXKIT_BACKEND = "gpu";
    refuses("INVALID_VALUE", /PTXKIT_BACKEND/, () => createContext());
    assert.is(createContext({ backend: "emulator" }).backend, "emulator");
    process.env.PTXKIT_BACKEND = "auto";
    assert.is(createContext().backend, CudaDriver.isAvailable ? "cuda" : "emulator");
  } finally {
    process.env.PTXKIT_BACKEND = saved ?? "";
  }
});

test("kernels with equal options share a context", () => {
  const contextFor = (options) => jitKernel(IOTA, { backend: "emulator", ...options }).context;
  const shared = contextFor({ maxSteps: 99, arch: "sm_80" });
  assert.is(contextFor({ arch: "sm_80", maxSteps: 99, seed: undefined }), shared);
  assert.is.not(contextFor({ arch: "sm_80", maxSteps: 99, stdout() {} }), shared);
  shared.dispose();
  assert.is.not(contextFor({ maxSteps: 99, arch: "sm_80" }), shared);
  refuses("INVALID_PTX", /sm_70.*sm_20/, () => contextFor({ arch: "sm_20" }));
});

test("a compiler's target comes from the context until it is set", () => {
  const compiler = new JitCompiler(record().context);
  compiler.target = "sm_80";
  assert.equal([compiler.targetFromContext, compiler.compile(IOTA).target], [false, "sm_80"]);
  compiler.targetFromContext = true;
  assert.is(compiler.compile(IOTA).target, "sm_90");
});

test("tuning takes zero as unset, and refuses nonsense", () => {
  assert.ok(new JitTuning({ maxnreg: 0, maxntid: [0, 0, 0], reqntid: 0 }).isEmpty);
  refuses("INVALID_VALUE", /maxnreg/, () => new JitTuning({ maxnreg: -1 }));
  refuses("INVALID_VALUE", /reqntid\.y/, () => new JitTuning({ reqntid: [1, -1] }));
  refuses("INVALID_VALUE", /not both/, () => new JitTuning({ maxntid: 1, reqntid: 1 }));
  refuses("INVALID_VALUE", /above/, () => new JitTuning({ minnctapersm: 3, maxnctapersm: 2 }));
});

test("only what the version allows is written", () => {
  const tuning = { maxnreg: 20, reqntid: 4, minnctapersm: 1, maxnctapersm: 2 };
  const written = {
    "1.2": "",
    "1.3": " .maxnreg 20 .maxntid 4, 1, 1 .maxnctapersm 2",
    "2.0": " .maxnreg 20 .maxntid 4, 1, 1 .minnctapersm 1 .maxnctapersm 2",
    "2.1": " .maxnreg 20 .reqntid 4, 1, 1 .minnctapersm 1",
  };
  for (const [version, directives] of Object.entries(written)) {
    const text = (added) => `.version ${version}\n.target sm_10 // .entry no {\n.entry k${added} { exit; }`;
    const module = record("emulator").context.loadModule(text(""), { tuning });
    assert.is(module.ptx, text(directives));
    assert.match(module.jitResult.infoLog, `PTX ${version} has no`);
  }
});

test("a tightened directive is replaced, and the others stay", () => {
  const { context } = record("emulator");
  const ptx = HEADER + entry("k", "", "", '.maxnreg\n64 .pragma "nounroll"; .reqntid 32');
  const tuned = context.loadModule(ptx, { tuning: { maxnreg: 40, maxntid: 64 } }).ptx;
  assert.match(tuned, /k\(\) \.maxnreg 40 +\n +\.pragma "nounroll"; \.reqntid 32\n/);
  refuses("INVALID_VALUE", /contradict \.reqntid/, () => context.loadModule(ptx, { tuning: { maxntid: 16 } }));
  refuses("INVALID_VALUE", /loosen \.maxnreg 64/, () => context.loadModule(ptx, { tuning: { maxnreg: 65 } }));
});

test.run();
