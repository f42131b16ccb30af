// The last step of a segment: its side effect, and where its lanes go. Lanes that part are run in the order of the
// segments, and rejoin where the earlier ones catch up, exactly as the interpreter runs the lowest pc first.

import { Block, CompiledWarp, Status, Warp } from "../abi/index.ts";
import { system } from "../primitives/asynchrony.ts";
import { barriers } from "../primitives/barriers.ts";
import { control } from "../primitives/control.ts";
import { atomic, memory } from "../primitives/memory.ts";
import { store, update } from "./accesses.ts";
import type { SegmentBuilder } from "./builder.ts";
import { addressCode, startOf } from "./chunk.ts";
import { requireMeeting } from "./collectives.ts";
import { callPrimitive, delegateEffect, finalOperands } from "./delegation.ts";
import {
  ANNOUNCE_WARP,
  BLOCK,
  FUEL,
  LIVE,
  MASK,
  runField,
  SEGMENT,
  setFrameField,
  setRunField,
  WARP,
} from "./registers.ts";
import type { Segment } from "./segments.ts";
import { codeOf, isUniform } from "./values.ts";
import { type Code, ValueType } from "./wasm/code.ts";
import { drop, get, i32, not, set, UNREACHABLE, when } from "./wasm/instructions.ts";

/** Adds lanes to those that wait at a segment. */
function park({ compilation, segment }: SegmentBuilder, to: Segment, lanes: Code): Code {
  compilation.park(segment, to);
  return () => {
    const waiting = compilation.scratch.word(to);
    return setRunField(waiting, i32.or(runField(waiting), lanes));
  };
}

/** With no lanes left, goes on to the first segment at which others may wait. `parked` is where they just went. */
function idle({ compilation, segment }: SegmentBuilder, parked: readonly Segment[] = []): Code {
  const candidates = [...parked, compilation.flow.firstWaiting(segment) ?? []].flat();
  if (candidates.length === 0) return UNREACHABLE;
  const first = candidates.reduce((a, b) => (a.index <= b.index ? a : b));
  return [set(MASK, i32.const(0)), compilation.regions.jump(segment, first)];
}

/** Starts a segment: lanes that wait there join those that arrive. */
export function joinWaitingLanes(builder: SegmentBuilder): Code {
  const { compilation, segment } = builder;
  if (!compilation.flow.joins.has(segment)) return [];
  const waiting = compilation.scratch.word(segment);
  const join = [set(MASK, i32.or(get(MASK), runField(waiting))), setRunField(waiting, i32.const(0))];
  return [join, builder.diverges ? when(i32.eqz(get(MASK)), idle(builder)) : []];
}

/** Sends all the running lanes to one segment. */
export function goTo(builder: SegmentBuilder, to: Segment): Code {
  const { compilation, segment } = builder;
  compilation.reach(to);
  if (compilation.flow.overtakes(segment, to)) return [park(builder, to, get(MASK)), idle(builder)];
  if (to.index > segment.index) return compilation.regions.jump(segment, to);

  const pause = when(i32.leS(get(FUEL), i32.const(0)), pauseAt(builder, to));
  if (!compilation.turns.polls) return [pause, compilation.regions.jump(segment, to)];
  const spin = [ANNOUNCE_WARP, compilation.library.call("spinTogether", get(MASK)), yieldTo(builder, to)];
  return [when(i32.load(WARP, Warp.polled), spin), pause, compilation.regions.jump(segment, to)];
}

function pauseAt({ compilation }: SegmentBuilder, to: Segment): Code {
  return [set(SEGMENT, i32.const(to.index)), compilation.regions.leave(Status.paused)];
}

/** Ends the warp's turn. Its next one starts at that segment. */
function yieldTo({ compilation }: SegmentBuilder, to: Segment): Code {
  compilation.reach(to);
  compilation.turnStarts.add(to);
  return [setFrameField(CompiledWarp.segment, i32.const(to.index)), compilation.regions.endTurn()];
}

/** A warp that has polled yields when it branches back. Only a whole one can do that here. */
function requireWholeSpin(builder: SegmentBuilder): void {
  const { compilation, segment, step } = builder;
  const back = segment.successors.findIndex(({ index }) => index <= segment.index);
  if (!compilation.turns.polls || back < 0) return;
  const guard = step.guard && builder.guardBits(step.guard);
  if (guard && !guard.ready) builder.flush();
  const lanes = guard ? i32.and(get(MASK), back === 0 ? guard.bits : not(guard.bits)) : get(MASK);
  const failure = builder.handOver("only some lanes of a warp polled in a loop");
  builder.emit(when(i32.load(WARP, Warp.polled), when(lanes, when(i32.ne(lanes, LIVE), failure))));
}

