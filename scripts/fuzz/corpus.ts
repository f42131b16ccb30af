// What the fuzzer starts from: the recorded cases, any other PTX it is pointed at, and data files of its own making.

import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { writeDataFile } from "../../packages/api/src/data/formats.ts";
import { ROOT } from "../workspace.ts";

/** Longer seeds slow every run and reach nothing more. */
const MAX_SEED_LENGTH = 30_000;

/** One recorded case as JSON, with its PTX inline, and the folder of its data files. */
export interface CaseSeed {
  readonly json: { readonly source: string; readonly launches?: unknown };
  readonly folder: string;
}

export interface DataSeed {
  readonly file: string;
  readonly bytes: Uint8Array;
}

export interface Corpus {
  readonly modules: readonly string[];
  /** By case file, so that a file of a thousand like cases weighs no more than a file of one. */
  readonly cases: readonly (readonly CaseSeed[])[];
  readonly data: readonly DataSeed[];
}

function filesIn(folder: string, extension: string): string[] {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return names
    .filter((name) => name.endsWith(extension))
    .sort()
    .map((name) => join(folder, name));
}

function casesOf(file: string): CaseSeed[] {
  const folder = dirname(file);
  const cases: { ptx?: string; source?: string }[] = JSON.parse(readFileSync(file, "utf8")).cases ?? [];
  return cases
    .map(({ ptx = "", source, ...rest }) => ({ ...rest, source: source ?? readFileSync(join(folder, ptx), "utf8") }))
    .filter(({ source }) => source.length <= MAX_SEED_LENGTH)
    .map((json) => ({ json, folder }));
}

function dataSeeds(): DataSeed[] {
  const bytes = Uint8Array.from({ length: 48 }, (_, index) => 37 * index);
  const arrays = [
    { type: "f32", bytes, shape: [3, 4] },
    { type: "s64", bytes, shape: [1, 2, 3] },
    { type: "f16", bytes },
    { type: "u8", bytes, shape: [6, 8] },
  ] as const;
  const written = ["a.npy", "a.json", "a.csv", "a.tsv"].flatMap((file) =>
    arrays.map((array) => ({ file, bytes: Buffer.from(writeDataFile(file, array)) })),
  );
  return [...written, { file: "a.csv", bytes: Buffer.from('sep=;\r\n"x";"y"\r\n1,5;"2"\r\n-inf;0x10\r\n') }];
}

export function readCorpus(ptxFolders: readonly string[] = []): Corpus {
  const cases = filesIn(join(ROOT, "tests/cases"), ".json")
    .map(casesOf)
    .filter((seeds) => seeds.length > 0);
  const others = ptxFolders.flatMap((folder) => filesIn(folder, ".ptx")).map((file) => readFileSync(file, "utf8"));
  const recorded = cases.flat().map(({ json }) => json.source);
  const modules = [...new Set([...recorded, ...others.filter(({ length }) => length <= MAX_SEED_LENGTH)])];
  return { modules, cases, data: dataSeeds() };
}
