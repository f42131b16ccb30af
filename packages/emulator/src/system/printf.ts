// Formats as glibc does, since the driver hands a kernel's format and arguments to the host's printf.
// Text here has one character for each byte.

import { type FloatStyle, formatMagnitude } from "./format-float.ts";

/** The packed arguments of one call. */
export interface PrintfArguments {
  /** The next argument, aligned to its size. */
  next(byteSize: 4 | 8): bigint;
  stringAt(address: bigint, maxLength: number): string;
  /** Hears how many characters each field took to make, those that `%g` dropped included. It may throw. */
  charge?(length: number): void;
  readonly pointerBytes: 4 | 8;
}

/** A larger width or precision is cut to this. */
export const MAX_FIELD_WIDTH = 4096;

const CONVERSION = /%([-+ #0]{0,16})(\*|\d{1,10})?(?:\.(\*|\d{0,10}))?(hh|h|ll|l|L|j|z|t)?([diuoxXcspfFeEgGaA%])/g;

interface Conversion {
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
  readonly length: string | undefined;
  readonly letter: string;
}

/** A field before padding. Zeros go between the prefix and the body. */
interface Field {
  readonly prefix?: string;
  readonly body: string;
  readonly padsWithZeros?: boolean;
}

function signOf(negative: boolean, flags: string): string {
  if (negative) return "-";
  return ["+", " "].find((flag) => flags.includes(flag)) ?? "";
}

function integerBits(length: string | undefined, values: PrintfArguments): number {
  if (length === undefined) return 32;
  if (length === "h" || length === "hh") return length === "h" ? 16 : 8;
  return ["l", "z", "t"].includes(length) ? 8 * values.pointerBytes : 64;
}

function integerField({ flags, precision, length, letter }: Conversion, values: PrintfArguments): Field {
  const bits = integerBits(length, values);
  const raw = values.next(bits === 64 ? 8 : 4);
  const isSigned = letter === "d" || letter === "i";
  const value = isSigned ? BigInt.asIntN(bits, raw) : BigInt.asUintN(bits, raw);
  const radix = { o: 8, x: 16, X: 16 }[letter] ?? 10;
  const digits = value === 0n && precision === 0 ? "" : (value < 0n ? -value : value).toString(radix);

  let body = digits.padStart(precision ?? 0, "0");
  let prefix = isSigned ? signOf(value < 0n, flags) : "";
  if (flags.includes("#") && radix === 8 && !body.startsWith("0")) body = `0${body}`;
  if (flags.includes("#") && radix === 16 && value !== 0n) prefix = "0x";
  return { prefix, body, padsWithZeros: precision === undefined };
}

function floatField({ flags, precision, letter }: Conversion, values: PrintfArguments): Field {
  const bits = values.next(8);
  const magnitude = Math.abs(new Float64Array(BigUint64Array.of(bits).buffer)[0]);
  const sign = signOf(bits >> 63n === 1n, flags);
  if (!Number.isFinite(magnitude)) return { prefix: sign, body: Number.isNaN(magnitude) ? "nan" : "inf" };
  const style = letter.toLowerCase() as FloatStyle;
  const body = formatMagnitude(magnitude, style, precision, flags.includes("#"));
  return { prefix: style === "a" ? `${sign}0x` : sign, body, padsWithZeros: true };
}

function fieldOf(conversion: Conversion, values: PrintfArguments): Field {
  const { letter, precision } = conversion;
  if (letter === "c") return { body: String.fromCharCode(Number(BigInt.asUintN(8, values.next(4)))) };
  if ("diuoxX".includes(letter)) return integerField(conversion, values);
  if (letter !== "s" && letter !== "p") return floatField(conversion, values);

  const address = values.next(values.pointerBytes);
  if (letter === "p") return { body: address === 0n ? "(nil)" : `0x${address.toString(16)}` };
  return { body: address === 0n ? "(null)" : values.stringAt(address, precision ?? Number.POSITIVE_INFINITY) };
}

function pad({ flags, width, letter }: Conversion, { prefix = "", body, padsWithZeros }: Field): string {
  const fillsWithZeros = padsWithZeros && flags.includes("0") && !flags.includes("-");
  const plain = prefix + (fillsWithZeros ? body.padStart(width - prefix.length, "0") : body);
  const text = letter === letter.toUpperCase() ? plain.toUpperCase() : plain;
  return flags.includes("-") ? text.padEnd(width) : text.padStart(width);
}

/** The text, and how many arguments it took, which is what a device's printf returns. */
export function formatPrintf(format: string, values: PrintfArguments): { text: string; count: number } {
  let count = 0;
  const numberOf = (written: string): number => {
    if (written === "*") count++;
    const number = written === "*" ? Number(BigInt.asIntN(32, values.next(4))) : Number(written);
    return Math.sign(number) * Math.min(Math.abs(number), MAX_FIELD_WIDTH);
  };

  const text = format.replace(
    CONVERSION,
    (_, flags: string, widthText = "0", precisionText, length, letter: string) => {
      if (letter === "%") return "%";
      const width = numberOf(widthText);
      const precision = precisionText === undefined ? -1 : numberOf(precisionText);
      const conversion: Conversion = {
        flags: width < 0 ? `${flags}-` : flags,
        width: Math.abs(width),
        precision: precision < 0 ? undefined : precision,
        length,
        letter,
      };
      count++;
      const field = pad(conversion, fieldOf(conversion, values));
      values.charge?.(Math.max(field.length, letter === "s" ? 0 : precision));
      return field;
    },
  );
  return { text, count };
}
