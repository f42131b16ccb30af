// Instructions to compare on: the table's own, the same just below their gates, and mutants of them.

import type { Form } from "../../packages/parser/src/table/form.ts";
import { allOpcodes, formsOfOpcode } from "../../packages/parser/src/table/index.ts";
import {
  lowestHeader,
  type Sample,
  type SampleHeader,
  samplesOf,
  spellingsOf,
} from "../../packages/parser/src/table/samples.ts";
import { ARCHITECTURES, architectureNamed, PTX_VERSIONS } from "../../packages/parser/src/table/targets.ts";
import { isPtxType } from "../../packages/parser/src/types.ts";
import type { Random } from "../../tests/support/random-kernels/random.ts";
import { type Batch, PTXAS_VERSION } from "./verdicts.ts";

const MOST_IN_A_BATCH = 400;
const MODERN = { version: PTXAS_VERSION, target: architectureNamed("sm_100") };

const DECLARATIONS = `.reg .pred %q; .reg .b8 %b8; .reg .b16 %b16; .reg .b32 %b32; .reg .b64 %b64;
  .reg .u16 %u16; .reg .u32 %u32; .reg .s32 %s32; .reg .u64 %u64; .reg .f32 %f32; .reg .f64 %f64;
  .reg .v2 .b32 %v2; .reg .v4 .f32 %v4; .shared .u32 inShared[4]; .local .u32 inLocal; .global .u32 inGlobal`;
const OPERANDS = `%q !%q %b8 %b16 %b32 %b64 %u16 %u32 %s32 %u64 %f32 %f64 %v2 %v2.y %v4 %v4.x -%s32 %u32+4 _ 0 1 -1 33
  300 1.5 0f3F800000 0d3FF0000000000000 WARP_SZ %tid.x %laneid %clock64 inShared inGlobal inShared+4 next [%b64]
  [%b64+4] [%b32] [%f32] [inShared] [inShared+4] [inLocal] [inGlobal] [16] inShared[1] {%b32} {%b32,%b32}`.split(/\s+/);
const TYPES = "pred b8 b16 b32 b64 u8 u16 u32 u64 s8 s16 s32 s64 f16 f16x2 bf16 f32 f64".split(" ");
const MODIFIERS = `rn rz rm rni ftz sat relu approx full lo hi wide cc uni sync aligned volatile v2 v4
  global shared local const param`.split(/\s+/);

interface Placed {
  readonly instruction: string;
  readonly header?: SampleHeader;
}

export function batchesOf(placed: readonly Placed[], declarations?: string): Batch[] {
  const groups = new Map<string, { header: SampleHeader; instructions: Set<string> }>();
  for (const { instruction, header } of placed) {
    if (!header || header.version > PTXAS_VERSION) continue;
    // A kernel must keep to one .cta_group, and a module to one address size.
    const manner = [instruction.includes("cta_group::2"), /^cvta\S*u32/.test(instruction)];
    const key = [header.version, header.target.name, ...manner].join();
    const group = groups.get(key) ?? { header, instructions: new Set() };
    groups.set(key, group);
    group.instructions.add(instruction);
  }
  return [...groups.values()].flatMap(({ header, instructions: [...all] }) =>
    Array.from({ length: Math.ceil(all.length / MOST_IN_A_BATCH) }, (_, index) => ({
      header,
      declarations,
      instructions: all.slice(index * MOST_IN_A_BATCH, (index + 1) * MOST_IN_A_BATCH),
    })),
  );
}

export function inModernModule({ instruction, gates }: Sample): Placed {
  return { instruction, header: lowestHeader(gates, MODERN) ?? lowestHeader(gates) };
}

const allForms = (): Form[] => [...allOpcodes()].flatMap(formsOfOpcode);

export function allSamples(): Sample[] {
  return allForms().flatMap((form) => spellingsOf(form).flatMap((tokens) => samplesOf(form, tokens)));
}

/** `count` samples of each opcode, so that one with a thousand forms weighs no more than `add`. */
function drawSamples(count: number, random: Random): (Sample & { form: Form; tokens: string[] })[] {
  return [...allOpcodes()].flatMap((opcode) =>
    Array.from({ length: count }, () => {
      const form = random.pick(formsOfOpcode(opcode));
      const tokens = random.pick(spellingsOf(form));
      return { ...random.pick(samplesOf(form, tokens)), form, tokens };
    }),
  );
}

/** Half of the mutants go into the oldest module that takes their sample. */
function headerFor(sample: Sample, random: Random): SampleHeader | undefined {
  return random.chance(0.5) ? lowestHeader(sample.gates) : inModernModule(sample).header;
}

function forms(): Batch[] {
  return batchesOf(allSamples().map(inModernModule));
}

/** Each sample under its lowest header, with the version before it, and with the target before it. */
function gates(): Batch[] {
  const around = ({ instruction, gates }: Sample): Placed[] => {
    const lowest = lowestHeader(gates);
    if (!lowest) return [];
    const version = PTX_VERSIONS.findLast((it) => it < lowest.version && it >= lowest.target.version);
    const target = ARCHITECTURES.findLast((it) => it.sm < lowest.target.sm && it.version <= lowest.version);
    const headers = [lowest, version && { ...lowest, version }, target && { ...lowest, target }];
    return headers.map((header) => ({ instruction, header: header || undefined }));
  };
  return batchesOf(allSamples().flatMap(around));
}

function mutateTokens(tokens: readonly string[], opcode: string, random: Random): string[] {
  const own = random.pick(formsOfOpcode(opcode)).slots.flatMap((slot) => slot.choices);
  const stranger = random.pick(own.length > 0 && random.chance(0.5) ? own : MODIFIERS);
  const at = random.below(tokens.length);
  return random.pick([
    () => tokens.toSpliced(at, 1),
    () => tokens.toSpliced(random.below(tokens.length + 1), 0, stranger),
    () => tokens.toSpliced(at, 1, isPtxType(tokens[at] ?? "") ? random.pick(TYPES) : stranger),
    () => tokens.toSpliced(at, 1).toSpliced(random.below(tokens.length), 0, tokens[at] ?? stranger),
  ])();
}

function mnemonics(random: Random): Batch[] {
  const mutants = drawSamples(400, random).map((sample): Placed => {
    const { form, instruction } = sample;
    const tokens = mutateTokens(sample.tokens, form.opcode, random);
    const keepsTypes = tokens.filter(isPtxType).length === sample.tokens.filter(isPtxType).length;
    // Registers of the mutant's own sizes leave the mnemonic as the only fault.
    const mutant =
      keepsTypes && !form.syntax.includes(":wide")
        ? samplesOf(form, tokens)[0].instruction
        : instruction.replace(/\S+/, [form.opcode, ...tokens].join("."));
    return { instruction: mutant, header: headerFor(sample, random) };
  });
  return batchesOf(mutants.filter(({ instruction }) => !/%b[124]_/.test(instruction)));
}

function operands(random: Random): Batch[] {
  const mutants = drawSamples(200, random).map((sample): Placed => {
    const [mnemonic, ...list] = sample.instruction.split(/,? (?![^[{]*[\]}])/);
    const at = random.below(list.length);
    const other = random.pick(OPERANDS);
    const mutant = random.chance(0.9) ? list.toSpliced(at, 1, other) : list.toSpliced(at, 1);
    return { instruction: `${mnemonic} ${mutant.join(", ")}`, header: headerFor(sample, random) };
  });
  return batchesOf(mutants, DECLARATIONS);
}

export const INSTRUCTION_SUITES: Record<string, (random: Random) => Batch[]> = { forms, gates, mnemonics, operands };
