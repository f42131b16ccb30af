import type { CheckedFunction, Operand, Variable } from "@ptxkit/parser";
import { memoize } from "./memoize.ts";

type PtxSymbol = CheckedFunction | Variable;

/** What a kernel can reach, itself included, in the order of first mention. */
export interface Reachable {
  readonly functions: readonly CheckedFunction[];
  /** Those that the functions declare, and those of the module that they name. */
  readonly variables: readonly Variable[];
}

function addSymbolsOf(operand: Operand, symbols: Set<PtxSymbol>): void {
  if (operand.kind === "symbol") symbols.add(operand.symbol);
  if (operand.kind === "list") for (const element of operand.elements) addSymbolsOf(element, symbols);
  if (operand.kind === "address" && operand.base?.kind === "variable") symbols.add(operand.base);
  if (operand.kind === "image" && operand.image.kind === "variable") symbols.add(operand.image);
  if (operand.kind === "image" && operand.sampler?.kind === "variable") symbols.add(operand.sampler);
}

/** Kept, because a thousand kernels may call one large function. */
const symbolsOf = memoize(({ body }: CheckedFunction): ReadonlySet<PtxSymbol> => {
  const symbols = new Set<PtxSymbol>(body?.variables);
  for (const instruction of body?.instructions ?? []) {
    for (const operand of instruction.operands) addSymbolsOf(operand, symbols);
  }
  return symbols;
});

/** Follows calls, addresses taken, and the initialisers of the variables met on the way. */
export function reachableFrom(kernel: CheckedFunction, alsoCalled: readonly CheckedFunction[] = []): Reachable {
  const symbols = new Set<PtxSymbol>([kernel, ...alsoCalled]);
  // A Set's iterator also visits what is added meanwhile.
  for (const symbol of symbols) {
    if (symbol.kind === "variable") {
      for (const address of symbol.initializer?.addresses ?? []) symbols.add(address.symbol);
      continue;
    }
    if (symbol.isEntry && symbol !== kernel) continue;
    for (const named of symbolsOf(symbol)) symbols.add(named);
  }
  return {
    functions: [...symbols].filter((symbol) => symbol.kind === "function"),
    variables: [...symbols].filter((symbol) => symbol.kind === "variable"),
  };
}
