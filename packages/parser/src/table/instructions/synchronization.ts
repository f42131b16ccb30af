import type { Family, FormDefinition, InstructionDefinition } from "../definition.ts";
import { COMPLETE_TX, NARROW_FLOAT_TARGETS, SCOPE, SHARED, SHARED_CTA, SPACE_GATES } from "./sets.ts";

const BARRIER = "barrier:u32(0..15)";
const THREADS = "count:u32(0.. by 32)";
const MASK = "membermask:u32";
const MBARRIERS = "7.0 sm_80";
const TRANSACTIONS = "8.0 sm_90";
const MBARRIER_GATES = { ...SPACE_GATES, ".release .acquire .cta": "8.0", ".relaxed": "8.6 sm_90" };

function barriers(head: string, aligned: string, since: string): FormDefinition[] {
  return [
    `${head}.sync${aligned} ${BARRIER}{, ${THREADS}}`,
    [`${head}.arrive${aligned} ${BARRIER}, ${THREADS}`, since],
    [`${head}.red.popc${aligned}.u32 d, ${BARRIER}{, ${THREADS}}, c:pred`, since],
    [`${head}.red.and|or${aligned}.pred d, ${BARRIER}{, ${THREADS}}, c`, since],
  ];
}

function arrival(name: string, summary: string): InstructionDefinition {
  const order = "{.release|relaxed.cta|cluster}";
  return {
    summary,
    since: MBARRIERS,
    gates: MBARRIER_GATES,
    forms: [
      [`${name}${order}{.${SHARED_CTA}}.b64 _d:u64, [a]{, count:u32}`, MBARRIERS, { count: "7.8 sm_90" }],
      [`${name}${order}.shared::cluster.b64 _d:u64, [a]{, count:u32}`, TRANSACTIONS],
      [`${name}.expect_tx${order}{.${SHARED}}.b64 _d:u64, [a], bytes:u32`, TRANSACTIONS],
      `${name}.noComplete{.release.cta}{.${SHARED_CTA}}.b64 _d:u64, [a], count:u32`,
    ],
  };
}

function waiting(name: string, hint: string): FormDefinition[] {
  const tail = `{.acquire|relaxed.cta|cluster}{.${SHARED_CTA}}.b64 d:pred, [a]`;
  return [`${name}${tail}, state:u64${hint}`, `${name}.parity${tail}, parity:u32(0|1)${hint}`];
}

