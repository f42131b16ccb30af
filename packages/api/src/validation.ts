// Checks on what callers pass in. Each names the culprit as `what`.

import { describeValue, invalidValue } from "@ptxkit/backend";

/** "a", "a or b", "a, b or c". */
export function listOf(items: readonly string[], conjunction: "and" | "or"): string {
  return items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} ${conjunction} ${items.at(-1)}`;
}

export function countOf(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Refuses an unknown key, so that a misspelt option cannot go unnoticed. */
export function checkOptions(options: object, known: ReadonlySet<string>, what: string): void {
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    throw invalidValue(`${what} must be an object; got ${describeValue(options)}`);
  }
  for (const key in options) {
    if (known.has(key)) continue;
    throw invalidValue(`unknown option ${describeValue(key)} in ${what}; the options are ${listOf([...known], "and")}`);
  }
}

export function checkInteger(value: unknown, what: string, least: number, most = Number.MAX_SAFE_INTEGER): number {
  if (typeof value === "number" && Number.isInteger(value) && value >= least && value <= most) return value;
  const range = most === Number.MAX_SAFE_INTEGER ? `of at least ${least}` : `from ${least} to ${most}`;
  throw invalidValue(`${what} must be a whole number ${range}; got ${describeValue(value)}`);
}

export function checkChoice<Choice>(value: unknown, what: string, choices: readonly Choice[]): Choice {
  if (choices.includes(value as Choice)) return value as Choice;
  throw invalidValue(`${what} must be ${listOf(choices.map(describeValue), "or")}; got ${describeValue(value)}`);
}

/** An absent flag is false. */
export function checkFlag(value: unknown, what: string): boolean {
  return value !== undefined && checkChoice(value, what, [true, false]);
}

export function checkOptionalFunction(value: unknown, what: string): void {
  if (value === undefined || typeof value === "function") return;
  throw invalidValue(`${what} must be a function; got ${describeValue(value)}`);
}

export function checkInstance<Instance>(
  value: unknown,
  type: abstract new (...args: never[]) => Instance,
  what: string,
  expected: string,
): Instance {
  if (value instanceof type) return value;
  throw invalidValue(`${what} must be ${expected}; got ${describeValue(value)}`);
}
