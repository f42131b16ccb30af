import { Reduction } from "../generated/abi";
import { atomicAddF32, atomicAddF64 } from "./math/atomic-float";
import { isNaNF32 } from "./math/single";
import { f16ToF32, f32ToBf16, f32ToF16 } from "./primitives/convert";
import { loadValue, storeNarrow } from "./transfer";
import { worker } from "./worker";

function isLessSigned(a: u64, b: u64, size: u32): bool {
  const unused = <u64>(64 - 8 * size);
  return <i64>(a << unused) < <i64>(b << unused);
}

/** f32 has over twice the digits of either format, so rounding its sum again gives the right result. */
function reduceHalves(reduction: Reduction, old: u32, b: u32): u32 {
  const isF16 = reduction <= Reduction.maxF16;
  const codes = i32x4(old & 0xffff, old >> 16, b & 0xffff, b >> 16);
  const left = isF16 ? f16ToF32(codes) : i32x4.shl(codes, 16);
  const right = i64x2.shuffle(left, left, 1, 0);

  let result = f32x4.add(left, right);
  if (reduction !== Reduction.addF16 && reduction !== Reduction.addBf16) {
    // A number wins over a NaN.
    const a = v128.bitselect(right, left, isNaNF32(left));
    const c = v128.bitselect(left, right, isNaNF32(right));
    result = reduction === Reduction.minF16 || reduction === Reduction.minBf16 ? f32x4.min(a, c) : f32x4.max(a, c);
  }
  const halves = isF16 ? f32ToF16(result) : f32ToBf16(result);
  return (i32x4.extract_lane(halves, 0) & 0xffff) | (i32x4.extract_lane(halves, 1) << 16);
}

/** The new value of `size` bytes that held `old`. All values are zero-extended; the caller cuts the result to size. */
export function reduce(reduction: Reduction, size: u32, old: u64, b: u64, c: u64, inGlobalMemory: bool): u64 {
  switch (reduction) {
    case Reduction.add:
      return old + b;
    case Reduction.and:
      return old & b;
    case Reduction.or:
      return old | b;
    case Reduction.xor:
      return old ^ b;
    case Reduction.minUnsigned:
      return min(old, b);
    case Reduction.maxUnsigned:
      return max(old, b);
    case Reduction.minSigned:
      return isLessSigned(b, old, size) ? b : old;
    case Reduction.maxSigned:
      return isLessSigned(old, b, size) ? b : old;
    case Reduction.increment:
      return old >= b ? 0 : old + 1;
    case Reduction.decrement:
      return old === 0 || old > b ? b : old - 1;
    case Reduction.exchange:
      return b;
    case Reduction.compareAndSwap:
      return old === b ? c : old;
    case Reduction.addF32:
      // The adder beside the L2 cache flushes subnormals; the loop that serves shared memory does not.
      return atomicAddF32(<u32>old, <u32>b, inGlobalMemory);
    case Reduction.addF64:
      return atomicAddF64(old, b);
    default:
      return reduceHalves(reduction, <u32>old, <u32>b);
  }
}

/** Only the reductions that commute run on several threads, and they all take one word or two. */
function reduceAtomically(flat: usize, reduction: Reduction, size: u32, b: u64): u64 {
  while (true) {
    const old = size === 8 ? atomic.load<u64>(flat) : <u64>atomic.load<u32>(flat);
    const updated = reduce(reduction, size, old, b, 0, true);
    if (updated === old) return old;
    const found =
      size === 8 ? atomic.cmpxchg<u64>(flat, old, updated) : <u64>atomic.cmpxchg<u32>(flat, <u32>old, <u32>updated);
    if (found !== old) continue;
    worker.memoryChanges += 1;
    return old;
  }
}

/** Reduces up to two words of memory with `b`, and gives what they held. */
export function reduceInMemory(
  flat: usize,
  reduction: Reduction,
  size: u32,
  b: u64,
  c: u64,
  inGlobalMemory: bool,
): u64 {
  if (inGlobalMemory && worker.launch.concurrent) return reduceAtomically(flat, reduction, size, b);
  const old = loadValue(flat, size);
  const updated = reduce(reduction, size, old, b, c, inGlobalMemory);
  if (size === 8) store<u64>(flat, updated);
  else storeNarrow(flat, size, <u32>updated);
  if (loadValue(flat, size) !== old) worker.memoryChanges += 1;
  return old;
}
