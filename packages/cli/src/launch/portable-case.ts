import type { Case, CaseData } from "@ptxkit/api/cases/format.ts";
import { encodeBase64 } from "@ptxkit/api/data/base64.ts";
import { elementCount, elementValues } from "@ptxkit/api/data/elements.ts";
import type { BufferSpec } from "./argument-spec.ts";
import type { FlagLaunch } from "./launch-flags.ts";

/** Up to this many elements are written as numbers that a person can read and edit. */
const MAX_LISTED = 32;

/** The launch as a case that holds its own data. Outputs start as zeros, as fresh memory differs between devices. */
export function portableCase({ testCase, buffers }: FlagLaunch): Case {
  const portable = new Map(testCase.buffers);
  for (const [name, spec] of buffers) portable.set(name, portableData(spec));
  return { ...testCase, buffers: portable };
}

function portableData({ data: { type, count }, array }: BufferSpec): CaseData {
  if (!array) return { type, count };
  const values = elementCount(array) <= MAX_LISTED ? elementValues(array) : undefined;
  // Only bytes keep a NaN's payload.
  return values && !values.includes("nan") ? { type, values } : { type, base64: encodeBase64(array.bytes) };
}
