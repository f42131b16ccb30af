// Bits as text.

import { lanesOf, type MemorySpace, type RegisterBits } from "@ptxkit/backend";
import { PTX_TYPES, type PtxType } from "@ptxkit/parser";
import { formatElement } from "../data/elements.ts";
import { ELEMENT_TYPES, isElementType } from "../values/element-types.ts";
import type { RegisterValues, Variable } from "./types.ts";

const COMPONENTS = "xyzw";
const FRESH_PATTERN = /^0x(cd)+$/;
const scratch = new DataView(new ArrayBuffer(8));

function toHex(type: PtxType, bits: bigint): string {
  return `0x${bits.toString(16).padStart(Math.ceil(PTX_TYPES[type].bits / 4), "0")}`;
}

/** Bits that have no plainer reading come out in hex. */
function formatBits(type: PtxType, bits: bigint): string {
  const element = type === "tf32" ? "f32" : type;
  if (isElementType(element)) {
    scratch.setBigUint64(0, bits, true);
    return formatElement(element, ELEMENT_TYPES[element].read(scratch, 0));
  }
  const half = type.replace(/x2$/, "");
  if (isElementType(half)) {
    const width = PTX_TYPES[half].bits;
    return `{${formatBits(half, BigInt.asUintN(width, bits))}, ${formatBits(half, bits >> BigInt(width))}}`;
  }
  return type === "pred" || (PTX_TYPES[type].kind === "bits" && bits < 0x1_0000n) ? String(bits) : toHex(type, bits);
}

export function formatLanes(type: PtxType, bits: readonly bigint[]): string[] {
  return bits.map((value) => formatBits(type, value));
}

/** Each element of `bytes` as text: in its type, or with `asHex` as its bits. */
export function formatMemory(bytes: Uint8Array, type: PtxType, asHex = false): string[] {
  const size = Math.ceil(PTX_TYPES[type].bits / 8);
  return Array.from({ length: Math.floor(bytes.length / size) }, (_, index) => {
    const element = bytes.subarray(index * size, (index + 1) * size);
    const bits = element.reduceRight((high, byte) => (high << 8n) | BigInt(byte), 0n);
    return asHex ? toHex(type, bits) : formatBits(type, bits);
  });
}

/** Such as "tile+64". With `slack`, also an address up to that far beyond the end. */
export function placeOf(
  variables: readonly Variable[],
  spaces: readonly MemorySpace[],
  address: bigint,
  slack = 0,
): string | undefined {
  const variable = variables.find(({ space, address: start, byteLength }) => {
    return spaces.includes(space) && address >= start && address < start + BigInt(byteLength + slack);
  });
  return variable && `${variable.shortName}+${address - variable.address}`;
}

/** A 64-bit pointer says which allocation it belongs to, so no number is taken for one by chance. */
function pointersOf(bits: readonly bigint[], variables: readonly Variable[]): string[] | undefined {
  const pointers = bits.map((value) =>
    value >> 32n ? (placeOf(variables, ["global", "const"], value, 2 ** 30) ?? "") : "",
  );
  return pointers.some((pointer) => pointer !== "") ? pointers : undefined;
}

export function maskWhere(holds: (lane: number) => boolean): number {
  return lanesOf(-1).reduce((mask, lane) => (holds(lane) ? mask + 2 ** lane : mask), 0);
}

export function describeRegister(
  { register, element, bits }: RegisterBits,
  type: PtxType,
  variables: readonly Variable[],
): RegisterValues {
  const hex = bits.map((value) => toHex(register.type, value));
  const mayPoint = PTX_TYPES[type].bits === 64 && PTX_TYPES[type].kind !== "float";
  const pointers = mayPoint ? pointersOf(bits, variables) : undefined;
  return {
    name: register.vectorLength === 1 ? register.name : `${register.name}.${COMPONENTS[element] ?? element}`,
    declaredType: register.type,
    type,
    bits,
    values: formatLanes(type, bits),
    hex,
    ...(pointers && { pointers }),
    unset: maskWhere((lane) => FRESH_PATTERN.test(hex[lane])),
  };
}
