import type { Grid } from "../runtime/grid.ts";
import { Crew } from "./crew.ts";
import { isWorthSpreading, maySpread, policy } from "./policy.ts";

/** Runs a grid on this thread alone, until its first slices show that enough is left to share out. */
export class Spreader {
  private crew: Crew | undefined;

  private constructor(private readonly grid: Grid) {}

  static of(grid: Grid): Spreader | undefined {
    const { machine, program } = grid.state;
    return machine.threads > 1 && maySpread(program) ? new Spreader(grid) : undefined;
  }

  get blocksDone(): number {
    return (this.crew ?? this.grid).blocksDone;
  }

  advance(fuel: number, isBlocking: boolean): boolean {
    const { grid } = this;
    if (policy.isEager) this.crew ??= new Crew(grid);
    if (this.crew) return this.crew.advance(isBlocking);

    const before = grid.steps;
    if (grid.advance(fuel)) return true;
    const stepsAhead = (grid.steps / grid.nextCluster) * (grid.clusterCount - grid.nextCluster);
    if (isWorthSpreading(grid.steps - before, stepsAhead)) this.crew = new Crew(grid);
    return false;
  }

  dispose(): void {
    this.crew?.dismiss();
  }
}
