// How the warps of a block take turns. Most kernels only have `bar.sync` for the whole block, so each round runs every
// warp once and no records need keeping. The others take their turns through the interpreter's Warp and Block records.

import { BARRIER_COUNT, BarrierMode, Block, CompiledRun, CompiledWarp, Status } from "../abi/index.ts";
import { constantOf, type Operation } from "../ir/ir.ts";
import { clusters, mbarriers, system } from "../primitives/asynchrony.ts";
import { barriers } from "../primitives/barriers.ts";
import { control } from "../primitives/control.ts";
import { atomic, stack } from "../primitives/memory.ts";
import { isStrongLoad } from "../program/order-sensitivity.ts";
import { operationsOf, type Program } from "../program/program.ts";
import type { Library } from "./library.ts";
import type { Regions } from "./regions.ts";
import { BLOCK, FRAME, FUEL, frameField, LIVE, MASK, runField, SCRATCH, SEGMENT, setRunField } from "./registers.ts";
import { type Code, Label, Local, ValueType } from "./wasm/code.ts";
import { branchIf, get, i32, loop, set, when } from "./wasm/instructions.ts";

export interface TurnTaking {
  /** Whether a warp may yield because it polls. */
  readonly polls: boolean;
  readonly byRecords: boolean;
  /** Where turns need no records: the one barrier that the kernel uses. */
  readonly barrier: number;
}

const NEED_RECORDS = [barriers.barrierVotes, control.sleep, ...[stack, clusters, system].flatMap(Object.values)];

function polls(operation: Operation): boolean {
  const { primitive, destinations } = operation;
  const isStrongAtomic = primitive === atomic.updateMemory && destinations.length > 0;
  return isStrongAtomic || isStrongLoad(operation) || primitive === mbarriers.testMbarrier;
}

/** The barrier that an operation names, if it makes the warp wait for the whole block. */
function wholeBlockBarrier({ sources, immediates }: Operation): number | undefined {
  const [, id, threads] = sources.map((word) => constantOf([word]));
  return immediates[0] === BarrierMode.sync && threads === 0 && id !== undefined && id < BARRIER_COUNT ? id : undefined;
}

export function turnTakingOf({ functions, primitives }: Program): TurnTaking {
  const operations = functions.flatMap(operationsOf);
  const ids = new Set(operations.filter(({ primitive }) => primitive === barriers.barrier).map(wholeBlockBarrier));
  const [barrier = 0] = ids;
  const anyPolls = operations.some(polls);
  const hasOtherBarriers = ids.size > 1 || ids.has(undefined);
  const byRecords = anyPolls || hasOtherBarriers || NEED_RECORDS.some((primitive) => primitives.has(primitive));
  return { polls: anyPolls, byRecords, barrier };
}

const STATUS = new Local(ValueType.i32);

/** Code that finds the next warp to run, in this block or the next, and sets the registers for it. */
export function passTurn(program: Program, { byRecords }: TurnTaking, library: Library, regions: Regions): Code {
  const needsRecords = byRecords || program.kernel.local.windowBytes > 0;
  const takeUp = [set(MASK, LIVE), set(SEGMENT, frameField(CompiledWarp.segment))];
  const pause = when(i32.leS(get(FUEL), i32.const(0)), [takeUp, regions.leave(Status.paused)]);
  const nextBlock = [
    when(i32.eqz(runField(CompiledRun.blocksLeft)), regions.leave(Status.finished)),
    library.call("startNextBlock", get(SCRATCH), i32.const(Number(needsRecords))),
    setRunField(CompiledRun.fuelAtBlockStart, get(FUEL)),
  ];
  const frameBytes = runField(CompiledRun.frameBytes);

  if (byRecords) {
    const unlessStuck = (status: Status): Code => when(i32.eq(get(STATUS), i32.const(status)), regions.leave(status));
    return [
      set(STATUS, library.call("passTurn")),
      when(get(STATUS), [unlessStuck(Status.waiting), unlessStuck(Status.spinning), nextBlock]),
      set(FRAME, i32.add(runField(CompiledRun.frames), i32.mul(i32.load(BLOCK, Block.turn), frameBytes))),
      pause,
      takeUp,
    ];
  }

  const skip = new Label();
  const nextRound = [
    set(FRAME, runField(CompiledRun.frames)),
    when(i32.eqz(i32.load(BLOCK, Block.liveWarps)), [nextBlock, pause]),
  ];
  const nextWarp = [
    set(FRAME, i32.add(get(FRAME), frameBytes)),
    when(i32.eq(get(FRAME), runField(CompiledRun.framesEnd)), nextRound),
  ];
  return [loop(skip, [nextWarp, branchIf(i32.eqz(LIVE), skip)]), takeUp];
}
