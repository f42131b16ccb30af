import { CudaException } from "@ptxkit/api";
import { PtxInputError } from "@ptxkit/parser";
import { DataError } from "../../packages/api/src/data/data-error.ts";
import { Random } from "../../tests/support/random-kernels/random.ts";
import type { Corpus } from "./corpus.ts";
import { TARGETS, type Trial } from "./targets.ts";

export interface RunResult extends Omit<Trial, "run"> {
  /** The target, and how far the input got. */
  readonly stage: string;
  /** What was thrown, if it was not one of the product's own refusals. */
  readonly defect?: Error;
}

const REFUSALS = [CudaException, PtxInputError, DataError];
const TARGET_NAMES = Object.keys(TARGETS) as (keyof typeof TARGETS)[];

/** One run, which its seed, its number and the corpus settle. */
export async function fuzzOnce(corpus: Corpus, seed: string, index: number): Promise<RunResult> {
  const name = TARGET_NAMES[index % TARGET_NAMES.length];
  const { run, ...mutant } = TARGETS[name](corpus, new Random(`${seed}:${index}`));
  try {
    return { ...mutant, stage: `${name} ${await run()}` };
  } catch (error) {
    if (REFUSALS.some((refusal) => error instanceof refusal)) return { ...mutant, stage: `${name} refused` };
    return { ...mutant, stage: `${name} DEFECT`, defect: error as Error };
  }
}
