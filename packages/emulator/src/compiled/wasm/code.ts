// Wasm code as a tree, in which locals, labels and functions are objects until it is encoded.

export enum ValueType {
  i32 = 0x7f,
  i64 = 0x7e,
  f32 = 0x7d,
  f64 = 0x7c,
  v128 = 0x7b,
}

export class Local {
  constructor(readonly type: ValueType) {}
}

/** Where a branch leads: the start of a loop, or the end of anything else. */
export class Label {}

/** A `block`, `loop` or `if`. Its head is the opcode and the result type. */
export class Structure {
  constructor(
    readonly head: readonly number[],
    readonly label: Label,
    readonly body: Code,
  ) {}
}

export interface Signature {
  readonly parameters: readonly ValueType[];
  readonly results: readonly ValueType[];
}

/** A function of the module in the making. Without a body, it is imported by its name. */
export class Callee {
  constructor(
    readonly name: string,
    readonly signature: Signature,
    /** The locals that stand for the parameters, and the code. */
    readonly define?: () => { parameters: readonly Local[]; body: Code },
  ) {}
}

/** A number is one byte. A function gives code that is settled late, when the module is encoded. */
export type Code = number | Local | Label | Callee | Structure | readonly Code[] | (() => Code);

export const END = 0x0b;

export function unsigned(value: number): number[] {
  const bytes: number[] = [];
  let rest = value >>> 0;
  for (; rest >= 0x80; rest >>>= 7) bytes.push((rest & 0x7f) | 0x80);
  bytes.push(rest);
  return bytes;
}

export function signed(value: number): number[] {
  const bytes: number[] = [];
  let rest = value | 0;
  for (; rest < -0x40 || rest >= 0x40; rest >>= 7) bytes.push((rest & 0x7f) | 0x80);
  bytes.push(rest & 0x7f);
  return bytes;
}

/** Hands out locals from a stock that is shared, so that a function has no more than its largest part needs. */
export class Locals {
  private taken = new Map<ValueType, number>();

  constructor(private readonly stock: Map<ValueType, Local[]>) {}

  take(type: ValueType): Local {
    const locals = this.stock.get(type) ?? [];
    this.stock.set(type, locals);
    const index = this.taken.get(type) ?? 0;
    this.taken.set(type, index + 1);
    locals[index] ??= new Local(type);
    return locals[index];
  }

  /** Runs `use`, and then takes back the locals that it took. */
  borrow<Result>(use: () => Result): Result {
    const before = new Map(this.taken);
    const result = use();
    this.taken = before;
    return result;
  }
}
