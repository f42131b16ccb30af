// The program of a worker thread. The build bundles it into a string, so that it starts wherever the package does.

import { workerData } from "node:worker_threads";
import type { CompiledKernel } from "../compiled/compile.ts";
import { FUEL_BETWEEN_LOOKS, Ledger, Seat, SeatState } from "./ledger.ts";
import { LentHeap } from "./lent-heap.ts";
import type { Invitation, Job, Request, WorkerData } from "./messages.ts";
import { Share } from "./share.ts";
import { Workbench } from "./workbench.ts";

const { port } = workerData as WorkerData;

/** This thread's place in one launch. It touches the launch's memory only during a round that it has joined. */
class Guest {
  private readonly ledger: Ledger;
  private readonly seat: Int32Array;
  private readonly heap: LentHeap;
  private share: Share | undefined;
  private kernel: CompiledKernel | undefined;

  constructor(
    private readonly job: Job,
    private readonly bench: Workbench,
  ) {
    const { clusterCount, threads, buffer } = job.ledger;
    this.ledger = new Ledger(clusterCount, threads, buffer);
    this.seat = this.ledger.seat(job.seat);
    this.heap = new LentHeap(bench.memory, job.loan, (byteLength) => this.borrow(byteLength));
    this.kernel = bench.kernel;
  }

  answer({ round, memoryBytes, limit, kernel }: Invitation): void {
    const { ledger, seat } = this;
    if (kernel !== undefined) this.kernel = kernel ?? undefined;
    if (Atomics.compareExchange(seat, Seat.state, round, SeatState.running) !== round) return;
    this.heap.catchUp(memoryBytes);
    this.share ??= this.createShare();
    const { share } = this;
    this.bench.serve(share);
    share.kernel = this.kernel;
    if (share.range.first >= limit) share.dropWork();

    do {
      const range = share.hasWork ? undefined : ledger.claim();
      if (range) share.assign(range);
      if (!share.hasWork) break;
      share.advance(FUEL_BETWEEN_LOOKS);
      Atomics.add(seat, Seat.pulse, 1);
    } while (!share.failure && !ledger.roundIsOver);

    if (share.failure) ledger.roundIsOver = true;
    port.postMessage(share.takeReport());
    ledger.announce(seat, SeatState.resting);
  }

  private createShare(): Share {
    const { heap, job } = this;
    const { interpreter } = this.bench;
    const memory = { allocate: heap.allocate.bind(heap), release: heap.free.bind(heap) };
    return new Share({ ...job.layout, ...memory, heap, interpreter }, job.maxSteps, job.range);
  }

  private borrow(byteLength: number): number {
    const { seat } = this;
    Atomics.store(seat, Seat.loan, byteLength);
    this.ledger.announce(seat, SeatState.asking);
    while (Atomics.load(seat, Seat.state) === SeatState.asking) Atomics.wait(seat, Seat.state, SeatState.asking);
    return Atomics.load(seat, Seat.loan) >>> 0;
  }
}

const guests = new Map<number, Guest>();
let bench: Workbench | undefined;

port.onmessage = ({ data: request }: MessageEvent<Request>): void => {
  if ("forget" in request) {
    guests.delete(request.forget);
  } else if ("equipment" in request) {
    bench = request.equipment ? new Workbench(request.equipment) : undefined;
  } else {
    if (request.job) guests.set(request.launchId, new Guest(request.job, bench as Workbench));
    guests.get(request.launchId)?.answer(request);
  }
};
