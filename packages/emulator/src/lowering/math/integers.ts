// Integer operations on values of one word or two, specialised where an operand is a constant.

import { PTX_TYPES, type PtxType } from "@ptxkit/parser";
import { constant, constantOf, type Value, wideConstant, ZERO } from "../../ir/ir.ts";
import { bits } from "../../primitives/bits.ts";
import type { PurePrimitive } from "../../primitives/define.ts";
import { integer } from "../../primitives/integer.ts";
import type { Emitter, Source } from "../emitter.ts";

/** The primitives of one operation: unsigned and signed on a word, then on two. */
type Variants = readonly [u32: PurePrimitive, s32: PurePrimitive, u64: PurePrimitive, s64: PurePrimitive];

const MULTIPLY_HIGH: Variants = [
  integer.multiplyHighU32,
  integer.multiplyHighS32,
  integer.multiplyHighU64,
  integer.multiplyHighS64,
];
const DIVIDE: Variants = [integer.divideU32, integer.divideS32, integer.divideU64, integer.divideS64];
const REMAINDER: Variants = [integer.remainderU32, integer.remainderS32, integer.remainderU64, integer.remainderS64];
const LESS: Variants = [integer.lessU32, integer.lessS32, integer.lessU64, integer.lessS64];
const LESS_OR_EQUAL: Variants = [
  integer.lessOrEqualU32,
  integer.lessOrEqualS32,
  integer.lessOrEqualU64,
  integer.lessOrEqualS64,
];
const SHIFT_RIGHT: Variants = [bits.shiftRightU32, bits.shiftRightS32, bits.shiftRightU64, bits.shiftRightS64];
const SHIFT_RIGHT_BY: Variants = [
  bits.shiftRightByU32,
  bits.shiftRightByS32,
  bits.shiftRightByU64,
  bits.shiftRightByS64,
];

export function isSigned(type: PtxType): boolean {
  return PTX_TYPES[type].kind === "signed";
}

/** The least and the greatest integer of that many bits. */
export function integerRange(width: number, signed: boolean): [bigint, bigint] {
  const span = 1n << BigInt(signed ? width - 1 : width);
  return [signed ? -span : 0n, span - 1n];
}

function knownAmount(amount: Value | number): number | undefined {
  return typeof amount === "number" ? amount : constantOf(amount);
}

/** Computes in the width of its type, or in a word if that is narrower; such operands must come extended. */
export class Integers {
  readonly signed: boolean;
  readonly wide: boolean;

  constructor(
    private readonly lower: Emitter,
    type: PtxType,
  ) {
    this.signed = isSigned(type);
    this.wide = PTX_TYPES[type].bits === 64;
  }

  get width(): number {
    return this.wide ? 64 : 32;
  }

  value(source: Source): Value {
    if (typeof source === "object") return source;
    return wideConstant(BigInt(source)).slice(0, this.wide ? 2 : 1);
  }

  add(a: Source, b: Source): Value {
    return this.lower.emit(this.wide ? integer.add64 : integer.add32, a, b);
  }

  subtract(a: Source, b: Source): Value {
    return this.lower.emit(this.wide ? integer.subtract64 : integer.subtract32, a, b);
  }

  multiply(a: Source, b: Source): Value {
    return this.lower.emit(this.wide ? integer.multiply64 : integer.multiply32, a, b);
  }

  multiplyAdd(a: Source, b: Source, c: Source): Value {
    return this.wide ? this.add(this.multiply(a, b), c) : this.lower.emit(integer.multiplyAdd32, a, b, c);
  }

  multiplyHigh(a: Source, b: Source): Value {
    return this.apply(MULTIPLY_HIGH, a, b);
  }

  divide(a: Value, b: Value): Value {
    const shift = this.logOfDivisor(b);
    return shift === undefined ? this.apply(DIVIDE, a, b) : this.shiftRight(a, shift);
  }

  remainder(a: Value, b: Value): Value {
    const shift = this.logOfDivisor(b);
    return shift === undefined ? this.apply(REMAINDER, a, b) : this.and(a, 2 ** shift - 1);
  }

  absolute(a: Value): Value {
    if (!this.wide) return this.lower.emit(integer.absolute32, a);
    const sign = this.shiftRight(a, 63);
    return this.subtract(this.xor(a, sign), sign);
  }

  /** |a - b|, which wraps only in its sign. */
  distance(a: Value, b: Value): Value {
    return this.subtract(this.maximum(a, b), this.minimum(a, b));
  }

  minimum(a: Source, b: Source): Value {
    if (this.wide) return this.choose(this.less(a, b), a, b);
    return this.lower.emit(this.signed ? integer.minimumS32 : integer.minimumU32, a, b);
  }

  maximum(a: Source, b: Source): Value {
    if (this.wide) return this.choose(this.less(a, b), b, a);
    return this.lower.emit(this.signed ? integer.maximumS32 : integer.maximumU32, a, b);
  }

  /** Limits a value to the integers of that many bits. */
  clamp(a: Value, width: number, signed: boolean): Value {
    const [least, greatest] = integerRange(width, signed);
    const [ownLeast, ownGreatest] = integerRange(this.width, this.signed);
    const raised = least > ownLeast ? this.maximum(a, least) : a;
    return greatest < ownGreatest ? this.minimum(raised, greatest) : raised;
  }

  equal(a: Source, b: Source): Value {
    return this.lower.emit(this.wide ? integer.equal64 : integer.equal32, a, b);
  }

