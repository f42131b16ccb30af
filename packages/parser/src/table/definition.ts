// How the instruction table is written. docs/ptx-language.md describes the notation of a form.

/**
 * What some modifiers or operands need beyond their form, as in `{ ".rm .rp": "2.0 sm_20" }`. A key lists modifiers,
 * operand names, or "generic" for the absence of a state space; any one of them brings the gate.
 */
export type Gates = Readonly<Record<string, string>>;

/** The syntax, then its lowest version and target if the instruction's own will not do, then further gates. */
export type FormDefinition = string | readonly [syntax: string, since: string, gates?: Gates];

export interface InstructionDefinition {
  /** One sentence, for hover help. */
  readonly summary: string;
  /** The lowest version and target of the forms that state none; PTX 1.0 on any target if absent. */
  readonly since?: string;
  readonly gates?: Gates;
  /** A function where they are computed, so that importing the table costs nothing. */
  readonly forms: readonly FormDefinition[] | (() => readonly FormDefinition[]);
}

export interface Family {
  readonly title: string;
  /** By the manual's name for each instruction. A name may recur in another family, as `add` does. */
  readonly instructions: Readonly<Record<string, InstructionDefinition>>;
}
