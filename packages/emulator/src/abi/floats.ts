export enum Rounding {
  nearest,
  zero,
  down,
  up,
  /** Not one of PTX's: an inexact result gets an odd last bit, so it can be rounded again to two or more fewer bits. */
  odd,
}

export const F32_SIGN = 0x80000000;
export const F32_INFINITY = 0x7f800000;
export const F32_MIN_NORMAL = 0x00800000;
/** The only NaN that f32 arithmetic gives. */
export const F32_NAN = 0x7fffffff;
