import { type BackendLaunch, type LaunchProfile, type LaunchRequest, volume } from "@ptxkit/backend";
import type { Diagnostic } from "@ptxkit/parser";
import type { EngineReport } from "../compiled/engine-choice.ts";
import { Profiler } from "../profile/profiler.ts";
import type { Program } from "../program/program.ts";
import { Spreader } from "../threads/spreader.ts";
import { Grid } from "./grid.ts";
import { LaunchState } from "./launch-state.ts";
import type { Machine } from "./machine.ts";
import type { Observer } from "./observer.ts";
import type { Work } from "./streams.ts";

/** One launch, from the queue to its end. It takes memory only while it runs. */
export class EmulatedLaunch implements BackendLaunch, Work {
  wallTimeMs = 0;
  readonly diagnostics: Diagnostic[] = [];
  engine: EngineReport["engine"] = "interpreter";
  engineReason?: string;

  private state?: LaunchState;
  private grid?: Grid;
  private spreader?: Spreader;
  private cancelled = false;

  constructor(
    private readonly machine: Machine,
    private readonly program: Program,
    private readonly request: LaunchRequest,
    private readonly observers: readonly Observer[],
  ) {}

  get profiles(): readonly LaunchProfile[] | undefined {
    return this.observers.find((observer) => observer instanceof Profiler)?.profiles;
  }

  /** Takes the launch's memory, and runs nothing yet. */
  begin(): Grid {
    this.grid ??= this.start();
    return this.grid;
  }

  advance(fuel: number, isBlocking = false): boolean {
    if (this.cancelled) return true;
    const started = performance.now();
    this.grid = this.begin();
    const runner = this.spreader ?? this.grid;
    const before = runner.blocksDone;
    const finished = this.advanceGrid(this.grid, fuel, isBlocking);
    this.wallTimeMs += performance.now() - started;
    if (runner.blocksDone > before) this.request.onProgress?.(runner.blocksDone, volume(this.request.grid));
    return finished;
  }

  cancel(): void {
    this.cancelled = true;
  }

  release(): void {
    this.spreader?.dispose();
    this.spreader = undefined;
    this.state?.dispose();
    this.state = undefined;
    this.grid = undefined;
  }

  private advanceGrid(grid: Grid, fuel: number, isBlocking: boolean): boolean {
    let fault: unknown;
    for (const observer of this.observers) observer.resume?.();
    try {
      if (!(this.spreader ?? grid).advance(fuel, isBlocking)) return false;
    } catch (error) {
      fault = error;
    }
    ({ engine: this.engine, engineReason: this.engineReason } = grid.engines.report);
    for (const observer of this.observers) observer.finish?.(this.state as LaunchState, fault);
    if (fault) throw fault;
    return true;
  }

  private start(): Grid {
    this.state = new LaunchState(this.machine, this.program, this.request);
    this.state.create();
    for (const observer of this.observers) observer.start(this.state, this.diagnostics);
    const grid = new Grid(this.state);
    this.spreader = Spreader.of(grid);
    return grid;
  }
}
