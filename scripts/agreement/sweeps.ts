// The approximate functions on all 2^32 inputs, compared by checksum.

import type { CudaContext } from "@ptxkit/api";
import { type Check, count, noFindings, type Options } from "./check.ts";

const SLICES = 32;
const THREADS = 2 ** 14;
const BLOCK = 256;
const INPUTS_PER_THREAD = 2 ** 32 / SLICES / THREADS;
const UNROLL = 4;

const withAndWithoutFtz = (head: string): string[] => [`${head}.f32`, `${head}.ftz.f32`];

/** Each turns `x` into `y`. A division takes every divisor once, with a dividend that is a hash of it. */
const SWEEPS: [name: string, ptx: string][] = [
  ...["rcp", "rsqrt", "sqrt", "ex2", "lg2", "sin", "cos"]
    .flatMap((opcode) => withAndWithoutFtz(`${opcode}.approx`))
    .concat("tanh.approx.f32")
    .map((name): [string, string] => [name, `${name} y, x;`]),
  ...["div.approx", "div.full"]
    .flatMap(withAndWithoutFtz)
    .map((name): [string, string] => [name, `mul.lo.u32 y, x, 0x9e3779b1; ${name} y, y, x;`]),
  ...["rcp.approx.ftz.f64", "rsqrt.approx.ftz.f64"].map((name): [string, string] => [
    name,
    `mov.b64 wide, {x, x}; ${name} wide, wide; mov.b64 {low, y}, wide; add.u32 y, y, low;`,
  ]),
];

function printSweep(ptx: string): string {
  // The rotation keeps errors in the top bit from cancelling in pairs.
  const step = `${ptx} mad.lo.u32 sum, sum, 0x01000193, y; shf.l.wrap.b32 sum, sum, sum, 7; add.u32 x, x, 1;\n`;
  return `.version 8.5
.target sm_90
.address_size 64
.visible .entry sweep(.param .u64 sums, .param .u32 first) {
.reg .b32 thread, x, y, low, end, sum; .reg .b64 wide; .reg .pred more;
mov.u32 thread, %ctaid.x; mov.u32 x, %tid.x; mad.lo.u32 thread, thread, ${BLOCK}, x;
ld.param.u32 x, [first]; mad.lo.u32 x, thread, ${INPUTS_PER_THREAD}, x;
add.u32 end, x, ${INPUTS_PER_THREAD}; mov.u32 sum, 0;
again:
${step.repeat(UNROLL)}setp.ne.u32 more, x, end; @more bra again;
ld.param.u64 wide, [sums]; mad.wide.u32 wide, thread, 4, wide; st.global.u32 [wide], sum;
}`;
}

function checksums(context: CudaContext, ptx: string, first: number): Uint32Array {
  const sums = new Uint32Array(THREADS);
  const module = context.loadModule(printSweep(ptx));
  module.getFunction("sweep").run(THREADS / BLOCK, BLOCK, sums, first);
  module.dispose();
  return sums;
}

export function sweepCheck({ filter }: Options): Check {
  const sweeps = SWEEPS.filter(([name]) => filter.test(name));
  const run: Check["run"] = (job, { emulator, reference }) => {
    const [name, ptx] = sweeps[Math.floor(job / SLICES)];
    const first = (job % SLICES) * THREADS * INPUTS_PER_THREAD;
    const [actual, expected] = [emulator, reference].map((context) => checksums(context, ptx, first));
    const starts = [...actual.keys()]
      .filter((thread) => actual[thread] !== expected[thread])
      .map((thread) => (first + thread * INPUTS_PER_THREAD).toString(16));

    const findings = noFindings();
    count(findings, `inputs of ${name}`, THREADS * INPUTS_PER_THREAD);
    if (starts.length > 0) {
      const where = `${starts.length} checksums differ, from input ${starts[0]} to ${starts.at(-1)}`;
      findings.differences.push({ name, details: [where] });
    }
    return findings;
  };
  return { jobCount: sweeps.length * SLICES, run };
}
