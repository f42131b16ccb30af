// Where an observed program keeps a PTX register.

import { type RegisterBits, WARP_SIZE } from "@ptxkit/backend";
import { PTX_TYPES, type Register } from "@ptxkit/parser";
import { PLANE_BYTES, Warp, WINDOW_START } from "../abi/index.ts";
import { wordCount } from "../ir/ir.ts";
import type { ProgramFunction } from "../program/program.ts";
import type { LaunchState } from "../runtime/launch-state.ts";

/** One call in progress in a warp. */
export interface Frame {
  /** The Warp record. */
  readonly warp: number;
  /** Into the warp's stack, which may move. */
  readonly offset: number;
  readonly owner: ProgramFunction;
}

export type RegisterElement = Pick<RegisterBits, "register" | "element">;

export function wordsPerElement({ type }: Register): number {
  return wordCount(PTX_TYPES[type].bits);
}

/** Undefined for a register that the function does not keep in its frame. */
export function frameOffsetOf(
  { registers, slots }: ProgramFunction,
  register: Register,
  element: number,
  word: number,
): number | undefined {
  const held = registers.get(register)?.[element * wordsPerElement(register) + word];
  return held && slots.planes[held.id] * PLANE_BYTES;
}

/** Copies one plane for each word of the element. */
export function copyPlanes(
  { heap, program }: LaunchState,
  { warp, offset, owner }: Frame,
  { register, element }: RegisterElement,
  into: Uint32Array,
  at = 0,
): void {
  const { words } = heap;
  const count = wordsPerElement(register);
  const local = register.moduleScope ? program.kernel.local.addresses.get(register) : undefined;
  const stride = local === undefined ? 1 : heap.get(warp, Warp.localStride) / 4;
  for (let word = 0; word < count; word++) {
    const start =
      local === undefined
        ? heap.get(warp, Warp.stack) + offset + (frameOffsetOf(owner, register, element, word) as number)
        : heap.get(warp, Warp.localMemory) + local - WINDOW_START + 4 * (element * count + word);
    for (let lane = 0; lane < WARP_SIZE; lane++) {
      into[at + word * WARP_SIZE + lane] = words[(start >>> 2) + lane * stride];
    }
  }
}

/** Each lane's value in planes from `copyPlanes`. */
export function bitsOf(register: Register, planes: Uint32Array, at = 0): bigint[] {
  return Array.from({ length: WARP_SIZE }, (_, lane) => {
    let bits = 0n;
    for (let word = wordsPerElement(register); word-- > 0; ) {
      bits = (bits << 32n) | BigInt(planes[at + word * WARP_SIZE + lane]);
    }
    return BigInt.asUintN(PTX_TYPES[register.type].bits, bits);
  });
}

export function elementsOf(register: Register): RegisterElement[] {
  return Array.from({ length: register.vectorLength }, (_, element) => ({ register, element }));
}

export function readRegisters(state: LaunchState, frame: Frame): RegisterBits[] {
  const moduleRegisters = [...state.program.kernel.local.addresses.keys()].filter((item) => item.kind === "register");
  return [...frame.owner.registers.keys(), ...moduleRegisters].flatMap(elementsOf).map((held) => {
    const planes = new Uint32Array(wordsPerElement(held.register) * WARP_SIZE);
    copyPlanes(state, frame, held, planes);
    return { ...held, bits: bitsOf(held.register, planes) };
  });
}
