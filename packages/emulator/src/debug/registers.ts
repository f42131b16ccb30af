// Where an observed program keeps a PTX register.

import { type RegisterBits, WARP_SIZE } from "@ptxkit/backend";
import { PTX_TYPES, type Register, type Variable } from "@ptxkit/parser";
import { PLANE_BYTES, Warp, WINDOW_START } from "../abi/index.ts";
import { type VariableWord, wordCount } from "../ir/ir.ts";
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

/** A piece of a `.param` variable of a call. It lives in the frame, so it is shown as a register. */
interface ParameterPiece extends Register {
  readonly words: readonly VariableWord[];
}

/** A scalar is one piece, and anything else a piece for each word. */
export function piecesOf({ parameters }: ProgramFunction, variable: Variable): RegisterElement[] {
  const words = parameters.get(variable) ?? [];
  const piece = (name: string, type: Register["type"], held: readonly VariableWord[]): RegisterElement => {
    const register: ParameterPiece = { kind: "register", name, type, vectorLength: 1, moduleScope: false, words: held };
    return { register, element: 0 };
  };
  const isScalar = words.length > 0 && 8 * variable.byteSize === PTX_TYPES[variable.type].bits;
  if (isScalar) return [piece(variable.name, variable.type, words)];
  return words.map((word, index) => piece(`${variable.name}+${4 * index}`, "b32", [word]));
}

/** Every call declares a `param0` of its own: the one in scope is the last that was declared. */
function parametersAt(owner: ProgramFunction, line: number): RegisterElement[] {
  const declared = [...owner.parameters.keys()].filter(({ position }) => position.line <= line);
  const byName = new Map(declared.sort((a, b) => a.position.line - b.position.line).map((each) => [each.name, each]));
  return [...byName.values()].flatMap((variable) => piecesOf(owner, variable));
}

/** Undefined for a register that the function does not keep in its frame. */
export function frameOffsetOf(
  { registers, slots }: ProgramFunction,
  register: Register,
  element: number,
  word: number,
): number | undefined {
  const words = "words" in register ? (register as ParameterPiece).words : registers.get(register);
  const held = words?.[element * wordsPerElement(register) + word];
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

function elementsOf(register: Register): RegisterElement[] {
  return Array.from({ length: register.vectorLength }, (_, element) => ({ register, element }));
}

export function readRegisters(state: LaunchState, frame: Frame, line: number): RegisterBits[] {
  const moduleRegisters = [...state.program.kernel.local.addresses.keys()].filter((item) => item.kind === "register");
  const declared = [...frame.owner.registers.keys(), ...moduleRegisters].flatMap(elementsOf);
  return [...declared, ...parametersAt(frame.owner, line)].map((held) => {
    const planes = new Uint32Array(wordsPerElement(held.register) * WARP_SIZE);
    copyPlanes(state, frame, held, planes);
    return { ...held, bits: bitsOf(held.register, planes) };
  });
}
