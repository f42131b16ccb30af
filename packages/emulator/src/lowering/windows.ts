// Where shared and local variables lie. There are gaps between them, so that checks can tell an overrun from an
// access to the neighbour; sizes and limits are reported for the packed layout.

import { alignUp, layoutSize, packVariables } from "@ptxkit/backend";
import { PTX_TYPES, type Register, type Variable } from "@ptxkit/parser";
import { LOCAL_GAP, WINDOW_START } from "../abi/index.ts";

export interface WindowLayout<Item> {
  readonly addresses: ReadonlyMap<Item, number>;
  /** From `WINDOW_START` to the end of the last variable. */
  readonly windowBytes: number;
  readonly packedBytes: number;
}

export interface SharedLayout extends WindowLayout<Variable> {
  /** The address of dynamic shared memory, which all unsized `.extern` arrays name. */
  readonly dynamicAddress: number;
}

/** Gaps are whole rows of banks, so that each word stays in the bank that the packed layout gives it. */
const BANK_ROW_BYTES = 128;
/** All gaps together: the window must stay within the 256 KiB that a matrix descriptor can address. */
const SHARED_GAP_BUDGET = 16 * 1024;
const MAX_SHARED_GAP = 1024;
const MAX_SHARED_GAPS = 4096;
const DYNAMIC_ALIGNMENT = 16;

export const RESERVED_SHARED_BYTES = 1024;

/** What the system keeps for libraries such as cooperative groups, which find it through `%reserved_smem_offset_*`. */
export const RESERVED_SHARED: Variable = {
  kind: "variable",
  name: "(reserved by the system)",
  space: "shared",
  type: "b8",
  vectorLength: 1,
  dimensions: [RESERVED_SHARED_BYTES],
  byteSize: RESERVED_SHARED_BYTES,
  alignment: DYNAMIC_ALIGNMENT,
  linkage: "internal",
  position: { line: 0, column: 0 },
};

export function isDynamicShared({ space, byteSize }: Variable): boolean {
  return space === "shared" && byteSize === 0;
}

export function layoutShared(variables: readonly Variable[], usesReserved: boolean): SharedLayout {
  const packed = packVariables(variables.filter((variable) => !isDynamicShared(variable)));
  const share = Math.min(MAX_SHARED_GAP, SHARED_GAP_BUDGET / Math.max(1, packed.length));
  const gap = packed.length > MAX_SHARED_GAPS ? 0 : alignUp(share, BANK_ROW_BYTES);
  const addresses = new Map<Variable, number>();
  let end = WINDOW_START;
  const place = (alignment: number): number => alignUp(end === WINDOW_START ? end : end + gap, alignment);

  for (const { variable } of usesReserved ? [{ variable: RESERVED_SHARED }, ...packed] : packed) {
    const address = place(variable.alignment);
    addresses.set(variable, address);
    end = address + variable.byteSize;
  }

  const dynamic = variables.filter(isDynamicShared);
  const dynamicAddress = place(dynamic.reduce((most, { alignment }) => Math.max(most, alignment), DYNAMIC_ALIGNMENT));
  for (const variable of dynamic) addresses.set(variable, dynamicAddress);
  return { addresses, windowBytes: end - WINDOW_START, packedBytes: layoutSize(packed), dynamicAddress };
}

export function sharedWindowBytes({ windowBytes, dynamicAddress }: SharedLayout, dynamicBytes: number): number {
  return dynamicBytes === 0 ? windowBytes : dynamicAddress - WINDOW_START + dynamicBytes;
}

/** The bytes that one element of a module-scope register takes in local memory. */
export function elementBytes({ type }: Register): number {
  return alignUp(PTX_TYPES[type].bits, 32) / 8;
}

export function layoutLocal(
  variables: readonly Variable[],
  moduleRegisters: readonly Register[],
): WindowLayout<Variable | Register> {
  const addresses = new Map<Variable | Register, number>();
  let end = WINDOW_START;
  for (const register of moduleRegisters) {
    const address = alignUp(end, elementBytes(register));
    addresses.set(register, address);
    end = address + elementBytes(register) * register.vectorLength;
  }
  for (const variable of variables) {
    const address = alignUp(end === WINDOW_START ? end : end + LOCAL_GAP, variable.alignment);
    addresses.set(variable, address);
    end = address + variable.byteSize;
  }
  return { addresses, windowBytes: end - WINDOW_START, packedBytes: layoutSize(packVariables(variables)) };
}
