import type { Family } from "../definition.ts";
import { CACHE_GATES, CACHE_HINT, CACHE_POLICY, COMPLETE_TX, PREFETCH_SIZE, SHARED_CTA, SPACE_GATES } from "./sets.ts";

const COPIES = "7.0 sm_80";
export const BULK = "8.0 sm_90";
export const BULK_SIZE = "size:u32(0..1048560 by 16)";
export const MULTICAST_MASK = "blocks:b16 if .multicast::cluster";
export const BYTE_MASK = "bytes:b16 if .cp_mask";

/** What a bulk reduction into global memory can do. */
export const GLOBAL_REDUCTIONS = [
  "add.u32|s32|u64|f32|f64",
  "add.noftz.f16|bf16",
  "min|max.u32|s32|u64|s64|f16|bf16",
  "inc|dec.u32",
  "and|or|xor.b32|b64",
];

const COPY = `[to], [from], ${BULK_SIZE}`;
const COUNTED_COPY = `${COPY}, [mbar:shared]`;

export const ASYNC_COPY: Family = {
  title: "Asynchronous copies",
  instructions: {
    "cp.async": {
      summary: "Starts a small copy from global to shared memory, padded with zeros.",
      since: COPIES,
      gates: { ...SPACE_GATES, ...CACHE_GATES, ignore: "7.5" },
      forms: () =>
        Object.entries({ ca: "4|8|16", cg: "16" }).flatMap(([caching, sizes]) => {
          const head = `cp.async.${caching}.${SHARED_CTA}.global${CACHE_HINT}${PREFETCH_SIZE}`;
          const copy = `${head} [to], [from], #size:u32(${sizes})`;
          return [`${copy}{, length:u32}, ${CACHE_POLICY}`, `${copy}, ignore:pred, ${CACHE_POLICY}`];
        }),
    },
    "cp.async.commit_group": {
      summary: "Closes a group of the cp.async copies started so far.",
      since: COPIES,
      forms: ["cp.async.commit_group"],
    },
    "cp.async.wait_group": {
      summary: "Waits until at most the given number of cp.async groups are pending.",
      since: COPIES,
      forms: ["cp.async.wait_group #groups:u32"],
    },
    "cp.async.wait_all": { summary: "Waits for every cp.async copy.", since: COPIES, forms: ["cp.async.wait_all"] },
    "cp.async.mbarrier.arrive": {
      summary: "Arrives at an mbarrier once this thread's cp.async copies are done.",
      since: COPIES,
      gates: SPACE_GATES,
      forms: [`cp.async.mbarrier.arrive{.noinc}{.${SHARED_CTA}}.b64 [a]`],
    },
    "cp.async.bulk": {
      summary: "Starts a large copy between global and shared memory, or within the cluster.",
      since: BULK,
      gates: { ".cp_mask": "8.6 sm_100" },
      forms: [
        `cp.async.bulk.shared::cluster.global.${COMPLETE_TX}{.multicast::cluster}${CACHE_HINT} ` +
          `${COUNTED_COPY}, ${MULTICAST_MASK}, ${CACHE_POLICY}`,
        [`cp.async.bulk.shared::cta.global.${COMPLETE_TX}${CACHE_HINT} ${COUNTED_COPY}, ${CACHE_POLICY}`, "8.6 sm_90"],
        `cp.async.bulk.shared::cluster.shared::cta.${COMPLETE_TX} ${COUNTED_COPY}`,
        `cp.async.bulk.global.shared::cta.bulk_group${CACHE_HINT}{.cp_mask} ${COPY}, ${CACHE_POLICY}, ${BYTE_MASK}`,
      ],
    },
    "cp.reduce.async.bulk": {
      summary: "Starts combining a range of shared memory into other memory, element by element.",
      since: BULK,
      forms: () => [
        ...["add.u32|s32|u64", "min|max.u32|s32", "inc|dec.u32", "and|or|xor.b32"].map(
          (operation) => `cp.reduce.async.bulk.shared::cluster.shared::cta.${COMPLETE_TX}.${operation} ${COUNTED_COPY}`,
        ),
        ...GLOBAL_REDUCTIONS.map(
          (operation) =>
            `cp.reduce.async.bulk.global.shared::cta.bulk_group${CACHE_HINT}.${operation} ${COPY}, ${CACHE_POLICY}`,
        ),
      ],
    },
    "cp.async.bulk.prefetch": {
      summary: "Hints that a range of global memory will be read soon.",
      since: BULK,
      forms: [`cp.async.bulk.prefetch.L2.global${CACHE_HINT} [a], ${BULK_SIZE}, ${CACHE_POLICY}`],
    },
    "cp.async.bulk.commit_group": {
      summary: "Closes a group of the bulk copies started so far.",
      since: BULK,
      forms: ["cp.async.bulk.commit_group"],
    },
    "cp.async.bulk.wait_group": {
      summary: "Waits until at most the given number of bulk groups are pending.",
      since: BULK,
      forms: ["cp.async.bulk.wait_group{.read} #groups:u32"],
    },
  },
};
