// Describes JSON once, and gets its TypeScript type, its validation and its JSON Schema from that description.
// Schema libraries were passed over because they drop names such as `__proto__`; here named things become Maps.

import { quote } from "../data/data-error.ts";
import type { JsonPath } from "./json-outline.ts";

export type JsonSchema = Readonly<Record<string, unknown>>;
export type Complain = (path: JsonPath, message: string) => void;

export interface Shape<T> {
  /** Completes "expected …". */
  readonly expected: string;
  readonly schema: JsonSchema;
  /** Judges the value itself, but not what it holds. */
  accepts(value: unknown): boolean;
  /** Reads what an accepted value holds. Without it the value is taken as it is. */
  readInside?(value: never, path: JsonPath, complain: Complain): T;
}

export type Infer<S> = S extends Shape<infer T> ? T : never;
type Members = Readonly<Record<string, Shape<unknown>>>;
type JsonObject = Readonly<Record<string, unknown>>;

/** The result means something only if nothing was complained of. */
export function read<T>(shape: Shape<T>, value: unknown, path: JsonPath, complain: Complain): T {
  if (!shape.accepts(value)) {
    complain(path, `expected ${shape.expected}, found ${describe(value)}`);
    return value as T;
  }
  return shape.readInside ? shape.readInside(value as never, path, complain) : (value as T);
}

