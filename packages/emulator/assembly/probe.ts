/**
 * Relaxed SIMD may round the product of a multiply-add, and does on processors without the instruction.
 * (1 + e)(1 - e) - 1 is -e² when fused and 0 when not. The argument, 1, keeps the compiler from folding it.
 */
export function maddFuses(one: f64): bool {
  const narrowStep: f32 = 1.0 / 8192;
  const wideStep: f64 = 1.0 / 1_073_741_824;
  const narrow = f32x4.relaxed_madd(
    f32x4.splat(<f32>one + narrowStep),
    f32x4.splat(<f32>one - narrowStep),
    f32x4.splat(<f32>-one),
  );
  const wide = f64x2.relaxed_madd(f64x2.splat(one + wideStep), f64x2.splat(one - wideStep), f64x2.splat(-one));
  return f32x4.extract_lane(narrow, 0) < 0 && f64x2.extract_lane(wide, 0) < 0;
}
