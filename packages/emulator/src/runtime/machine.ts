import type { EmulatorOptions } from "@ptxkit/backend";
import { ContextChecks, checkerCalls } from "../checks/context-checks.ts";
import { DeviceHeap } from "../system/device-heap.ts";
import { threadCountOf } from "../threads/policy.ts";
import { Allocations } from "./allocations.ts";
import { createMemory, Heap } from "./heap.ts";
import { type HostCalls, type Interpreter, instantiate, moduleOf, type Variant } from "./interpreter.ts";
import { hasFusedMultiplyAdd } from "./relaxed-simd.ts";

/** One emulated context: its memory, and the interpreters that run in it. */
export class Machine {
  readonly heap: Heap;
  readonly allocations: Allocations;
  /** How many threads may run a launch. With more than one, the memory is shared. */
  readonly threads: number;
  /** The launch that is running, which answers the interpreter's calls. */
  host: HostCalls | undefined;
  /** Present when any check is on. */
  readonly checks: ContextChecks | undefined;
  launchCount = 0;
  /** Where `%clock` and `%globaltimer` stand. Only kernels that read them move them on. */
  clock = 0;

  private readonly interpreters = new Map<Variant, Interpreter>();
  private mallocHeap?: DeviceHeap;

  constructor(
    readonly options: EmulatorOptions,
    /** For tests of the build that this processor would not choose. */
    private readonly plainVariant?: Variant,
  ) {
    this.threads = threadCountOf(options);
    this.heap = new Heap(createMemory(this.threads > 1));
    this.allocations = new Allocations(this.heap);
    this.checks = options.checks?.length ? new ContextChecks(this) : undefined;
  }

  get deviceHeap(): DeviceHeap {
    this.mallocHeap ??= new DeviceHeap(this.heap, this.allocations);
    return this.mallocHeap;
  }

  /** The build that runs launches which nothing observes. */
  get variant(): Variant {
    return this.plainVariant ?? (hasFusedMultiplyAdd() ? "fused" : "portable");
  }

  interpreter(observed: boolean): Interpreter {
    const variant = observed ? "observed" : this.variant;
    const interpreter =
      this.interpreters.get(variant) ??
      instantiate(moduleOf(variant, this.threads > 1), this.heap.memory, this.hostCalls(), checkerCalls(this));
    this.interpreters.set(variant, interpreter);
    return interpreter;
  }

  private hostCalls(): HostCalls {
    const host = (): HostCalls => this.host as HostCalls;
    // Wasm hands over a u32 as a signed number.
    return {
      growStack: (bytes) => host().growStack(bytes >>> 0),
      growLocalMemory: (bytes) => host().growLocalMemory(bytes >>> 0),
      callSystem: (operation, mask) => host().callSystem(operation >>> 0, mask >>> 0),
      tapAccess: (operation, mask, space, flats, size, access) =>
        host().tapAccess(operation >>> 0, mask, space, flats >>> 0, size, access),
    };
  }
}
