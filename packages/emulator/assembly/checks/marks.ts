// A mark for each byte of Wasm memory, paged: which of its bits are undefined, or that it lies between variables.

import { MARK_DEFINED, MARK_UNDEFINED, Marks, SHADOW_PAGE_BYTES, SHADOW_PAGE_SHIFT } from "../../generated/abi";
import { takeMarkPage } from "./checker";

let marks: Marks = Marks.at(0);

export function attachMarks(to: Marks): void {
  marks = to;
}

function entryOf(flat: u32): usize {
  return marks.pages + ((flat >> SHADOW_PAGE_SHIFT) << 2);
}

export function offsetInPage(flat: u32): u32 {
  return flat & (SHADOW_PAGE_BYTES - 1);
}

/** How many of the bytes from `flat` to `end` lie in its page. */
export function lengthInPage(flat: u32, end: u32): u32 {
  return min(end - flat, SHADOW_PAGE_BYTES - offsetInPage(flat));
}

export function markAt(flat: u32): u32 {
  const page = load<u32>(entryOf(flat));
  return page ? load<u8>(page + offsetInPage(flat)) : MARK_DEFINED;
}

/** The marks of up to a word. */
export function marksAt(flat: u32, size: u32): u32 {
  let word: u32 = 0;
  for (let at: u32 = 0; at < size; at++) word |= markAt(flat + at) << (8 * at);
  return word;
}

/** Where the marks of a byte and the rest of its page can be changed. */
export function writableMarks(flat: u32): u32 {
  const entry = entryOf(flat);
  const shared = load<u32>(entry);
  if (shared !== 0 && shared !== marks.undefinedPage) return shared + offsetInPage(flat);

  let page = marks.sparePages;
  if (page) marks.sparePages = load<u32>(page);
  else page = takeMarkPage();
  memory.fill(page, <u8>(shared ? MARK_UNDEFINED : MARK_DEFINED), SHADOW_PAGE_BYTES);
  store<u32>(entry, page);
  return page + offsetInPage(flat);
}

function anyNonZero(start: u32, length: u32): bool {
  const end = start + length;
  let chunks = i32x4.splat(0);
  let rest: u32 = 0;
  let at = start;
  for (; at + 16 <= end; at += 16) chunks = v128.or(chunks, v128.load(at));
  for (; at + 4 <= end; at += 4) rest |= load<u32>(at);
  for (; at < end; at++) rest |= load<u8>(at);
  return rest !== 0 || v128.any_true(chunks);
}

/** Whether any of the bytes is undefined or outside. */
export function isMarked(start: u32, length: u32): bool {
  const end = start + length;
  for (let flat = start; flat < end; flat += lengthInPage(flat, end)) {
    const page = load<u32>(entryOf(flat));
    if (page && inline.always(anyNonZero(page + offsetInPage(flat), lengthInPage(flat, end)))) return true;
  }
  return false;
}

/** Lets go of a page's own marks, for those of a page that is all alike. */
function replacePage(entry: usize, by: u32): void {
  const page = load<u32>(entry);
  store<u32>(entry, by);
  if (page === 0 || page === marks.undefinedPage) return;
  store<u32>(page, marks.sparePages);
  marks.sparePages = page;
}

export function markMemory(start: u32, length: u32, mark: u32): void {
  const end = start + length;
  const hasCommonPage = mark === MARK_DEFINED || mark === MARK_UNDEFINED;
  const commonPage = mark === MARK_DEFINED ? 0 : marks.undefinedPage;
  for (let flat = start; flat < end; flat += lengthInPage(flat, end)) {
    const count = lengthInPage(flat, end);
    if (hasCommonPage && load<u32>(entryOf(flat)) === commonPage) continue;
    if (hasCommonPage && count === SHADOW_PAGE_BYTES) replacePage(entryOf(flat), commonPage);
    else if (count === 4) store<u32>(writableMarks(flat), mark * 0x0101_0101);
    else memory.fill(writableMarks(flat), <u8>mark, count);
  }
}

/** The ranges do not overlap. */
export function copyMarks(to: u32, start: u32, length: u32): void {
  const end = start + length;
  for (let from = start; from < end; ) {
    const target = to + from - start;
    const count = min(lengthInPage(from, end), lengthInPage(target, to + length));
    const page = load<u32>(entryOf(from));
    if (page === 0 || page === marks.undefinedPage) markMemory(target, count, page ? MARK_UNDEFINED : MARK_DEFINED);
    else memory.copy(writableMarks(target), page + offsetInPage(from), count);
    from += count;
  }
}
