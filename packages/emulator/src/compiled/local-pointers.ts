// A generic address into local memory means another place in each lane, so its fast path is not that of the others.
// This guesses where each tag comes from. The code checks the guess, so a wrong one only costs time.

import { LOCAL_TAG } from "../abi/index.ts";
import type { Word } from "../ir/ir.ts";
import { bits } from "../primitives/bits.ts";
import { control } from "../primitives/control.ts";
import { isPure, type Primitive } from "../primitives/define.ts";
import { integer } from "../primitives/integer.ts";
import type { SegmentedKernel } from "./segments.ts";

/** Flags. A word that is no tag at all has none. */
export enum TagOrigin {
  local = 1,
  other = 2,
  either = local | other,
}

/** The sources that a primitive's last result may get a tag from. */
const CARRIERS = new Map<Primitive, readonly number[]>([
  [bits.move, [0]],
  [bits.choose, [0, 1]],
  [bits.or32, [0, 1]],
  [integer.add64, [1, 3]],
  [integer.subtract64, [1]],
  [integer.multiplyAddWideU32, [3]],
  [integer.multiplyAddWideS32, [3]],
]);

export function findTagOrigins({ segments }: SegmentedKernel): (word: Word) => TagOrigin {
  const origins = new Map<Word, number>();
  const heirs = new Map<Word, Word[]>();
  const originOf = (word: Word): number => {
    if (word.kind === "variable") return origins.get(word) ?? 0;
    if (word.kind === "launch") return TagOrigin.other;
    if (word.bits === LOCAL_TAG) return TagOrigin.local;
    return word.bits === 0 || word.bits === 0xffff_ffff ? 0 : TagOrigin.other;
  };
  const changed: Word[] = [];
  const widen = (word: Word, origin: number): void => {
    if ((origin & ~originOf(word)) === 0) return;
    origins.set(word, origin | originOf(word));
    changed.push(word);
  };

  for (const { primitive, sources, destinations } of segments.flatMap(({ steps }) => steps)) {
    if (!isPure(primitive) && primitive !== control.unset)
      for (const word of destinations) widen(word, TagOrigin.either);
    for (const index of CARRIERS.get(primitive) ?? []) {
      const heir = destinations[destinations.length - 1];
      const known = heirs.get(sources[index]) ?? [];
      known.push(heir);
      heirs.set(sources[index], known);
      widen(heir, originOf(sources[index]));
    }
  }
  for (const word of changed) for (const heir of heirs.get(word) ?? []) widen(heir, originOf(word));
  return originOf;
}
