import type { SpecialOperand } from "@ptxkit/parser";
import { Block, Launch, WINDOW_START } from "../abi/index.ts";
import { constant, launchWord, type Value, ZERO } from "../ir/ir.ts";
import { bits } from "../primitives/bits.ts";
import { special } from "../primitives/special.ts";
import { addConstant } from "./addresses.ts";
import type { Lowerer } from "./lowerer.ts";
import { RESERVED_SHARED_BYTES } from "./windows.ts";

type Reader = (lower: Lowerer, axis: number) => Value;

const UNUSED_AXIS = 3;

// Records hold x, y and z side by side.
function ofLaunch(offset: number): Reader {
  return (_lower, axis) => [launchWord(offset + 4 * axis)];
}

function ofBlock(offset: number): Reader {
  return (lower, axis) => lower.perform(special.blockField, { results: 1, immediates: [offset + 4 * axis] });
}

function reserved(offset: number): Reader {
  return () => [constant(WINDOW_START + offset)];
}

const laneId = (lower: Lowerer): Value => lower.perform(special.laneIndex, { results: 1 });
const clock = (lower: Lowerer): Value => lower.perform(special.readClock, { results: 2 });
const clockHigh = (lower: Lowerer): Value => clock(lower).slice(1);
const zero = (): Value => [ZERO];

/** `pattern`, moved up to start at this lane's bit. */
function fromLane(lower: Lowerer, pattern: number): Value {
  return lower.emit(bits.shiftLeft32, pattern, laneId(lower));
}

const READERS = new Map(
  Object.entries<Reader>({
    tid: (lower, axis) => lower.perform(special.threadIndex, { results: 1, immediates: [axis] }),
    ntid: ofLaunch(Launch.blockX),
    ctaid: ofBlock(Block.indexX),
    nctaid: ofLaunch(Launch.gridX),
    laneid: laneId,
    warpid: (lower) => lower.perform(special.warpIndex, { results: 1 }),
    nwarpid: (lower) => [constant(lower.model.maxWarpsPerMultiprocessor)],
    smid: ofBlock(Block.multiprocessor),
    nsmid: (lower) => [constant(lower.model.multiprocessorCount)],
    gridid: ofLaunch(Launch.gridId),

    is_explicit_cluster: ofLaunch(Launch.explicitCluster),
    clusterid: ofBlock(Block.clusterIndexX),
    nclusterid: ofLaunch(Launch.clusterCountX),
    cluster_ctaid: ofBlock(Block.inClusterX),
    cluster_nctaid: ofLaunch(Launch.clusterX),
    cluster_ctarank: ofBlock(Block.clusterRank),
    cluster_nctarank: ofLaunch(Launch.blocksPerCluster),

    lanemask_eq: (lower) => fromLane(lower, 1),
    lanemask_ge: (lower) => fromLane(lower, ~0),
    lanemask_gt: (lower) => fromLane(lower, ~1),
    lanemask_lt: (lower) => lower.not(fromLane(lower, ~0)),
    lanemask_le: (lower) => lower.not(fromLane(lower, ~1)),

    // One instruction takes one cycle, and one nanosecond.
    clock,
    clock_hi: clockHigh,
    clock64: clock,
    globaltimer: clock,
    globaltimer_lo: clock,
    globaltimer_hi: clockHigh,

    dynamic_smem_size: ofLaunch(Launch.dynamicSharedBytes),
    total_smem_size: (lower) => allocatedShared(lower, 0),
    aggr_smem_size: (lower) => allocatedShared(lower, lower.model.reservedSharedBytesPerBlock),
    reserved_smem_offset_begin: reserved(0),
    reserved_smem_offset_0: reserved(0),
    reserved_smem_offset_1: reserved(RESERVED_SHARED_BYTES / 16),
    reserved_smem_offset_end: reserved(RESERVED_SHARED_BYTES),
    reserved_smem_offset_cap: reserved(RESERVED_SHARED_BYTES),
    envreg1: ofLaunch(Launch.workspaceHigh),
    envreg2: ofLaunch(Launch.workspaceLow),
    current_graph_exec: zero,
  }),
);

/** Performance counters and the driver's own registers, whose values PTX leaves open. */
const NUMBERED = /^(?:pm\d(?:_64)?|envreg\d+)$/;

/** Shared memory is handed out in whole units. */
function allocatedShared(lower: Lowerer, reservedBytes: number): Value {
  const unit = lower.model.sharedUnit;
  const fixedBytes = lower.scope.kernel.shared.packedBytes + reservedBytes;
  return lower.emit(
    bits.and32,
    addConstant(lower, [launchWord(Launch.dynamicSharedBytes)], fixedBytes + unit - 1),
    -unit,
  );
}

export function readSpecialRegister(lower: Lowerer, { name, element }: SpecialOperand): Value {
  const reader = READERS.get(name) ?? (NUMBERED.test(name) ? zero : lower.unsupported(`%${name}`));
  return element === UNUSED_AXIS ? [ZERO] : reader(lower, element);
}
