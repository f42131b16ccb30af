// The checked module: PTX with names resolved, constants folded and every instruction matched to a form.
// Declarations are compared by identity, so two that share a name in different scopes are two objects.

import type { Diagnostic, Dim3, Position, SourcePosition } from "./diagnostic.ts";
import type { PtxType, StateSpace } from "./types.ts";

export interface CheckedModule {
  readonly file: string;
  readonly text: string;
  /** `.version` as major * 10 + minor: 1.4 is 14. */
  readonly version: number;
  readonly target: ModuleTarget;
  /** From `.address_size`, or inferred from use where there is none. */
  readonly addressSize: 32 | 64;
  /** Module-scope variables, in order. */
  readonly variables: readonly Variable[];
  /** Kernels and device functions, with a prototype and its definition merged into one. */
  readonly functions: readonly CheckedFunction[];
}

export interface ModuleTarget {
  /** Such as "sm_90a"; `compute_10` reads as "sm_10". */
  readonly name: string;
  /** Such as 90. */
  readonly sm: number;
  readonly mapF64ToF32: boolean;
  readonly texmodeIndependent: boolean;
  readonly debug: boolean;
}

export type Linkage = "internal" | "visible" | "extern" | "weak" | "common";

export interface Register {
  readonly kind: "register";
  readonly name: string;
  readonly type: PtxType;
  /** 1 for a scalar. */
  readonly vectorLength: number;
  readonly moduleScope: boolean;
}

export interface Variable {
  readonly kind: "variable";
  readonly name: string;
  readonly space: Exclude<StateSpace, "reg">;
  readonly type: PtxType;
  readonly vectorLength: number;
  /** Empty for a scalar. An unsized `.extern` array has a first dimension of 0. */
  readonly dimensions: readonly number[];
  readonly byteSize: number;
  readonly alignment: number;
  readonly linkage: Linkage;
  /** The n of `.const[n]`. */
  readonly bank?: number;
  /** The `.ptr` attribute of a kernel parameter. */
  readonly pointer?: { readonly space?: StateSpace; readonly alignment?: number };
  readonly initializer?: Initializer;
  /** The initialiser of a `.texref`, `.samplerref` or `.surfref`, such as `filter_mode = nearest`. */
  readonly members?: ReadonlyMap<string, string | number>;
  readonly position: Position;
}

export interface Initializer {
  /** May be shorter than the variable; the rest is zero. */
  readonly bytes: Uint8Array;
  readonly addresses: readonly AddressInitializer[];
}

/** An address that the loader writes into a variable. */
export interface AddressInitializer {
  readonly byteOffset: number;
  readonly byteSize: number;
  readonly symbol: Variable | CheckedFunction;
  readonly addend: number;
  /** True for `generic(name)`, and for a bare name in the versions where that means the same. */
  readonly generic: boolean;
  /** Low bits dropped by the `mask()` operator: 8 for `0xff00(name)`. */
  readonly shift: number;
}

export type Parameter = Register | Variable;

export interface TuningDirectives {
  readonly maxnreg?: number;
  readonly maxntid?: Dim3;
  readonly reqntid?: Dim3;
  readonly minnctapersm?: number;
  readonly maxnctapersm?: number;
  readonly reqnctapercluster?: Dim3;
  readonly explicitcluster?: boolean;
  readonly maxclusterrank?: number;
}

export interface CheckedFunction {
  readonly kind: "function";
  readonly name: string;
  readonly isEntry: boolean;
  readonly linkage: Linkage;
  /** For a kernel always `.param` variables, also where PTX 1.3 and older declare them in the body. */
  readonly parameters: readonly Parameter[];
  readonly results: readonly Parameter[];
  readonly tuning: TuningDirectives;
  /** Absent when the function is only declared. Calls of an `.alias` resolve to the function that it names. */
  readonly body?: FunctionBody;
  readonly position: Position;
}

export interface FunctionBody {
  /** Nested blocks are flattened. */
  readonly instructions: readonly Instruction[];
  /** Variables declared in the body at any depth, the `.param` variables of calls included. */
  readonly variables: readonly Variable[];
  /** The registers in use: `%r<2000000000>` declares a pattern, not two billion objects. */
  readonly registers: readonly Register[];
  readonly labels: readonly Label[];
}

