import { CudaException } from "@ptxkit/backend";
import { MARK_DEFINED, MARK_UNDEFINED, Marks, SHADOW_PAGE_BYTES } from "../abi/index.ts";
import type { Interpreter } from "../runtime/interpreter.ts";
import type { Machine } from "../runtime/machine.ts";
import type { LaunchChecks } from "./launch-checks.ts";
import { DecodedOperation } from "./operations.ts";
import { StreamRaces, type Transfer } from "./stream-races.ts";

const MARK_PAGES_AT_ONCE = 16;

/** What the checks keep from one launch to the next: which bytes have been written, and what streams have done. */
export class ContextChecks {
  readonly streams: StreamRaces | undefined;
  /** Those of the launch that answers the interpreter's calls. */
  running: LaunchChecks | undefined;
  private readonly followsMemory: boolean;
  private marks = 0;
  private readonly sparePages: number[] = [];

  constructor(private readonly machine: Machine) {
    const { checks = [] } = machine.options;
    this.followsMemory = checks.includes("uninitialized");
    this.streams = checks.includes("race") ? new StreamRaces(machine) : undefined;
  }

  /** The interpreter, ready to keep marks. */
  attachMarks(): Interpreter {
    const { heap } = this.machine;
    const interpreter = this.machine.interpreter(true);
    if (this.marks) return interpreter;

    const undefinedPage = this.takeMarkPage();
    this.marks = this.withShadowMemory(() => heap.allocate(Marks.SIZE)).start;
    heap.bytes.fill(0, this.marks, this.marks + Marks.SIZE);
    heap.bytes.fill(MARK_UNDEFINED, undefinedPage, undefinedPage + SHADOW_PAGE_BYTES);
    heap.set(this.marks, Marks.undefinedPage, undefinedPage);
    interpreter.attachMarks(this.marks);
    heap.watcher = {
      // Whoever takes the memory next finds it unmarked.
      freed: ({ start, byteLength }) => interpreter.markMemory(start, byteLength, MARK_DEFINED),
      moved: interpreter.copyMarks,
    };
    return interpreter;
  }

  markUnwritten(start: number, byteLength: number): void {
    if (this.followsMemory) this.attachMarks().markMemory(start, byteLength, MARK_UNDEFINED);
  }

  noteTransfer(transfer: Transfer): void {
    const { to, from, byteLength } = transfer;
    if (this.followsMemory && to !== undefined) {
      if (from === undefined) this.attachMarks().markMemory(to, byteLength, MARK_DEFINED);
      else this.attachMarks().copyMarks(to, from, byteLength);
    }
    this.streams?.noteTransfer(transfer);
  }

  takeMarkPage(): number {
    if (this.sparePages.length === 0) {
      const { start } = this.withShadowMemory(() => this.machine.heap.allocate(MARK_PAGES_AT_ONCE * SHADOW_PAGE_BYTES));
      for (let index = 0; index < MARK_PAGES_AT_ONCE; index++) this.sparePages.push(start + index * SHADOW_PAGE_BYTES);
    }
    return this.sparePages.pop() as number;
  }

  /** Runs `allocate`, and blames the checks if there is no room. */
  withShadowMemory<Result>(allocate: () => Result): Result {
    try {
      return allocate();
    } catch (cause) {
      if (!(cause instanceof CudaException) || cause.code !== "CUDA_ERROR_OUT_OF_MEMORY") throw cause;
      const advice = 'check a smaller launch, or leave out "race" and "uninitialized"';
      const message = `no room for the checks' record of the bytes touched (${cause.message}); ${advice}`;
      throw new CudaException(cause.code, message, { cause });
    }
  }
}

/** The imports of assembly/checks/checker.ts. Wasm hands over a u32 as a signed number. */
export function checkerCalls(machine: Machine): WebAssembly.ModuleImports {
  const running = (): LaunchChecks => machine.checks?.running as LaunchChecks;
  type Call = (...values: number[]) => unknown;
  const calls: Record<string, Call> = {
    takeSpareMemory: (byteLength) => running().takeSpareMemory(byteLength >>> 0),
    takeMarkPage: () => machine.checks?.takeMarkPage(),
    runOutOfTime: () => running().runOutOfTime(),
    recall: (lane, agent, warp, times) => running().order.threads.recall(lane, agent, warp >>> 0, times >>> 0),
    hasObserved: (lane, flat) => running().order.hasObserved(lane, flat >>> 0),
    synchronize: (operation, lanes, space, flat) => {
      const { order, state } = running();
      order.synchronize(new DecodedOperation(state, operation >>> 0), lanes, space, flat >>> 0);
    },
    joinLanes: (lanes) => running().order.joinLanes(lanes),
    passBarrier: (id, waiting, isWhole) => running().order.passBarrier(id, waiting, isWhole !== 0),
    forgetBlock: () => running().order.threads.forgetRunningBlock(),
    reportRace: (operation, lane, space, flat, cell, earlierLane, earlierAccess, access) =>
      running().reporter.race(operation >>> 0, lane, space, flat >>> 0, cell >>> 0, earlierLane, earlierAccess, access),
    reportEndedBlock: (operation, lane, flat, access) =>
      running().reporter.endedBlock(operation >>> 0, lane, flat >>> 0, access),
    reportUndefined: (operation, lane, use, origin, detail) =>
      running().reporter.undefinedValue(operation >>> 0, lane, use, origin, detail >>> 0),
    reportOverrun: (operation, lane, space, flat, size, access) =>
      running().reporter.overrun(operation >>> 0, lane, space, flat >>> 0, size, access),
    reportWrongMask: (operation, lane, members) => running().reporter.wrongMask(operation >>> 0, lane, members),
    reportSplitBarrier: (operation, lanes, other, otherLanes) =>
      running().reporter.splitBarrier(operation >>> 0, lanes, other >>> 0, otherLanes),
  };
  return calls;
}
