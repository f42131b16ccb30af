// The launching thread's side of one worker's part in a launch.

import type { CudaException } from "@ptxkit/backend";
import { Status } from "../abi/index.ts";
import type { CompiledKernel } from "../compiled/compile.ts";
import { faultError } from "../reports/faults.ts";
import { deadlockError, timeoutError } from "../reports/stalls.ts";
import type { Grid } from "../runtime/grid.ts";
import { moduleOf } from "../runtime/interpreter.ts";
import type { LaunchState } from "../runtime/launch-state.ts";
import { type Ledger, Seat, SeatState } from "./ledger.ts";
import type { Failure, Invitation, Job, Report } from "./messages.ts";
import { policy } from "./policy.ts";
import type { PooledWorker } from "./pool.ts";

export class CrewMember {
  // These three are as of the last round that the worker took part in.
  blocksDone = 0;
  hasWork = true;
  failure: Failure | undefined;

  private readonly seat: Int32Array;
  /** The round that it is invited to or is in, or 0. */
  private round = 0;
  private hasJob = false;
  private kernel: CompiledKernel | undefined;
  private pulse = 0;
  private silentMs = 0;

  constructor(
    readonly worker: PooledWorker,
    private readonly job: Job,
    private readonly grid: Grid,
    ledger: Ledger,
  ) {
    this.seat = ledger.seat(job.seat);
  }

  get isInRound(): boolean {
    return this.round !== 0;
  }

  invite(invitation: Invitation, kernel: CompiledKernel | undefined): void {
    this.round = invitation.round;
    if (!this.hasJob) this.equip(kernel);
    Atomics.store(this.seat, Seat.state, this.round);
    this.worker.send({
      ...invitation,
      job: this.hasJob ? undefined : this.job,
      kernel: kernel === this.kernel ? undefined : (kernel ?? null),
    });
    this.hasJob = true;
    this.kernel = kernel;
  }

  /** Takes the invitation back, unless the worker has come. */
  withdraw(): void {
    const { seat, round } = this;
    if (Atomics.compareExchange(seat, Seat.state, round, SeatState.resting) === round) this.round = 0;
  }

  /** Lends the worker memory or takes its report, if either is due. If it throws, the worker is out of the round. */
  attend(waitedMs: number): void {
    if (!this.isInRound) return;
    try {
      this.checkLife(waitedMs);
      const state = Atomics.load(this.seat, Seat.state);
      if (state === SeatState.asking) this.lend();
      if (state === SeatState.resting) this.receive(this.worker.takeReport());
    } catch (error) {
      this.round = 0;
      this.worker.stop();
      throw error;
    }
  }

  /** The error that the same failure would have been on this thread. */
  explain({ status, blocks }: Failure): CudaException {
    const state: LaunchState = Object.create(this.grid.state, { worker: { value: this.job.layout.worker } });
    if (status === Status.faulted) return faultError(state);
    if (status === Status.paused) return timeoutError(state, this.job.maxSteps);
    const stuck = blocks.map((address) => ({ address }));
    return deadlockError(state, stuck);
  }

  private equip(kernel: CompiledKernel | undefined): void {
    const { heap, machine } = this.grid.state;
    this.worker.equip({ memory: heap.memory, interpreter: moduleOf(machine.variant, true), kernel });
    this.kernel = kernel;
  }

  private receive({ blocksDone, steps, hasWork, failure }: Report): void {
    this.round = 0;
    this.blocksDone += blocksDone;
    this.hasWork = hasWork;
    this.failure = failure;
    this.grid.engines.addWork(blocksDone, steps);
  }

  private checkLife(waitedMs: number): void {
    this.worker.throwIfDead();
    const pulse = Atomics.load(this.seat, Seat.pulse);
    this.silentMs = pulse === this.pulse ? this.silentMs + waitedMs : 0;
    this.pulse = pulse;
    if (this.silentMs > policy.patienceMs) this.worker.abandon("stopped answering");
  }

  private lend(): void {
    const { seat } = this;
    Atomics.store(seat, Seat.loan, this.grid.state.allocate(Atomics.load(seat, Seat.loan) >>> 0).start);
    Atomics.store(seat, Seat.state, SeatState.running);
    Atomics.notify(seat, Seat.state);
  }
}
