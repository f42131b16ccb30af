const SIGN: u32 = 0x8000_0000;
const EXPONENT: u32 = 0x7f80_0000;
const CANONICAL_NAN: u32 = 0x7fff_ffff;
const QUIET_BIT: u64 = 0x0008_0000_0000_0000;
const INVALID_NAN: u64 = 0xfff8_0000_0000_0000;

function flushed(bits: u32, flush: bool): u32 {
  return flush && (bits & EXPONENT) === 0 ? bits & SIGN : bits;
}

export function atomicAddF32(a: u32, b: u32, flush: bool): u32 {
  const sum = reinterpret<f32>(flushed(a, flush)) + reinterpret<f32>(flushed(b, flush));
  return isNaN(sum) ? CANONICAL_NAN : flushed(reinterpret<u32>(sum), flush);
}

export function atomicAddF64(a: u64, b: u64): u64 {
  const sum = reinterpret<f64>(a) + reinterpret<f64>(b);
  if (!isNaN(sum)) return reinterpret<u64>(sum);
  if (isNaN(reinterpret<f64>(b))) return b | QUIET_BIT;
  return isNaN(reinterpret<f64>(a)) ? a | QUIET_BIT : INVALID_NAN;
}