  notEqual(a: Source, b: Source): Value {
    return this.lower.emit(this.wide ? integer.notEqual64 : integer.notEqual32, a, b);
  }

  less(a: Source, b: Source): Value {
    return this.apply(LESS, a, b);
  }

  lessOrEqual(a: Source, b: Source): Value {
    return this.apply(LESS_OR_EQUAL, a, b);
  }

  choose(predicate: Value, whenTrue: Source, whenFalse: Source): Value {
    return this.wordwise(whenTrue, whenFalse, (a, b) => this.lower.emit(bits.choose, a, b, predicate));
  }

  and(a: Source, b: Source): Value {
    return this.bitwise(bits.and32, a, b, (x, y) => x & y);
  }

  or(a: Source, b: Source): Value {
    return this.bitwise(bits.or32, a, b, (x, y) => x | y);
  }

  xor(a: Source, b: Source): Value {
    return this.bitwise(bits.xor32, a, b, (x, y) => x ^ y);
  }

  not(a: Source): Value {
    return this.xor(a, -1);
  }

  /** The bits of `field` where `mask` is set, and those of `rest` elsewhere. */
  merge(mask: Source, field: Source, rest: Source): Value {
    return this.or(this.and(field, mask), this.and(rest, this.not(mask)));
  }

  shiftLeft(source: Source, amount: Value | number): Value {
    const a = this.value(source);
    const known = knownAmount(amount);
    if (known === undefined) return this.lower.emit(this.wide ? bits.shiftLeft64 : bits.shiftLeft32, a, amount);
    if (known === 0) return a;
    if (known >= this.width) return this.value(0);
    if (a.every((word) => word.kind === "constant")) {
      return this.value(a.reduceRight((sum, word) => (sum << 32n) | BigInt(word.bits), 0n) << BigInt(known));
    }
    if (known >= 32) return [ZERO, ...this.inWords().shiftLeft([a[0]], known - 32)];
    return this.lower.emit(this.wide ? bits.shiftLeftBy64 : bits.shiftLeftBy32, a, known);
  }

  shiftRight(source: Source, amount: Value | number): Value {
    const a = this.value(source);
    const known = knownAmount(amount);
    if (known === undefined) return this.apply(SHIFT_RIGHT, a, amount);
    if (known === 0) return a;
    if (known < 32) return this.apply(SHIFT_RIGHT_BY, a, known);
    const fill = this.signed ? this.lower.emit(bits.shiftRightByS32, a.slice(-1), 31) : [ZERO];
    return this.wide ? [...this.inWords().shiftRight([a[1]], known - 32), ...fill] : fill;
  }

  /** The field of `length` bits at `position`, extended by the type's sign. It ends where the value does. */
  extract(a: Value, position: Value | number, length: Value | number): Value {
    const start = knownAmount(position);
    const count = knownAmount(length);
    if (count === 0) return this.value(0);
    if (start !== undefined && count !== undefined) {
      if (start + count >= this.width) return this.shiftRight(a, start);
      const field = this.signed ? bits.extractFieldS32 : bits.extractFieldU32;
      if (!this.wide) return this.lower.emit(field, a, 32 - start - count, 32 - count);
    }
    const words = new Integers(this.lower, "u32");
    const spare =
      count === undefined
        ? words.subtract(this.width, words.minimum(length, this.width))
        : Math.max(this.width - count, 0);
    return this.shiftRight(this.shiftLeft(this.shiftRight(a, position), spare), spare);
  }

  /** `length` ones from `position` upwards. */
  mask(position: Value | number, length: Value | number): Value {
    return this.shiftLeft(this.not(this.shiftLeft(-1, length)), position);
  }

  /** Puts the low `length` bits of `field` into `rest` at `position`. */
  insert(field: Value, rest: Source, position: Value | number, length: Value | number): Value {
    return this.merge(this.mask(position, length), this.shiftLeft(field, position), rest);
  }

  private inWords(): Integers {
    return new Integers(this.lower, this.signed ? "s32" : "u32");
  }

  private apply(variants: Variants, a: Source, b: Source): Value {
    return this.lower.emit(variants[2 * Number(this.wide) + Number(this.signed)], a, b);
  }

  /** For an unsigned word that is a constant power of two, its exponent. */
  private logOfDivisor(divisor: Value): number | undefined {
    const known = constantOf(divisor);
    return !this.signed && known && (known & (known - 1)) === 0 ? 31 - Math.clz32(known) : undefined;
  }

  private wordwise(a: Source, b: Source, combine: (a: Value, b: Value) => Value): Value {
    const right = this.value(b);
    return this.value(a).flatMap((word, index) => combine([word], [right[index]]));
  }

  private bitwise(primitive: PurePrimitive, a: Source, b: Source, fold: (a: number, b: number) => number): Value {
    return this.wordwise(a, b, (left, right) => {
      const [variable, known] = constantOf(left) === undefined ? [left, constantOf(right)] : [right, constantOf(left)];
      if (known === undefined) return this.lower.emit(primitive, left, right);
      const other = constantOf(variable);
      if (other !== undefined) return [constant(fold(other, known))];
      if (fold(0, known) === fold(-1, known)) return [constant(fold(0, known))];
      if (fold(0, known) === 0 && fold(-1, known) === -1) return variable;
      return this.lower.emit(primitive, variable, known);
    });
  }
}

/** One word from the low halves of two. */
export function packHalves(lower: Emitter, low: Value, high: Value): Value {
  return lower.emit(bits.pickBytes, low, high, 0x80800100, 0x01008080);
}
