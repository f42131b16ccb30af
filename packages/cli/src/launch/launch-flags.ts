// A launch given by flags becomes a case, so that every command treats launches and case files alike.

import type { CaseFolder } from "@ptxkit/api/cases/contents.ts";
import type { Case, CaseArgument } from "@ptxkit/api/cases/format.ts";
import { DataError, within } from "@ptxkit/api/data/data-error.ts";
import { type Command, InvalidArgumentError, Option } from "commander";
import { UsageError } from "../failure.ts";
import { addCompileOptions, type CompileFlags, collect, wholeNumber } from "../options.ts";
import { readKernelFile } from "../ptx-file.ts";
import { ARGUMENT_HELP, type BufferSpec, parseArgumentSpec } from "./argument-spec.ts";
import { numbaArguments, tritonLaunch } from "./producers.ts";

export interface LaunchFlags extends CompileFlags {
  readonly entry?: string;
  readonly grid?: readonly number[];
  readonly block?: readonly number[];
  readonly cluster?: readonly number[];
  readonly cooperative?: boolean;
  readonly sharedBytes?: number;
  readonly triton?: string;
  readonly numba?: boolean;
  readonly arg?: readonly string[];
}

export interface FlagLaunch {
  /** Its `expect` names the outputs. */
  readonly testCase: Case;
  readonly folder: CaseFolder;
  /** By name: "arg2" for the third argument. */
  readonly buffers: ReadonlyMap<string, BufferSpec & { readonly index: number }>;
}

export function addLaunchOptions(command: Command): Command {
  command
    .optionsGroup("Launch:")
    .option("-e, --entry <name>", "the kernel, if the module has several")
    .option("-g, --grid <x[,y,z]>", "blocks", parseDimensions)
    .option("-b, --block <x[,y,z]>", "threads per block (default: the kernel's .reqntid)", parseDimensions)
    .option("-a, --arg <spec>", "the next argument; see below", collect)
    .option("--shared-bytes <n>", "dynamic shared memory per block", wholeNumber(0))
    .option("--cluster <x[,y,z]>", "blocks per cluster", parseDimensions)
    .option("--cooperative", "let the grid synchronise as a whole")
    .addOption(
      new Option("--triton <file>", "Triton's metadata, which gives the block and the hidden arguments").conflicts([
        "block",
        "sharedBytes",
        "cluster",
        "cooperative",
      ]),
    )
    .option("--numba", "pass each array as the several parameters that Numba makes of it")
    .addHelpText("after", `\n${ARGUMENT_HELP}`);
  return addCompileOptions(command);
}

/** Reads the kernel, compiling a .cu file, and the arguments' files. */
export async function readLaunch(file: string, flags: LaunchFlags): Promise<FlagLaunch> {
  const { entry, grid, block, cluster, cooperative, sharedBytes } = flags;
  if (!grid) throw new UsageError("the launch needs --grid, and usually --block: for one warp, --grid 1 --block 32");

  const buffers = new Map<string, BufferSpec & { index: number }>();
  const args = (flags.arg ?? []).flatMap((text, index): CaseArgument[] => {
    const spec = within(`--arg ${text.length > 60 ? `${text.slice(0, 60)}…` : text}`, () => parseArgumentSpec(text));
    if ("value" in spec) return [spec.value];
    buffers.set(`arg${index}`, { ...spec.buffer, index });
    return flags.numba ? numbaArguments(`arg${index}`, spec.buffer) : [`arg${index}`];
  });
  const plain = { entry, grid, block, cluster, cooperative, sharedBytes, args };
  const { launch, scratch } =
    flags.triton === undefined ? { launch: plain, scratch: [] } : tritonLaunch(flags.triton, plain);
  const kernel = await readKernelFile(file, flags);

  const testCase: Case = {
    name: entry ?? "launch",
    ptx: file,
    buffers: new Map([...[...buffers].map(([name, { data }]) => [name, data] as const), ...scratch]),
    launches: [launch],
    expect: new Map([...buffers].filter(([, { isOutput }]) => isOutput).map(([name]) => [name, {}])),
  };
  const folder: CaseFolder = {
    readPtx: () => kernel,
    readData(key) {
      const array = [...buffers.values()].find(({ data }) => data.file === key)?.array;
      if (!array) throw new DataError(`no argument is ${key}`);
      return array;
    },
  };
  return { testCase, folder, buffers };
}

function parseDimensions(text: string): number[] {
  const sizes = text.split(/[,x]/);
  if (sizes.length > 3) throw new InvalidArgumentError("Expected one to three numbers, such as 16,16.");
  return sizes.map(wholeNumber(1));
}
