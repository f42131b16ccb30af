// Brings the interpreter's memory accesses to the host, a warp's at a time, for the profiler and the debugger.

import { lowestLane, type MemorySpace, WARP_SIZE, type WarpAccess } from "@ptxkit/backend";
import type { Instruction } from "@ptxkit/parser";
import { Access, AllocationKind, Operation, Space, Warp, WINDOW_START, Worker } from "../abi/index.ts";
import { elementBytes } from "../lowering/windows.ts";
import type { TaggedAllocation } from "../runtime/allocations.ts";
import type { LaunchState } from "../runtime/launch-state.ts";
import type { Observer } from "../runtime/observer.ts";

/** Its addresses are flat. It is overwritten once the listeners have had it. */
export interface TappedAccess extends WarpAccess {
  readonly site: number;
  readonly space: MemorySpace;
}

export interface AccessListener {
  /** These lanes are about to touch memory. */
  beforeAccess?(addresses: Uint32Array, lanes: number, size: number, kind: WarpAccess["kind"]): void;
  /** Every lane that takes part is known. */
  onAccess(access: TappedAccess): void;
}

type OpenAccess = { -readonly [Key in keyof TappedAccess]: TappedAccess[Key] };

const KINDS = { [Access.read]: "read", [Access.write]: "write", [Access.atomic]: "atomic" } as const;
const UNCACHED_MODIFIERS: readonly string[] = ["cg", "cv", "volatile"];

function bypassesL1(instruction: Instruction | undefined): boolean {
  return instruction?.modifiers.some((modifier) => UNCACHED_MODIFIERS.includes(modifier)) ?? false;
}

export class AccessTap implements Observer {
  readonly listeners: AccessListener[] = [];
  private state!: LaunchState;
  private readOnly: readonly TaggedAllocation[] = [];
  /** Module-scope registers are kept at the start of local memory, which is no business of the listeners. */
  private registerBytes = 0;
  private uncachedSites: readonly boolean[] = [];
  /** Some primitives go lane by lane, so the accesses of an operation stay open until the next one has any. */
  private readonly open: OpenAccess[] = [];
  private openCount = 0;
  private operationNumber = 0;

  start(state: LaunchState): void {
    this.state = state;
    this.readOnly = state.machine.allocations.live().filter(({ kind }) => kind !== AllocationKind.global);
    this.uncachedSites = state.program.bytecode.sites.map(({ instruction }) => bypassesL1(instruction));
    for (const [item, address] of state.program.kernel.local.addresses) {
      if (item.kind === "register")
        this.registerBytes = address + elementBytes(item) * item.vectorLength - WINDOW_START;
    }
    state.accessTap = this;
    state.heap.set(state.worker, Worker.tapsAccesses, 1);
  }

  finish(): void {
    this.flush();
  }

  report(operation: number, lanes: number, space: Space, flats: number, size: number, access: Access): void {
    const { heap, worker } = this.state;
    const operationNumber = heap.get(worker, Worker.operationNumber);
    if (operationNumber !== this.operationNumber) this.flush();
    this.operationNumber = operationNumber;

    const { words } = heap;
    const plane = flats >>> 2;
    const first = words[plane + lowestLane(lanes)];
    if (space === Space.local && this.holdsRegister(first)) return;
    const named = this.nameOf(space, first);
    const open = this.findOpen(lanes, named, size, KINDS[access], heap.get(operation, Operation.site));
    open.lanes |= lanes;
    for (let rest = lanes; rest !== 0; rest &= rest - 1) {
      const lane = lowestLane(rest);
      open.addresses[lane] = words[plane + lane];
    }
    for (const listener of this.listeners) listener.beforeAccess?.(open.addresses, lanes, size, open.kind);
  }

  /** Hands the open accesses to the listeners. */
  flush(): void {
    for (let index = 0; index < this.openCount; index++) {
      for (const listener of this.listeners) listener.onAccess(this.open[index]);
    }
    this.openCount = 0;
  }

  /** The first open access that the lanes can join, or a new one. */
  private findOpen(
    lanes: number,
    space: MemorySpace,
    size: number,
    kind: WarpAccess["kind"],
    site: number,
  ): OpenAccess {
    for (let index = 0; index < this.openCount; index++) {
      const open = this.open[index];
      if ((open.lanes & lanes) === 0 && open.space === space && open.size === size && open.kind === kind) return open;
    }
    const addresses = this.open[this.openCount]?.addresses ?? new Uint32Array(WARP_SIZE);
    const open = { site, space, kind, size, lanes: 0, addresses, bypassesL1: this.uncachedSites[site] };
    this.open[this.openCount++] = open;
    return open;
  }

  private holdsRegister(localFlat: number): boolean {
    const { heap, worker } = this.state;
    const warp = heap.get(worker, Worker.warp);
    return (localFlat - heap.get(warp, Warp.localMemory)) % heap.get(warp, Warp.localStride) < this.registerBytes;
  }

  private nameOf(space: Space, flat: number): MemorySpace {
    if (space !== Space.global) return space === Space.shared ? "shared" : "local";
    for (const { start, byteLength, kind } of this.readOnly) {
      if (flat >= start && flat < start + byteLength) return kind === AllocationKind.constant ? "const" : "param";
    }
    return "global";
  }
}
