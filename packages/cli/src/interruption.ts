/** Ctrl-C aborts the signal, so that a command can stop cleanly. A second one ends the process at once. */
export function interruptionSignal(): AbortSignal {
  const controller = new AbortController();
  process.once("SIGINT", () => controller.abort());
  return controller.signal;
}
