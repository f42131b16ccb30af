// Encodes a function, and all that it calls, as a Wasm module that imports its memory.

import { Callee, type Code, END, type Label, Local, Structure, unsigned } from "./code.ts";

export enum Section {
  type = 1,
  import = 2,
  function = 3,
  global = 6,
  export = 7,
  code = 10,
}

export enum ExternalKind {
  function = 0,
  memory = 2,
}

export interface MemoryType {
  readonly maxPages: number;
  readonly shared: boolean;
}

export const MAGIC_AND_VERSION = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
const FUNCTION_TYPE = 0x60;
const HAS_MAXIMUM = 1;
const IS_SHARED = 2;

/** A call's operand takes this many bytes, so that it can be filled in once every function has its index. */
const INDEX_BYTES = 3;

interface Body {
  readonly declarations: number[];
  readonly bytes: number[];
  readonly calls: { readonly at: number; readonly callee: Callee }[];
}

function list(items: readonly (readonly number[])[]): number[] {
  return unsigned(items.length).concat(...items);
}

function sized(bytes: readonly number[]): number[] {
  return unsigned(bytes.length).concat(bytes);
}

function name(text: string): number[] {
  return sized([...new TextEncoder().encode(text)]);
}

function encodeBody(parameters: readonly Local[], code: Code): Body {
  const indices = new Map(parameters.map((local, index) => [local, index]));
  const labels: Label[] = [];
  const bytes: number[] = [];
  const calls: Body["calls"] = [];

  const write = (part: Code): void => {
    if (Array.isArray(part)) {
      for (const item of part) {
        if (typeof item === "number") bytes.push(item);
        else write(item);
      }
    } else if (typeof part === "number") {
      bytes.push(part);
    } else if (typeof part === "function") {
      write(part());
    } else if (part instanceof Local) {
      if (!indices.has(part)) indices.set(part, indices.size);
      write(unsigned(indices.get(part) as number));
    } else if (part instanceof Structure) {
      labels.push(part.label);
      write([part.head, part.body, END]);
      labels.pop();
    } else if (part instanceof Callee) {
      calls.push({ at: bytes.length, callee: part });
      bytes.length += INDEX_BYTES;
    } else {
      write(unsigned(labels.length - 1 - labels.lastIndexOf(part)));
    }
  };
  write([code, END]);

  const declared = [...indices.keys()].slice(parameters.length);
  return { declarations: list(declared.map(({ type }) => [1, type])), bytes, calls };
}

function link({ declarations, bytes, calls }: Body, indices: ReadonlyMap<Callee, number>): number[] {
  for (const { at, callee } of calls) {
    const index = indices.get(callee) as number;
    for (let byte = 0; byte < INDEX_BYTES; byte++) {
      bytes[at + byte] = ((index >> (7 * byte)) & 0x7f) | (byte < INDEX_BYTES - 1 ? 0x80 : 0);
    }
  }
  return sized(declarations.concat(bytes));
}

/** The module exports `main` by its name, and imports `env.memory` and its functions from `interpreter`. */
export function encodeModule(main: Callee, memory: MemoryType): Uint8Array<ArrayBuffer> {
  const reached = new Set([main]);
  const bodies = new Map<Callee, Body>();
  for (const callee of reached) {
    if (!callee.define) continue;
    const { parameters, body } = callee.define();
    const encoded = encodeBody(parameters, body);
    bodies.set(callee, encoded);
    for (const call of encoded.calls) reached.add(call.callee);
  }

  // Each function has a type of its own, with the same index.
  const imported = [...reached].filter((callee) => !bodies.has(callee));
  const functions = [...imported, ...bodies.keys()];
  const indices = new Map(functions.map((callee, index) => [callee, index]));
  const indexOf = (callee: Callee): number[] => unsigned(indices.get(callee) as number);
  const types = functions.map(({ signature }) => [
    FUNCTION_TYPE,
    ...sized(signature.parameters),
    ...sized(signature.results),
  ]);
  const limits = [HAS_MAXIMUM | (memory.shared ? IS_SHARED : 0), 0, ...unsigned(memory.maxPages)];
  const imports = [
    [...name("env"), ...name("memory"), ExternalKind.memory, ...limits],
    ...imported.map((callee) => name("interpreter").concat(name(callee.name), ExternalKind.function, indexOf(callee))),
  ];

  const sections: [Section, number[][]][] = [
    [Section.type, types],
    [Section.import, imports],
    [Section.function, [...bodies.keys()].map(indexOf)],
    [Section.export, [[...name(main.name), ExternalKind.function, ...indexOf(main)]]],
    [Section.code, [...bodies.values()].map((body) => link(body, indices))],
  ];
  const parts = sections.map(([id, items]) => [id].concat(sized(list(items))));
  return new Uint8Array(MAGIC_AND_VERSION.concat(...parts));
}
