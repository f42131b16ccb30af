// Says why a mnemonic fits no form, and what would.

import type { InstructionNode } from "../syntax/tree.ts";
import type { Form } from "../table/form.ts";
import { isRetired } from "../table/gate.ts";
import { allOpcodes, formsOfOpcode } from "../table/index.ts";
import { fitsSlots, type Match, type OperandRule } from "../table/match.ts";
import { isPtxType } from "../types.ts";
import type { Context } from "./context.ts";
import { didYouMean, listOf } from "./wording.ts";

const MOST_MODIFIERS = 24;
const MOST_LISTED = 14;

export function explainMnemonic(context: Context, { opcode, modifiers: tokens }: InstructionNode): string {
  if (!context.reporter.wantsHints) return `${opcode} has no such form`;
  const allForms = formsOfOpcode(opcode);
  if (allForms.length === 0) return `${opcode} is not an instruction${didYouMean(opcode, allOpcodes())}`;
  if (tokens.length > MOST_MODIFIERS) return `${opcode} has too many modifiers`;
  const spell = (parts: readonly string[]): string => [opcode, ...parts].join(".");
  const known = choicesOf(allForms);
  const stranger = tokens.find((token) => !known.has(token) && !isPtxType(token));
  if (stranger !== undefined) {
    const hint = didYouMean(stranger, known, ".");
    if (hint) return `${opcode} has no modifier .${stranger}${hint}`;
  }

  // Look for one edit that mends it, among the forms that this module may use if there is any.
  const near = allForms.filter((form) => strangersTo(form, tokens) <= 1);
  for (const forms of [near.filter((form) => context.allows(form.gate)), near]) {
    const fits = fitterOf(forms, tokens);
    const choices = [...choicesOf(forms)];
    const typesLast = [...tokens.filter((token) => !isPtxType(token)), ...tokens.filter(isPtxType)];
    const reordered = forms.map((form) => inSlotOrder(form, tokens)).find(fits);
    if (reordered) return `the order of these modifiers matters; did you mean ${spell(reordered)}?`;

    const additions = choices.filter(
      (choice) => fits([...tokens, choice]) || (!isPtxType(choice) && fits([choice, ...tokens])),
    );
    if (additions.length > 0) return `${spell(tokens)} is incomplete; it needs ${dotted(additions)}`;

    // A stray or wrong modifier is likelier than a wrong type.
    for (const token of new Set(stranger === undefined ? typesLast : [stranger])) {
      const index = tokens.lastIndexOf(token);
      const edited = (...replacement: string[]): string[] =>
        tokens.flatMap((it, at) => (at === index ? replacement : it));
      const fitsEdited = fitterOf(forms, edited());
      if (fitsEdited(edited())) return `${spell(edited())} does not take .${token}`;
      const others = choices.filter((choice) => isPtxType(choice) === isPtxType(token) && fitsEdited(edited(choice)));
      if (others.length > 0) return `${spell(tokens)} cannot have .${token}; in its place use ${dotted(others)}`;
    }
  }
  if (stranger !== undefined) return `${opcode} has no modifier .${stranger}`;
  const [nearest] = nearestForm(allForms, tokens).syntax.split(" ");
  return `${spell(tokens)} is no form of ${opcode}; the nearest is ${nearest}`;
}

/** Tests mnemonics of `kept` and at most one more modifier. Sifting the forms first matters, as `wgmma` has hundreds. */
function fitterOf(forms: readonly Form[], kept: readonly string[]): (parts: readonly string[]) => boolean {
  const requiredBy = ({ slots }: Form): number => slots.filter(({ optional }) => !optional).length;
  const candidates = forms.filter((form) => requiredBy(form) <= kept.length + 1 && strangersTo(form, kept) === 0);
  return (parts) => candidates.some((form) => fitsSlots(form, parts));
}

function choicesOf(forms: readonly Form[]): Set<string> {
  return new Set(forms.flatMap((form) => form.slots.flatMap((slot) => slot.choices)));
}

function dotted(choices: readonly string[]): string {
  const names = choices.map((choice) => `.${choice}`);
  return names.length > MOST_LISTED ? `one of ${names.slice(0, MOST_LISTED).join(", ")} and others` : listOf(names);
}

function inSlotOrder({ slots }: Form, tokens: readonly string[]): string[] {
  const placeOf = (token: string): number =>
    isPtxType(token) ? slots.length : slots.findIndex((slot) => slot.choices.includes(token));
  return [...tokens].sort((a, b) => placeOf(a) - placeOf(b));
}

function strangersTo({ slots }: Form, tokens: readonly string[]): number {
  return tokens.filter((token) => !slots.some((slot) => slot.choices.includes(token))).length;
}

function nearestForm(forms: readonly Form[], tokens: readonly string[]): Form {
  const counts = forms.map((form) => strangersTo(form, tokens));
  return forms[counts.indexOf(Math.min(...counts))];
}

export function explainOperandCount(node: InstructionNode, matches: readonly Match[]): string {
  const mnemonic = [node.opcode, ...node.modifiers].join(".");
  const counts = [...new Set(matches.map((match) => match.operands.length))].sort((a, b) => a - b);
  const takes = `${listOf(counts.map(String))} operand${counts.at(-1) === 1 ? "" : "s"}`;
  const usage = `${mnemonic} ${matches[0].operands.map(describeOperand).join(", ")}`.trimEnd();
  return `${mnemonic} takes ${takes}, not ${node.operands.length}: ${usage};`;
}

function describeOperand({ name, role, lengths }: OperandRule): string {
  if (role === "address" || role === "image") return `[${name}]`;
  return lengths ? `{${name}...}` : name;
}

/** Gives a retired form a hint of what took its place: the same mnemonic with one more modifier. */
export function withSuccessor(context: Context, match: Match, tokens: readonly string[]): Match {
  const { opcode, gate } = match.form;
  if (!isRetired(gate, context.header.version, context.header.architecture)) return match;
  const forms = formsOfOpcode(opcode).filter((form) => context.allows(form.gate));
  const added = [...choicesOf(forms)].find((choice) => forms.some((form) => fitsSlots(form, [choice, ...tokens])));
  if (added === undefined) return match;
  const [own, ...others] = match.needs;
  return { ...match, needs: [{ ...own, successor: [opcode, added, ...tokens].join(".") }, ...others] };
}
