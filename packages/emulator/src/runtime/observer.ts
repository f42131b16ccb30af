import type { Diagnostic } from "@ptxkit/parser";
import type { LaunchState } from "./launch-state.ts";

/**
 * The host's half of something that watches one launch; assembly/observer.ts calls the other half. A launch that has
 * observers runs its observed program on the observed interpreter.
 */
export interface Observer {
  /** The launch's records are written, and no block has started. What `state.allocate` gives ends with the launch. */
  start(state: LaunchState, diagnostics: Diagnostic[]): void;
  /** The launch is about to run a slice. Others may have run since its last. */
  resume?(): void;
  /** Every block has finished, or the launch has ended in `fault`. Its memory is still there. May throw instead. */
  finish?(state: LaunchState, fault?: unknown): void;
}
