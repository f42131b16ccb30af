// Random kernels, many to a module. One that differs is shrunk.

import {
  KernelRunner,
  outputBytes,
  printModule,
  type RandomKernel,
  randomKernel,
  shrink,
} from "../../tests/support/random-kernels/index.ts";
import { type Check, count, type Difference, noFindings, type Options, sameBytes, toBase64 } from "./check.ts";

export const INPUT_FILE = "random-kernel-input.bin";

const KERNELS_PER_JOB = 50;
/** Shrinking assembles dozens of kernels, and one fault tends to show in many. */
const SHRUNK_PER_PROCESS = 4;

function shrunkDifference(kernel: RandomKernel, runners: readonly KernelRunner[]): Difference {
  const outputsOf = (candidate: RandomKernel): Uint8Array[] =>
    runners.map((runner) => runner.run([candidate])[0].bytes);
  const small = shrink(kernel, (candidate) => {
    const [actual, expected] = outputsOf(candidate);
    return !sameBytes(actual, expected);
  });
  const { name, grid, block, body } = small;
  return {
    name,
    details: body.map((statement) =>
      statement.kind === "lines" ? statement.lines.join(" ") : JSON.stringify(statement),
    ),
    kept: {
      name,
      source: printModule([small]),
      buffers: { input: { type: "u64", file: INPUT_FILE }, output: { type: "u32", count: outputBytes(small) / 4 } },
      launches: [{ entry: name, grid: [grid], block: [block], args: ["input", "output"] }],
      expect: { output: { base64: toBase64(outputsOf(small)[1]) } },
    },
  };
}

export function kernelCheck({ kernels: total, firstSeed }: Options): Check {
  let runners: KernelRunner[] | undefined;
  let shrunk = 0;
  const run: Check["run"] = (job, { emulator, reference }) => {
    runners ??= [emulator, reference].map((context) => new KernelRunner(context));
    const length = Math.min(KERNELS_PER_JOB, total - job * KERNELS_PER_JOB);
    const kernels = Array.from({ length }, (_, index) => randomKernel(firstSeed + job * KERNELS_PER_JOB + index));
    const [actual, expected] = runners.map((runner) => runner.run(kernels));

    const findings = noFindings();
    count(findings, "random kernels", length);
    for (const [index, kernel] of kernels.entries()) {
      if (sameBytes(actual[index].bytes, expected[index].bytes)) continue;
      const [unoptimised] = runners[1].run([kernel], { optimizationLevel: 0 });
      const blamesOptimiser = sameBytes(actual[index].bytes, unoptimised.bytes);
      if (blamesOptimiser) count(findings, "random kernels that differ only with the optimiser on", 1);
      const mayShrink = shrunk++ < SHRUNK_PER_PROCESS;
      const difference = mayShrink ? shrunkDifference(kernel, runners) : { name: kernel.name, details: [] };
      findings.differences.push({ ...difference, blamesOptimiser });
    }
    return findings;
  };
  return { jobCount: Math.ceil(total / KERNELS_PER_JOB), run };
}