function describe(value: unknown): string {
  if (Array.isArray(value)) return `a list of ${value.length}`;
  if (isObject(value)) return "an object";
  return typeof value === "string" ? quote(value) : String(value);
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Adds the help that an editor shows. */
export function documented<T>(description: string, shape: Shape<T>): Shape<T> {
  return { ...shape, schema: { description, ...shape.schema } };
}

export function anything(): Shape<unknown> {
  return { expected: "anything", schema: {}, accepts: () => true };
}

export function boolean(): Shape<boolean> {
  return { expected: "true or false", schema: { type: "boolean" }, accepts: (value) => typeof value === "boolean" };
}

export function string(expected = "a string", pattern?: RegExp): Shape<string> {
  return {
    expected,
    schema: { type: "string", pattern: pattern?.source },
    accepts: (value) => typeof value === "string" && (pattern?.test(value) ?? true),
  };
}

export function number(minimum?: number): Shape<number> {
  return {
    expected: minimum === undefined ? "a number" : `a number of ${minimum} or more`,
    schema: { type: "number", minimum },
    accepts: (value) => typeof value === "number" && value >= (minimum ?? -Infinity),
  };
}

export function integer(minimum?: number): Shape<number> {
  return {
    expected: minimum === undefined ? "a whole number" : `a whole number of ${minimum} or more`,
    schema: { type: "integer", minimum },
    accepts: (value) => Number.isSafeInteger(value) && (value as number) >= (minimum ?? -Infinity),
  };
}

export function oneOf<const T extends string | number | null>(values: readonly T[]): Shape<T> {
  return {
    expected: values.length === 1 ? String(values[0]) : `one of ${values.join(", ")}`,
    schema: { enum: values },
    accepts: (value) => values.includes(value as T),
  };
}

export function list<T>(item: Shape<T>, length?: { readonly min: number; readonly max: number }): Shape<readonly T[]> {
  return {
    expected: length ? `a list of ${length.min} to ${length.max} items` : "a list",
    schema: { type: "array", items: item.schema, minItems: length?.min, maxItems: length?.max },
    accepts: (value) => Array.isArray(value) && (!length || (value.length >= length.min && value.length <= length.max)),
    readInside: (items: unknown[], path, complain) =>
      items.map((value, index) => read(item, value, [...path, index], complain)),
  };
}

/** An object whose keys are the user's names. */
export function named<T>(item: Shape<T>): Shape<ReadonlyMap<string, T>> {
  return {
    expected: "an object",
    schema: { type: "object", additionalProperties: item.schema },
    accepts: isObject,
    readInside: (items: JsonObject, path, complain) =>
      new Map(Object.entries(items).map(([name, value]) => [name, read(item, value, [...path, name], complain)])),
  };
}

/** The first alternative that accepts a value reads it. */
export function either<const S extends readonly Shape<unknown>[]>(
  expected: string,
  alternatives: S,
): Shape<Infer<S[number]>> {
  const choose = (value: unknown) => alternatives.find((alternative) => alternative.accepts(value));
  return {
    expected,
    schema: { anyOf: alternatives.map((alternative) => alternative.schema) },
    accepts: (value) => choose(value) !== undefined,
    readInside: (value, path, complain) => read(choose(value) as Shape<Infer<S[number]>>, value, path, complain),
  };
}

/** Lets `either` tell objects apart by a key. */
export function having<T>(key: string, shape: Shape<T>): Shape<T> {
  return { ...shape, accepts: (value) => isObject(value) && Object.hasOwn(value, key) };
}

/** Stands for a shape that is defined under `name` in the schema, and may hold itself. */
export function reference<T>(name: string, expected: string, resolve: () => Shape<T>): Shape<T> {
  return {
    expected,
    schema: { $ref: `#/definitions/${name}` },
    accepts: (value) => resolve().accepts(value),
    readInside: (value, path, complain) => read(resolve(), value, path, complain),
  };
}

interface ObjectMembers<R, O> {
  readonly required?: R;
  readonly optional?: O;
  /** Optional keys of which exactly one must be present. */
  readonly exactlyOne?: readonly (keyof O & string)[];
  readonly atMostOne?: readonly (keyof O & string)[];
}

type ObjectOf<R, O> = { readonly [K in keyof R]: Infer<R[K]> } & { readonly [K in keyof O]?: Infer<O[K]> };
type NoMembers = Record<never, never>;

/** An object with fixed keys. Any other is a mistake, unless it starts with `x-`. */
export function object<R extends Members = NoMembers, O extends Members = NoMembers>(
  members: ObjectMembers<R, O>,
): Shape<ObjectOf<R, O>> {
  const shapes = new Map<string, Shape<unknown>>(Object.entries({ ...members.required, ...members.optional }));
  const required = Object.keys(members.required ?? {});
  const exclusive = members.exactlyOne ?? members.atMostOne ?? [];

  function readInside(value: JsonObject, path: JsonPath, complain: Complain): ObjectOf<R, O> {
    const result: Record<string, unknown> = {};
    for (const [key, member] of Object.entries(value)) {
      const shape = shapes.get(key);
      if (shape) result[key] = read(shape, member, [...path, key], complain);
      else if (!key.startsWith("x-")) complain([...path, key], `unknown key; ${suggest(key, [...shapes.keys()])}`);
    }
    for (const key of required) if (!(key in result)) complain(path, `the key "${key}" is missing`);
    const present = exclusive.filter((key) => key in result);
    if (present.length > 1) complain(path, `give only one of ${present.join(" and ")}`);
    if (present.length === 0 && members.exactlyOne) complain(path, `needs one of ${exclusive.join(", ")}`);
    return result as ObjectOf<R, O>;
  }

  const choices = exclusive.map((key) => ({ required: [key] }));
  const noChoice = members.atMostOne ? [{ not: { anyOf: choices } }] : [];
  const schema = {
    type: "object",
    properties: Object.fromEntries([...shapes].map(([key, shape]) => [key, shape.schema])),
    patternProperties: { "^x-": {} },
    additionalProperties: false,
    required,
    oneOf: choices.length > 0 ? [...choices, ...noChoice] : undefined,
  };
  return { expected: "an object", schema, accepts: isObject, readInside };
}

/** Names the known word that `word` most likely misspells, or else lists them. */
export function suggest(word: string, known: readonly string[]): string {
  const letters = (text: string) => [...text.toLowerCase().slice(0, 40)];
  const unshared = (left: string[], right: string[]) => left.filter((letter) => !right.includes(letter)).length;
  const given = letters(word);
  const near = known.slice(0, 100).find((candidate) => {
    const wanted = letters(candidate);
    const alike = wanted[0] === given[0] && Math.abs(wanted.length - given.length) <= 2;
    return alike && unshared(wanted, given) + unshared(given, wanted) <= Math.min(2, wanted.length / 3);
  });
  if (near !== undefined) return `did you mean ${quote(near)}?`;
  return known.length > 0 ? `expected one of ${known.slice(0, 20).join(", ")}` : "there are none";
}
