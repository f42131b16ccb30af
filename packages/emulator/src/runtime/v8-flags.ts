/** A browser has relaxed SIMD or not; it cannot be asked for it. */
export function enableRelaxedSimd(): void {}
