// The matrix products, each alone in a loop.

import { createContext, type Engine } from "@ptxkit/api";
import { type MatrixForm, matrixForms, shapeOf } from "../tests/support/matrix/forms.ts";
import { memoryBytesOf, printKernel, threadsOf, wordsOf } from "../tests/support/matrix/kernel.ts";
import { drawTrials } from "../tests/support/matrix/trials.ts";
import { bestOf, formatRatio, printTable } from "./timing.ts";

const MULTIPLY_ADDS = 2 ** 26;
/** The regimes of the first three trials are ordinary numbers. */
const TRIALS = 3;

const PRODUCTS = {
  "mma f16": "mma.m16n8k16.row.col.f32.f16.f16.f32",
  "mma bf16": "mma.m16n8k16.row.col.f32.bf16.bf16.f32",
  "mma tf32": "mma.m16n8k8.row.col.f32.tf32.tf32.f32",
  "mma e4m3": "mma.m16n8k32.row.col.f32.e4m3.e4m3.f32",
  "mma s8": "mma.m16n8k32.row.col.s32.s8.s8.s32",
  "mma f64": "mma.m16n8k16.row.col.f64.f64.f64.f64",
  "mma.sp f16": "mma.sp.m16n8k32.row.col.f32.f16.f16.f32",
  "wmma f16": "wmma.mma.row.col.m16n16k16.f32.f32",
  "wgmma f16": "wgmma.mma_async.m64n256k16.f32.f16.f16",
  "wgmma e4m3": "wgmma.mma_async.m64n256k32.f32.e4m3.e4m3",
  "wgmma s8": "wgmma.mma_async.m64n256k32.s32.s8.s8",
};

export function timeMatrixProducts(engine = "interpreter"): void {
  const context = createContext({ backend: "emulator", engine: engine as Engine });
  const forms = matrixForms();

  const rateOf = (form: MatrixForm): number => {
    const { m, n, k } = shapeOf(form);
    const repeats = Math.ceil(MULTIPLY_ADDS / (TRIALS * m * n * k));
    const { sources, memory } = drawTrials(form, TRIALS, 0);
    const results = context.alloc(4 * TRIALS * threadsOf(form) * wordsOf(form.operands[0]));
    const kernel = context.loadModule(printKernel(form, repeats)).getFunction("trial");
    const launch = { grid: TRIALS, block: threadsOf(form), sharedBytes: memoryBytesOf(form) };
    const { milliseconds } = bestOf(() => kernel.launch(launch, [results, sources, memory.length > 0 ? memory : null]));
    return (TRIALS * repeats * m * n * k) / milliseconds / 1e6;
  };

  const printRow = printTable(["product", "G multiply-adds/s", "to mma f16"]);
  let first: number | undefined;
  for (const [title, name] of Object.entries(PRODUCTS)) {
    const rate = rateOf(forms.find((form) => form.name.split(" ")[0] === name) as MatrixForm);
    first ??= rate;
    printRow(title, rate.toFixed(1), formatRatio(rate / first));
  }
  context.dispose();
}