export interface Label {
  readonly name: string;
  /** Index of the instruction that follows; the body's length for a label at its end. */
  readonly index: number;
}

export interface Instruction {
  /** The first token: "cp" for `cp.async.ca.shared.global`. */
  readonly opcode: string;
  /** The manual's name for it: "cp.async". */
  readonly name: string;
  /** Every later token that is no type, as written and without dots: "async", "ca", "shared::cta", "v4". */
  readonly modifiers: readonly string[];
  /** The type tokens, as written: destination then source for `cvt`. */
  readonly types: readonly PtxType[];
  readonly guard?: RegisterOperand;
  /** As written. A `call` always has three: its results (a list), its callee, and its arguments (a list). */
  readonly operands: readonly Operand[];
  readonly position: Position;
  readonly source?: SourcePosition;
}

export type Operand =
  | RegisterOperand
  | ImmediateOperand
  | SpecialOperand
  | SymbolOperand
  | AddressOperand
  | ImageOperand
  | ListOperand
  | PairOperand
  | SinkOperand
  | LabelOperand;

export interface RegisterOperand {
  readonly kind: "register";
  readonly register: Register;
  /** The type that the instruction reads or writes here. In `ld`, `st` and `cvt` the register may be wider. */
  readonly type: PtxType;
  /** Which element of a vector register. A whole vector register arrives as a list of its elements. */
  readonly element: number;
  /** `!p`, or the `-a` of `vmad`. */
  readonly negated: boolean;
  /** The constant of `b+4`. */
  readonly addend?: bigint;
  /** The selector of a video instruction, without its dot: "b0", "h10", "b3210". */
  readonly selector?: string;
}

export interface ImmediateOperand {
  readonly kind: "immediate";
  readonly type: PtxType;
  /** The constant's bits, converted to `type` and unsigned. A predicate is 0n or 1n. */
  readonly bits: bigint;
}

export interface SpecialOperand {
  readonly kind: "special";
  /** Without the sign or the component: "tid", "lanemask_lt", "envreg3". A whole `%tid` arrives as a list. */
  readonly name: string;
  /** 0 to 3 for `.x` to `.w`; 0 for a scalar. */
  readonly element: number;
  readonly type: PtxType;
}

/** The address of a variable or function as a value, or the callee of a direct call. */
export interface SymbolOperand {
  readonly kind: "symbol";
  readonly symbol: Variable | CheckedFunction;
  readonly byteOffset: number;
  readonly type: PtxType;
}

/** `[base+offset]` or `array[index]`. As the source of `mov`, `array[register]` gives the address itself. */
export interface AddressOperand {
  readonly kind: "address";
  /** A register base has its own declared type as `type`. Absent for an absolute address. */
  readonly base?: RegisterOperand | Variable;
  /** The register of `array[i+1]`, which counts elements of `scale` bytes. */
  readonly index?: { readonly register: RegisterOperand; readonly scale: number };
  readonly byteOffset: bigint;
}

/** `[image, sampler, {coordinates}]` of a texture, surface or tensor instruction, and the `[image]` of a query. */
export interface ImageOperand {
  readonly kind: "image";
  readonly image: RegisterOperand | Variable;
  readonly sampler?: RegisterOperand | Variable;
  readonly coordinates: readonly Operand[];
}

/** `{a, b}`, a whole vector register, or a call's `(a, b)`, where a `.param` variable is a symbol. */
export interface ListOperand {
  readonly kind: "list";
  readonly elements: readonly Operand[];
}

/** `d|p`. */
export interface PairOperand {
  readonly kind: "pair";
  readonly first: Operand;
  readonly second: Operand;
}

/** `_`. */
export interface SinkOperand {
  readonly kind: "sink";
  readonly type: PtxType;
}

/** The target of `bra`, or the `.branchtargets` list of `brx.idx`. */
export interface LabelOperand {
  readonly kind: "labels";
  readonly labels: readonly Label[];
}

export interface CheckResult {
  /** Absent when a diagnostic is an error. */
  readonly module?: CheckedModule;
  readonly diagnostics: readonly Diagnostic[];
}
