// Receives each defect that the interpreter sees. All but the first at a site only add to a count.

import type { Instruction } from "@ptxkit/parser";
import {
  type Access,
  AGENT_COUNT,
  CELL_PC_SHIFT,
  Cell,
  Launch,
  ORIGIN_KIND_MASK,
  OriginKind,
  Space,
  Use,
  Worker,
} from "../abi/index.ts";
import { Code } from "../debug/code.ts";
import type { LaunchState } from "../runtime/launch-state.ts";
import type { Finding, Findings, Report } from "./findings.ts";
import {
  endedBlockReport,
  overrunReport,
  raceReport,
  splitBarrierReport,
  undefinedReport,
  withCalls,
  wrongMaskReport,
} from "./messages.ts";
import { DecodedOperation } from "./operations.ts";
import { describeByte, isReserved, localAddress, placeInWarp, runningCalls, runningPlace } from "./whereabouts.ts";

/** The finding of a pair of operations, and the last lane's run of the operation that it counted. */
interface Tally {
  readonly finding: Finding | undefined;
  lastCounted: number;
}

/** In place of a second operation. No pc is odd. */
const OVERRUN = 1;
const WRONG_MASK = 3;
const ENDED_BLOCK = 5;

export function pcOfCell(what: number): number {
  return (what >>> CELL_PC_SHIFT) & ~3;
}

function isAligned({ instruction }: DecodedOperation): boolean {
  return instruction?.opcode === "bar" || (instruction?.modifiers.includes("aligned") ?? false);
}

export class Reporter {
  private readonly tallies = new Map<number, Map<number, Tally>>();
  private readonly code: number;
  private listing?: Code;
  /** A read that races with the first write of its bytes finds them undefined, but the race is the defect. */
  private readonly racingPcs = new Set<number>();
  private readonly undefinedByPc = new Map<number, Finding[]>();
  private readonly undefinedByWord = new Map<number, Finding[]>();

  constructor(
    private readonly state: LaunchState,
    private readonly findings: Findings,
  ) {
    this.code = state.heap.get(state.launch, Launch.code);
  }

  race(
    operation: number,
    lane: number,
    space: Space,
    flat: number,
    cell: number,
    earlierLane: number,
    earlierAccess: Access,
    access: Access,
  ): void {
    const { state } = this;
    if (isReserved(state, space, flat)) return;
    const what = state.heap.get(cell, Cell.what);
    const earlierPc = pcOfCell(what);
    for (const pc of [earlierPc, operation - this.code]) {
      this.racingPcs.add(pc);
      this.withdraw(this.undefinedByPc, pc);
    }
    this.withdraw(this.undefinedByWord, flat >>> 2);

    this.count(operation, earlierPc, lane, () => {
      const [first, second] = [DecodedOperation.atPc(state, earlierPc), new DecodedOperation(state, operation)];
      const place = placeInWarp(state, first.site, state.heap.get(cell, Cell.warp), earlierLane);
      const earlier = { operation: first, place, access: earlierAccess };
      const later = { operation: second, place: runningPlace(state, second.site, lane), access };
      return raceReport(state, space, flat, earlier, later, what % AGENT_COUNT);
    });
  }

  endedBlock(operation: number, lane: number, flat: number, access: Access): void {
    const { state } = this;
    this.count(operation, ENDED_BLOCK, lane, () => {
      const place = runningPlace(state, new DecodedOperation(state, operation).site, lane);
      return endedBlockReport(place, describeByte(state, Space.shared, flat), access);
    });
  }

