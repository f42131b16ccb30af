// Where a run that follows one warp ends.

import type { Turn } from "@ptxkit/backend";
import type { Listing } from "./listing.ts";
import { type Selection, selectedLanes } from "./selection.ts";
import type { Goal } from "./types.ts";

export const GOALS: readonly Goal[] = ["end", "instruction", "over", "out", "source-line"];

/** Is shown each turn that is about to run, and says whether to stop before it. */
export type GoalTest = (next: Turn) => boolean;

/** Whether a warp that started at `start` has got far enough. */
export function isFarEnough(goal: Goal, listing: Listing, start: Turn, next: Turn): boolean {
  if (goal === "over") return next.frame <= start.frame;
  if (goal === "out") return next.frame < start.frame;
  if (goal === "instruction") return true;
  const [from, to] = [start, next].map(({ instruction }) => listing.locate(instruction).source);
  return !from || (to !== undefined && to.line > 0 && (from.line !== to.line || from.file !== to.file));
}

/** The warp first has to run the instruction that it stands at, which may not be the next of the launch. */
export function followWarp(
  goal: Goal,
  listing: Listing,
  followed: Selection,
  first: Turn,
  isGone: () => boolean,
): GoalTest {
  const isFollowed = (turn: Turn): boolean => selectedLanes(followed, turn, turn.mask) !== 0;
  let start = isFollowed(first) ? first : undefined;
  let previous = first;
  return (next) => {
    const hasJustRun = isFollowed(previous);
    previous = next;
    if (!isFollowed(next)) return (hasJustRun || next.block !== followed.block) && isGone();
    if (start) return isFarEnough(goal, listing, start, next);
    start = next;
    return false;
  };
}
