import type { PtxType } from "../types.ts";

export interface SpecialRegister {
  readonly summary: string;
  readonly type: PtxType;
  readonly since: string;
  /** Has the components `.x` to `.w`. */
  readonly isVector?: boolean;
  /** Older PTX gave it fewer bits, and it can still be read so. */
  readonly narrowest?: number;
}

const CLUSTERS = "7.8 sm_90";

const scalar = (summary: string, since = "1.0", type: PtxType = "u32"): SpecialRegister => ({ summary, type, since });
const vector = (summary: string, since: string): SpecialRegister => ({ ...scalar(summary, since), isVector: true });
const geometry = (summary: string): SpecialRegister => ({ ...vector(summary, "1.0"), narrowest: 16 });
const laneMask = (lanes: string): SpecialRegister => scalar(`A mask of the lanes ${lanes}.`, "2.0 sm_20");
const reserved = (what: string): SpecialRegister =>
  scalar(`${what} of the shared memory that the system reserves.`, "7.6 sm_80", "b32");

function numbered(count: number, row: (index: number) => [string, SpecialRegister]): Record<string, SpecialRegister> {
  return Object.fromEntries(Array.from({ length: count }, (_, index) => row(index)));
}

/** By name, without the `%` (PTX ISA, "Special Registers"). */
export const SPECIAL_REGISTERS: ReadonlyMap<string, SpecialRegister> = new Map(
  Object.entries({
    tid: geometry("The thread's index in its block."),
    ntid: geometry("The size of a block, in threads."),
    ctaid: geometry("The block's index in the grid."),
    nctaid: geometry("The size of the grid, in blocks."),
    laneid: scalar("The thread's lane in its warp.", "1.3"),
    warpid: scalar("The slot that the warp now has on its multiprocessor.", "1.3"),
    nwarpid: scalar("How many warp slots a multiprocessor has.", "2.0 sm_20"),
    smid: scalar("The multiprocessor that runs the thread.", "1.3"),
    nsmid: scalar("How many multiprocessor numbers there are.", "2.0 sm_20"),
    gridid: { ...scalar("The number of this launch in its context.", "1.0", "u64"), narrowest: 16 },
    is_explicit_cluster: scalar("Whether the launch asked for clusters.", CLUSTERS, "pred"),
    clusterid: vector("The cluster's index in the grid.", CLUSTERS),
    nclusterid: vector("The size of the grid, in clusters.", CLUSTERS),
    cluster_ctaid: vector("The block's index in its cluster.", CLUSTERS),
    cluster_nctaid: vector("The size of a cluster, in blocks.", CLUSTERS),
    cluster_ctarank: scalar("The block's flat index in its cluster.", CLUSTERS),
    cluster_nctarank: scalar("How many blocks a cluster has.", CLUSTERS),
    lanemask_eq: laneMask("equal to this one"),
    lanemask_le: laneMask("up to and including this one"),
    lanemask_lt: laneMask("below this one"),
    lanemask_ge: laneMask("from this one up"),
    lanemask_gt: laneMask("above this one"),
    clock: scalar("The low word of the cycle counter."),
    clock_hi: scalar("The high word of the cycle counter.", "5.0 sm_20"),
    clock64: scalar("The cycle counter.", "2.0 sm_20", "u64"),
    globaltimer: scalar("The device's clock, in nanoseconds.", "3.1 sm_30", "u64"),
    globaltimer_lo: scalar("The low word of the nanosecond clock.", "3.1 sm_30"),
    globaltimer_hi: scalar("The high word of the nanosecond clock.", "3.1 sm_30"),
    total_smem_size: scalar("The block's static and dynamic shared bytes.", "4.1 sm_20"),
    aggr_smem_size: scalar("The block's shared bytes, with those that the system reserves.", "8.1 sm_90"),
    dynamic_smem_size: scalar("The shared bytes that the launch asked for.", "4.1 sm_20"),
    reserved_smem_offset_begin: reserved("The start"),
    reserved_smem_offset_end: reserved("The end"),
    reserved_smem_offset_cap: reserved("The capacity"),
    ...numbered(2, (index) => [`reserved_smem_offset_${index}`, reserved("One part")]),
    current_graph_exec: scalar("The device graph that is running, or 0.", "8.0 sm_50", "u64"),
    ...numbered(8, (index) => [`pm${index}`, scalar("A performance counter.", index < 4 ? "1.3" : "3.0 sm_20")]),
    ...numbered(8, (index) => [`pm${index}_64`, scalar("A 64-bit performance counter.", "4.0 sm_50", "u64")]),
    ...numbered(32, (index) => [
      `envreg${index}`,
      scalar("A value that the driver sets for the launch.", "1.0", "b32"),
    ]),
  }),
);

export function specialRegisterNamed(name: string): SpecialRegister | undefined {
  return name[0] === "%" ? SPECIAL_REGISTERS.get(name.slice(1)) : undefined;
}
