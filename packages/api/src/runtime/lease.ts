import { CudaException, type Resource } from "@ptxkit/backend";
import type { ContextCore } from "./context-core.ts";

export interface AddressRange {
  readonly address: bigint;
  readonly byteLength: number;
}

export function disposedError(what: string): CudaException {
  return new CudaException("CUDA_ERROR_INVALID_HANDLE", `${what} has been disposed`);
}

/** The hold on a backend resource. It ends when released, when its context is disposed, or once it is garbage. */
export class Lease<Held extends Resource = Resource> {
  readonly core: ContextCore;
  /** The device memory that callers can reach through it. */
  readonly ranges: AddressRange[] = [];
  readonly #resource: Held;
  #isReleased = false;

  constructor(core: ContextCore, resource: Held, byteLength = 0) {
    this.core = core;
    this.#resource = resource;
    core.ledger.add(resource, byteLength, this);
  }

  get isLive(): boolean {
    return !this.#isReleased && !this.core.isDisposed;
  }

  /** The resource, if it is still there and belongs to `core`. An error calls it `what`. */
  use(what: string, core = this.core): Held {
    core.checkOpen();
    if (core !== this.core) throw new CudaException("CUDA_ERROR_INVALID_CONTEXT", `${what} belongs to another context`);
    if (this.#isReleased) throw disposedError(what);
    return this.#resource;
  }

  release(): void {
    this.#isReleased = true;
    this.core.pinned.delete(this);
    this.core.ledger.release(this.#resource);
  }
}
