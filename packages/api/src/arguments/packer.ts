import { alignUp, describeValue, invalidValue, layoutSize, type PointerArgument } from "@ptxkit/backend";
import { DeviceBuffer } from "../device-buffer.ts";
import { CudaImage } from "../images.ts";
import type { ContextCore } from "../runtime/context-core.ts";
import { checkOptions, countOf } from "../validation.ts";
import {
  bytesOf,
  checkInRange,
  ELEMENT_TYPES,
  type ElementTypeInfo,
  type IntegerRange,
  integerRange,
  type NumberLike,
} from "../values/element-types.ts";
import { PlainValue } from "../values/plain-value.ts";
import { type Argument, type ArrayArgument, isHostArray, KernelArgument } from "./kernel-argument.ts";
import type { ParameterSlot } from "./parameters.ts";
import { Struct } from "./struct.ts";
import { Transfers } from "./transfers.ts";

/** The arguments in order, or the parameter bytes ready-made. */
export type Arguments = readonly Argument[] | { readonly paramBytes: ArrayBufferView };

/** The arguments of one launch, checked. Host arrays are listed, and have no device memory yet. */
export interface PackedArguments {
  /** Overwritten by the kernel's next launch. */
  readonly bytes: Uint8Array;
  readonly pointers: PointerArgument[];
  transfers: Transfers | undefined;
  /** What `Out` and `InOut` were given. */
  outputs: ArrayArgument[] | undefined;
}

/** A parameter, or a field of one. */
export interface Place {
  readonly byteOffset: number;
  readonly byteSize: number;
  readonly label: string;
}

/** A slot, with what storing a bare number there takes. */
interface Target extends ParameterSlot {
  /** For refusals: "argument 2 (n) of saxpy, a .u32,". */
  readonly subject: string;
  readonly range: IntegerRange;
  readonly writeInteger: ElementTypeInfo["write"];
  readonly writeFloat: ElementTypeInfo["write"] | undefined;
}

const PARAM_BYTES_OPTIONS = new Set(["paramBytes"]);
const UNSIGNED_BY_SIZE = [ELEMENT_TYPES.u8, ELEMENT_TYPES.u16, ELEMENT_TYPES.u32];
/** A C struct of the parameters may end in this much padding. */
const MAX_ALIGNMENT = 16;
const MAX_LISTED_PARAMETERS = 12;

function toTarget(slot: ParameterSlot, kernelName: string): Target {
  const { numberRule: rule, byteSize } = slot;
  const isFloat = rule !== "integer" && rule !== "untyped" && rule !== "aggregate";
  return {
    ...slot,
    subject: `${slot.label} of ${kernelName}, a .${slot.type},`,
    range: integerRange(Math.min(byteSize, 8), "either"),
    writeInteger: (UNSIGNED_BY_SIZE.find((type) => type.byteSize === byteSize) ?? ELEMENT_TYPES.u64).write,
    writeFloat: isFloat ? ELEMENT_TYPES[rule].write : undefined,
  };
}

/** Lays one kernel's arguments out. Everything that does not depend on their values is worked out once. */
export class ArgumentPacker {
  readonly #core: ContextCore;
  readonly #kernelName: string;
  readonly #pointerSize: number;
  readonly #targets: readonly Target[];
  readonly #bytes: Uint8Array;
  readonly #view: DataView;

  constructor(core: ContextCore, kernelName: string, slots: readonly ParameterSlot[], addressSize: 32 | 64) {
    this.#core = core;
    this.#kernelName = kernelName;
    this.#pointerSize = addressSize / 8;
    this.#targets = slots.map((slot) => toTarget(slot, kernelName));
    this.#bytes = new Uint8Array(layoutSize(slots));
    this.#view = new DataView(this.#bytes.buffer);
  }

