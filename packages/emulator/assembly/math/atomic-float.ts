// The additions of `atom` and `red`, which take one lane at a time.

import { addF32, addFlushedF32 } from "../primitives/float32";
import { addF64 } from "../primitives/float64";

export function atomicAddF32(a: u32, b: u32, flush: bool): u32 {
  const left = i32x4.splat(a);
  const right = i32x4.splat(b);
  return i32x4.extract_lane(flush ? inline.always(addFlushedF32(left, right)) : inline.always(addF32(left, right)), 0);
}

export function atomicAddF64(a: u64, b: u64): u64 {
  return i64x2.extract_lane(addF64(i64x2.splat(a), i64x2.splat(b)), 0);
}
