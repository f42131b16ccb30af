// Inputs for the trials of a form, and running them. A trial's inputs depend on the seed, the form and its number alone.

import { createHash } from "node:crypto";
import type { CudaContext } from "@ptxkit/api";
import { PTX_TYPES, type PtxType } from "@ptxkit/parser";
import { Random } from "../random-kernels/random.ts";
import { isProduct, isStore, isWarpgroup, type MatrixForm, type MatrixOperand, shapeOf } from "./forms.ts";
import { memoryBytesOf, printKernel, sourcesOf, threadsOf, WARPGROUP_MEMORY_BYTES, wordsOf } from "./kernel.ts";
import { drawWords, type Population, REGIMES, type Role } from "./numbers.ts";

export interface Trials {
  readonly count: number;
  readonly sources: Uint32Array;
  readonly memory: Uint32Array;
}

const BYTES_OF_A = WARPGROUP_MEMORY_BYTES / 3;
const ORDERED_INDICES = [0b0100, 0b1000, 0b1001, 0b1100, 0b1101, 0b1110];
const REVERSED_INDICES = [0b0001, 0b0010, 0b0110, 0b0011, 0b0111, 0b1011];
const TF32_INDICES = [0b0100, 0b1110];

export function typesOf({ tokens }: MatrixForm): Population["types"] {
  const types = tokens.filter((token) => Object.hasOwn(PTX_TYPES, token)) as PtxType[];
  if (types.length === 2) return { a: "f16", b: "f16", c: types[1] };
  const [d, a = d, b = d, c = d] = types;
  return { a, b, c };
}

function metadataWord(random: Random, form: MatrixForm): number {
  const isOrdered = form.tokens.includes("sp::ordered_metadata");
  const pairs = isOrdered ? ORDERED_INDICES : [...ORDERED_INDICES, ...REVERSED_INDICES];
  let word = 0;
  for (let at = 0; at < 32; at += 4) word |= random.pick(form.tokens.includes("tf32") ? TF32_INDICES : pairs) << at;
  return word;
}

/** Any swizzle. Half of them start where the pattern does; the others start anywhere, and have a base offset. */
function descriptorWords(random: Random, form: MatrixForm, role: string): number[] {
  const width = shapeOf(form).n;
  const [first, room, tiles] = role === "a" ? [0, BYTES_OF_A, 8] : [BYTES_OF_A, 2 * BYTES_OF_A, width / 8];
  const isAligned = random.chance(0.5);
  const step = isAligned ? 128 : 16;
  const offset = (): number => step * random.below((room - 4096) / (tiles + 4) / step);
  const start = first + (isAligned ? 1024 * random.below(2) + 32 * random.below(2) : 16 * random.below(128));
  const baseOffset = isAligned ? 0 : random.below(8);
  return [(start >> 4) | (offset() << 12), (offset() >> 4) | (baseOffset << 17) | (random.below(4) << 30)];
}

/** The words of one operand: for each of its words in turn, one for every thread. */
function operandWords(random: Random, form: MatrixForm, operand: MatrixOperand, trial: number): ArrayLike<number> {
  const threads = threadsOf(form);
  const length = wordsOf(operand) * threads;
  const uniform = (...words: number[]): number[] => words.flatMap((word) => new Array(threads).fill(word));
  const types = typesOf(form);
  if (operand.kind === "constant") return [];
  if (operand.kind === "address") {
    if (form.tokens[0] === "wmma") return uniform(32 * random.below(4));
    const [start, step] = [random.below(32), 2 * random.below(16) + 1];
    return Array.from({ length }, (_, lane) => 48 * ((start + step * lane) % 32));
  }
  if (operand.name === "stride") return uniform((8 * random.pick([128, 160])) / PTX_TYPES[types.c].bits);
  if (operand.name === "metadata") return Array.from({ length }, () => metadataWord(random, form));
  if (operand.name === "scaleD") return uniform(Number(random.chance(0.8)));
  if (operand.type === "u64") return uniform(...descriptorWords(random, form, operand.name));
  if (!isProduct(form)) return Array.from({ length }, () => random.word());

  const role = (operand.name === "d" ? "c" : operand.name) as Role;
  const words = drawWords(random, { regime: REGIMES[trial % REGIMES.length], role, types }, length);
  if (operand.type !== "f64") return words;
  return words.map((_, index) => {
    const row = Math.floor(index / threads);
    return words[2 * ((row >> 1) * threads + (index % threads)) + (row & 1)];
  });
}

const memoryCache = new Map<string, Uint32Array>();
const CACHED_TRIALS = 1024;

/** Forms with the same types share their memory, as drawing it takes longer than the rest of a trial. */
function memoryWords(form: MatrixForm, seed: number, trial: number): Uint32Array {
  const count = memoryBytesOf(form) / 4;
  if (count === 0 || isStore(form)) return new Uint32Array(count);
  const types = typesOf(form);
  const key = isWarpgroup(form) ? `${seed} ${trial} ${Object.values(types)}` : `${seed} ${trial}`;
  const known = memoryCache.get(key);
  if (known) return known;

  const random = new Random(key);
  const words = new Uint32Array(count);
  if (isWarpgroup(form)) {
    // A short run repeated: an odd number of lines, so that no wrong address finds the right values by symmetry.
    const regime = REGIMES[trial % REGIMES.length];
    const [a, b] = (["a", "b"] as const).map((role) => drawWords(random, { regime, role, types }, 4 * 251));
    words.set(words.map((_, index) => (4 * index < BYTES_OF_A ? a : b)[index % a.length]));
  } else {
    words.set(words.map(() => random.word()));
  }
  if (memoryCache.size === CACHED_TRIALS) memoryCache.clear();
  memoryCache.set(key, words);
  return words;
}

function concatenate(parts: readonly ArrayLike<number>[]): Uint32Array {
  const whole = new Uint32Array(parts.reduce((total, { length }) => total + length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

export function drawTrials(form: MatrixForm, count: number, seed: number): Trials {
  const trials = [...Array(count).keys()];
  const sources = trials.flatMap((trial) => {
    const random = new Random(`${seed} ${trial} ${form.name}`);
    return sourcesOf(form).map((operand) => operandWords(random, form, operand, trial));
  });
  const memory = trials.map((trial) => memoryWords(form, seed, trial));
  return { count, sources: concatenate(sources), memory: concatenate(memory) };
}

/** The words of D, or for a store the memory, trial after trial. */
export function runTrials(context: CudaContext, form: MatrixForm, { count, sources, memory }: Trials): Uint32Array {
  const results = new Uint32Array(count * threadsOf(form) * wordsOf(form.operands[0]));
  const changed = memory.slice();
  const module = context.loadModule(printKernel(form));
  try {
    const launch = { grid: count, block: threadsOf(form), sharedBytes: memoryBytesOf(form) };
    module.getFunction("trial").launch(launch, [results, sources, changed.length > 0 ? changed : null]);
  } finally {
    module.dispose();
  }
  return isStore(form) ? changed : results;
}

/** How many trials a form's digest covers: for a product one in each regime, unless it is a wide one. */
export function digestTrialsOf(form: MatrixForm): number {
  return isProduct(form) && shapeOf(form).n <= 32 ? REGIMES.length : 2;
}

export function digestOf(results: Uint32Array): string {
  return createHash("sha256").update(results).digest("hex").slice(0, 8);
}
