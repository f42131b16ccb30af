import { compileCudaFile } from "@ptxkit/api/compile/compile-cuda.ts";
import { COMPILERS, type CompileOptions } from "@ptxkit/api/compile/options.ts";
import { checkWritable, writeUserFile } from "@ptxkit/api/data/files.ts";
import { type Command, Option } from "commander";
import { UsageError } from "../failure.ts";
import { addCompileOptions, type CompileFlags, compileOptions, jsonOption } from "../options.ts";
import { printJson, printNote, printVerbatim } from "../output.ts";

interface CompileCommandFlags extends CompileFlags, Pick<CompileOptions, "arch" | "compiler"> {
  readonly output?: string;
  readonly json?: boolean;
}

export function configure(command: Command): void {
  command
    .argument("<file>", "CUDA C++ source")
    .option("-o, --output <file>", "where to write the PTX (default: standard output)")
    .option("--arch <sm_NN>", "the target to compile for (default: the compiler's own)")
    .addOption(new Option("--compiler <name>", "which to use (default: the first found)").choices(COMPILERS))
    .addOption(jsonOption());
  addCompileOptions(command).action(compile);
}

function compile(file: string, flags: CompileCommandFlags): void {
  const { output, compiler } = flags;
  if (output === file) throw new UsageError(`the PTX would replace its own source, ${file}`);
  if (output !== undefined) checkWritable(output);
  const { ptx, log } = compileCudaFile(file, { ...compileOptions(flags), compiler });
  if (output !== undefined) writeUserFile(output, ptx);
  if (flags.json) {
    printJson({ ok: true, ptx, log });
    return;
  }
  if (log) printNote(log);
  if (output === undefined) printVerbatim(ptx);
}
