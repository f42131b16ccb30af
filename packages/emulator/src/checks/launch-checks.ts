import { CudaException } from "@ptxkit/backend";
import type { Diagnostic } from "@ptxkit/parser";
import { Checker, Worker } from "../abi/index.ts";
import type { LaunchState } from "../runtime/launch-state.ts";
import type { Observer } from "../runtime/observer.ts";
import type { ContextChecks } from "./context-checks.ts";
import { Findings } from "./findings.ts";
import { HappensBefore } from "./ordering.ts";
import { Reporter } from "./reporter.ts";
import { createChecker } from "./tables.ts";

const FIRST_SPARE_BYTES = 64 * 1024;
const MAX_SPARE_BYTES = 4 * 1024 * 1024;

/** The checks of one launch. */
export class LaunchChecks implements Observer {
  // These are there once the launch has started.
  state!: LaunchState;
  findings!: Findings;
  reporter!: Reporter;
  order!: HappensBefore;
  private checker = 0;
  private spareBytes = FIRST_SPARE_BYTES;

  constructor(private readonly context: ContextChecks) {}

  start(state: LaunchState, diagnostics: Diagnostic[]): void {
    this.state = state;
    this.findings = new Findings(state.machine.options, state.program.kernel.entry.name, diagnostics);
    this.reporter = new Reporter(state, this.findings);
    this.order = new HappensBefore(state);
    this.checker = this.context.withShadowMemory(() => createChecker(state, this.findings));
    state.heap.set(state.worker, Worker.checker, this.checker);
    this.context.attachMarks();
  }

  resume(): void {
    this.context.running = this;
  }

  finish(state: LaunchState, fault?: unknown): void {
    if (!fault) this.context.streams?.noteLaunch(state, this.checker, this.findings);
    this.findings.conclude(fault);
  }

  takeSpareMemory(byteLength: number): void {
    const { state, checker } = this;
    const size = Math.max(byteLength, this.spareBytes);
    const { start } = this.context.withShadowMemory(() => state.allocate(size));
    this.spareBytes = Math.min(2 * this.spareBytes, MAX_SPARE_BYTES);
    state.heap.bytes.fill(0, start, start + size);
    state.heap.set(checker, Checker.spareStart, start);
    state.heap.set(checker, Checker.spareEnd, start + size);
  }

  runOutOfTime(): never {
    const message = "the race check follows 2^32 barriers and fences in a launch at most; check a smaller launch";
    throw new CudaException("CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES", message);
  }
}
