import { type ArgumentSetting, DEFAULT_LAUNCH, type Launch } from "../sketch.ts";
import atomics from "./atomics.ptx";
import bankConflicts from "./bank-conflicts.ptx";
import barriers from "./barriers.ptx";
import coalescing from "./coalescing.ptx";
import divergentBranch from "./divergent-branch.ptx";
import oldFloats from "./old-floats.ptx";
import predication from "./predication.ptx";
import printf from "./printf.ptx";
import race from "./race.ptx";
import shuffles from "./shuffles.ptx";
import threadIndices from "./thread-indices.ptx";
import waitingLanes from "./waiting-lanes.ptx";

export type Panel = "registers" | "memory" | "access" | "warps" | "profile" | "findings" | "output";

/** In the prose, `backticks` mark code and *stars* name a control. */
export interface Lesson {
  /** Links name it, so it never changes. */
  readonly id: string;
  readonly title: string;
  readonly ptx: string;
  readonly launch: Launch;
  /** The panel that it opens with. */
  readonly panel: Panel;
  /** Choosing a device rewrites a lesson's `.target`, up to this one. */
  readonly newestTarget?: string;
  readonly question: string;
  readonly answer: string;
  readonly experiment: string;
}

function launch(args: ArgumentSetting[], changes: Partial<Launch> = {}): Launch {
  return { ...DEFAULT_LAUNCH, arch: "sm_90", args, ...changes };
}

function output(count: number): ArgumentSetting {
  return { type: "u32", count, fill: "unset" };
}

function zeros(count: number): ArgumentSetting {
  return { type: "u32", count, fill: "zeros" };
}

