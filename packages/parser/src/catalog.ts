// The instruction table as the coverage page, editors and tests see it.

import { type Form, formsOf } from "./table/form.ts";
import { FAMILIES, formsOfOpcode } from "./table/index.ts";
import { fitsSlots } from "./table/match.ts";
import { lowestHeader, sampleModule, samplesOf, spellingsOf } from "./table/samples.ts";
import { specialRegisterNamed } from "./table/special-registers.ts";
import { architectureNamed, formatVersion } from "./table/targets.ts";

export interface InstructionInfo {
  /** The manual's name, such as "cp.async". A name may recur in another family. */
  readonly name: string;
  readonly family: string;
  readonly summary: string;
  readonly forms: readonly FormInfo[];
}

export interface FormInfo {
  /** In the table's notation. */
  readonly syntax: string;
  /** The lowest `.version`, such as "2.0". Some modifiers need more. */
  readonly version: string;
  /** The lowest `.target`, or each of the families that have the form. */
  readonly targets: readonly string[];
  /** Legal uses: the plainest first, then enough to show every modifier, type and optional operand. */
  samples(): InstructionSample[];
}

export interface InstructionSample {
  readonly instruction: string;
  /** A module whose kernel `sample` has no parameters and begins with the instruction. Its registers are not set. */
  readonly ptx: string;
}

/** Samples are written for a generation that has doubles and generic addresses, unless their form is older. */
const USUAL_HEADER = { version: 31, target: architectureNamed("sm_20") };

export function listInstructions(): InstructionInfo[] {
  return FAMILIES.flatMap(({ title, instructions }) =>
    Object.entries(instructions).map(([name, definition]) => ({
      name,
      family: title,
      summary: definition.summary,
      forms: formsOf(name, definition).map(describeForm),
    })),
  );
}

function describeForm(form: Form): FormInfo {
  const { version, targets } = form.gate;
  const samples = (): InstructionSample[] =>
    spellingsOf(form)
      .flatMap((tokens) => samplesOf(form, tokens))
      .flatMap(({ instruction, gates }) => {
        const header = lowestHeader(gates, USUAL_HEADER) ?? lowestHeader(gates);
        return header ? { instruction, ptx: sampleModule([instruction], header) } : [];
      });
  return {
    syntax: form.syntax,
    version: formatVersion(version),
    targets: targets.length > 0 ? targets.map((target) => target.name) : ["sm_10"],
    samples,
  };
}

/** One sentence on a mnemonic such as `add.f32`, or on a special register such as `%tid.x`. */
export function summaryOf(word: string): string | undefined {
  const [first, ...tokens] = word.split(".");
  if (first.startsWith("%")) return specialRegisterNamed(first)?.summary;
  const forms = formsOfOpcode(first);
  const isNamed = (form: Form): boolean => `${word}.`.startsWith(`${form.name}.`);
  return (forms.find((form) => fitsSlots(form, tokens)) ?? forms.findLast(isNamed) ?? forms[0])?.summary;
}
