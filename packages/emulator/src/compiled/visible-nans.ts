// An f32 operation must give the canonical NaN, which costs more than the operation. Mostly nothing can tell.

import type { Word } from "../ir/ir.ts";
import { approximate } from "../primitives/approximate.ts";
import { bits } from "../primitives/bits.ts";
import { convert } from "../primitives/convert.ts";
import type { Primitive } from "../primitives/define.ts";
import { float32 } from "../primitives/float32.ts";
import type { SegmentedKernel } from "./segments.ts";

/** These pass a NaN on as it is. */
const COPIES: ReadonlySet<Primitive> = new Set([bits.move, bits.choose, float32.flushBelowF32]);

/** These give the same for every NaN. */
export const BLIND_TO_NANS: ReadonlySet<Primitive> = new Set([
  ...Object.values(float32).filter((primitive) => !COPIES.has(primitive)),
  convert.f32ToS32,
  convert.f32ToU32,
  convert.f32ToF16,
  convert.f32ToBf16,
  approximate.approximateRcp,
  approximate.approximateRsqrt,
  approximate.approximateSqrt,
  approximate.approximateEx2,
  approximate.approximateLg2,
  approximate.approximateDiv,
]);

/** The ids of the words in which one NaN could be told from another. */
export function wordsThatShowNaNs({ segments }: SegmentedKernel): ReadonlySet<number> {
  const shown = new Set<number>();
  const origins = new Map<number, Word[]>();
  const show = (word: Word): void => {
    if (word.kind === "variable") shown.add(word.id);
  };

  for (const { primitive, sources, destinations, guard } of segments.flatMap(({ steps }) => steps)) {
    if (guard) show(guard.word);
    if (COPIES.has(primitive)) {
      const [{ id }] = destinations;
      const copied = origins.get(id) ?? [];
      copied.push(...sources.slice(0, 2));
      origins.set(id, copied);
      sources.slice(2).forEach(show);
    } else if (!BLIND_TO_NANS.has(primitive)) {
      sources.forEach(show);
    }
  }
  for (const id of shown) origins.get(id)?.forEach(show);
  return shown;
}