  undefinedValue(operation: number, lane: number, use: Use, origin: number, detail: number): boolean {
    const { state, findings } = this;
    const pc = origin & ~ORIGIN_KIND_MASK;
    const kind: OriginKind = origin & ORIGIN_KIND_MASK;
    // A lane with an undefined address may be skipped, so something has to be said about it.
    const mayRace = kind <= OriginKind.shared && (use !== Use.address || findings.isOn("race"));
    if (mayRace && this.racingPcs.has(pc)) return use === Use.address;

    const second = -1 - origin - (kind === OriginKind.register && !this.isShuffle(pc) ? detail * 2 ** 28 : 0);
    const isNew = !this.tallies.get(operation)?.has(second);
    const finding = this.count(operation, second, lane, () => {
      const place = runningPlace(state, new DecodedOperation(state, operation).site, lane);
      return undefinedReport(state, place, use, { operation: DecodedOperation.atPc(state, pc), kind, detail });
    });
    if (finding && isNew && mayRace) {
      this.undefinedByPc.set(pc, [...(this.undefinedByPc.get(pc) ?? []), finding]);
      this.undefinedByWord.set(detail >>> 2, [...(this.undefinedByWord.get(detail >>> 2) ?? []), finding]);
    }
    return finding !== undefined;
  }

  overrun(operation: number, lane: number, space: Space, flat: number, size: number, access: Access): void {
    const { state } = this;
    this.count(operation, OVERRUN, lane, () => {
      const byte = describeByte(state, space, space === Space.local ? localAddress(state, flat, lane) : flat);
      return overrunReport(runningPlace(state, new DecodedOperation(state, operation).site, lane), byte, size, access);
    });
  }

  wrongMask(operation: number, lane: number, members: number): void {
    this.count(operation, WRONG_MASK, lane, () => {
      const decoded = new DecodedOperation(this.state, operation);
      const { opcode, modifiers } = decoded.instruction ?? {};
      if ((opcode === "shfl" || opcode === "vote") && !modifiers?.includes("sync")) return undefined;
      return wrongMaskReport(decoded, runningPlace(this.state, decoded.site, lane), lane, members);
    });
  }

  splitBarrier(operation: number, lanes: number, other: number, otherLanes: number): void {
    const { state, findings } = this;
    this.count(operation, other - this.code, 0, () => {
      const [here, there] = [operation, other].map((address) => new DecodedOperation(state, address));
      if (!isAligned(here) && !isAligned(there)) return undefined;
      const report = splitBarrierReport(state, [
        [here, lanes],
        [there, otherLanes],
      ]);
      const finding = findings.add(report);
      if (finding) finding.diagnostic.count = 1;
      findings.isMuted ||= !findings.isSuppressed(report);
      return undefined;
    });
  }

  private callsTo(operation: number, lane: number): Instruction[] {
    const { site } = new DecodedOperation(this.state, operation);
    if (site.owner.source.isEntry) return [];
    this.listing ??= new Code(this.state);
    return runningCalls(this.state, this.listing, site, lane);
  }

  private isShuffle(pc: number): boolean {
    return DecodedOperation.atPc(this.state, pc).instruction !== undefined;
  }

  private withdraw(index: Map<number, Finding[]>, key: number): void {
    const findings = index.get(key);
    if (!findings) return;
    for (const finding of findings) this.findings.withdraw(finding);
    index.delete(key);
  }

  /** Counts each lane once for each time that it runs the operation, however many bytes are concerned. */
  private count(
    operation: number,
    second: number,
    lane: number,
    describe: () => Report | undefined,
  ): Finding | undefined {
    let ofOperation = this.tallies.get(operation);
    if (!ofOperation) {
      ofOperation = new Map();
      this.tallies.set(operation, ofOperation);
    }
    let tally = ofOperation.get(second);
    if (!tally) {
      const report = describe();
      tally = {
        finding: report && this.findings.add(withCalls(report, this.callsTo(operation, lane))),
        lastCounted: -1,
      };
      ofOperation.set(second, tally);
    }
    const run = this.state.heap.get(this.state.worker, Worker.operationNumber) * 32 + lane;
    if (tally.finding && tally.lastCounted !== run && !this.findings.isMuted) tally.finding.diagnostic.count += 1;
    tally.lastCounted = run;
    return tally.finding;
  }
}
