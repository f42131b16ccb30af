// start-up-child warm | BLOCKS: prints what start-up.ts asks for, as JSON.

import { readFileSync } from "node:fs";
import { bestOf, medians, timing } from "./timing.ts";

export interface WarmCosts {
  readonly launchesMs: number;
  readonly moduleMs: number;
  readonly tenfoldModuleMs: number;
  readonly parsedMbPerSecond: number;
}

export interface GridCost {
  readonly milliseconds: number;
  readonly peakMib: number;
}

const built = (entry: string): string => new URL(`../dist/${entry}.js`, import.meta.url).href;
const { createContext }: typeof import("@ptxkit/api") = await import(built("index"));
const { checkPtx }: typeof import("@ptxkit/parser") = await import(built("parser"));

const LAUNCHES = 1000;
const STATEMENTS = 5000;

const read = (path: string): string => readFileSync(new URL(`../${path}`, import.meta.url), "utf8");
const context = createContext({ backend: "emulator" });
const saxpy = context.loadModule(read("examples/saxpy.ptx")).getFunction("saxpy");
const [x, y] = [context.upload(new Float32Array(32)), context.upload(new Float32Array(32))];

/** Arithmetic, a store and a branch, over and over. */
function kernelOf(statements: number): string {
  const body = Array.from(
    { length: statements / 5 },
    (_, index) => `
      mad.lo.u32 %x, %x, %x, ${index};
      setp.lt.s32 %p, %x, 0;
      @%p bra L${index};
      st.global.u32 [%out], %x;
    L${index}: xor.b32 %x, %x, ${index};`,
  );
  return `.version 8.0\n.target sm_80\n.address_size 64
    .entry long_kernel(.param .u64 out) {
      .reg .pred %p; .reg .b32 %x; .reg .b64 %out;
      ld.param.u64 %out, [out];
      mov.u32 %x, %tid.x;${body.join("")}
    }`;
}

function timeLoadAndRun(ptx: string, times: number): number {
  const started = performance.now();
  for (let count = 0; count < times; count++) {
    const module = context.loadModule(ptx);
    module.getFunction("long_kernel").run(1, 32, y);
    module.dispose();
  }
  return (performance.now() - started) / times;
}

/**
 * The two sizes take turns, and a turn of the small one is ten loads. The best of several single loads would be one
 * that fell between two garbage collections, which the large one cannot do.
 */
function timeBothSizes(): Promise<number[]> {
  const [small, large] = [kernelOf(STATEMENTS), kernelOf(10 * STATEMENTS)];
  return medians(3 * timing.repeats, [() => timeLoadAndRun(small, 10), () => timeLoadAndRun(large, 1)]);
}

async function warmCosts(): Promise<WarmCosts> {
  const launches = bestOf(() => {
    for (let count = 0; count < LAUNCHES; count++) saxpy.run(1, 32, 32, 2, x, y);
  });
  const [moduleMs, tenfoldModuleMs] = await timeBothSizes();
  const compilerOutput = read("tests/cases/kernels/libraries/cub-look-back-unoptimised.ptx");
  const parsedMbPerSecond = compilerOutput.length / 1000 / bestOf(() => checkPtx(compilerOutput)).milliseconds;
  return { launchesMs: launches.milliseconds, moduleMs, tenfoldModuleMs, parsedMbPerSecond };
}

/** The buffers stay small, so that only the grid grows. */
function gridCost(blocks: number): GridCost {
  const { milliseconds } = bestOf(() => saxpy.run(blocks, 256, 32, 2, x, y));
  return { milliseconds, peakMib: process.resourceUsage().maxRSS / 1024 };
}

const [asked] = process.argv.slice(2);
console.log(JSON.stringify(asked === "warm" ? await warmCosts() : gridCost(Number(asked))));
