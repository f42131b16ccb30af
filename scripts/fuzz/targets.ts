// Each target makes one mutant and takes it as far through the product as it goes.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type ContextOptions, type CudaContext, CudaException, createContext, type JittedFunction } from "@ptxkit/api";
import { findUnsupported } from "@ptxkit/emulator";
import { checkPtx, decodePtx, formatDiagnostic, parsePtx, printPtx, readInterface } from "@ptxkit/parser";
import type { CaseFolder } from "../../packages/api/src/cases/contents.ts";
import type { Case } from "../../packages/api/src/cases/format.ts";
import { parseCaseFile } from "../../packages/api/src/cases/parse.ts";
import { replayCase } from "../../packages/api/src/cases/replay.ts";
import { LocalRunner } from "../../packages/api/src/cases/runner.ts";
import { DataError } from "../../packages/api/src/data/data-error.ts";
import { ELEMENT_TYPE_NAMES } from "../../packages/api/src/data/elements.ts";
import { readDataFile, writeDataFile } from "../../packages/api/src/data/formats.ts";
import type { Random } from "../../tests/support/random-kernels/random.ts";
import type { CaseSeed, Corpus } from "./corpus.ts";
import { mutateBytes, mutateJson, mutateText } from "./mutate.ts";

export interface Trial {
  readonly input: Uint8Array;
  readonly extension: string;
  /** Names the stage that the input reached, or throws. */
  run(): string | Promise<string>;
}

const MAX_STEPS = 5000;
const BUFFER_BYTES = 16 * 1024;
const MAX_ENTRIES = 4;
/** A case that asks for more is only read: it is legal, and merely takes long. */
const MAX_BLOCKS = 64;
const MAX_ELEMENTS = 100_000;

function pickOptions(random: Random): ContextOptions {
  const special: ContextOptions[] = [{ engine: "compiled" }, { checks: "all" }, { seed: random.below(100) }];
  const chosen = random.chance(0.5) ? random.pick(special) : {};
  return { backend: "emulator", engine: "interpreter", maxSteps: MAX_STEPS, stdout: () => {}, ...chosen };
}

function mutatePtx(text: string, { modules }: Corpus, random: Random): string {
  return mutateText(text, random.pick(modules), random);
}

/** Gives a buffer to each parameter of a pointer's size, and small numbers to the rest. */
function launch(context: CudaContext, kernel: JittedFunction, pointerBytes: number, random: Random): void {
  const last = kernel.params.at(-1);
  const paramBytes = Buffer.alloc(last ? last.byteOffset + last.byteSize : 0);
  for (const { byteOffset, byteSize } of kernel.params.slice(0, 32)) {
    const words = Uint32Array.from({ length: BUFFER_BYTES / 4 }, () => random.word() >>> 26);
    const value = byteSize === pointerBytes ? context.upload(words).address : BigInt(random.below(70));
    paramBytes.set(new Uint8Array(BigUint64Array.of(value).buffer, 0, Math.min(byteSize, 8)), byteOffset);
  }
  const block = random.pick([1, 32, 33, 64, 128]);
  kernel.launch({ grid: 2, block, sharedBytes: 1024, profile: random.chance(0.1) }, { paramBytes });
}

function runPtx(input: Uint8Array, random: Random): string {
  const text = decodePtx(input);
  printPtx(parsePtx(text).tree);
  readInterface(text);
  const { module, diagnostics } = checkPtx(text);
  for (const diagnostic of diagnostics) formatDiagnostic(diagnostic, text);
  if (!module) return "refused";
  findUnsupported(module);

  const context = createContext(pickOptions(random));
  try {
    const loaded = context.loadModule(input);
    for (const { name } of module.functions.filter(({ isEntry, body }) => isEntry && body).slice(0, MAX_ENTRIES)) {
      try {
        launch(context, loaded.getFunction(name), module.addressSize / 8, random);
      } catch (error) {
        if (!(error instanceof CudaException)) throw error;
      }
    }
    return "launched";
  } finally {
    context.dispose();
  }
}

function ptx(corpus: Corpus, random: Random): Trial {
  const seed = random.pick(corpus.modules);
  const input = random.chance(0.1)
    ? mutateBytes(Buffer.from(seed), random)
    : Buffer.from(mutatePtx(seed, corpus, random));
  return { input, extension: "ptx", run: () => runPtx(input, random) };
}

/** Opens only the files that the seed itself names, whatever paths a mutation makes up. */
function folderOf({ json, folder }: CaseSeed): CaseFolder {
  return {
    readPtx: ({ source = "" }) => ({ file: "mutant.ptx", image: source }),
    readData(path, type) {
      if (!JSON.stringify(json).includes(`"file":${JSON.stringify(path)}`)) throw new DataError("no such file");
      return readDataFile(path, readFileSync(join(folder, path)), type);
    },
  };
}

function isSmall({ launches = [], buffers, globals }: Case): boolean {
  const data = [...(buffers?.values() ?? []), ...(globals?.values() ?? [])];
  const blocksOf = (grid: unknown): number => [grid].flat().reduce((total: number, size) => total * Number(size), 1);
  return (
    data.every(({ count = 0 }) => count <= MAX_ELEMENTS) && launches.every(({ grid }) => blocksOf(grid) <= MAX_BLOCKS)
  );
}

function caseTrial(input: Uint8Array, seed: CaseSeed, random: Random): Trial {
  async function run(): Promise<string> {
    const [testCase] = parseCaseFile("mutant.json", input).cases.filter(isSmall);
    if (!testCase) return "read";
    const runner = new LocalRunner(pickOptions(random));
    try {
      return (await replayCase(runner, testCase, folderOf(seed))).status;
    } finally {
      runner.dispose();
    }
  }
  return { input, extension: "json", run };
}

const caseFileOf = (json: string): Buffer => Buffer.from(`{"cases": [${json}]}`);

/** A mutated kernel with the arguments and data that its case gives it, which take it further than made-up ones. */
function kernel(corpus: Corpus, random: Random): Trial {
  const seed = random.pick(random.pick(corpus.cases));
  const source = mutatePtx(seed.json.source, corpus, random);
  return caseTrial(caseFileOf(JSON.stringify({ ...seed.json, source })), seed, random);
}

function caseFile({ cases }: Corpus, random: Random): Trial {
  const [seed, donor] = [random.pick(random.pick(cases)), random.pick(random.pick(cases))];
  const input = random.pick([
    () => caseFileOf(mutateJson(seed.json, donor.json, random)),
    () => caseFileOf(mutateJson(seed.json, donor.json, random)),
    () => caseFileOf(mutateText(JSON.stringify(seed.json), JSON.stringify(donor.json), random)),
    () => mutateBytes(caseFileOf(JSON.stringify(seed.json)), random),
  ])();
  return caseTrial(input, seed, random);
}

function dataFile({ data }: Corpus, random: Random): Trial {
  const { file, bytes } = random.pick(data);
  const [text, donor] = [bytes, random.pick(data).bytes].map((seed) => Buffer.from(seed).toString("latin1"));
  const input = random.chance(0.4)
    ? mutateBytes(bytes, random)
    : Buffer.from(mutateText(text, donor, random), "latin1");
  function run(): string {
    const array = readDataFile(file, input, random.chance(0.8) ? random.pick(ELEMENT_TYPE_NAMES) : undefined);
    writeDataFile(random.pick(data).file, array);
    return "read";
  }
  return { input, extension: file.slice(2), run };
}

export const TARGETS = { ptx, kernel, caseFile, dataFile };
