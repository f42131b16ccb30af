import { type Architecture, architectureNamed, provides } from "./targets.ts";

/** The `.version` and `.target` that a feature needs. */
export interface Gate {
  readonly version: number;
  /** Any one will do; empty when every target does. */
  readonly targets: readonly Architecture[];
  /** A retired feature is refused once the module is past all the last values that are given. */
  readonly lastVersion?: number;
  readonly lastSm?: number;
}

const gates = new Map<string, Gate>();

/** Reads "2.0", "2.0 sm_20", "8.6 sm_100f sm_110f" or "3.0 sm_30 until 6.3 sm_62". */
export function gate(text: string): Gate {
  let known = gates.get(text);
  if (!known) {
    const [first, last = ""] = text.split("until");
    const targets = targetsIn(first);
    known = { version: versionIn(first) ?? 10, targets, lastVersion: versionIn(last), lastSm: targetsIn(last)[0]?.sm };
    gates.set(text, known);
  }
  return known;
}

function versionIn(text: string): number | undefined {
  const match = /(\d)\.(\d)/.exec(text);
  return match ? Number(match[1] + match[2]) : undefined;
}

function targetsIn(text: string): Architecture[] {
  return (text.match(/sm_\w+/g) ?? []).map((name) => {
    const architecture = architectureNamed(name);
    if (!architecture) throw new Error(`the instruction table names the unknown target ${name}`);
    return architecture;
  });
}

export function allowsTarget({ targets }: Gate, target: Architecture): boolean {
  return targets.length === 0 || targets.some((needed) => provides(target, needed));
}

export function isRetired({ lastVersion, lastSm }: Gate, version: number, target: Architecture): boolean {
  if (lastVersion === undefined && lastSm === undefined) return false;
  return version > (lastVersion ?? 0) && target.sm > (lastSm ?? 0);
}

export function isOpen(needed: Gate, version: number, target: Architecture): boolean {
  return version >= needed.version && allowsTarget(needed, target) && !isRetired(needed, version, target);
}
