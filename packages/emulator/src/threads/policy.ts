// Which launches are spread over threads. No result depends on it.

import type { EmulatorOptions } from "@ptxkit/backend";
import { platform } from "#threads-platform";
import { isOrderSensitive } from "../program/order-sensitivity.ts";
import type { Program } from "../program/program.ts";
import { workers } from "./pool.ts";

/** In warp instructions still to run: what repays calling on workers, and what repays starting them. */
const STEPS_TO_CALL_WORKERS = 200_000;
const STEPS_TO_START_WORKERS = 2_000_000;

/** Tests change these, as their launches are too small to be spread. */
export const policy = {
  /** Spread every launch that may be, from its first block, once the workers have started. */
  isEager: false,
  /** How long a worker may give no sign of life. One slice takes a second at the very most. */
  patienceMs: 60_000,
};

const sensitivities = new WeakMap<Program, boolean>();
/** Work that went without workers because none had been started. */
let stepsWithoutWorkers = 0;

export function threadCountOf({ threads = 1 }: EmulatorOptions): number {
  if (threads === 1 || !platform) return 1;
  return threads === "auto" ? platform.cores() : threads;
}

export function maySpread(program: Program): boolean {
  const isSensitive = sensitivities.get(program) ?? (program.observed || isOrderSensitive(program));
  sensitivities.set(program, isSensitive);
  return !isSensitive;
}

/** Asked after each slice of a launch that may be spread, with the steps of that slice and a guess at those to come. */
export function isWorthSpreading(stepsJustRun: number, stepsAhead: number): boolean {
  if (stepsAhead < STEPS_TO_CALL_WORKERS) return false;
  stepsWithoutWorkers += stepsJustRun;
  return workers.size > 0 || stepsWithoutWorkers + stepsAhead >= STEPS_TO_START_WORKERS;
}
