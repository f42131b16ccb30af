import {
  BlockChecks,
  DIRECTORY_ENTRIES,
  Operation,
  SHADOW_PAGE_SHIFT,
  ShadowPage,
  SiteChecks,
  WarpChecks,
} from "../../generated/abi";
import { worker } from "../worker";
import { takeSpareMemory } from "./checker";

/** Zeroed memory that lasts as long as the launch. */
export function take(bytes: u32): u32 {
  const checker = worker.checker;
  const size = (bytes + 15) & ~15;
  if (checker.spareEnd - checker.spareStart < size) takeSpareMemory(size);
  checker.spareStart += size;
  return checker.spareStart - size;
}

/** What the word at `field` points to, which is made on first use. */
export function takeOnce(field: usize, bytes: u32): u32 {
  if (load<u32>(field) === 0) store<u32>(field, take(bytes));
  return load<u32>(field);
}

export function checksOfWarp(block: BlockChecks, index: u32): WarpChecks {
  return WarpChecks.at(block.warps + index * WarpChecks.SIZE);
}

export function siteOf(operation: Operation): SiteChecks {
  return SiteChecks.at(worker.checker.sites + operation.site * SiteChecks.SIZE);
}

export function shadowPageOf(flat: u32): ShadowPage {
  const page = flat >> SHADOW_PAGE_SHIFT;
  const directory = takeOnce(worker.checker.directories + 4 * (page / DIRECTORY_ENTRIES), 4 * DIRECTORY_ENTRIES);
  return ShadowPage.at(takeOnce(directory + 4 * (page % DIRECTORY_ENTRIES), ShadowPage.SIZE));
}
