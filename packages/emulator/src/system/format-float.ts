// C's %f, %e, %g and %a, exactly: from the double's own bits, with ties to even, where JavaScript rounds ties up.

const FRACTION_BITS = 52;
const HEX_DIGITS = FRACTION_BITS / 4;
const DEFAULT_PRECISION = 6;

/** A finite magnitude is `significand * 2 ** exponent`. */
function decompose(magnitude: number): { significand: bigint; exponent: number } {
  const [bits] = new BigUint64Array(Float64Array.of(magnitude).buffer);
  const biased = Number(bits >> BigInt(FRACTION_BITS));
  const fraction = BigInt.asUintN(FRACTION_BITS, bits);
  const significand = biased === 0 ? fraction : fraction | (1n << BigInt(FRACTION_BITS));
  return { significand, exponent: Math.max(biased, 1) - 1023 - FRACTION_BITS };
}

function divideToEven(numerator: bigint, denominator: bigint): bigint {
  const quotient = numerator / denominator;
  const twiceRemainder = 2n * (numerator % denominator);
  const roundsUp = twiceRemainder > denominator || (twiceRemainder === denominator && quotient % 2n === 1n);
  return roundsUp ? quotient + 1n : quotient;
}

/** The digits of `magnitude * 10 ** places`, rounded. */
function scaledDigits(magnitude: number, places: number): string {
  const { significand, exponent } = decompose(magnitude);
  const scale = (twos: number, tens: number): bigint => (10n ** BigInt(Math.max(tens, 0))) << BigInt(Math.max(twos, 0));
  return divideToEven(significand * scale(exponent, places), scale(-exponent, -places)).toString();
}

function withPoint(whole: string, fraction: string, alwaysPoint: boolean): string {
  return fraction || alwaysPoint ? `${whole}.${fraction}` : whole;
}

function fixed(magnitude: number, precision: number, alwaysPoint: boolean): string {
  const digits = scaledDigits(magnitude, precision).padStart(precision + 1, "0");
  const split = digits.length - precision;
  return withPoint(digits.slice(0, split), digits.slice(split), alwaysPoint);
}

/** One digit and `precision` more, and their power of ten. */
function significantDigits(magnitude: number, precision: number): { digits: string; power: number } {
  if (magnitude === 0) return { digits: "0".repeat(precision + 1), power: 0 };
  // Start below the true power, which the logarithm may miss by one, and rounding raise by one.
  for (let power = Math.floor(Math.log10(magnitude)) - 1; ; power++) {
    const digits = scaledDigits(magnitude, precision - power);
    if (digits.length <= precision + 1) return { digits, power };
  }
}

function signed(power: number, digits: number): string {
  return `${power < 0 ? "-" : "+"}${String(Math.abs(power)).padStart(digits, "0")}`;
}

function scientific(magnitude: number, precision: number, alwaysPoint: boolean): string {
  const { digits, power } = significantDigits(magnitude, precision);
  return `${withPoint(digits[0], digits.slice(1), alwaysPoint)}e${signed(power, 2)}`;
}

function general(magnitude: number, precision: number, alternate: boolean): string {
  const places = Math.max(precision, 1) - 1;
  const { power } = significantDigits(magnitude, places);
  const isModest = power >= -4 && power <= places;
  const text = isModest ? fixed(magnitude, places - power, alternate) : scientific(magnitude, places, alternate);
  if (alternate || !text.includes(".")) return text;
  const [digits, ...exponent] = text.split("e");
  return [withoutTrailingZeros(digits).replace(/\.$/, ""), ...exponent].join("e");
}

function withoutTrailingZeros(digits: string): string {
  let end = digits.length;
  while (digits[end - 1] === "0") end--;
  return digits.slice(0, end);
}

/** Without the "0x", which goes before any padding. */
function hexadecimal(magnitude: number, precision: number | undefined, alwaysPoint: boolean): string {
  const { significand, exponent } = decompose(magnitude);
  const kept = Math.min(precision ?? HEX_DIGITS, HEX_DIGITS);
  const rounded = divideToEven(significand, 16n ** BigInt(HEX_DIGITS - kept));
  const digits = rounded.toString(16).padStart(kept + 1, "0");
  const fraction =
    precision === undefined ? withoutTrailingZeros(digits.slice(1)) : digits.slice(1).padEnd(precision, "0");
  return `${withPoint(digits[0], fraction, alwaysPoint)}p${signed(magnitude === 0 ? 0 : exponent + FRACTION_BITS, 1)}`;
}

export type FloatStyle = "f" | "e" | "g" | "a";

export function formatMagnitude(
  magnitude: number,
  style: FloatStyle,
  precision: number | undefined,
  alternate: boolean,
): string {
  if (style === "a") return hexadecimal(magnitude, precision, alternate);
  return { f: fixed, e: scientific, g: general }[style](magnitude, precision ?? DEFAULT_PRECISION, alternate);
}
