/** How the bits of a type are read. Packed and narrow floats (`f16x2`, `e4m3`) count as "float". */
export type TypeKind = "bits" | "unsigned" | "signed" | "float" | "predicate" | "opaque";

export interface TypeInfo {
  readonly kind: TypeKind;
  readonly bits: number;
}

const bits = (size: number): TypeInfo => ({ kind: "bits", bits: size });
const unsigned = (size: number): TypeInfo => ({ kind: "unsigned", bits: size });
const signed = (size: number): TypeInfo => ({ kind: "signed", bits: size });
const float = (size: number): TypeInfo => ({ kind: "float", bits: size });
const opaque: TypeInfo = { kind: "opaque", bits: 64 };

/** Every type that a declaration or an instruction can name (PTX ISA, "Types"). */
export const PTX_TYPES = {
  pred: { kind: "predicate", bits: 1 },
  b1: bits(1),
  b8: bits(8),
  b16: bits(16),
  b32: bits(32),
  b64: bits(64),
  b128: bits(128),
  b1024: bits(1024),
  u2: unsigned(2),
  u4: unsigned(4),
  u8: unsigned(8),
  u16: unsigned(16),
  u32: unsigned(32),
  u64: unsigned(64),
  u16x2: unsigned(32),
  s2: signed(2),
  s4: signed(4),
  s8: signed(8),
  s16: signed(16),
  s32: signed(32),
  s64: signed(64),
  s16x2: signed(32),
  f16: float(16),
  f16x2: float(32),
  bf16: float(16),
  bf16x2: float(32),
  tf32: float(32),
  f32: float(32),
  f32x2: float(64),
  f64: float(64),
  e4m3: float(8),
  e5m2: float(8),
  e4m3x2: float(16),
  e5m2x2: float(16),
  e4m3x4: float(32),
  e5m2x4: float(32),
  e2m1: float(4),
  e2m1x2: float(8),
  e2m1x4: float(16),
  e2m3: float(8),
  e2m3x2: float(16),
  e2m3x4: float(32),
  e3m2: float(8),
  e3m2x2: float(16),
  e3m2x4: float(32),
  ue4m3: float(8),
  ue8m0: float(8),
  ue8m0x2: float(16),
  s2f6x2: float(16),
  texref: opaque,
  samplerref: opaque,
  surfref: opaque,
} as const satisfies Record<string, TypeInfo>;

export type PtxType = keyof typeof PTX_TYPES;

export type StateSpace = "reg" | "global" | "const" | "shared" | "local" | "param" | "tex";

export function isPtxType(name: string): name is PtxType {
  return Object.hasOwn(PTX_TYPES, name);
}
