import { Ordering, Scope, Space } from "../abi/index.ts";
import { type Value, type Word, wordCount, ZERO } from "../ir/ir.ts";
import { memory } from "../primitives/memory.ts";
import type { Address } from "./addresses.ts";
import type { Emitter } from "./emitter.ts";
import type { Lowerer } from "./lowerer.ts";

/** How an access is ordered with those of other threads (PTX ISA, "Memory Consistency Model"). */
export interface Consistency {
  readonly ordering: Ordering;
  readonly scope: Scope;
}

export const WEAK: Consistency = { ordering: Ordering.weak, scope: Scope.system };

const ORDERINGS = {
  weak: Ordering.weak,
  volatile: Ordering.volatile,
  relaxed: Ordering.relaxed,
  acquire: Ordering.acquire,
  release: Ordering.release,
  acq_rel: Ordering.acquireRelease,
  sc: Ordering.sequential,
};

const SCOPES = { cta: Scope.block, cluster: Scope.cluster, gpu: Scope.device, gl: Scope.device, sys: Scope.system };

/** What the instruction's modifiers say, or else `defaults`. */
export function consistencyOf(lower: Lowerer, defaults: Consistency): Consistency {
  return { ordering: lower.pick(ORDERINGS) ?? defaults.ordering, scope: lower.pick(SCOPES) ?? defaults.scope };
}

/** The values for `ACCESS_IMMEDIATES`. */
export function accessImmediates({ space, offset }: Address, size: number, { ordering, scope }: Consistency): number[] {
  return [space, offset, size, ordering, scope];
}

export function localAddress(word: Word, offset = 0): Address {
  return { space: Space.local, words: [word, ZERO], offset };
}

export function load(emitter: Emitter, address: Address, size: number, consistency = WEAK): Value {
  return emitter.perform(memory.loadMemory, {
    results: wordCount(8 * size),
    sources: address.words,
    immediates: accessImmediates(address, size, consistency),
  });
}

export function store(emitter: Emitter, address: Address, size: number, value: Value, consistency = WEAK): void {
  emitter.perform(memory.storeMemory, {
    sources: [...address.words, ...value],
    immediates: accessImmediates(address, size, consistency),
  });
}
