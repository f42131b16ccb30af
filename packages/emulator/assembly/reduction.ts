import { Reduction } from "../generated/abi";
import { atomicAddF32, atomicAddF64 } from "./math/atomic-float";

function isLessSigned(a: u64, b: u64, size: u32): bool {
  const unused = <u64>(64 - 8 * size);
  return <i64>(a << unused) < <i64>(b << unused);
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
  }
  return unreachable();
}
