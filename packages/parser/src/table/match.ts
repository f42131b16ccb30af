import { isPtxType, PTX_TYPES, type PtxType, type StateSpace } from "../types.ts";
import { type Form, type OperandPattern, type Slot, seriesOf } from "./form.ts";
import { type Gate, gate } from "./gate.ts";

/** An operand pattern with everything that the mnemonic decides filled in. */
export interface OperandRule extends Omit<OperandPattern, "type" | "lengths" | "coordinates"> {
  readonly type: PtxType;
  /** Absent for a scalar. */
  readonly lengths?: readonly number[];
  /** True where `.v2` or `.v4` would make a vector. A scalar may then be written `{a}`, as Triton does. */
  readonly mayBrace: boolean;
  /** Of an address; absent when it is generic. "tensor" is tensor memory, or a tensor map. */
  readonly space?: StateSpace | "tensor";
  readonly coordinates?: OperandRule;
}

export interface Need {
  /** What brings the gate, such as "atom.shared". */
  readonly subject: string;
  readonly gate: Gate;
  /** What to write in place of a retired feature. */
  readonly successor?: string;
}

/** A form as one mnemonic spells it, with one list of operands. */
export interface Match {
  readonly form: Form;
  readonly modifiers: readonly string[];
  readonly types: readonly PtxType[];
  readonly operands: readonly OperandRule[];
  readonly needs: readonly Need[];
}

/** Words of an instruction's name that ptxas reads as modifiers, so that they may stand anywhere. */
const MOVABLE_NAME_WORDS = new Set(["cc", "sync", "global", "nc", "sp"]);
/** Modifiers that ptxas reads as part of the name. */
const FIXED_MODIFIERS = new Set(
  `mul.lo mul.hi mul.wide mad.lo mad.hi mad.wide madc.lo madc.hi mul24.lo mul24.hi mad24.lo mad24.hi dp2a.lo dp2a.hi
  div.full shf.l shf.r cvta.to createpolicy.range createpolicy.fractional createpolicy.cvt cp.read
  tex.base tex.level tex.grad txq.level suld.b sust.b sust.p sured.b sured.p
  bar.cta bar.arrive bar.red barrier.cta barrier.arrive barrier.wait barrier.red membar.proxy fence.proxy
  mbarrier.expect_tx mbarrier.parity clusterlaunchcontrol.async setmaxnreg.inc setmaxnreg.dec
  wmma.a wmma.b wmma.c wmma.d tcgen05.red tcgen05.ws tcgen05.wait::ld tcgen05.wait::st`.split(/\s+/),
);

function isFixed({ name, opcode }: Form, token: string): boolean {
  if (FIXED_MODIFIERS.has(`${opcode}.${token}`)) return true;
  return !MOVABLE_NAME_WORDS.has(token) && `${name}.`.includes(`.${token}.`);
}

/** Modifiers go in any order, each to the first free slot that takes it, but nothing comes before a fixed word. */
export function fitsSlots(form: Form, tokens: readonly string[]): boolean {
  const { slots } = form;
  if (tokens.length > slots.length) return false;
  const filled = slots.map(() => false);
  for (const token of tokens) {
    const series = seriesOf(token);
    const takes = (slot: Slot): boolean => (series ? slot.series === series : slot.choices.includes(token));
    const index = slots.findIndex((slot, at) => !filled[at] && takes(slot));
    if (index < 0 || !slots[index].choices.includes(token)) return false;
    if (filled.includes(true, index) && isFixed(form, token)) return false;
    filled[index] = true;
  }
  return slots.every((slot, index) => filled[index] || slot.optional);
}

/** The matches of a form whose slots the tokens fit. */
export function matchesOf(form: Form, tokens: readonly string[]): Match[] {
  const types = tokens.filter(isPtxType);
  const modifiers = tokens.filter((token) => !isPtxType(token));
  const spaces = modifiers.filter((modifier) => seriesOf(modifier) === "space").map((space) => space.split("::")[0]);
  return form.operandLists().map((list) => {
    const unclaimed = [...spaces];
    const present = list.filter(({ onlyWith }) => onlyWith === undefined || modifiers.includes(onlyWith));
    const operands = present.map((pattern) => ruleFor(pattern, { types, modifiers, unclaimed }));
    const features = new Set([...tokens.map((token) => `.${token}`), ...operands.map((operand) => operand.name)]);
    if (spaces.length === 0) features.add("generic");
    return { form, modifiers, types, operands, needs: needsOf(form, tokens, features) };
  });
}

interface Spelling {
  readonly types: readonly PtxType[];
  readonly modifiers: readonly string[];
  /** State spaces go to the addresses in order. */
  readonly unclaimed: string[];
}

function ruleFor(pattern: OperandPattern, spelling: Spelling): OperandRule {
  const { role, type, lengths, coordinates } = pattern;
  let space: string | undefined;
  if (role === "address" || type === "tensormap") {
    const named = type === "" || type === "tensormap" ? spelling.unclaimed.shift() : type;
    space = type === "tensormap" ? "tensor" : named;
  }
  return {
    ...pattern,
    type: typeOf(type, spelling.types),
    lengths: typeof lengths === "string" ? lengthFrom(lengths, spelling.modifiers) : lengths,
    mayBrace: lengths === "v",
    space: space as OperandRule["space"],
    coordinates: coordinates && ruleFor(coordinates, spelling),
  };
}

function typeOf(text: string, types: readonly PtxType[]): PtxType {
  if (isPtxType(text)) return text;
  if (text === "wide") return `${types[0][0]}${PTX_TYPES[types[0]].bits * 2}` as PtxType;
  return types[Number(text) - 1] ?? "b64";
}

function lengthFrom(letter: string, modifiers: readonly string[]): number[] | undefined {
  const modifier = modifiers.find((name) => name[0] === letter && /^.\d+$/.test(name));
  return modifier === undefined ? undefined : [Number(modifier.slice(1))];
}

function needsOf(form: Form, tokens: readonly string[], features: ReadonlySet<string>): Need[] {
  const needs: Need[] = [{ subject: [form.opcode, ...tokens].join("."), gate: form.gate }];
  for (const [key, text] of form.gates.flatMap((gates) => Object.entries(gates))) {
    const feature = key.split(" ").find((alternative) => alternative.split("+").every((part) => features.has(part)));
    if (feature !== undefined) needs.push({ subject: describe(form.name, feature), gate: gate(text) });
  }
  return needs;
}

function describe(name: string, feature: string): string {
  if (feature === "generic") return `${name} without a state space`;
  return feature.startsWith(".") ? name + feature.replaceAll("+", "") : `${name} with a ${feature} operand`;
}
