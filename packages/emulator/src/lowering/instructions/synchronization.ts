// PTX ISA, "Parallel Synchronization and Communication Instructions": barriers, fences and the warp's own.

import type { CheckedModule, Operand } from "@ptxkit/parser";
import { BarrierMode, MatchMode, Ordering, Scope, ShuffleMode, VoteMode } from "../../abi/index.ts";
import { ALL_ONES, type Value, ZERO } from "../../ir/ir.ts";
import { barriers } from "../../primitives/barriers.ts";
import { collective } from "../../primitives/collective.ts";
import { control } from "../../primitives/control.ts";
import { integer } from "../../primitives/integer.ts";
import { memory } from "../../primitives/memory.ts";
import { consistencyOf } from "../accesses.ts";
import type { Lowerer, Lowering, Lowerings } from "../lowerer.ts";
import { reductionOf } from "./atomics.ts";

const FIRST_INDEPENDENT_SM = 70;

/** Whether a warp has one program counter, rather than one for each thread. */
export function isLockstep({ target }: CheckedModule): boolean {
  return target.sm < FIRST_INDEPENDENT_SM;
}

/** Without `.sync` an instruction waits for nobody, and takes the lanes that happen to be there. */
function membersOf(lower: Lowerer, operand: Operand | undefined): Value {
  return operand ? lower.read(operand) : [ZERO];
}

const barrier: Lowering = (lower) => {
  const reduces = lower.has("red");
  const [a, b] = reduces ? lower.operands.slice(1, -1) : lower.operands;
  lower.perform(barriers.barrier, {
    sources: [
      isLockstep(lower.module) ? ZERO : ALL_ONES,
      ...lower.read(a),
      ...(b ? lower.read(b) : [ZERO]),
      ...(reduces ? lower.read(lower.operands[lower.operands.length - 1]) : [ZERO]),
    ],
    immediates: [lower.has("arrive") ? BarrierMode.arrive : BarrierMode.sync],
  });
  if (!reduces) return;

  const [d] = lower.operands;
  const [threads, votes] = lower.perform(barriers.barrierVotes, { results: 2 });
  if (lower.has("popc")) lower.write(d, [votes]);
  else if (lower.has("and")) lower.write(d, lower.emit(integer.equal32, [votes], [threads]));
  else lower.write(d, lower.not(lower.emit(integer.equal32, [votes], 0)));
};

const fence: Lowering = (lower) => {
  // A proxy fence orders a thread's own accesses, and those are always in order here.
  if (lower.instruction.modifiers.some((modifier) => modifier.startsWith("proxy"))) return;
  const ordering = lower.instruction.opcode === "membar" ? Ordering.sequential : Ordering.acquireRelease;
  const consistency = consistencyOf(lower, { ordering, scope: Scope.device });
  lower.perform(memory.fence, { immediates: [consistency.ordering, consistency.scope] });
};

const SHUFFLE_MODES = {
  up: ShuffleMode.up,
  down: ShuffleMode.down,
  bfly: ShuffleMode.butterfly,
  idx: ShuffleMode.index,
};

const shfl: Lowering = (lower) => {
  const [d, a, b, c, members] = lower.operands;
  const [value, inRange] = lower.perform(collective.shuffle, {
    results: 2,
    sources: [...membersOf(lower, members), ...lower.read(a), ...lower.read(b), ...lower.read(c)],
    immediates: [lower.pick(SHUFFLE_MODES) ?? lower.unsupported()],
  });
  lower.writePair(d, [value], [inRange]);
};

const VOTE_MODES = { all: VoteMode.all, any: VoteMode.any, uni: VoteMode.uniform, ballot: VoteMode.ballot };

const vote: Lowering = (lower) => {
  const [d, a, members] = lower.operands;
  const sources = [...membersOf(lower, members), ...lower.read(a)];
  const immediates = [lower.pick(VOTE_MODES) ?? lower.unsupported()];
  lower.write(d, lower.perform(collective.vote, { results: 1, sources, immediates }));
};

const match: Lowering = (lower) => {
  const [d, a, members] = lower.operands;
  const [low, high = ZERO] = lower.read(a);
  const [peers, allMatch] = lower.perform(collective.match, {
    results: 2,
    sources: [...lower.read(members), low, high],
    immediates: [lower.has("all") ? MatchMode.all : MatchMode.any],
  });
  lower.writePair(d, [peers], [allMatch]);
};

const redux: Lowering = (lower) => {
  const [d, a, members] = lower.operands;
  const sources = [...lower.read(members), ...lower.read(a)];
  lower.write(d, lower.perform(collective.reduceWarp, { results: 1, sources, immediates: [reductionOf(lower)] }));
};

const elect: Lowering = (lower) => {
  const [d, members] = lower.operands;
  const [leader, isLeader] = lower.perform(collective.elect, { results: 2, sources: lower.read(members) });
  lower.writePair(d, [leader], [isLeader]);
};

/** Instructions for tools and for the hardware's own scheduling, which change no result. */
const ignored: Lowering = () => {};

export const synchronization: Lowerings = {
  bar: barrier,
  barrier,
  "bar.warp.sync": (lower) => void lower.perform(collective.syncWarp, { sources: lower.read(lower.operands[0]) }),
  membar: fence,
  fence,
  shfl,
  vote,
  match,
  redux,
  elect,
  activemask: (lower) => lower.write(lower.operands[0], lower.perform(collective.activeMask, { results: 1 })),
  nanosleep: (lower) => void lower.perform(control.sleep, { sources: lower.read(lower.operands[0]) }),
  brkpt: ignored,
  pmevent: ignored,
  setmaxnreg: ignored,
  griddepcontrol: ignored,
};
