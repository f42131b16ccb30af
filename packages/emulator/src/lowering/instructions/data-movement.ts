// PTX ISA, "Data Movement and Conversion Instructions": mov, and the conversion and testing of addresses.

import { PTX_TYPES } from "@ptxkit/parser";
import {
  AllocationKind,
  LOCAL_TAG,
  NARROW_LOCAL_WINDOW,
  NARROW_SHARED_WINDOW,
  SHARED_TAG,
  Space,
} from "../../abi/index.ts";
import { constant, type Value, wordCount, ZERO } from "../../ir/ir.ts";
import { bits } from "../../primitives/bits.ts";
import { integer } from "../../primitives/integer.ts";
import { pointers } from "../../primitives/memory.ts";
import { addConstant, homeOf, isUntagged, isWindow, spaceOf, widenAddress } from "../addresses.ts";
import type { Lowerer, Lowering, Lowerings } from "../lowerer.ts";
import { elementsOf, readPacked, writePacked } from "../packing.ts";
import { ownRank, rankOf } from "./asynchrony.ts";

const mov: Lowering = (lower) => {
  const [d, a] = lower.operands;
  const width = PTX_TYPES[lower.type].bits;
  const [destinations, sources] = [elementsOf(d).length, elementsOf(a).length];
  if (a.kind === "address") lower.write(d, lower.readBits(a).slice(0, wordCount(width)));
  else if (destinations === sources) lower.write(d, lower.readBits(a));
  else writePacked(lower, d, readPacked(lower, a, width / sources), width / destinations);
};

function windowOf(space: Space): { readonly tag: number; readonly narrowBase: number } {
  if (space === Space.shared) return { tag: SHARED_TAG, narrowBase: NARROW_SHARED_WINDOW };
  return { tag: LOCAL_TAG, narrowBase: NARROW_LOCAL_WINDOW };
}

function convertAddress(lower: Lowerer, address: Value, space: Space): Value {
  const [low] = address;
  const toGeneric = !lower.has("to");
  const isNarrow = lower.module.addressSize === 32;
  if (!isWindow(space)) {
    return !isNarrow && address.length === 2 && isUntagged(lower, address)
      ? widenAddress(lower, [low], space)
      : address;
  }
  const { tag, narrowBase } = windowOf(space);
  if (isNarrow) return [...addConstant(lower, [low], toGeneric ? narrowBase : -narrowBase), ZERO];
  return [low, toGeneric ? constant(tag) : ZERO];
}

const cvta: Lowering = (lower) => {
  const [d, a] = lower.operands;
  const variable = a.kind === "symbol" && a.symbol.kind === "variable" ? a.symbol : undefined;
  const address = lower.read(a);
  const space = variable ? homeOf(lower, variable).space : spaceOf(lower);
  lower.write(d, convertAddress(lower, address, space).slice(0, address.length));
};

const isspacep: Lowering = (lower) => {
  const [p, a] = lower.operands;
  const given = lower.read(a);
  const address = isUntagged(lower, given) ? widenAddress(lower, [given[0]], Space.generic) : given;
  const tag = address.slice(1);
  const inWindow = (space: Space): Value => lower.emit(integer.equal32, tag, windowOf(space).tag);
  const inAllocation = (kind: AllocationKind): Value =>
    lower.perform(pointers.isAllocationKind, { results: 1, sources: tag, immediates: [kind] });

  const space = spaceOf(lower);
  if (space === Space.shared && !lower.has("shared::cluster") && lower.model.maxBlocksPerCluster > 0) {
    const isOwn = lower.emit(integer.equal32, rankOf(lower, address), ownRank(lower));
    lower.write(p, lower.emit(bits.and32, inWindow(space), isOwn));
  } else if (isWindow(space)) {
    lower.write(p, inWindow(space));
  } else if (lower.has("global")) {
    const windows = lower.emit(bits.or32, inWindow(Space.shared), inWindow(Space.local));
    lower.write(p, lower.not(lower.emit(bits.or32, windows, inAllocation(AllocationKind.constant))));
  } else {
    lower.write(p, inAllocation(lower.has("const") ? AllocationKind.constant : AllocationKind.parameters));
  }
};

export const dataMovement: Lowerings = { mov, cvta, isspacep };
