import { createContext } from "@ptxkit/api";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { KernelRunner, printModule, randomKernel } from "../support/random-kernels/index.ts";
import { Random } from "../support/random-kernels/random.ts";
import { randomIndexing } from "./indexing.ts";
import { compare } from "./support.ts";

/** For a longer search: PTXKIT_SEEDS=10000. */
const SEEDS = Array.from({ length: Number(process.env.PTXKIT_SEEDS ?? 100) }, (_, seed) => seed);

test("random kernels give the same bits on both engines, and nine in ten run compiled", () => {
  using interpreting = createContext({ backend: "emulator", engine: "interpreter" });
  using compiling = createContext({ backend: "emulator", engine: "compiled" });
  const [reference, subject] = [new KernelRunner(interpreting), new KernelRunner(compiling)];
  let compiled = 0;
  for (const seed of SEEDS) {
    const kernels = [randomKernel(seed)];
    const [[expected], [actual]] = [reference.run(kernels), subject.run(kernels)];
    if (Buffer.compare(actual.bytes, expected.bytes) !== 0)
      assert.unreachable(`seed ${seed}:\n${printModule(kernels)}`);
    compiled += Number(actual.engine === "compiled");
  }
  assert.ok(compiled >= 0.9 * SEEDS.length, `${compiled} ran compiled`);
});

test("random index arithmetic, races and faults come out the same on both engines", () => {
  for (const seed of SEEDS.flatMap((seed) => [2 * seed, 2 * seed + 1])) {
    const { ptx, grid, block } = randomIndexing(new Random(seed));
    try {
      compare(ptx, { grid, block, words: 4096 });
    } catch (cause) {
      throw new Error(`seed ${seed}, block ${block}:\n${ptx}\n${(cause as Error).message}`, { cause });
    }
  }
});

test.run();
