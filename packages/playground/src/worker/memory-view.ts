import type { ElementType } from "@ptxkit/api";
import { elementReader, elementSize } from "@ptxkit/api/data/elements.ts";
import { type Access, type DebugSession, type Focus, formatMemory, type Variable } from "@ptxkit/api/debug/index.ts";

import { lanesOf } from "@ptxkit/backend";
import type { MemoryView, Viewpoint } from "../protocol.ts";
import { numericType } from "./analysis.ts";

const PAGE_ELEMENTS = 512;
const PICTURE_ELEMENTS = 65_536;
const FRESH_BYTE = 0xcd;

/** What the launch form knows of the buffers, by the debugger's names for them. */
export type Buffers = ReadonlyMap<string, { readonly label: string; readonly type: ElementType }>;

function likelyType({ elementType }: Variable): ElementType {
  return numericType(elementType) ?? "u32";
}

function touchedElements(accesses: readonly Access[], variable: Variable, size: number): MemoryView["touched"] {
  const touched = new Map<number, Access["kind"]>();
  for (const access of accesses.filter(({ space }) => space === variable.space)) {
    for (const lane of lanesOf(access.lanes)) {
      const start = Number(access.addresses[lane] - variable.address);
      if (start < 0 || start >= variable.byteLength) continue;
      for (let byte = start; byte < start + access.size; byte += size)
        touched.set(Math.floor(byte / size), access.kind);
    }
  }
  return touched;
}

export function viewMemory(
  session: DebugSession,
  focus: Focus,
  viewpoint: Viewpoint,
  buffers: Buffers,
  accesses: readonly Access[],
): MemoryView | undefined {
  const variables = session.variables(focus).filter(({ space, byteLength }) => space !== "param" && byteLength > 0);
  const variable = variables.find(({ name }) => name === viewpoint.variable) ?? variables.at(0);
  if (!variable) return undefined;
  const type = viewpoint.elementType ?? buffers.get(variable.name)?.type ?? likelyType(variable);
  const size = elementSize(type);
  const count = Math.floor(variable.byteLength / size);
  const read = (first: number, most: number): Uint8Array => {
    const range = { byteOffset: first * size, byteLength: Math.min(most, count - first) * size };
    return session.readMemory({ ...focus, ...range, variable: variable.name, space: variable.space });
  };
  // One byte of the pattern is too likely to be a real value.
  const isFresh = (bytes: Uint8Array, index: number): boolean =>
    size > 1 && bytes.subarray(index * size, (index + 1) * size).every((byte) => byte === FRESH_BYTE);

  const pageCount = Math.max(1, Math.ceil(count / PAGE_ELEMENTS));
  const page = Math.min(viewpoint.page ?? 0, pageCount - 1);
  const first = page * PAGE_ELEMENTS;
  const table = read(first, PAGE_ELEMENTS);
  const picture = read(0, PICTURE_ELEMENTS);
  const numberAt = elementReader(type, picture);
  return {
    variables: variables.map(({ name, shortName, space }) => ({
      name,
      space,
      label: buffers.get(name)?.label ?? shortName,
    })),
    variable: variable.name,
    type,
    count,
    page,
    pageCount,
    first,
    cells: formatMemory(table, type, viewpoint.asHex).map((text, index) =>
      isFresh(table, index) && !viewpoint.asHex ? "" : text,
    ),
    numbers: Float64Array.from({ length: picture.length / size }, (_, index) =>
      isFresh(picture, index) ? Number.NaN : Number(numberAt(index)),
    ),
    touched: touchedElements(accesses, variable, size),
  };
}