  pack(args: Arguments): PackedArguments {
    const packed: PackedArguments = { bytes: this.#bytes, pointers: [], transfers: undefined, outputs: undefined };
    if (!Array.isArray(args)) {
      this.#bytes.set(this.#readyMade(args as Exclude<Arguments, readonly Argument[]>));
      return packed;
    }
    const targets = this.#targets;
    if (args.length !== targets.length) throw this.#wrongCount(args.length);
    for (let index = 0; index < targets.length; index++) this.#packArgument(args[index], targets[index], packed);
    return packed;
  }

  /** Stores the address of the memory that a host array was given. */
  writeAddress(address: bigint, place: Place, packed: PackedArguments): void {
    this.#writePointer(Number(address & 0xffff_ffffn), Number(address >> 32n), place);
    if (address !== 0n) packed.pointers.push({ byteOffset: place.byteOffset, address, label: place.label });
  }

  #packArgument(argument: unknown, target: Target, packed: PackedArguments): void {
    const value = argument instanceof KernelArgument ? argument.value : argument;
    if (typeof value === "number") {
      this.#packNumber(value, target);
    } else if (value instanceof DeviceBuffer || value === null || isHostArray(value)) {
      this.#checkTakesPointer(target, value);
      this.#packPointer(argument, target, packed);
    } else if (value instanceof PlainValue) {
      if (value.byteSize !== target.byteSize) throw wrongSize(target, String(value), value.byteSize);
      value.writeTo(this.#view, target.byteOffset);
    } else if (typeof value === "bigint") {
      this.#packBigint(value, target, packed);
    } else if (value instanceof Struct) {
      this.#packStruct(value, target, packed);
    } else if (value instanceof CudaImage) {
      if (target.byteSize !== 8) throw wrongSize(target, "an image's handle", 8);
      this.#packImage(value, target);
    } else if (typeof value === "boolean" && (target.numberRule === "integer" || target.numberRule === "untyped")) {
      this.#packInteger(Number(value), target);
    } else {
      const hint = describeValue(value) === "an object" ? "; for a struct, write struct({ … })" : "";
      throw invalidValue(`${target.subject} cannot take ${describeValue(value)}${hint}`);
    }
  }

  #packNumber(value: number, target: Target): void {
    if (target.writeFloat) {
      target.writeFloat(this.#view, target.byteOffset, value);
    } else if (target.numberRule === "untyped" && !Object.is(value, 0)) {
      // Zero is exempt: it has the same bits in every type.
      const bits = 8 * target.byteSize;
      const choices = Number.isInteger(value) ? `s${bits}(${value}) or f${bits}(${value})` : `f${bits}(${value})`;
      throw invalidValue(
        `${target.subject} may be an integer or a float, and its use does not settle it: write ${choices}`,
      );
    } else {
      this.#packInteger(value, target);
    }
  }

  #packBigint(value: bigint, target: Target, packed: PackedArguments): void {
    if (target.writeFloat) {
      target.writeFloat(this.#view, target.byteOffset, value);
    } else if (this.#pointerSize === 4 && value >= 2 ** 32 && this.#core.isKnownAddress(value)) {
      this.#checkTakesPointer(target, value);
      this.writeAddress(value, target, packed);
    } else {
      this.#packInteger(value, target);
    }
  }

  #packInteger(value: NumberLike, target: Target): void {
    if (target.numberRule === "aggregate") {
      const hint = "pass a struct(…), a vector, byValue(bytes) or a typed value of that size";
      throw invalidValue(`${target.subject} takes ${target.byteSize} bytes by value, not a bare number: ${hint}`);
    }
    checkInRange(value, target.range, target.subject);
    target.writeInteger(this.#view, target.byteOffset, value);
  }

  #checkTakesPointer(target: Target, value: unknown): void {
    const { byteSize } = target;
    // A 32-bit module may keep a pointer in a 64-bit parameter.
    const fits = byteSize === this.#pointerSize || (byteSize === 8 && target.numberRule !== "aggregate");
    if (fits && !target.writeFloat) return;
    const hint = target.numberRule === "aggregate" ? "; to pass bytes by value, write byValue(array) or struct(…)" : "";
    const found = `${describeValue(value)}, which is passed as a ${8 * this.#pointerSize}-bit pointer`;
    throw invalidValue(`${target.subject} cannot take ${found}${hint}`);
  }

