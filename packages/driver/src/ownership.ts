// Who frees what. A resource is released when it is disposed, when its context is, or when it is garbage.

import { CudaException } from "@ptxkit/backend";
import type { PrimaryContext, Release } from "./primary-context.ts";

/** The right to release something once. It must not refer to its holder, which could then never be garbage. */
export class Lease {
  private holders = 1;

  constructor(
    private readonly leases: Set<Lease>,
    private readonly primary: PrimaryContext,
    private readonly release: Release,
  ) {
    leases.add(this);
  }

  share(): Lease {
    this.holders++;
    return this;
  }

  drop(): void {
    if (--this.holders === 0) this.end();
  }

  end(): void {
    if (this.leases.delete(this)) this.primary.retire(this.release);
  }
}

const forgotten = new FinalizationRegistry<() => void>((finalize) => finalize());

/** Releases what `holder` owns: now, or when it is garbage. */
class Disposal {
  isDone = false;

  constructor(
    holder: object,
    private readonly finalize: () => void,
  ) {
    forgotten.register(holder, finalize, this);
  }

  run(): void {
    if (this.isDone) return;
    this.isDone = true;
    forgotten.unregister(this);
    this.finalize();
  }
}

function endAll(leases: Set<Lease>, primary: PrimaryContext): void {
  for (const lease of leases) lease.end();
  primary.leave();
}

function disposedError(what: string): CudaException {
  return new CudaException("CUDA_ERROR_INVALID_HANDLE", `this ${what} has been disposed`);
}

/** One context's share of a device. Each of its resources keeps it alive. */
export class Owner {
  readonly leases = new Set<Lease>();
  private readonly disposal: Disposal;

  constructor(readonly primary: PrimaryContext) {
    this.disposal = new Disposal(this, endAll.bind(undefined, this.leases, primary));
  }

  /** The device, ready for calls. */
  enter(): PrimaryContext {
    if (this.disposal.isDone) throw disposedError("context");
    this.primary.enter();
    return this.primary;
  }

  dispose(): void {
    this.disposal.run();
  }
}

/** An object that owns a driver handle. `release` must not refer to the object or its owner. */
export abstract class Owned {
  readonly lease: Lease;
  private readonly disposal: Disposal;

  constructor(
    readonly owner: Owner,
    private readonly what: string,
    release: Release,
  ) {
    this.lease = new Lease(owner.leases, owner.primary, release);
    this.disposal = new Disposal(this, this.lease.drop.bind(this.lease));
  }

  /** Keeps a freed handle from reaching the driver, which would crash the process. */
  assertLive(): void {
    if (this.disposal.isDone) throw disposedError(this.what);
  }

  enter(): PrimaryContext {
    this.assertLive();
    return this.owner.enter();
  }

  dispose(): void {
    this.disposal.run();
  }
}
