import type { PtxOperand } from "./operands.ts";

type Having<Forms, Token> = Forms extends [infer Tokens] ? (Token extends Tokens ? Forms : never) : never;

/**
 * A mnemonic under way: a property adds a modifier or type, and a call ends the instruction. `Forms` has the words of
 * each form that the mnemonic can still become, so an editor offers only what fits.
 */
export type Mnemonic<Forms extends [string]> = ((...operands: PtxOperand[]) => void) & {
  readonly [Token in Forms[0]]: Mnemonic<Having<Forms, Token>>;
};

/** @internal */
export type Emit = (words: readonly string[], operands: readonly PtxOperand[]) => void;

/** @internal */
export function mnemonicChain(words: readonly string[], emit: Emit): unknown {
  return new Proxy(() => {}, {
    get: (_, word) => (typeof word === "string" ? mnemonicChain([...words, word], emit) : undefined),
    apply: (_, _receiver, operands) => emit(words, operands),
  });
}
