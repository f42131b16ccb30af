import { checkModule } from "../check/module.ts";
import type { Diagnostic } from "../diagnostic.ts";
import { firstDouble } from "../requirements.ts";
import { formatDiagnostic } from "../text/format-diagnostic.ts";
import { Reporter } from "../text/reporter.ts";
import { PtxBuildError } from "./error.ts";

const FIRST_SM_WITH_DOUBLES = 13;

/** The builder's names for the options of `.target`. */
const OPTION_NAMES = [
  [".target map_f64_to_f32", "downgradeDoubles (map_f64_to_f32)"],
  [".target texmode_independent", "unifiedTexturing: false (texmode_independent)"],
];

/** Throws for every error in the text of a built module, and returns the warnings. */
export function validateText(text: string): readonly Diagnostic[] {
  const reporter = new Reporter(text, { file: "<PtxModule>" });
  const module = checkModule(reporter)?.module;
  const found = reporter.diagnostics;
  const double =
    module && module.target.sm < FIRST_SM_WITH_DOUBLES && !module.target.mapF64ToF32 && firstDouble(module);
  if (double) {
    const { name } = module.target;
    const message = `f64 needs sm_13, or downgradeDoubles to compute it as f32; this module targets ${name}`;
    found.push({ severity: "error", kind: "target", message, file: reporter.file, ...double.position });
  }
  const diagnostics = found.map((diagnostic) => {
    const owner = module?.functions.findLast(({ position }) => position.line <= diagnostic.line);
    const message = OPTION_NAMES.reduce((it, [theirs, ours]) => it.replace(theirs, ours), diagnostic.message);
    return { ...diagnostic, message: owner ? `in ${owner.name}: ${message}` : message };
  });
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  if (errors.length === 0) return diagnostics;
  throw new PtxBuildError(errors.map((error) => formatDiagnostic(error, text)).join("\n"), diagnostics, text);
}
