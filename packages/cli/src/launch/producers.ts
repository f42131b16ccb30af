// What Numba and Triton add to a launch, spelt out in the case format's own terms.

import type { CaseArgument, CaseData, CaseLaunch } from "@ptxkit/api/cases/format.ts";
import { within } from "@ptxkit/api/data/data-error.ts";
import { elementSize } from "@ptxkit/api/data/elements.ts";
import { readUserFile } from "@ptxkit/api/data/files.ts";
import { MAX_TEXT_FILE_BYTES } from "@ptxkit/api/data/limits.ts";
import { decodeText } from "@ptxkit/api/data/text.ts";
import { numbaArray } from "@ptxkit/api/producers/numba.ts";
import { planTritonLaunch } from "@ptxkit/api/producers/triton.ts";
import { Scalar } from "@ptxkit/api/values/scalars.ts";
import { AXES, volume } from "@ptxkit/backend";
import type { BufferSpec } from "./argument-spec.ts";

export function numbaArguments(name: string, { data: { type, count = 0 }, array, shape }: BufferSpec): CaseArgument[] {
  const bytes = array?.bytes ?? new Uint8Array(count * elementSize(type));
  return numbaArray(bytes, { type, shape }).map((parameter) => {
    if (parameter instanceof Scalar) return { [parameter.type]: Number(parameter.value) };
    return parameter === null ? null : name;
  });
}

export function tritonLaunch(
  metadataFile: string,
  { entry, grid: programs, args = [] }: CaseLaunch,
): { launch: CaseLaunch; scratch: [string, CaseData][] } {
  const bytes = readUserFile(metadataFile, MAX_TEXT_FILE_BYTES);
  const { config, scratchSizes, blocksFor } = planTritonLaunch(within(metadataFile, () => decodeText(bytes)));
  const { block, cluster } = config;
  const grid = blocksFor(programs);
  const scratch = scratchSizes.map((size, index): [string, CaseData] => [
    `scratch${index}`,
    { type: "u8", count: size * volume(grid) },
  ]);
  const launch = {
    entry,
    ...config,
    grid: AXES.map((axis) => grid[axis]),
    block: [block],
    cluster: cluster && AXES.map((axis) => cluster[axis]),
    args: [...args, ...scratch.map(([name]) => name)],
  };
  return { launch, scratch };
}