export const LESSONS: readonly Lesson[] = [
  {
    id: "thread-indices",
    title: "Thread indices",
    ptx: threadIndices,
    launch: launch([output(128)], { grid: "4" }),
    panel: "registers",
    question:
      "A warp is 32 threads, its lanes, which run each instruction together. Press *Step* a few times. " +
      "If all run the same code, how does each find its own element?",
    answer:
      "Only the special registers differ. `%tid` numbers the threads of a block and `%ctaid` the blocks of the grid, " +
      "so block × size + thread is different in all 128 threads.",
    experiment: "*Run*, and see *Memory* as a picture. Then set the grid to 2 and the block to 64, and run again.",
  },
  {
    id: "predication",
    title: "Predication",
    ptx: predication,
    launch: launch([output(32), { value: "19" }]),
    panel: "registers",
    question: "An instruction that starts with `@%over` acts only where `%over` is true. What do the other lanes do?",
    answer:
      "They go through the instruction with the rest and write nothing. The warp never splits, " +
      "but it spends a step on each `mov`, however few lanes want it.",
    experiment: "*Play*, and watch the two `mov`s fill `%x`. Set `limit` to 31: does the warp take fewer steps?",
  },
  {
    id: "divergent-branch",
    title: "Divergent branch",
    ptx: divergentBranch,
    launch: launch([output(32)]),
    panel: "registers",
    question:
      "A warp runs one instruction at a time. Press *Play*: what happens when odd lanes branch and even lanes do not?",
    answer:
      "The warp splits. It runs one side while the lanes of the other wait, then the other side, and all 32 rejoin " +
      "at `JOIN`, so it pays for both. That is so in 2007 and today; the next lesson shows what has changed.",
    experiment: "Pick the device of 2007 and play again. Then change the `1` in `and.b32` to `16`, and to `32`.",
  },
  {
    id: "waiting-lanes",
    title: "Waiting for another lane",
    ptx: waitingLanes,
    launch: launch([zeros(1)]),
    panel: "warps",
    question: "31 lanes loop until lane 0 sets a flag. They share its warp. Does lane 0 ever get its turn?",
    answer:
      "From sm_70 on, yes: each thread has its own program counter, and all make progress. Before that, a warp " +
      "may stay on one side of a branch until that side is done, and this side never is. A GPU would hang; " +
      "the emulator reports a deadlock.",
    experiment: "*Play* it on the H100. Then pick the device of 2007, and *Run*.",
  },
  {
    id: "barriers",
    title: "Barriers",
    ptx: barriers,
    launch: launch([output(64)], { block: "64" }),
    panel: "warps",
    question: "Two warps fill a shared tile, and each reads the other's half. Press *Play*: what keeps them in order?",
    answer:
      "`bar.sync`, which CUDA C++ calls `__syncthreads()`, holds each warp until the whole block has arrived. " +
      "What any thread wrote before the barrier, all can read after it.",
    experiment:
      "Delete the `bar.sync` and *Run*. Read the *Findings*, run on to the end, and look at `out` in *Memory*.",
  },
  {
    id: "race",
    title: "A race",
    ptx: race,
    launch: launch([output(64)], { block: "64" }),
    panel: "findings",
    question: "Thread 0 writes 42, and then 64 threads read it. Here all of them get 42. Is the kernel right?",
    answer:
      "No, it is lucky. Warp 0 happened to run first, and nothing makes the other threads wait for the write. " +
      "The race check finds the missing order even when the result is right.",
    experiment: "*Run*, and follow the finding to its line. Remove the `//` before `bar.sync`, and run again.",
  },
  {
    id: "coalescing",
    title: "Coalescing",
    ptx: coalescing,
    launch: launch([{ type: "u32", count: 2048, fill: "index" }, { value: "1" }, { value: "1" }]),
    panel: "access",
    question:
      "32 lanes read 32 neighbouring words, starting one word past an aligned address. " +
      "Press *Next access*: how many trips to memory does each generation make?",
    answer:
      "sm_10 merges only aligned reads that are in order, so it makes 32. sm_13 makes 3, sm_20 fetches 2 lines of " +
      "128 bytes, and today's GPUs fetch 5 sectors of 32 bytes.",
    experiment: "Click each generation. Set `offset` to 0, below the code; then try a `stride` of 2, 8 and 0.",
  },
  {
    id: "bank-conflicts",
    title: "Bank conflicts",
    ptx: bankConflicts,
    launch: launch([{ value: "8" }]),
    panel: "access",
    question:
      "Shared memory deals its words out to banks, and a bank serves one word at a time. " +
      "Press *Next access*: what does a column of a tile 8 words wide cost?",
    answer:
      "Words 8 apart fall into only 4 of the 32 banks, so the store takes 8 passes. An odd width reaches every bank " +
      "and takes one, which is why tiles are padded from 32 to 33.",
    experiment: "Below the code, set `width` to 32, the worst case, and then to 33.",
  },
  {
    id: "old-floats",
    title: "Subnormals and mad",
    ptx: oldFloats,
    launch: launch([{ type: "f32", count: 2, fill: "unset" }], { block: "1", arch: "sm_13" }),
    panel: "registers",
    newestTarget: "sm_20",
    question: "On paper, `%half` is 2⁻¹²⁷ and `%rest` is 2⁻²⁴. Press *Run*: what does a GPU of 2008 make of them?",
    answer:
      "Zero, twice. sm_13 flushes f32 subnormals, and its `mad` cuts the product to 24 bits before it adds. " +
      "From sm_20 on, subnormals are kept and `mad` rounds only once, at the end.",
    experiment: "Pick the device of 2010. Then bring the flush back with `mul.ftz.f32`.",
  },
  {
    id: "atomics",
    title: "Atomics",
    ptx: atomics,
    launch: launch([zeros(2)], { block: "64", checks: false }),
    panel: "memory",
    question: "64 threads each add 1 to two counters. Guess both totals, then press *Run*.",
    answer:
      "2 and 64. All lanes of a warp load the same old value and store the same new one, so 31 of every 32 " +
      "additions are lost. `atom` serves the lanes one after another.",
    experiment: "Find `%ticket` in *Registers*. Then turn *Checks* on, and run again.",
  },
  {
    id: "shuffles",
    title: "Shuffles",
    ptx: shuffles,
    launch: launch([zeros(1)]),
    panel: "registers",
    question: "`shfl` lets a lane read another lane's register. How many rounds does it take to add up all 32?",
    answer:
      "Five. Each round doubles the group of lanes that agree on a sum, from 2 to 32, and every lane ends with " +
      "0 + 1 + … + 31 = 496. No memory or barrier is needed.",
    experiment: "Click the line number of `shl` for a breakpoint, and *Run* round by round. Can sm_20 run this?",
  },
  {
    id: "printf",
    title: "Printing",
    ptx: printf,
    launch: launch([], { grid: "2", block: "4" }),
    panel: "output",
    question: "`printf` is a call of `vprintf`, with the values laid out in memory. *Run*: how many lines come out?",
    answer:
      "Eight, one for each thread. The emulator always prints blocks and lanes in ascending order, " +
      "but a GPU promises no order, so never rely on one.",
    experiment: "Let only thread 0 print: declare a `.pred`, set it with `setp`, and guard the `call` with it.",
  },
];
