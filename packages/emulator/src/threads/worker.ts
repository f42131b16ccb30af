// The program of a worker thread. The build bundles it into a string, so that it starts wherever the package does.

import { workerData } from "node:worker_threads";
import type { CompiledKernel } from "../compiled/compile.ts";
import { type HostCalls, instantiate } from "../runtime/interpreter.ts";
import { growLocalMemory, growStack } from "../runtime/stacks.ts";
import { FUEL_BETWEEN_LOOKS, Ledger, Seat, SeatState } from "./ledger.ts";
import { LentHeap } from "./lent-heap.ts";
import type { Invitation, Job, Request, WorkerData } from "./messages.ts";
import { Share } from "./share.ts";

const { port } = workerData as WorkerData;

function neverCalled(): never {
  throw new Error("a kernel that needs the launching thread was sent to a worker");
}

/** This thread's place in one launch. It touches the launch's memory only during a round that it has joined. */
class Guest {
  private readonly ledger: Ledger;
  private readonly seat: Int32Array;
  private readonly heap: LentHeap;
  private share: Share | undefined;
  private kernel: CompiledKernel | undefined;

  constructor(private readonly job: Job) {
    const { clusterCount, threads, buffer } = job.ledger;
    this.ledger = new Ledger(clusterCount, threads, buffer);
    this.seat = this.ledger.seat(job.seat);
    this.heap = new LentHeap(job.memory, job.loan, (byteLength) => this.borrow(byteLength));
  }

  answer({ round, memoryBytes, limit, kernel }: Invitation): void {
    const { ledger, seat } = this;
    if (kernel !== undefined) this.kernel = kernel ?? undefined;
    if (Atomics.compareExchange(seat, Seat.state, round, SeatState.running) !== round) return;
    this.heap.catchUp(memoryBytes);
    this.share ??= this.createShare();
    const { share } = this;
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
    const host: HostCalls = {
      growStack: (bytes) => growStack(share.state, share.cluster, bytes >>> 0),
      growLocalMemory: (bytes) => growLocalMemory(share.state, share.cluster, bytes >>> 0),
      callSystem: neverCalled,
      tapAccess: neverCalled,
    };
    const interpreter = instantiate(job.interpreter, job.memory, host);
    interpreter.attach(job.layout.worker);
    const memory = { allocate: heap.allocate.bind(heap), release: heap.free.bind(heap) };
    const share: Share = new Share({ ...job.layout, ...memory, heap, interpreter }, job.maxSteps, job.range);
    return share;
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

port.onmessage = ({ data: request }: MessageEvent<Request>): void => {
  if ("forget" in request) {
    guests.delete(request.forget);
    return;
  }
  if (request.job) guests.set(request.launchId, new Guest(request.job));
  guests.get(request.launchId)?.answer(request);
};