function branch(builder: SegmentBuilder): Code {
  const { guard } = builder.step;
  const [taken, notTaken] = builder.segment.successors;
  requireWholeSpin(builder);
  if (!guard || taken === notTaken) return goTo(builder, taken);

  const { bits } = builder.guardBits(guard);
  const isTakenFirst = taken.index < notTaken.index;
  const [first, second] = isTakenFirst ? [taken, notTaken] : [notTaken, taken];
  const firstLanes = builder.locals.take(ValueType.i32);
  const decide = set(firstLanes, i32.and(get(MASK), isTakenFirst ? bits : not(bits)));
  const split: Code[] = [];
  if (!isUniform(builder.read(guard.word))) {
    builder.compilation.reach(second);
    const others = i32.xor(get(MASK), get(firstLanes));
    split.push(when(others, park(builder, second, others)), set(MASK, get(firstLanes)));
  }
  const toSecond = goTo(builder, second);
  return [decide, when(i32.eqz(get(firstLanes)), toSecond), split, goTo(builder, first)];
}

function branchIndexed(builder: SegmentBuilder): Code {
  const { compilation, segment, step } = builder;
  const index = builder.read(step.sources[0]);
  const plane = builder.toPlane(index);
  builder.flush();
  const groups = segment.successors.map((_, target) => {
    const lanes = (): Code => compilation.library.call("lanesEqualTo", addressCode(startOf(plane)), i32.const(target));
    const equal = isUniform(index) ? i32.sub(i32.const(0), i32.eq(codeOf(index.base), i32.const(target))) : lanes;
    return get(builder.keep(i32.and(get(MASK), equal)));
  });
  const strays = groups.reduce((rest, group) => i32.xor(rest, group), get(MASK));
  builder.emit(when(strays, builder.handOver("it faulted")));
  for (const to of segment.successors) compilation.reach(to);
  return [segment.successors.map((to, target) => park(builder, to, groups[target])), idle(builder, segment.successors)];
}

function exit(builder: SegmentBuilder): Code {
  const { compilation } = builder;
  compilation.reachesExit = true;
  const liveWarps = i32.sub(i32.load(BLOCK, Block.liveWarps), i32.const(1));
  const byRecords = compilation.turns.byRecords;
  const finish = [byRecords ? [] : i32.store(BLOCK, Block.liveWarps, liveWarps), compilation.regions.endTurn()];
  return [
    byRecords ? drop(callPrimitive(builder, [], get(MASK))) : [],
    setFrameField(CompiledWarp.live, i32.xor(LIVE, get(MASK))),
    builder.diverges ? [when(i32.eqz(LIVE), finish), idle(builder)] : finish,
  ];
}

function barrier(builder: SegmentBuilder): Code {
  const { compilation, segment } = builder;
  const [next] = segment.successors;
  if (builder.diverges) {
    builder.emit(when(i32.ne(get(MASK), LIVE), builder.handOver("only some lanes of a warp reached a barrier")));
  }
  if (!compilation.turns.byRecords) return yieldTo(builder, next);

  const status = builder.locals.take(ValueType.i32);
  return [
    set(status, callPrimitive(builder, finalOperands(builder), get(MASK))),
    when(i32.eq(get(status), i32.const(Status.faulted)), compilation.regions.leave(Status.faulted)),
    when(i32.eq(get(status), i32.const(Status.waiting)), yieldTo(builder, next)),
    goTo(builder, next),
  ];
}

/** Adds the step in hand, which is the segment's last, to its ending. False if the interpreter must run it. */
export function endSegment(builder: SegmentBuilder): boolean {
  const { primitive } = builder.step;
  const [next] = builder.segment.successors;
  const { ending } = builder;
  if (primitive === control.branch) ending.push(branch(builder));
  else if (primitive === control.branchIndexed) ending.push(branchIndexed(builder));
  else if (primitive === control.exit) ending.push(exit(builder));
  else if (primitive === control.leave) ending.push(goTo(builder, next));
  else if (primitive === barriers.barrier) ending.push(barrier(builder));
  else if (primitive.shape === "control") return false;
  else {
    if (primitive.shape === "collective") requireMeeting(builder);
    if (primitive === memory.storeMemory) store(builder);
    else if (primitive === atomic.updateMemory) update(builder);
    else delegateEffect(builder);
    // Memory may have been freed, and a pause makes every access forget its region.
    if (primitive === system.systemCall) ending.push(pauseAt(builder, next));
    ending.push(goTo(builder, next));
  }
  return true;
}
