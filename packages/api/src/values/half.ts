// The two 16-bit float formats, to and from JavaScript numbers. Encoding rounds once, to nearest even.

interface HalfFormat {
  readonly fractionBits: number;
  readonly bias: number;
  /** The bits of +infinity, which are also the mask of the exponent. */
  readonly infinity: number;
}

const F16: HalfFormat = { fractionBits: 10, bias: 15, infinity: 0x7c00 };
const BF16: HalfFormat = { fractionBits: 7, bias: 127, infinity: 0x7f80 };

const SIGN = 0x8000;
/** The NaN that a GPU's conversions give. */
const CANONICAL_NAN = 0x7fff;

function roundToEven(value: number): number {
  const nearest = Math.round(value);
  return nearest - value === 0.5 && nearest % 2 === 1 ? nearest - 1 : nearest;
}

const scratch = new DataView(new ArrayBuffer(8));

/** The floor of log2, which `Math.log2` can miss just below a power of two. */
function exponentOf(magnitude: number): number {
  scratch.setFloat64(0, magnitude);
  return (scratch.getUint16(0) >> 4) - 1023;
}

function encode(value: number, { fractionBits, bias, infinity }: HalfFormat): number {
  if (Number.isNaN(value)) return CANONICAL_NAN;
  const sign = value < 0 || Object.is(value, -0) ? SIGN : 0;
  const magnitude = Math.abs(value);
  const exponent = Math.max(exponentOf(magnitude), 1 - bias);
  if (exponent > bias) return sign | infinity;
  // The significand's leading bit adds one to the exponent field, and so does a carry out of the rounding.
  const significand = roundToEven(magnitude * 2 ** (fractionBits - exponent));
  return sign | (((exponent + bias - 1) << fractionBits) + significand);
}

function decode(bits: number, { fractionBits, bias, infinity }: HalfFormat): number {
  const sign = bits & SIGN ? -1 : 1;
  const fraction = bits & ((1 << fractionBits) - 1);
  if ((bits & infinity) === infinity) return fraction === 0 ? sign * Number.POSITIVE_INFINITY : Number.NaN;
  const exponentField = (bits & infinity) >> fractionBits;
  const significand = exponentField === 0 ? fraction : fraction + (1 << fractionBits);
  return sign * significand * 2 ** (Math.max(exponentField, 1) - bias - fractionBits);
}

export const f16ToBits = (value: number): number => encode(value, F16);
export const f16FromBits = (bits: number): number => decode(bits, F16);
export const bf16ToBits = (value: number): number => encode(value, BF16);
export const bf16FromBits = (bits: number): number => decode(bits, BF16);
