// The wording of findings: what happened to which bytes, who did it where, and the usual remedy.

import { formatDim3, lanesOf, lowestLane } from "@ptxkit/backend";
import type { Instruction } from "@ptxkit/parser";
import { type Access, type Agent, OriginKind, type Space, Use, WARP_SIZE } from "../abi/index.ts";
import { spell } from "../lowering/lower-function.ts";
import { ACCESS_NAMES } from "../reports/faults.ts";
import { describeLine, describeThread, type Place } from "../reports/places.ts";
import { describeRanges } from "../reports/stalls.ts";
import type { LaunchState } from "../runtime/launch-state.ts";
import type { Report } from "./findings.ts";
import type { DecodedOperation } from "./operations.ts";
import { type Party, raceRemedy } from "./race-remedies.ts";
import { describeByte, describeRegister, runningPlace, warpOf } from "./whereabouts.ts";

export interface Origin {
  readonly operation: DecodedOperation;
  readonly kind: OriginKind;
  /** An address; an operand; or for a shuffle its source lane, plus the warp's size if that lane is not live. */
  readonly detail: number;
}

const MAX_CALLERS = 4;

const USES = {
  [Use.stored]: "is stored to global memory",
  [Use.address]: "forms an address",
  [Use.guard]: "decides a branch or a guard",
  [Use.target]: "picks the target of a branch or a call",
};

const FILL_MEMORY = {
  [OriginKind.global]: "memory from alloc, Out or malloc is not cleared: fill it first, or pass the array as InOut",
  [OriginKind.shared]: "shared memory is not cleared, and each block has its own: write it, then __syncthreads()",
  [OriginKind.local]: "a thread's own arrays are not cleared: initialise them",
};

const PADDING_HELP = "help: if this is a struct's padding, clear the struct first, or store its members one by one";

function byWhom(place: Place): string {
  return `by ${describeThread(place)} at ${describeLine(place)}`;
}

function hex(mask: number): string {
  return `0x${(mask >>> 0).toString(16).padStart(8, "0")}`;
}

/** The variable or buffer in a description of a byte. */
function holderIn(description: string): string {
  return description.replace(/^offset -?\d+ of /, "");
}

/** Debug builds call even `atomicAdd`, so a place in a function often says little without its callers. */
export function withCalls(report: Report, calls: readonly Instruction[]): Report {
  const callers = calls.map(({ position, source }) => `  called from ${describeLine({ ...position, source })}`);
  const omitted = callers.length - MAX_CALLERS;
  // The calls nearest to the kernel are the user's own.
  if (omitted > 1) callers.splice(0, omitted, `  through ${omitted} calls`);
  const [headline, use, ...rest] = report.lines;
  return { ...report, lines: [headline, use, ...callers, ...rest] };
}

export function raceReport(
  state: LaunchState,
  space: Space,
  flat: number,
  earlier: Party,
  later: Party,
  agent: Agent,
): Report {
  const byte = describeByte(state, space, flat);
  const [first, second] = [earlier, later].map(({ access, place }) => `${ACCESS_NAMES[access]} ${byWhom(place)}`);
  const remedy = raceRemedy(state, space, earlier, later, agent);
  return {
    kind: "race",
    place: later.place,
    lines: [`race at ${byte}`, second, `is not ordered with the ${first}`, `help: ${remedy}`],
    related: [{ message: `the other ${ACCESS_NAMES[earlier.access]}`, ...earlier.place }],
    subject: holderIn(byte),
  };
}

export function endedBlockReport(place: Place, byte: string, access: Access): Report {
  const lines = [
    `race with the end of another block at ${byte}`,
    `${ACCESS_NAMES[access]} ${byWhom(place)}`,
    "help: a block's shared memory ends with it; put cluster.sync() after the last access, before any block exits",
  ];
  return { kind: "race", place, lines, subject: "ended block" };
}

export function undefinedReport(state: LaunchState, place: Place, use: Use, origin: Origin): Report {
  const { operation, kind, detail } = origin;
  const { block, thread, ...from } = runningPlace(state, operation.site, 0);
  const used = `used ${byWhom(place)}`;
  if (kind !== OriginKind.register) {
    const byte = describeByte(state, kind as number as Space, detail);
    const read = `it was read at ${describeLine(from)} from ${byte}, where nothing had written`;
    const lines = [`an uninitialized value ${USES[use]}`, used, read, `help: ${FILL_MEMORY[kind]}`];
    // Padding starts after a member, so it is often the rest of a word that has been written in part.
    if (use === Use.stored && detail % 4 !== 0) lines.push(PADDING_HELP);
    const related = [{ message: "where the value was read", ...from }];
    return { kind: "uninitialized", place, lines, related, subject: holderIn(byte) };
  }
  if (!operation.instruction) {
    const register = describeRegister(operation.site, detail);
    const unset = `it comes from ${register} of ${operation.site.owner.source.name}, which nothing had set`;
    const lines = [`an uninitialized value ${USES[use]}`, used, unset, "help: set it on every path that leads here"];
    return { kind: "uninitialized", place, lines, subject: register };
  }
  const absence = detail < WARP_SIZE ? "is not among the lanes that take part" : "has exited or does not exist";
  const lines = [
    `a value shuffled from an inactive lane ${USES[use]}`,
    used,
    `the shuffle at ${describeLine(from)} read lane ${detail % WARP_SIZE}, which ${absence}`,
    "help: keep all the lanes that are read in the shuffle, with a neutral value, or discard what comes from them",
  ];
  return { kind: "sync", place, lines, related: [{ message: "the shuffle", ...from }], subject: "shuffle" };
}

export function overrunReport(place: Place, byte: string, size: number, access: Access): Report {
  const lines = [
    `out-of-bounds ${ACCESS_NAMES[access]} of ${size} ${size === 1 ? "byte" : "bytes"} at ${byte}`,
    byWhom(place),
    "help: on a GPU this reaches whatever lies next to the variable; check the index against its size",
  ];
  return { kind: "memory", place, lines, subject: `${ACCESS_NAMES[access]} ${holderIn(byte)}` };
}

export function wrongMaskReport(
  { instruction }: DecodedOperation,
  place: Place,
  lane: number,
  members: number,
): Report {
  const lines = [
    `lane ${lane} runs ${instruction && spell(instruction)} with the mask ${hex(members)}, which leaves it out`,
    byWhom(place),
    "help: the mask must name each lane that runs the instruction; take it from __ballot_sync() before branching",
  ];
  return { kind: "sync", place, lines, subject: "mask" };
}

export function splitBarrierReport(state: LaunchState, waits: readonly [DecodedOperation, number][]): Report {
  const [place, other] = waits.map(([{ site }, lanes]) => runningPlace(state, site, lowestLane(lanes)));
  const [here, there] = waits.map(([, lanes]) => describeRanges(lanesOf(lanes)));
  const lines = [
    `divergent barrier: warp ${warpOf(state, place)} of block ${formatDim3(place.block)} waits at two barriers at once`,
    `lanes ${here} wait at ${describeLine(place)}`,
    `lanes ${there} wait at ${describeLine(other)}`,
    "help: all lanes must reach the same __syncthreads(); move it out of the branch, or make the loop's count uniform",
  ];
  return { kind: "sync", place, lines, related: [{ message: "the other barrier", ...other }], subject: "barrier" };
}
