import { createContext, type JittedFunction } from "@ptxkit/api";
import { readableName } from "@ptxkit/api/producers/cxx-names.ts";
import { countOf } from "@ptxkit/api/validation.ts";
import { CudaException, formatDim3, reachableFrom } from "@ptxkit/backend";
import { type CheckedModule, checkPtx, requirementsOf } from "@ptxkit/parser";
import type { Command } from "commander";
import { findHazards, HAZARD_NOTES, type Hazard } from "../inspect/hazards.ts";
import { addCompileOptions, type CompileFlags, jsonOption } from "../options.ts";
import { indent, print, printJson } from "../output.ts";
import { readKernelFile } from "../ptx-file.ts";

const MAX_LINES_SHOWN = 6;
const MAX_NAME_SHOWN = 60;

type ModuleReport = ReturnType<typeof reportModule>;
type EntryReport = ReturnType<typeof reportEntry>;

export function configure(command: Command): void {
  command.argument("<file>", "PTX, or a .cu file to compile").addOption(jsonOption());
  addCompileOptions(command).action(inspect);
}

async function inspect(path: string, flags: CompileFlags & { readonly json?: boolean }): Promise<void> {
  const { file, image } = await readKernelFile(path, flags);
  const loaded = createContext({ backend: "emulator" }).loadModule(image, { file });
  const { module } = checkPtx(loaded.ptx, { file });
  if (!module) throw new CudaException("CUDA_ERROR_INVALID_PTX", `${file} is not legal PTX`);
  const report = reportModule(module, loaded.functions);
  if (flags.json) printJson(report);
  else print(describeModule(report));
}

function reportModule(module: CheckedModule, kernels: readonly JittedFunction[]) {
  const lowest = requirementsOf(module.text);
  return {
    file: module.file,
    version: (module.version / 10).toFixed(1),
    target: module.target.name,
    addressSize: module.addressSize,
    lowestVersion: lowest?.version,
    lowestTarget: lowest?.target,
    lowestTargetCause: lowest?.targetCause,
    variables: module.variables.map(({ name, space, type, byteSize }) => ({ name, space, type, byteSize })),
    entries: kernels.map((kernel) => reportEntry(module, kernel)),
  };
}

function reportEntry(module: CheckedModule, { name, params, attributes }: JittedFunction) {
  const entry = module.functions.find((candidate) => candidate.name === name);
  const { sharedSizeBytes, constSizeBytes, localSizeBytes, numRegs, maxThreadsPerBlock } = attributes;
  return {
    name,
    sourceName: readableName(name),
    params: params.map(({ name, type, byteOffset, byteSize }) => ({ name, type, byteOffset, byteSize })),
    sharedSizeBytes,
    constSizeBytes,
    localSizeBytes,
    numRegs,
    maxThreadsPerBlock,
    tuning: entry?.tuning ?? {},
    mayDiffer: findHazards(module, entry ? reachableFrom(entry).functions : []),
  };
}

function describeModule(report: ModuleReport): string {
  const cause = report.lowestTargetCause;
  const reason = cause ? ` (for ${cause.feature}, line ${cause.line})` : "";
  return [
    `${report.file}: PTX ${report.version} for ${report.target}, ${report.addressSize}-bit addresses`,
    `lowest that its contents allow: PTX ${report.lowestVersion}, ${report.lowestTarget}${reason}`,
    ...report.variables.map(
      ({ name, space, type, byteSize }) => `.${space} .${type} ${shorten(readableName(name))}: ${byteSize} bytes`,
    ),
    ...report.entries.map((entry) => `\n${describeEntry(entry)}`),
  ].join("\n");
}

function describeEntry(entry: EntryReport): string {
  const { name, sourceName, params, sharedSizeBytes, constSizeBytes, localSizeBytes, mayDiffer } = entry;
  const typeWidth = params.reduce((width, { type }) => Math.max(width, type.length), 0);
  const details = [
    countOf(params.length, "parameter"),
    ...params.map((parameter, index) => {
      const ownName = parameter.name.startsWith(`${name}_param_`) ? "" : parameter.name;
      return `  ${String(index).padStart(2)}  .${parameter.type.padEnd(typeWidth)}  ${ownName}`.trimEnd();
    }),
    `memory in bytes: ${sharedSizeBytes} shared, ${constSizeBytes} const, ${localSizeBytes} local per thread`,
    `about ${countOf(entry.numRegs, "register")}; up to ${entry.maxThreadsPerBlock} threads per block`,
    ...Object.entries(entry.tuning).map(([key, value]) => {
      return `.${key} ${typeof value === "object" ? formatDim3(value) : value}`;
    }),
    mayDiffer.length > 0
      ? "a GPU's bits may differ from the emulator's at:"
      : "no instruction makes a GPU's bits differ from the emulator's",
    ...mayDiffer.map((hazard) => indent(describeHazard(hazard))),
  ];
  return [`entry ${sourceName}${sourceName === name ? "" : ` (${shorten(name)})`}`, indent(details.join("\n"))].join(
    "\n",
  );
}

function shorten(name: string): string {
  return name.length > MAX_NAME_SHOWN ? `${name.slice(0, MAX_NAME_SHOWN)}…` : name;
}

function describeHazard({ kind, instruction, lines }: Hazard): string {
  const more = lines.length > MAX_LINES_SHOWN ? ` and ${lines.length - MAX_LINES_SHOWN} more` : "";
  const place = `${lines.length === 1 ? "line" : "lines"} ${lines.slice(0, MAX_LINES_SHOWN).join(", ")}${more}`;
  return `${instruction} (${place}): ${HAZARD_NOTES[kind]}`;
}
