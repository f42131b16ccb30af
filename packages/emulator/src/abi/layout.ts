import { alignUp } from "@ptxkit/backend";

/** A scalar, a pointer to the record of that name, or inline bytes. */
export type Field = "u16" | "u32" | "i32" | "u64" | { readonly pointsTo: string } | { readonly bytes: number };

export const FIELDS = Symbol("fields");

/** A record in Wasm memory: the byte offset of each field, and the size of the whole. */
export type Layout<Name extends string = never> = Readonly<Record<Name | "SIZE", number>> & {
  readonly [FIELDS]: Readonly<Record<string, Field>>;
};

const VECTOR_BYTES = 16;

function sizeOf(field: Field): number {
  if (typeof field === "object") return "bytes" in field ? field.bytes : 4;
  return { u16: 2, u32: 4, i32: 4, u64: 8 }[field];
}

export function defineLayout<Name extends string>(fields: Record<Name, Field>): Layout<Name> {
  const offsets: Record<string, number> = {};
  let end = 0;
  let widest = 4;
  for (const [name, field] of Object.entries<Field>(fields)) {
    const alignment = Math.min(sizeOf(field) & -sizeOf(field), VECTOR_BYTES);
    offsets[name] = alignUp(end, alignment);
    end = offsets[name] + sizeOf(field);
    widest = Math.max(widest, alignment);
  }
  return { ...offsets, SIZE: alignUp(end, widest), [FIELDS]: fields } as Layout<Name>;
}
