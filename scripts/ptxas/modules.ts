// Whole modules to compare on: the recorded ones, mutated.

import { checkPtx } from "@ptxkit/parser";
import type { Random } from "../../tests/support/random-kernels/random.ts";
import { readCorpus } from "../fuzz/corpus.ts";
import { mutateText } from "../fuzz/mutate.ts";
import { type Disagreement, ourErrors, ptxasErrors } from "./verdicts.ts";

const MAX_SEED_LENGTH = 6000;

/** ptxas refuses every 32-bit module, and has no other verdict on one. */
function isJudged(text: string): boolean {
  return text.length <= MAX_SEED_LENGTH && checkPtx(text).module?.addressSize !== 32;
}

export function mutatedModules(count: number, random: Random): string[] {
  const { cases } = readCorpus();
  const draw = (): string => random.pick(random.pick(cases)).json.source;
  const mutants: string[] = [];
  while (mutants.length < count) {
    const seed = draw();
    if (!isJudged(seed) || !checkPtx(seed).module) continue;
    const mutant = mutateText(seed, draw(), random);
    if (isJudged(mutant)) mutants.push(mutant);
  }
  return mutants;
}

/** The two agree if both accept the module, or if the checker reports the line of the first error of ptxas. */
export function moduleDisagreement(text: string): Disagreement | undefined {
  const [ours, theirs] = [ourErrors(text), ptxasErrors(text)];
  const [ourLine, theirLine] = [ours, theirs].map((errors) => [...errors.keys()].at(0));
  // The driver gives no line for a missing .version, and we follow it.
  const hasNoLine = (theirLine === 0 && ourLine !== undefined) || (ours.has(0) && theirLine !== undefined);
  if (ourLine === theirLine || hasNoLine || ours.has(theirLine ?? -1)) return undefined;
  const lines = text.split("\n");
  const quote = (line?: number): string[] => (line ? [`${line}: ${lines[line - 1]?.trim().slice(0, 120)}`] : []);
  const subject = [...quote(ourLine), ...quote(theirLine)].join(" / ");
  return { subject, ours: ours.get(ourLine ?? -1), ptxas: theirs.get(theirLine ?? -1) };
}
