// Runs the rest of a grid on this thread and on workers, in rounds. Between rounds no worker touches the memory, so
// the host may copy, allocate, cancel or run another launch, just as between the slices of one thread.

import { CudaException } from "@ptxkit/backend";
import { Launch } from "../abi/index.ts";
import type { Grid } from "../runtime/grid.ts";
import { CrewMember } from "./crew-member.ts";
import { FUEL_BETWEEN_LOOKS, Ledger, type Range } from "./ledger.ts";
import type { Job } from "./messages.ts";
import { policy } from "./policy.ts";
import { hire, type PooledWorker } from "./pool.ts";

/** Long beside the cost of starting and ending a round, and short for an event loop. */
const ROUND_MS = 10;
/** While the caller is blocked anyway, each round is longer than the last, up to this. */
const LONGEST_ROUND_MS = 100;

let launches = 0;

export class Crew {
  private readonly launchId = ++launches;
  private readonly ledger: Ledger;
  private readonly members: CrewMember[] = [];
  /** Workers that have yet to start. The launch does not wait for them. */
  private readonly awaited: Set<PooledWorker>;
  /** What a thread needs to run a cluster, going by this one. */
  private readonly loanBytes: number;
  private round = 0;
  /** The ledger's signal when the workers were last served after a wait. */
  private signal = 0;
  /** This thread's own clusters, until they are done. */
  private range: Range | undefined;
  /** The failure of the lowest range so far. Ranges never overlap, so it is that of the lowest block too. */
  private failure: { readonly first: number; readonly error: unknown } | undefined;

  constructor(private readonly grid: Grid) {
    const { state, clusterCount, nextCluster } = grid;
    this.awaited = new Set(hire(Math.min(state.machine.threads - 1, clusterCount - nextCluster)));
    if (policy.isEager) for (const worker of this.awaited) worker.waitWhileStarting(policy.patienceMs);
    this.ledger = new Ledger(clusterCount, this.awaited.size + 1);
    this.ledger.skipTo(nextCluster);
    grid.confine(nextCluster, nextCluster);
    this.range = grid.residents.length > 0 ? { first: 0, end: nextCluster } : undefined;
    this.loanBytes = state.allocatedBytes;
    state.heap.set(state.launch, Launch.concurrent, 1);
  }

  get blocksDone(): number {
    return this.members.reduce((total, { blocksDone }) => total + blocksDone, this.grid.blocksDone);
  }

  /** Runs one round. True at the end; a fault is thrown once every block below it has finished. */
  advance(isBlocking: boolean): boolean {
    const { ledger, members } = this;
    // A worker that is still starting can join only between rounds.
    const growth = isBlocking && this.awaited.size === 0 ? 2 ** this.round : 1;
    const deadline = performance.now() + Math.min(growth * ROUND_MS, LONGEST_ROUND_MS);
    const goesOn = (): boolean => !ledger.roundIsOver && performance.now() < deadline;
    try {
      this.openRound();
      while (this.workOneSlice() && goesOn()) this.attend(0);
      while (goesOn() && members.some((member) => member.isInRound && member.hasWork)) this.wait();
    } finally {
      this.closeRound();
    }

    for (const member of members) {
      const { failure } = member;
      if (failure && failure.range.first < this.limit) this.fail(failure.range, member.explain(failure));
    }
    if (this.range || ledger.unclaimed > 0 || members.some(({ hasWork }) => hasWork)) return false;
    if (this.failure) throw this.failure.error;
    return true;
  }

  dismiss(): void {
    for (const { worker } of this.members) worker.send({ forget: this.launchId });
  }

  private get limit(): number {
    return this.failure?.first ?? this.ledger.clusterCount;
  }

  private openRound(): void {
    const { grid, ledger, launchId, limit } = this;
    const { state } = grid;
    for (const worker of this.awaited) {
      worker.throwIfDead();
      if (worker.isReady) this.enlist(worker);
    }
    state.attach();
    ledger.roundIsOver = false;
    const invitation = { launchId, limit, round: ++this.round, memoryBytes: state.heap.bytes.length };
    const kernel = grid.engines.kernelFor(ledger.unclaimed + this.members.length);
    // Before any worker can claim, so that this thread has a share however they are scheduled.
    this.claimIfIdle();
    for (const member of this.members) {
      if (member.hasWork || ledger.unclaimed > 0) member.invite(invitation, kernel);
    }
  }

  private enlist(worker: PooledWorker): void {
    const { grid, ledger, members } = this;
    const { state, maxSteps } = grid;
    this.awaited.delete(worker);
    if (ledger.unclaimed === 0) return;
    try {
      const { clusterCount, threads, buffer } = ledger;
      const { cluster, clusterGrid, warpCount, blockLayout, launch } = state;
      const program = { stackBytes: state.program.stackBytes, kernel: { model: state.program.kernel.model } };
      const job: Job = {
        layout: { program, cluster, clusterGrid, warpCount, blockLayout, launch, worker: state.createWorker() },
        loan: state.allocate(this.loanBytes),
        ledger: { clusterCount, threads, buffer },
        seat: members.length,
        range: ledger.claim() as Range,
        maxSteps,
      };
      members.push(new CrewMember(worker, job, grid, ledger));
    } catch (error) {
      // With no memory for another thread, fewer will do.
      if (!(error instanceof CudaException && error.code === "CUDA_ERROR_OUT_OF_MEMORY")) throw error;
    }
  }

  private claimIfIdle(): void {
    if (this.range) return;
    this.range = this.ledger.claim();
    if (this.range) this.grid.confine(this.range.first, this.range.end);
  }

  /** False when nothing is left for this thread. */
  private workOneSlice(): boolean {
    this.claimIfIdle();
    if (!this.range) return false;
    try {
      if (this.grid.advance(FUEL_BETWEEN_LOOKS)) this.range = undefined;
    } catch (error) {
      this.fail(this.range as Range, error);
    }
    return true;
  }

  private fail({ first }: Range, error: unknown): void {
    this.failure = { first, error };
    this.ledger.skipTo(this.ledger.clusterCount);
    this.ledger.roundIsOver = true;
    if (this.range && this.range.first >= first) this.range = undefined;
  }

  private attend(waitedMs: number): void {
    for (const member of this.members) member.attend(waitedMs);
  }

  /** Serves the workers, after a wait if they have announced nothing since they were last served. */
  private wait(): void {
    const { ledger } = this;
    const timedOut = ledger.waitForNews(this.signal, ROUND_MS);
    this.signal = ledger.signal;
    // Counted, not timed, so that a process that was suspended does not take its workers for dead.
    this.attend(timedOut ? ROUND_MS : 0);
  }

  /** Waits for every living worker, even after an error, as the launch's memory may be freed next. */
  private closeRound(): void {
    const errors: unknown[] = [];
    this.ledger.roundIsOver = true;
    for (const member of this.members) member.withdraw();
    while (this.members.some(({ isInRound }) => isInRound)) {
      try {
        this.wait();
      } catch (error) {
        errors.push(error);
      }
    }
    if (errors.length > 0) throw errors[0];
  }
}
