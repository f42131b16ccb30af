import type { Place } from "./check/context.ts";
import { checkModule } from "./check/module.ts";
import type { CheckedModule, Instruction } from "./checked.ts";
import { allowsTarget, gate } from "./table/gate.ts";
import type { Need } from "./table/match.ts";
import { ARCHITECTURES, formatVersion } from "./table/targets.ts";
import { MOST_TOLERATED_ERRORS, Reporter } from "./text/reporter.ts";

/** The first feature that demands as much as the module needs. */
export interface Cause {
  readonly feature: string;
  readonly line: number;
}

export interface Requirements {
  /** Such as "2.0". */
  readonly version: string;
  /** Such as "sm_20". Absent when no one target has every feature. */
  readonly target?: string;
  /** Absent when PTX 1.0 will do, or when it is the target that needs the version. */
  readonly versionCause?: Cause;
  /** Absent when sm_10 will do. */
  readonly targetCause?: Cause;
}

/**
 * The lowest `.version` and `.target` under which the text's features are legal, whatever its header says. Doubles
 * count as needing sm_13 unless the module asks for `map_f64_to_f32`. Returns nothing if there is no readable header.
 */
export function requirementsOf(text: string): Requirements | undefined {
  const reporter = new Reporter(text, {}, MOST_TOLERATED_ERRORS);
  const run = checkModule(reporter);
  if (!run) return undefined;
  const toLine = (need: Need & Place) => ({ ...need, line: reporter.positionOf(need.start).line });
  const needs: (Need & { line: number })[] = [...run.context.needs.values()].map(toLine);
  const double = run.module.target.mapF64ToF32 ? undefined : firstDouble(run.module);
  if (double) needs.push({ gate: gate("sm_13"), subject: "f64", line: double.position.line });
  needs.sort((a, b) => a.line - b.line);

  const firstTarget = (wanted: readonly Need[]) =>
    ARCHITECTURES.find((candidate) => wanted.every((need) => allowsTarget(need.gate, candidate)));
  const target = firstTarget(needs);
  const version = Math.max(target?.version ?? 10, ...needs.map((need) => need.gate.version));
  const causeOf = (need?: (typeof needs)[number]): Cause | undefined =>
    need && { feature: need.subject, line: need.line };
  const decisive = needs.find((_, index) => firstTarget(needs.slice(0, index + 1)) === target);
  return {
    version: formatVersion(version),
    target: target?.name,
    versionCause: version > 10 ? causeOf(needs.find((need) => need.gate.version === version)) : undefined,
    targetCause: target === ARCHITECTURES[0] ? undefined : causeOf(decisive),
  };
}

export function firstDouble(module: CheckedModule): Instruction | undefined {
  for (const { body } of module.functions) {
    const found = body?.instructions.find((instruction) => instruction.types.includes("f64"));
    if (found) return found;
  }
  return undefined;
}
