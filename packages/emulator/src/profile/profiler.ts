// The interpreter counts instructions and branches. Accesses are counted here, once for each device model.

import {
  bytesUsed,
  coalesce,
  computeOccupancy,
  type DeviceModel,
  type KernelAttributes,
  type LaunchProfile,
  type PassVisitor,
  schedulePasses,
  type TransactionVisitor,
  volume,
} from "@ptxkit/backend";
import type { Instruction } from "@ptxkit/parser";
import { GUARD_NEGATED, GUARD_PRESENT, SiteCounts, Worker } from "../abi/index.ts";
import { frameOffsetOf } from "../debug/registers.ts";
import type { Site } from "../program/encode.ts";
import type { LaunchState } from "../runtime/launch-state.ts";
import type { Observer } from "../runtime/observer.ts";
import type { AccessListener, AccessTap, TappedAccess } from "./access-tap.ts";
import { type Counters, noCounts, summarize } from "./summary.ts";

const GUARDED_BRANCHES: readonly string[] = ["call", "ret", "exit"];

/** Whether lanes could leave the instruction for different places, or it is a jump. */
function isBranch({ opcode, guard, operands }: Instruction): boolean {
  if (opcode === "bra" || opcode === "brx") return true;
  if (opcode === "call" && operands[1].kind === "register") return true;
  return guard !== undefined && GUARDED_BRANCHES.includes(opcode);
}

function isBarrier({ opcode, modifiers }: Instruction): boolean {
  return (opcode === "bar" || opcode === "barrier") && !modifiers.includes("warp");
}

/** The guard of a branch chooses a way, and leaves no lane idle. */
function writeGuard({ heap, program }: LaunchState, counts: number, { owner, instruction }: Site): void {
  if (!instruction?.guard || isBranch(instruction)) return;
  const { register, element, negated } = instruction.guard;
  const plane = frameOffsetOf(owner, register, element, 0) ?? 0;
  heap.set(counts, SiteCounts.guard, plane | GUARD_PRESENT | (negated ? GUARD_NEGATED : 0));
  heap.set(counts, SiteCounts.guardAddress, program.kernel.local.addresses.get(register) ?? 0);
}

/** The accesses of each site under one model's rules. */
class Traffic {
  readonly sites = new Map<number, Counters>();
  private counters = noCounts();
  private access!: TappedAccess;

  constructor(readonly model: DeviceModel) {}

  count(access: TappedAccess): void {
    const known = this.sites.get(access.site);
    const counters = known ?? noCounts();
    if (!known) this.sites.set(access.site, counters);
    this.counters = counters;
    this.access = access;

    if (access.kind === "atomic") counters.atomics++;
    if (access.space === "global") {
      counters.globalAccesses++;
      coalesce(this.model, access, this.countTransaction);
    } else if (access.space === "shared") {
      counters.sharedAccesses++;
      schedulePasses(this.model, access, this.countPass);
    } else if (access.space === "local") {
      counters.localAccesses++;
    } else if (access.space === "const") {
      counters.constantAccesses++;
    }
  }

  private readonly countTransaction: TransactionVisitor = (address, byteLength, lanes) => {
    const { counters } = this;
    const used = bytesUsed(this.access, address, byteLength, lanes);
    counters.globalTransactions++;
    counters.globalBytesTransferred += byteLength;
    counters.globalBytesUsed += used;
    counters.globalBytesWasted += byteLength - used;
  };

  private readonly countPass: PassVisitor = (_lanes, isReplay) => {
    this.counters.sharedPasses++;
    if (isReplay) this.counters.bankConflicts++;
  };
}

export class Profiler implements Observer, AccessListener {
  /** One for each model, once the launch has ended. */
  profiles: LaunchProfile[] = [];
  private readonly traffic: readonly Traffic[];
  private state!: LaunchState;
  private table = 0;

  constructor(
    private readonly tap: AccessTap,
    models: readonly DeviceModel[],
    private readonly attributes: KernelAttributes,
  ) {
    this.traffic = models.map((model) => new Traffic(model));
    tap.listeners.push(this);
  }

  start(state: LaunchState): void {
    const { heap, worker, program } = state;
    const { sites } = program.bytecode;
    this.state = state;
    this.table = state.allocate(sites.length * SiteCounts.SIZE).start;
    heap.bytes.fill(0, this.table, this.table + sites.length * SiteCounts.SIZE);
    sites.forEach((site, index) => {
      writeGuard(state, this.table + index * SiteCounts.SIZE, site);
    });
    heap.set(worker, Worker.siteCounts, this.table);
  }

  finish(): void {
    this.profiles = this.countsSoFar();
  }

  onAccess(access: TappedAccess): void {
    for (const traffic of this.traffic) traffic.count(access);
  }

  countsSoFar(): LaunchProfile[] {
    this.tap.flush();
    const { program, request } = this.state;
    return this.traffic.map(({ model, sites }) => {
      const rows = program.bytecode.sites.flatMap(({ instruction }, site) =>
        instruction ? [{ instruction, counters: this.countsAt(site, instruction, sites.get(site)) }] : [],
      );
      const occupancy = computeOccupancy(model, {
        threadsPerBlock: volume(request.block),
        registersPerThread: Math.min(this.attributes.numRegs, model.maxRegistersPerThread),
        sharedBytes: this.attributes.sharedSizeBytes + request.sharedBytes,
      });
      return { arch: model.arch, ...summarize(rows), occupancy };
    });
  }

  private countsAt(site: number, instruction: Instruction, traffic: Counters = noCounts()): Counters {
    const read = (field: number): number => Number(this.state.heap.getWide(this.table + site * SiteCounts.SIZE, field));
    const instructions = read(SiteCounts.instructions);
    return {
      ...traffic,
      instructions,
      threadInstructions: read(SiteCounts.threadInstructions),
      activeLanes: read(SiteCounts.activeLanes),
      branches: isBranch(instruction) ? instructions : 0,
      divergentBranches: isBranch(instruction) ? read(SiteCounts.splits) : 0,
      barriers: isBarrier(instruction) ? instructions : 0,
    };
  }
}
