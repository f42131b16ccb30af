// Where things lie in JSON text, so that a mistake gets a line and a recording changes only what it must.

import { printParseErrorCode, visit } from "jsonc-parser";
import { DataError, quote } from "../data/data-error.ts";
import { checkSeparators, MAX_JSON_DEPTH } from "../data/limits.ts";
import { positionFinder } from "../data/text.ts";

export type JsonPath = readonly (string | number)[];

export interface Outline {
  /** Where the member's key starts; `start` for anything but an object's member. */
  readonly keyStart: number;
  readonly start: number;
  end: number;
  /** By key or index. An array's scalars are left out, as there may be millions. */
  readonly children?: Map<string | number, Outline>;
}

interface OpenContainer {
  readonly outline: Required<Outline>;
  key?: { readonly name: string; readonly start: number };
  length: number;
}

/** Throws a DataError for wrong syntax, a repeated key or too deep a nesting. */
export function outlineJson(text: string): Outline {
  checkSeparators(text, /[,[{]/g);
  const open: OpenContainer[] = [];
  let root: Outline = { keyStart: 0, start: 0, end: text.length };

  function fail(offset: number, message: string): never {
    const { line, column } = positionFinder(text)(offset);
    throw new DataError(`line ${line}, column ${column}: ${message}`);
  }

  function begin(start: number): void {
    if (open.length === MAX_JSON_DEPTH) fail(start, `nested more than ${MAX_JSON_DEPTH} deep`);
    const parent = open.at(-1);
    const outline = { keyStart: parent?.key?.start ?? start, start, end: start, children: new Map() };
    if (parent) parent.outline.children.set(parent.key?.name ?? parent.length++, outline);
    else root = outline;
    open.push({ outline, length: 0 });
  }

  function end(offset: number): void {
    const container = open.pop();
    if (container) container.outline.end = offset + 1;
  }

  const visitor = {
    onObjectBegin: begin,
    onArrayBegin: begin,
    onObjectEnd: end,
    onArrayEnd: end,
    onObjectProperty(name: string, start: number): void {
      const parent = open[open.length - 1];
      if (parent.outline.children.has(name)) fail(start, `the key ${quote(name)} is given twice`);
      parent.key = { name, start };
    },
    onLiteralValue(_value: unknown, start: number, length: number): void {
      const parent = open.at(-1);
      if (!parent) return;
      const { key } = parent;
      if (key) parent.outline.children.set(key.name, { keyStart: key.start, start, end: start + length });
      else parent.length++;
    },
    onError(code: number, offset: number, length: number): void {
      const problem = printParseErrorCode(code).replace(/\B[A-Z]/g, " $&");
      const found = offset < text.length ? quote(text.slice(offset, offset + length)) : "the end of the file";
      fail(offset, `not valid JSON: ${problem.toLowerCase()} at ${found}`);
    },
  };
  visit(text, visitor, { disallowComments: true });
  return root;
}

/** The outline of the value at `path`, or of the nearest one around it. */
export function outlineAt(root: Outline, path: JsonPath): Outline {
  let outline = root;
  for (const step of path) {
    const child = outline.children?.get(step);
    if (!child) break;
    outline = child;
  }
  return outline;
}

/** Such as `cases[3].buffers.x`. */
export function formatPath(path: JsonPath): string {
  const steps = path.map((step) => {
    if (typeof step === "number") return `[${step}]`;
    return /^[\w$-]{1,40}$/.test(step) ? `.${step}` : `[${quote(step)}]`;
  });
  return steps.join("").replace(/^\./, "");
}
