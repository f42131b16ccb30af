import type { DeviceModel } from "@ptxkit/backend";
import {
  type CheckedModule,
  type Instruction,
  type Operand,
  PTX_TYPES,
  type PtxType,
  type RegisterOperand,
} from "@ptxkit/parser";
import { ALL_ONES, constant, constantOf, type Value, wideConstant, wordCount, ZERO } from "../ir/ir.ts";
import { bits } from "../primitives/bits.ts";
import { addConstant, addressValue, symbolAddress } from "./addresses.ts";
import { Emitter } from "./emitter.ts";
import type { FunctionScope } from "./function-scope.ts";
import { isImageReference, readHandle } from "./handles.ts";
import { readModuleRegister, writeModuleRegister } from "./module-registers.ts";
import { readSpecialRegister } from "./special-registers.ts";

/** Turns one instruction into primitives. It states what a lane computes; guards and lanes are not its concern. */
export type Lowering = (lower: Lowerer) => void;

/** By the manual's name for an instruction ("cp.async"), or else by its opcode ("cp"). */
export type Lowerings = Readonly<Record<string, Lowering>>;

/** A legal instruction that the emulator cannot run. It fails the launch of any kernel that can reach it. */
export class Unsupported extends Error {}

/** What a lowering works with: one instruction, and the means to read its operands and write its results. */
export class Lowerer extends Emitter {
  readonly operands: readonly Operand[];
  /** The instruction's first type. */
  readonly type: PtxType;

  constructor(
    scope: FunctionScope,
    readonly instruction: Instruction,
  ) {
    super(scope, instruction);
    this.operands = instruction.operands;
    this.type = instruction.types[0];
  }

  get module(): CheckedModule {
    return this.scope.kernel.module;
  }

  get model(): DeviceModel {
    return this.scope.kernel.model;
  }

  has(modifier: string): boolean {
    return this.instruction.modifiers.includes(modifier);
  }

  /** The entry of `choices` for the first of the instruction's modifiers that it names. */
  pick<Choice>(choices: Readonly<Record<string, Choice>>): Choice | undefined {
    const modifier = this.instruction.modifiers.find((name) => Object.hasOwn(choices, name));
    return modifier === undefined ? undefined : choices[modifier];
  }

  /** An operand's value. One narrower than a word is extended by its type's sign, and `!p` is negated. */
  read(operand: Operand): Value {
    const value = this.readBits(operand);
    return "type" in operand ? this.extend(value, operand.type) : value;
  }

  /** As `read`, for when the bits above a narrow type do not matter. A list gives its elements' words in order. */
  readBits(operand: Operand): Value {
    switch (operand.kind) {
      case "register":
        return this.readRegister(operand);
      case "immediate":
        if (operand.type === "pred") return [operand.bits === 0n ? ZERO : ALL_ONES];
        return this.resize(wideConstant(operand.bits), operand.type);
      case "special":
        return this.resize(readSpecialRegister(this, operand), operand.type);
      case "symbol":
        if (isImageReference(operand.symbol)) return this.resize(readHandle(this, operand.symbol), operand.type);
        return this.resize(symbolAddress(this, operand.symbol, operand.byteOffset), operand.type);
      case "address":
        return addressValue(this, operand);
      case "list":
        return operand.elements.flatMap((element) => this.readBits(element));
      case "sink":
        return this.resize([ZERO], operand.type);
      default:
        throw new Error(`an operand of kind "${operand.kind}" has no value`);
    }
  }

  /**
   * Writes a result of the operand's type, whose bits above a narrow type may be anything. A wider register is filled
   * by the type's sign. A list takes its elements' words in order; a sink or an absent operand takes nothing.
   */
  write(operand: Operand | undefined, value: Value): void {
    if (operand === undefined || operand.kind === "sink") return;
    if (operand.kind === "list") {
      const share = value.length / operand.elements.length;
      operand.elements.forEach((element, index) => {
        this.write(element, value.slice(index * share, (index + 1) * share));
      });
    } else if (operand.kind === "register") {
      const widened = this.widen(value, operand.type, PTX_TYPES[operand.register.type].bits);
      if (operand.register.moduleScope) writeModuleRegister(this, operand, widened);
      else this.assign(this.scope.wordsOfElement(operand.register, operand.element), widened);
    } else {
      throw new Error(`an operand of kind "${operand.kind}" cannot be written`);
    }
  }

  /** Writes `d|p`, or just `d`. */
  writePair(operand: Operand, first: Value, second: Value): void {
    this.write(operand.kind === "pair" ? operand.first : operand, first);
    this.write(operand.kind === "pair" ? operand.second : undefined, second);
  }

  /** The carry flag, 0 or 1. */
  readCarry(): Value {
    return [this.scope.carry];
  }

  writeCarry(value: Value): void {
    this.assign([this.scope.carry], value);
  }

  /** Fills a word's bits above a narrow type with the type's sign, or with zeros. */
  extend(value: Value, type: PtxType): Value {
    const { kind, bits: width } = PTX_TYPES[type];
    if (width >= 32 || kind === "predicate") return value;
    const known = constantOf(value);
    if (kind === "signed") {
      if (known !== undefined) return [constant((known << (32 - width)) >> (32 - width))];
      return this.emit(bits.signExtend, value, width);
    }
    const mask = 2 ** width - 1;
    return known === undefined ? this.emit(bits.and32, value, mask) : [constant(known & mask)];
  }

  /** Extends a value of `type` to `width` bits. */
  widen(value: Value, type: PtxType, width: number): Value {
    if (width <= PTX_TYPES[type].bits) return value;
    const words = [...this.extend(value, type)];
    if (words.length === wordCount(width)) return words;
    const signed = PTX_TYPES[type].kind === "signed";
    const [fill] = signed ? this.emit(bits.shiftRightByS32, words.slice(-1), 31) : [ZERO];
    while (words.length < wordCount(width)) words.push(fill);
    return words;
  }

  not(value: Value): Value {
    return value.flatMap((word) => this.emit(bits.xor32, [word], [ALL_ONES]));
  }

  /** `whenTrue` in the lanes where `predicate` holds, else `whenFalse`. */
  choose(predicate: Value, whenTrue: Value, whenFalse: Value): Value {
    return whenTrue.flatMap((word, index) => this.emit(bits.choose, [word], [whenFalse[index]], predicate));
  }

  /** Gives up on the instruction. `what` names the part of it that the emulator lacks. */
  unsupported(what?: string): never {
    throw new Unsupported(what);
  }

  private resize(value: Value, type: PtxType): Value {
    const count = wordCount(PTX_TYPES[type].bits);
    if (value.length === count) return value;
    const words = value.slice(0, count);
    while (words.length < count) words.push(ZERO);
    return words;
  }

  private readRegister(operand: RegisterOperand): Value {
    const { register, type, addend } = operand;
    const whole = register.moduleScope
      ? readModuleRegister(this, operand)
      : this.scope.wordsOfElement(register, operand.element);
    const value = this.resize(whole, type);
    if (addend) return addConstant(this, value, addend);
    return operand.negated && type === "pred" ? this.not(value) : value;
  }
}
