// Writes docs/coverage.md from the instruction table, by lowering samples of every form.

import { findUnsupported } from "@ptxkit/emulator";
import {
  type CheckedModule,
  checkPtx,
  type FormInfo,
  type InstructionInfo,
  type InstructionSample,
  listInstructions,
} from "@ptxkit/parser";

export interface Coverage {
  readonly instruction: InstructionInfo;
  /** The forms of which some spelling does not run, each with such a spelling. */
  readonly gaps: readonly { readonly form: FormInfo; readonly example: string; readonly partly: boolean }[];
}

/** Those that are legal as they stand: some mix modifiers that a rule outside the table keeps apart. */
export function checked(samples: readonly InstructionSample[]): (InstructionSample & { module: CheckedModule })[] {
  return samples.flatMap((sample) => {
    const { module } = checkPtx(sample.ptx);
    return module ? { ...sample, module } : [];
  });
}

/** The first has no optional modifier or operand, and the last has them all. */
function plainestAndFullest(samples: InstructionSample[]): InstructionSample[] {
  return samples.filter((_, index) => index === 0 || index === samples.length - 1);
}

function measureCoverage(): Coverage[] {
  return listInstructions().map((instruction) => ({
    instruction,
    gaps: instruction.forms.flatMap((form) => {
      const samples = checked(plainestAndFullest(form.samples()));
      const refused = samples.filter(({ module }) => findUnsupported(module).length > 0);
      return refused.length === 0
        ? []
        : { form, example: refused[0].instruction, partly: refused.length < samples.length };
    }),
  }));
}

function lowest(values: readonly string[]): string {
  return values.toSorted((a, b) => a.localeCompare(b, "en", { numeric: true }))[0];
}

function verdictOf({ instruction, gaps }: Coverage): string {
  if (gaps.length === 0) return "yes";
  if (gaps.length === instruction.forms.length && gaps.every(({ partly }) => !partly)) return "no";
  const mnemonics = [...new Set(gaps.map(({ example }) => `\`${example.split(" ")[0]}\``))];
  return `in part: not some forms like ${mnemonics.slice(0, 3).join(", ")}`;
}

function rowOf(coverage: Coverage): string {
  const { name, forms, summary } = coverage.instruction;
  const version = lowest(forms.map((form) => form.version));
  const target = lowest(forms.flatMap((form) => form.targets));
  return `| \`${name}\` | ${version} | ${target} | ${verdictOf(coverage)} | ${summary} |`;
}

export function coveragePage(): string {
  const all = measureCoverage();
  const count = (start: string): number => all.filter((coverage) => verdictOf(coverage).startsWith(start)).length;
  const families = [...new Set(all.map(({ instruction }) => instruction.family))].flatMap((family) => [
    "",
    `## ${family}`,
    "",
    "| Instruction | From PTX | From target | Runs | What it does |",
    "| --- | --- | --- | --- | --- |",
    ...all.filter(({ instruction }) => instruction.family === family).map(rowOf),
  ]);
  return [
    "# Instruction coverage",
    "",
    `The checker accepts all ${all.length} instructions below. The emulator runs ${count("yes")} in every form and`,
    `${count("in part")} in part. A form that it does not run fails only the launch of a kernel that can reach it, with`,
    "`CUDA_ERROR_NOT_SUPPORTED` and its line; `ptxkit check` warns of it. Device-side launches, which are calls of the",
    "CUDA run-time, are refused in the same way. The version and target are those of an instruction's oldest form.",
    "",
    "`npm run build` writes this page from the instruction table.",
    ...families,
    "",
  ].join("\n");
}
