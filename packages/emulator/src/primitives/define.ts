// A primitive is one row in a table here and one function of the same name in assembly/primitives/<family>.ts.
// The build numbers the rows and writes the loops and the dispatch around those functions.

/** An operand of one word, of two, or a number that is fixed when the kernel is lowered. */
export type Width = "word" | "wide" | "immediate";

/** How undefined bytes of the sources reach the result. */
export type Undefinedness =
  /** Any undefined byte spoils the whole result. */
  | "mixes"
  /** Each byte of the result depends on the same byte of the sources. */
  | "bytewise"
  /** Bits only change places, so the same primitive moves their undefinedness. */
  | "moves"
  /** As "moves", but the last source says where they go. */
  | "shifts"
  | "and"
  | "or"
  | "selects"
  /** An undefined bit spoils the bits that a carry from it could change. */
  | "adds"
  | "subtracts"
  /** An undefined bit spoils all the bits above it. */
  | "multiplies"
  /** Two defined bits that differ settle the result. */
  | "equates";

interface Named {
  readonly name: string;
  readonly family: string;
}

/**
 * Computes each lane's result from that lane's sources, and does nothing else.
 *
 * A "lane" function takes and returns u32 or u64, and runs once for each active lane.
 * A "vector" function takes and returns v128, and may be given inactive lanes, so it must not trap. It gets four lanes
 * at a time, or two if anything is wide; words then lie in the low half, as for Wasm's own `extend_low` and `demote`.
 * An immediate is a u32 in both.
 */
export interface PureDefinition {
  readonly shape: "vector" | "lane";
  readonly sources: readonly Width[];
  readonly result: "word" | "wide";
  readonly undefinedness: Undefinedness;
  /** Unrolled inside the interpreter's loop: for short functions that most kernels use. */
  readonly hot: boolean;
}

/**
 * Works on a warp as a whole, as `(operation: Operation, mask: u32): Status`. Its destinations never share a plane
 * with its sources, and it writes only the lanes of its mask.
 *
 * A "query" has no effect but its result. A "collective" takes a member mask as its first source and runs once the
 * lanes named there have all reached one of its kind with the same immediates. "control" may park the path.
 */
export interface WarpDefinition {
  readonly shape: "query" | "effect" | "collective" | "control";
  /** Their names, in order. */
  readonly immediates: readonly string[];
}

export type PurePrimitive = PureDefinition & Named;
export type WarpPrimitive = WarpDefinition & Named;
export type Primitive = PurePrimitive | WarpPrimitive;

type Traits = Partial<Pick<PureDefinition, "undefinedness" | "hot">>;

export function vector(sources: readonly Width[], result: "word" | "wide", traits: Traits = {}): PureDefinition {
  return { shape: "vector", sources, result, undefinedness: "mixes", hot: false, ...traits };
}

export function lane(sources: readonly Width[], result: "word" | "wide", traits: Traits = {}): PureDefinition {
  return { ...vector(sources, result, traits), shape: "lane" };
}

export function warp(shape: WarpDefinition["shape"], ...immediates: string[]): WarpDefinition {
  return { shape, immediates };
}

export function defineFamily<Rows extends Record<string, PureDefinition | WarpDefinition>>(
  family: string,
  rows: Rows,
): { readonly [Name in keyof Rows]: Rows[Name] & Named } {
  const named = Object.entries(rows).map(([name, row]) => [name, { ...row, name, family }]);
  return Object.fromEntries(named);
}

export function isPure(primitive: Primitive): primitive is PurePrimitive {
  return primitive.shape === "vector" || primitive.shape === "lane";
}

/** Whether other paths or warps may run between this primitive and the next. */
export function maySwitch(primitive: Primitive): boolean {
  return primitive.shape === "collective" || primitive.shape === "control";
}
