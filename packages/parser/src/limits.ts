/** What the parser and checker take at most. Each is far above what compilers emit; past one, the refusal is quick. */
export const PTX_LIMITS = {
  textLength: 64 * 2 ** 20,
  /** Comments count too. Memory follows this number, as a text can be all one-character tokens. */
  tokens: 2 ** 23,
  /** Blocks in blocks, and brackets in an expression or initialiser. */
  nesting: 200,
  operatorsPerExpression: 1000,
  /** Registers that one function uses. Declaring more, as `%r<2000000000>` does, costs nothing. */
  registersPerFunction: 2 ** 20,
  /** Labels that the `L<9>` patterns of a module's `.branchtargets` lists stand for. */
  branchTargets: 2 ** 20,
  variableBytes: 2 ** 36,
  /** Initialised bytes in the whole module. */
  initializerBytes: 2 ** 28,
  /** Errors reported for one file; likewise warnings. */
  diagnostics: 100,
} as const;
