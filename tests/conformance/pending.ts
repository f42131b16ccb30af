// The case files that the emulator does not pass yet, with the reason.
// The list can only shrink: a file in it fails the run once all its cases pass.

const PENDING = new Map<string, string>([]);

export function pendingReason(file: string): string | undefined {
  return PENDING.get(file);
}
