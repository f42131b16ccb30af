// Reads functions back out of the interpreter's binary. It knows only what the AssemblyScript compiler emits there.

import { END, type Signature, type ValueType } from "./code.ts";
import { SIMD_PREFIX } from "./instructions.ts";
import { ExternalKind, MAGIC_AND_VERSION, Section } from "./module.ts";

export enum Opcode {
  block = 0x02,
  loop = 0x03,
  if = 0x04,
  branch = 0x0c,
  branchIf = 0x0d,
  branchTable = 0x0e,
  return = 0x0f,
  call = 0x10,
  callIndirect = 0x11,
  typedSelect = 0x1c,
  localGet = 0x20,
  localSet = 0x21,
  localTee = 0x22,
  globalGet = 0x23,
  globalSet = 0x24,
  firstAccess = 0x28,
  lastAccess = 0x3e,
  memorySize = 0x3f,
  i32Const = 0x41,
  i64Const = 0x42,
  f32Const = 0x43,
  f64Const = 0x44,
  miscellaneous = 0xfc,
}

/** The last of the instructions with that prefix that have no immediates. */
const LAST_SATURATING_TRUNCATION = 7;

/** Instructions that can be copied as they are, or one that names a local or a function, or returns. */
export type Token = number[] | { readonly opcode: Opcode; readonly index: number; readonly depth: number };

export interface ReadFunction {
  /** The parameters come first. */
  readonly locals: readonly ValueType[];
  readonly tokens: readonly Token[];
  readonly byteLength: number;
}

class Cursor {
  constructor(
    readonly bytes: Uint8Array,
    public at: number,
  ) {}

  byte(): number {
    return this.bytes[this.at++];
  }

  /** Also skips a number that is signed, or too large to give. */
  number(): number {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = this.byte();
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
  }

  /** Bytes that follow their count. */
  sized(): Uint8Array {
    const length = this.number();
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }

  list<Item>(read: () => Item): Item[] {
    return Array.from({ length: this.number() }, read);
  }

  skipImmediates(opcode: number): void {
    if (opcode >= Opcode.firstAccess && opcode <= Opcode.lastAccess) this.skipNumbers(2);
    else if (opcode >= Opcode.block && opcode <= Opcode.if) this.number();
    else if (opcode === Opcode.branch || opcode === Opcode.branchIf) this.number();
    else if (opcode >= Opcode.memorySize && opcode <= Opcode.i64Const) this.number();
    else if (opcode === Opcode.branchTable) this.skipNumbers(this.number() + 1);
    else if (opcode === Opcode.typedSelect) this.sized();
    else if (opcode === Opcode.f32Const) this.at += 4;
    else if (opcode === Opcode.f64Const) this.at += 8;
    else if (opcode === SIMD_PREFIX) this.skipSimdImmediates(this.number());
    else if (opcode === Opcode.miscellaneous && this.number() > LAST_SATURATING_TRUNCATION) throw impure();
    else if (opcode === Opcode.callIndirect || opcode === Opcode.globalSet) throw impure();
  }

  private skipSimdImmediates(opcode: number): void {
    const accessesLane = opcode >= 84 && opcode <= 91;
    const accessesVector = opcode <= 11 || opcode === 92 || opcode === 93;
    const namesLane = opcode >= 21 && opcode <= 34;
    const isConstantOrShuffle = opcode === 12 || opcode === 13;
    if (accessesLane || accessesVector) this.skipNumbers(2);
    if (accessesLane || namesLane) this.at += 1;
    if (isConstantOrShuffle) this.at += 16;
  }

  private skipNumbers(count: number): void {
    for (let index = 0; index < count; index++) this.number();
  }
}

function impure(): Error {
  return new Error("a pure primitive uses the interpreter's state");
}

export class BinaryReader {
  /** The index of each function, by the name that it is exported under. */
  readonly exports = new Map<string, number>();
  private types: Signature[] = [];
  private readonly signatures: Signature[] = [];
  private bodies: Uint8Array[] = [];
  /** The instruction that gives each global's value; none for one that can change. */
  private globals: (number[] | undefined)[] = [];

  constructor(binary: Uint8Array) {
    const cursor = new Cursor(binary, MAGIC_AND_VERSION.length);
    while (cursor.at < binary.length) this.readSection(cursor.byte(), new Cursor(cursor.sized(), 0));
  }

  signatureOf(index: number): Signature {
    return this.signatures[index];
  }

  read(index: number): ReadFunction {
    const body = this.bodies[index - (this.signatures.length - this.bodies.length)];
    if (!body) throw impure();
    const cursor = new Cursor(body, 0);
    const declared = cursor.list(() => new Array<ValueType>(cursor.number()).fill(cursor.byte()));
    const locals = this.signatures[index].parameters.concat(...declared);
    return { locals, tokens: this.readTokens(cursor), byteLength: body.length };
  }

  private readTokens(cursor: Cursor): Token[] {
    let run: number[] = [];
    const tokens: Token[] = [run];
    for (let depth = 0; cursor.at < cursor.bytes.length - 1; ) {
      const start = cursor.at;
      const opcode = cursor.byte();
      const namesLocal = opcode >= Opcode.localGet && opcode <= Opcode.localTee;
      if (namesLocal || opcode === Opcode.call || opcode === Opcode.return) {
        run = [];
        tokens.push({ opcode, index: opcode === Opcode.return ? 0 : cursor.number(), depth }, run);
      } else if (opcode === Opcode.globalGet) {
        const value = this.globals[cursor.number()];
        if (!value) throw impure();
        run.push(...value);
      } else {
        if (opcode >= Opcode.block && opcode <= Opcode.if) depth++;
        if (opcode === END) depth--;
        cursor.skipImmediates(opcode);
        run.push(...cursor.bytes.subarray(start, cursor.at));
      }
    }
    return tokens;
  }

  private readSection(id: Section, cursor: Cursor): void {
    if (id === Section.type) this.types = cursor.list(() => readType(cursor));
    if (id === Section.import) cursor.list(() => this.readImport(cursor));
    if (id === Section.function) cursor.list(() => this.signatures.push(this.types[cursor.number()]));
    if (id === Section.global) this.globals = cursor.list(() => readGlobal(cursor));
    if (id === Section.export) cursor.list(() => this.readExport(cursor));
    if (id === Section.code) this.bodies = cursor.list(() => cursor.sized());
  }

  private readImport(cursor: Cursor): void {
    cursor.sized();
    cursor.sized();
    if (cursor.byte() === ExternalKind.function) {
      this.signatures.push(this.types[cursor.number()]);
      return;
    }
    // The memory: its flags, and its least and greatest size.
    for (let field = 0; field < 3; field++) cursor.number();
  }

  private readExport(cursor: Cursor): void {
    const name = String.fromCharCode(...cursor.sized());
    const kind = cursor.byte();
    const index = cursor.number();
    if (kind === ExternalKind.function) this.exports.set(name, index);
  }
}

function readType(cursor: Cursor): Signature {
  cursor.byte();
  return { parameters: [...cursor.sized()], results: [...cursor.sized()] };
}

function readGlobal(cursor: Cursor): number[] | undefined {
  cursor.byte();
  const mutable = cursor.byte() !== 0;
  const start = cursor.at;
  cursor.skipImmediates(cursor.byte());
  const value = [...cursor.bytes.subarray(start, cursor.at++)];
  return mutable ? undefined : value;
}
