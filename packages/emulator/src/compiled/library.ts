// The interpreter's own functions, for generated code to inline or to call. So each rule has one definition.

import { Callee, type Code, Label, Local, type Locals, unsigned, ValueType } from "./wasm/code.ts";
import { block, call, i32, i64, set, v128 } from "./wasm/instructions.ts";
import { BinaryReader, Opcode, type ReadFunction } from "./wasm/reader.ts";

/** A longer function is copied into the module once, and called. */
const MAX_INLINED_BYTES = 400;

const ZEROS = new Map<ValueType, Code>([
  [ValueType.i32, i32.const(0)],
  [ValueType.i64, i64.const(0)],
  [ValueType.v128, v128.const([0, 0, 0, 0])],
  [ValueType.f32, [Opcode.f32Const, new Array(4).fill(0)]],
  [ValueType.f64, [Opcode.f64Const, new Array(8).fill(0)]],
]);

interface Template extends ReadFunction {
  /** The locals that it assigns, and those of them that it may read while they still hold their first zero. */
  readonly assigned: ReadonlySet<number>;
  readonly cleared: readonly number[];
  readonly branches: boolean;
}

function templateOf(read: ReadFunction, parameterCount: number): Template {
  const assigned = new Set<number>();
  const seen = new Set<number>();
  const cleared: number[] = [];
  let branches = false;
  for (const token of read.tokens) {
    if (Array.isArray(token) || token.opcode === Opcode.call) continue;
    branches ||= token.opcode === Opcode.return;
    if (token.opcode === Opcode.return) continue;
    const { opcode, index, depth } = token;
    if (opcode !== Opcode.localGet) assigned.add(index);
    const isSetFirst = opcode !== Opcode.localGet && depth === 0;
    if (index >= parameterCount && !seen.has(index) && !isSetFirst) cleared.push(index);
    seen.add(index);
  }
  return { ...read, assigned, cleared, branches };
}

export class Library {
  private readonly reader: BinaryReader;
  private readonly templates = new Map<number, Template>();
  private readonly copies = new Map<number, Callee>();
  private readonly imports = new Map<string, Callee>();

  constructor(
    binary: Uint8Array,
    /** Whether this build of the interpreter relies on a relaxed multiply-add that fuses. */
    readonly fusesMultiplyAdd: boolean,
  ) {
    this.reader = new BinaryReader(binary);
  }

  /** Calls into the interpreter's instance, which knows the worker. */
  call(name: string, ...operands: Code[]): Code {
    const callee = this.imports.get(name) ?? new Callee(name, this.reader.signatureOf(this.indexOf(name)));
    this.imports.set(name, callee);
    return call(callee, ...operands);
  }

  /** Computes a pure function of the interpreter. Operands may be evaluated more than once. */
  compute(name: string, operands: readonly Code[], locals: Locals): Code {
    const index = this.indexOf(name);
    const template = this.template(index);
    if (template.byteLength > MAX_INLINED_BYTES) return call(this.copyOf(index), ...operands);

    return locals.borrow(() => {
      const { assigned, cleared } = template;
      const own = template.locals.map((type, at) =>
        at < operands.length && !assigned.has(at) ? [] : locals.take(type),
      );
      const setUp = [
        operands.map((operand, at) => (assigned.has(at) ? set(own[at] as Local, operand) : [])),
        cleared.map((at) => set(own[at] as Local, ZEROS.get(template.locals[at]) as Code)),
      ];
      const body = this.instantiate(template, (opcode, at) =>
        own[at] instanceof Local ? [opcode, own[at]] : operands[at],
      );
      const [result] = this.reader.signatureOf(index).results;
      return [setUp, template.branches ? block(new Label(), body, result) : body];
    });
  }

  /** The size of a pure function's own code, as a measure of its cost. */
  byteLengthOf(name: string): number {
    return this.template(this.indexOf(name)).byteLength;
  }

  private indexOf(name: string): number {
    const index = this.reader.exports.get(name);
    if (index === undefined) throw new Error(`the interpreter does not export ${name}`);
    return index;
  }

  private template(index: number): Template {
    const { reader, templates } = this;
    const template =
      templates.get(index) ?? templateOf(reader.read(index), reader.signatureOf(index).parameters.length);
    templates.set(index, template);
    return template;
  }

  private instantiate({ tokens }: Template, useLocal: (opcode: Opcode, index: number) => Code): Code {
    return tokens.map((token) => {
      if (Array.isArray(token)) return token;
      if (token.opcode === Opcode.call) return call(this.copyOf(token.index));
      if (token.opcode === Opcode.return) return [Opcode.branch, unsigned(token.depth)];
      return useLocal(token.opcode, token.index);
    });
  }

  private copyOf(index: number): Callee {
    const signature = this.reader.signatureOf(index);
    const define = (): { parameters: Local[]; body: Code } => {
      const template = this.template(index);
      const locals = template.locals.map((type) => new Local(type));
      const body = this.instantiate(template, (opcode, at) => [opcode, locals[at]]);
      return { parameters: locals.slice(0, signature.parameters.length), body };
    };
    const copy = this.copies.get(index) ?? new Callee(`copy${index}`, signature, define);
    this.copies.set(index, copy);
    return copy;
  }
}
