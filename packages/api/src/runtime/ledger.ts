import { type Backend, CudaException, type Resource } from "@ptxkit/backend";

interface Entry {
  readonly ledger: Ledger;
  readonly resource: Resource;
}

// When garbage is collected is up to the engine, and freeing memory changes later addresses. So that the emulator's
// addresses repeat from run to run, it frees what was never disposed only once there is this much of it.
const ABANDONED_BYTES_LIMIT = 256 * 2 ** 20;
const ABANDONED_COUNT_LIMIT = 1024;

const collector = new FinalizationRegistry<Entry>(({ ledger, resource }) => {
  try {
    ledger.abandon(resource);
  } catch {
    // No caller is left to tell, and an error thrown from here would end the process.
  }
});

/** What one backend has handed out. It refers to no public object, so it never keeps one from being collected. */
export class Ledger {
  readonly #backend: Backend;
  /** The device memory that each resource holds, in bytes. */
  readonly #live = new Map<Resource, number>();
  #abandoned: Resource[] = [];
  #abandonedBytes = 0;
  #isClosed = false;

  constructor(backend: Backend, owner: object) {
    this.#backend = backend;
    collector.register(owner, { ledger: this, resource: backend }, backend);
  }

  /** Frees `resource` some time after `owner` has been collected, unless it is released before. */
  add(resource: Resource, byteLength: number, owner: object): void {
    this.#live.set(resource, byteLength);
    collector.register(owner, { ledger: this, resource }, resource);
  }

  release(resource: Resource): void {
    if (!this.#live.delete(resource)) return;
    collector.unregister(resource);
    resource.dispose();
  }

  abandon(resource: Resource): void {
    if (resource === this.#backend) {
      this.close();
      return;
    }
    this.#abandoned.push(resource);
    this.#abandonedBytes += this.#live.get(resource) ?? 0;
    const isPlenty = this.#abandonedBytes >= ABANDONED_BYTES_LIMIT || this.#abandoned.length >= ABANDONED_COUNT_LIMIT;
    if (isPlenty || this.#backend.name !== "emulator") this.#releaseAbandoned();
  }

  /** Runs `allocate`, and once more if it ran out of memory while some was abandoned. */
  withRoom<Result>(allocate: () => Result): Result {
    try {
      return allocate();
    } catch (error) {
      const isOutOfMemory = error instanceof CudaException && error.code === "CUDA_ERROR_OUT_OF_MEMORY";
      if (!isOutOfMemory || this.#abandoned.length === 0) throw error;
      this.#releaseAbandoned();
      return allocate();
    }
  }

  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    collector.unregister(this.#backend);
    try {
      for (const resource of [...this.#live.keys()].reverse()) this.release(resource);
    } finally {
      this.#backend.dispose();
    }
  }

  #releaseAbandoned(): void {
    const abandoned = this.#abandoned;
    this.#abandoned = [];
    this.#abandonedBytes = 0;
    for (const resource of abandoned) this.release(resource);
  }
}