export const SYNCHRONIZATION: Family = {
  title: "Synchronisation and communication",
  instructions: {
    bar: {
      summary: "Waits for the block's warps at a barrier, or marks arrival there.",
      gates: { ".cta": "7.8 sm_20" },
      forms: barriers("bar{.cta}", "", "2.0 sm_20"),
    },
    barrier: {
      summary: "Waits for the block's threads at a barrier, which they may reach from different branches.",
      since: "6.0 sm_30",
      gates: { ".cta": "7.8" },
      forms: barriers("barrier{.cta}", "{.aligned}", "6.0 sm_30"),
    },
    "bar.warp.sync": {
      summary: "Waits for the lanes of a mask.",
      since: "6.0 sm_30",
      forms: [`bar.warp.sync ${MASK}`],
    },
    "barrier.cluster": {
      summary: "Marks arrival at the cluster's barrier, or waits for it.",
      since: "7.8 sm_90",
      gates: { ".release .relaxed .acquire": "8.0" },
      forms: ["barrier.cluster.arrive{.release|relaxed}{.aligned}", "barrier.cluster.wait{.acquire}{.aligned}"],
    },
    membar: {
      summary: "Orders this thread's memory accesses for the block, the device or the system.",
      forms: [
        ["membar.cta|gl|sys", "1.4", { ".sys": "2.0 sm_20" }],
        ["membar.proxy.alias", "7.5 sm_60"],
      ],
    },
    fence: {
      summary: "Orders memory accesses within a scope, or between proxies.",
      gates: SPACE_GATES,
      forms: [
        // The manual has .acquire and .release from PTX 8.6, but ptxas takes them in any fence.
        [`fence{.sc|acq_rel|acquire|release}.${SCOPE}`, "6.0 sm_70"],
        ["fence{.proxy.async::generic}.acquire.sync_restrict::shared::cluster.cluster", "8.6 sm_90"],
        ["fence{.proxy.async::generic}.release.sync_restrict::shared::cta.cluster", "8.6 sm_90"],
        ["fence.mbarrier_init.release.cluster", TRANSACTIONS],
        ["fence.proxy.alias", "7.5 sm_70"],
        ["fence.proxy.async{.global|shared::cta|shared::cluster}", TRANSACTIONS],
        [`fence.proxy.tensormap::generic.release.${SCOPE}`, "8.3 sm_90"],
        [`fence.proxy.tensormap::generic.acquire.${SCOPE} [a], #size:u32(128)`, "8.3 sm_90"],
      ],
    },
    vote: {
      summary: "Combines a predicate over the warp's active lanes, without synchronising.",
      forms: [
        ["vote.all|any|uni.pred d, a", "1.2 sm_12 until 6.3 sm_62"],
        ["vote.ballot.b32 d, a:pred", "2.0 sm_20 until 6.3 sm_62"],
      ],
    },
    "vote.sync": {
      summary: "Waits for the lanes of a mask, and combines a predicate over them.",
      since: "6.0 sm_30",
      forms: [`vote.sync.all|any|uni.pred d, a, ${MASK}`, `vote.sync.ballot.b32 d, a:pred, ${MASK}`],
    },
    "match.sync": {
      summary: "Finds the lanes of a mask that hold the same value.",
      since: "6.0 sm_70",
      forms: [`match.any.sync.b32|b64 d:u32, a, ${MASK}`, `match.all.sync.b32|b64 _d:u32{|p}, a, ${MASK}`],
    },
    activemask: {
      summary: "Gives the mask of the lanes that are active.",
      since: "6.2 sm_30",
      forms: ["activemask.b32 d"],
    },
    "redux.sync": {
      summary: "Reduces a value over the lanes of a mask.",
      since: "7.0 sm_80",
      forms: [
        `redux.sync.add|min|max.u32|s32 d, a, ${MASK}`,
        `redux.sync.and|or|xor.b32 d:u32, a:u32, ${MASK}`,
        [`redux.sync.min|max{.abs}{.NaN}.f32 d, a, ${MASK}`, "8.6 sm_100f"],
      ],
    },
    griddepcontrol: {
      summary: "Lets dependent grids start, or waits for the grids that this one depends on.",
      since: "7.8 sm_90",
      forms: ["griddepcontrol.launch_dependents|wait"],
    },
    "elect.sync": { summary: "Picks one lane of a mask.", since: "8.0 sm_90", forms: [`elect.sync _d:u32|p, ${MASK}`] },
    "mbarrier.init": {
      summary: "Sets up a barrier in shared memory for a number of arrivals.",
      since: MBARRIERS,
      gates: SPACE_GATES,
      forms: [`mbarrier.init{.${SHARED_CTA}}.b64 [a], count:u32`],
    },
    "mbarrier.inval": {
      summary: "Ends an mbarrier, so that its memory can be reused.",
      since: MBARRIERS,
      gates: SPACE_GATES,
      forms: [`mbarrier.inval{.${SHARED_CTA}}.b64 [a]`],
    },
    "mbarrier.expect_tx": {
      summary: "Raises the bytes that an mbarrier's phase waits for.",
      since: TRANSACTIONS,
      forms: [`mbarrier.expect_tx{.relaxed.cta|cluster}{.${SHARED}}.b64 [a], bytes:u32`],
    },
    "mbarrier.complete_tx": {
      summary: "Lowers the bytes that an mbarrier's phase waits for.",
      since: TRANSACTIONS,
      forms: [`mbarrier.complete_tx{.relaxed.cta|cluster}{.${SHARED}}.b64 [a], bytes:u32`],
    },
    "mbarrier.arrive": arrival("mbarrier.arrive", "Arrives at an mbarrier."),
    "mbarrier.arrive_drop": arrival("mbarrier.arrive_drop", "Arrives at an mbarrier, and leaves its later phases."),
    "mbarrier.test_wait": {
      summary: "Tests whether a phase of an mbarrier is complete.",
      since: MBARRIERS,
      gates: { ...MBARRIER_GATES, ".parity": "7.1" },
      forms: waiting("mbarrier.test_wait", ""),
    },
    "mbarrier.try_wait": {
      summary: "Waits a while for a phase of an mbarrier, and tells whether it is complete.",
      since: "7.8 sm_90",
      gates: MBARRIER_GATES,
      forms: waiting("mbarrier.try_wait", "{, time:u32}"),
    },
    "mbarrier.pending_count": {
      summary: "Reads the missing arrivals out of an mbarrier's saved state.",
      since: MBARRIERS,
      forms: ["mbarrier.pending_count.b64 d:u32, state"],
    },
    "clusterlaunchcontrol.try_cancel": {
      summary: "Asks to take over a cluster that has not started.",
      since: "8.6 sm_100",
      gates: { ".multicast::cluster::all": NARROW_FLOAT_TARGETS },
      forms: [
        `clusterlaunchcontrol.try_cancel.async{.shared::cta}.${COMPLETE_TX}{.multicast::cluster::all}.b128 ` +
          "[a], [mbar:shared]",
      ],
    },
    "clusterlaunchcontrol.query_cancel": {
      summary: "Reads the answer to a try_cancel.",
      since: "8.6 sm_100",
      forms: [
        "clusterlaunchcontrol.query_cancel.is_canceled.pred.b128 d, response:2",
        "clusterlaunchcontrol.query_cancel.get_first_ctaid.v4.b32.b128 d*v, response:2",
        "clusterlaunchcontrol.query_cancel.get_first_ctaid::x|get_first_ctaid::y|get_first_ctaid::z.b32.b128 " +
          "d, response:2",
      ],
    },
  },
};
