import { checkModule } from "./check/module.ts";
import type { CheckResult } from "./checked.ts";
import type { DirectiveNode, FunctionNode } from "./syntax/tree.ts";
import { MOST_TOLERATED_ERRORS, Reporter, type SourceOptions } from "./text/reporter.ts";

/** Where a kernel's tuning directives stand in the text. */
export interface EntrySite {
  readonly name: string;
  /** Just past the parameter list: a directive can be spliced in here. */
  readonly directiveOffset: number;
  /** Those that it has, each with its `start` and `end`. */
  readonly directives: readonly DirectiveNode[];
}

export interface PtxInterface extends CheckResult {
  readonly entries: readonly EntrySite[];
}

/**
 * Reads the header, variables and signatures even of PTX that `checkPtx` refuses, for when the driver is the judge.
 * Bodies lack the statements that were refused, so the module must not be run. Only when not even the header can be
 * read is there no module, and then the diagnostics say why.
 */
export function readInterface(text: string, options?: SourceOptions): PtxInterface {
  const reporter = new Reporter(text, options, MOST_TOLERATED_ERRORS);
  const run = checkModule(reporter);
  if (!run) return { entries: [], diagnostics: reporter.diagnostics.slice(0, 1) };
  const entries = run.statements
    .filter((node): node is FunctionNode => node.kind === "function" && node.keyword === "entry" && !!node.body)
    .map(({ name, signatureEnd, directives }) => ({ name, directiveOffset: signatureEnd, directives }));
  return { module: run.module, entries, diagnostics: [] };
}
