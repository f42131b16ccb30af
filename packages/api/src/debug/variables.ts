import type { MemoryVariable } from "@ptxkit/backend";
import { PTX_TYPES, type PtxType } from "@ptxkit/parser";
import { readableName } from "../producers/cxx-names.ts";
import type { Listing } from "./listing.ts";
import type { Variable } from "./types.ts";

/** A variable inside a function is mangled as `_ZZ`, the function, `E`, and its own name after that name's length. */
function nameInFunction(mangled: string): string | undefined {
  if (!mangled.startsWith("_ZZ")) return undefined;
  for (const { index, 0: start, 1: length } of mangled.matchAll(/E(\d+)/g)) {
    const rest = mangled.slice(index + start.length);
    const isLast = rest.length >= Number(length) && /^(_\d+)?$/.test(rest.slice(Number(length)));
    if (isLast) return rest.slice(0, Number(length));
  }
  return undefined;
}

function elementTypeOf({ type = "b8", space, byteLength }: MemoryVariable, listing: Listing): PtxType {
  if (type !== "b8") return type;
  const likely = listing.typeMovedIn(space) ?? "b32";
  return byteLength % (PTX_TYPES[likely].bits / 8) === 0 ? likely : "b8";
}

export function describeVariables(variables: readonly MemoryVariable[], listing: Listing): Variable[] {
  const shortNames = variables.map(({ name }) => nameInFunction(name) ?? readableName(name));
  const uses = new Map<string, number>();
  for (const name of shortNames) uses.set(name, (uses.get(name) ?? 0) + 1);
  return variables.map((variable, index) => {
    const shortName = uses.get(shortNames[index]) === 1 ? shortNames[index] : variable.name;
    return { ...variable, shortName, elementType: elementTypeOf(variable, listing) };
  });
}

export function findVariable(variables: readonly Variable[], wanted: string): Variable | undefined {
  return variables.find(({ name, shortName, parameter }) => [name, shortName, parameter].includes(wanted));
}