  #packPointer(argument: unknown, place: Place, packed: PackedArguments): void {
    const wrapper = argument instanceof KernelArgument ? argument : undefined;
    const value = wrapper ? wrapper.value : argument;
    if (wrapper && wrapper.direction !== "in") {
      packed.outputs ??= [];
      if (!packed.outputs.includes(value)) packed.outputs.push(value);
    }
    if (value instanceof DeviceBuffer) {
      value.checkUsable(place.label, this.#core);
      this.#writePointer(value.lowWord, value.highWord, place);
      if (value.lowWord !== 0 || value.highWord !== 0) {
        packed.pointers.push({ byteOffset: place.byteOffset, address: value.location, label: place.label });
      }
    } else if (isHostArray(value)) {
      packed.transfers ??= new Transfers(this.#core);
      packed.transfers.add(value, wrapper?.direction ?? "inout", wrapper?.type, place);
    } else {
      this.#writePointer(0, 0, place);
    }
  }

  #writePointer(lowWord: number, highWord: number, { byteOffset, byteSize }: Place): void {
    this.#view.setUint32(byteOffset, lowWord, true);
    if (byteSize === 8) this.#view.setUint32(byteOffset + 4, this.#pointerSize === 8 ? highWord : 0, true);
  }

  #packImage(image: CudaImage, place: Place): void {
    this.#view.setBigUint64(place.byteOffset, image.use(place.label, this.#core).handle, true);
  }

  #packStruct(value: Struct, target: Target, packed: PackedArguments): void {
    const layout = value.layout(this.#pointerSize);
    // `alignas` on the C struct pads it further than its fields ask for.
    if (layout.byteSize !== target.byteSize && alignUp(layout.byteSize, target.alignment) !== target.byteSize) {
      throw wrongSize(target, "the struct", layout.byteSize);
    }
    this.#bytes.fill(0, target.byteOffset, target.byteOffset + target.byteSize);
    for (const field of layout.fields) {
      const byteOffset = target.byteOffset + field.byteOffset;
      if (field.value instanceof PlainValue) {
        field.value.writeTo(this.#view, byteOffset);
        continue;
      }
      const place = { byteOffset, byteSize: field.byteSize, label: `field ${field.path} of ${target.label}` };
      if (field.value instanceof CudaImage) this.#packImage(field.value, place);
      else this.#packPointer(field.value, place, packed);
    }
  }

  #readyMade(args: { readonly paramBytes: ArrayBufferView }): Uint8Array {
    if (!ArrayBuffer.isView(args?.paramBytes)) {
      throw invalidValue(
        `the arguments must be a list, or { paramBytes } with a typed array; got ${describeValue(args)}`,
      );
    }
    checkOptions(args, PARAM_BYTES_OPTIONS, "ready-made arguments");
    const needed = this.#bytes.length;
    const given = args.paramBytes.byteLength;
    if (given < needed || given > alignUp(needed, MAX_ALIGNMENT)) {
      throw invalidValue(`${this.#kernelName} takes ${needed} bytes of parameters; paramBytes has ${given}`);
    }
    return bytesOf(args.paramBytes).subarray(0, needed);
  }

  #wrongCount(given: number): Error {
    const declarations = this.#targets.map(
      ({ type, name, label }) => `.${type}${label.includes(name) ? ` ${name}` : ""}`,
    );
    if (declarations.length > MAX_LISTED_PARAMETERS) declarations.splice(MAX_LISTED_PARAMETERS, Infinity, "…");
    const signature = declarations.length > 0 ? ` (${declarations.join(", ")})` : "";
    return invalidValue(
      `${this.#kernelName} takes ${countOf(this.#targets.length, "argument")}${signature}; got ${given}`,
    );
  }
}

function wrongSize(target: Target, what: string, byteSize: number): Error {
  return invalidValue(`${target.subject} has ${countOf(target.byteSize, "byte")}; ${what} has ${byteSize}`);
}
