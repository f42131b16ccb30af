import { defineFamily, warp } from "./define.ts";

/** The first immediates of every access. Its first two sources are the low and high words of the address. */
export const ACCESS_IMMEDIATES = ["space", "offset", "size", "ordering", "scope"] as const;

export const memory = defineFamily("memory", {
  /** One destination for each word; less than a word is zero-extended. */
  loadMemory: warp("effect", ...ACCESS_IMMEDIATES),
  /** One more source for each word. */
  storeMemory: warp("effect", ...ACCESS_IMMEDIATES),
  fence: warp("effect", "ordering", "scope"),
});

export const atomic = defineFamily("atomic", {
  /** More sources: the operand, then for a compare-and-swap the new value. No destinations when nothing uses them. */
  updateMemory: warp("effect", ...ACCESS_IMMEDIATES, "reduction"),
});

export const pointers = defineFamily("pointers", {
  /** Gives a 32-bit global or generic address its tag. Destinations: low and high word. */
  widenAddress: warp("query", "space"),
  /** Source: a pointer's tag. Destination: whether it names an allocation of that kind. */
  isAllocationKind: warp("query", "kind"),
});

export const stack = defineFamily("stack", {
  /** Source: a size. Destination: the address of that much fresh local memory. */
  stackAllocate: warp("effect", "alignment"),
  stackSave: warp("effect"),
  stackRestore: warp("effect"),
});
