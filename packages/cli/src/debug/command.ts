import type { DebugConsole } from "./console.ts";

export interface PromptCommand {
  /** The first is the one that the help shows. Any start of a name that no other has will do too. */
  readonly names: readonly string[];
  readonly usage?: string;
  readonly summary: string;
  /** An empty line runs it again. */
  readonly repeats?: boolean;
  /** `format` is what follows a slash, as in `print/x`. */
  run(console: DebugConsole, argument: string, format: string): void | Promise<void>;
}
