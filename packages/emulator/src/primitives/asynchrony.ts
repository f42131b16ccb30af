import { defineFamily, warp } from "./define.ts";
import { ACCESS_IMMEDIATES } from "./memory.ts";

/** A copy is done as soon as it is issued, which PTX allows. Commits and waits are there to be observed. */
export const copies = defineFamily("copies", {
  /** Sources: the shared address, the two words of the global one, and how many bytes to read; the rest are zeroed. */
  copyAsync: warp("effect", "toOffset", "fromOffset", "size"),
  /**
   * Sources: two words each for the addresses to and from, the size, the shared address of the mbarrier that counts the
   * bytes (if `signals`), and a mask of the cluster's blocks to copy to (if `multicast`).
   * A plain copy has the reduction `exchange`.
   */
  copyBulk: warp("effect", "toSpace", "fromSpace", "reduction", "elementSize", "signals", "multicast"),
  commitGroup: warp("effect", "group"),
  /** `pending` is how many of the latest groups need not be done; -1 also waits for work that is in no group yet. */
  waitGroup: warp("effect", "group", "pending"),
});

export const mbarriers = defineFamily("mbarriers", {
  /** More sources: a count of arrivals, and bytes to add to those pending. Destinations: the state before arriving. */
  updateMbarrier: warp("effect", ...ACCESS_IMMEDIATES, "action"),
  /** One more source: a parity. Destination: whether the latest phase of that parity is complete. */
  testMbarrier: warp("effect", ...ACCESS_IMMEDIATES),
});

export const clusters = defineFamily("clusters", {
  arriveAtCluster: warp("effect", "ordering"),
  waitForCluster: warp("control"),
});

export const system = defineFamily("system", {
  /** Sources: two words for each argument. Destinations: two words of result. */
  systemCall: warp("effect", "call"),
});
