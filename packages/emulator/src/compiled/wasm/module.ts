// Encodes a function, and all that it calls, as a Wasm module that imports its memory.

import { ByteWriter } from "./byte-writer.ts";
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

/** The code of one function. */
class Body {
  private readonly code = new ByteWriter();
  private readonly locals: Map<Local, number>;
  private readonly labels: Label[] = [];
  readonly calls: { readonly at: number; readonly callee: Callee }[] = [];

  constructor(
    private readonly parameters: readonly Local[],
    code: Code,
  ) {
    this.locals = new Map(parameters.map((local, index) => [local, index]));
    this.write([code, END]);
  }

  link(indices: ReadonlyMap<Callee, number>): Uint8Array {
    const { bytes } = this.code;
    for (const { at, callee } of this.calls) {
      const index = indices.get(callee) as number;
      for (let byte = 0; byte < INDEX_BYTES; byte++) {
        bytes[at + byte] = ((index >> (7 * byte)) & 0x7f) | (byte < INDEX_BYTES - 1 ? 0x80 : 0);
      }
    }
    const declared = [...this.locals.keys()].slice(this.parameters.length);
    const linked = list(declared, (out, { type }) => out.append([1, type]));
    linked.append(bytes);
    return linked.bytes;
  }

  private write(part: Code): void {
    const { code, locals, labels } = this;
    if (Array.isArray(part)) {
      // This mostly runs before V8 has optimised it, when an iterator would take most of the time.
      for (let index = 0; index < part.length; index++) {
        const item = part[index];
        if (typeof item === "number") code.byte(item);
        else this.write(item);
      }
    } else if (part instanceof Local) {
      if (!locals.has(part)) locals.set(part, locals.size);
      code.unsigned(locals.get(part) as number);
    } else if (typeof part === "number") {
      code.byte(part);
    } else if (typeof part === "function") {
      this.write(part());
    } else if (part instanceof Structure) {
      labels.push(part.label);
      this.write([part.head, part.body, END]);
      labels.pop();
    } else if (part instanceof Callee) {
      this.calls.push({ at: code.length, callee: part });
      code.append(new Uint8Array(INDEX_BYTES));
    } else {
      code.unsigned(labels.length - 1 - labels.lastIndexOf(part));
    }
  }
}

function list<Item>(items: readonly Item[], write: (out: ByteWriter, item: Item) => void): ByteWriter {
  const out = new ByteWriter();
  out.unsigned(items.length);
  for (const item of items) write(out, item);
  return out;
}

/** All names are ASCII. */
function name(text: string): number[] {
  return [...unsigned(text.length), ...[...text].map((character) => character.charCodeAt(0))];
}

/** The module exports `main` by its name, and imports `env.memory` and its functions from `interpreter`. */
export function encodeModule(main: Callee, memory: MemoryType): Uint8Array<ArrayBuffer> {
  const reached = new Set([main]);
  const bodies = new Map<Callee, Body>();
  for (const callee of reached) {
    if (!callee.define) continue;
    const { parameters, body } = callee.define();
    const encoded = new Body(parameters, body);
    bodies.set(callee, encoded);
    for (const call of encoded.calls) reached.add(call.callee);
  }

  // Each function has a type of its own, with the same index.
  const imported = [...reached].filter((callee) => !bodies.has(callee));
  const functions = [...imported, ...bodies.keys()];
  const indices = new Map(functions.map((callee, index) => [callee, index]));
  const indexOf = (callee: Callee): number[] => unsigned(indices.get(callee) as number);
  const limits = [HAS_MAXIMUM | (memory.shared ? IS_SHARED : 0), 0, ...unsigned(memory.maxPages)];
  const imports = [
    [...name("env"), ...name("memory"), ExternalKind.memory, ...limits],
    ...imported.map((callee) => name("interpreter").concat(name(callee.name), ExternalKind.function, indexOf(callee))),
  ];
  const plain = (items: number[][]): ByteWriter => list(items, (out, item) => out.append(item));
  const types = list(functions, (out, { signature }) => {
    out.byte(FUNCTION_TYPE);
    out.sized(signature.parameters);
    out.sized(signature.results);
  });

  const sections: [Section, ByteWriter][] = [
    [Section.type, types],
    [Section.import, plain(imports)],
    [Section.function, plain([...bodies.keys()].map(indexOf))],
    [Section.export, plain([[...name(main.name), ExternalKind.function, ...indexOf(main)]])],
    [Section.code, list([...bodies.values()], (out, body) => out.sized(body.link(indices)))],
  ];
  const module = new ByteWriter();
  module.append(MAGIC_AND_VERSION);
  for (const [id, { bytes }] of sections) {
    module.byte(id);
    module.sized(bytes);
  }
  return module.bytes;
}
