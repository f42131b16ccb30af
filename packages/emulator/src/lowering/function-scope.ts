import { type CheckedFunction, PTX_TYPES, type Register, type Variable } from "@ptxkit/parser";
import { LINK_WORDS } from "../abi/index.ts";
import { type VariableWord, wordCount } from "../ir/ir.ts";
import type { KernelScope } from "./kernel-scope.ts";

/** The words of one function while it is lowered. */
export class FunctionScope {
  readonly words: VariableWord[] = [];
  readonly registers = new Map<Register, VariableWord[]>();
  readonly parameters = new Map<Variable, VariableWord[]>();
  /** A device function's return address and its caller's frame. */
  readonly link: readonly VariableWord[];
  /** The addresses of the variables that the function puts on the stack. */
  readonly stackAddresses = new Map<Variable, VariableWord>();
  hasParametersOnStack = false;
  /** The top of the stack on entry, if the function moves it. */
  savedStackTop?: VariableWord;

  private carryWord?: VariableWord;

  constructor(
    readonly kernel: KernelScope,
    readonly source: CheckedFunction,
  ) {
    this.link = this.variables(source.isEntry ? 0 : LINK_WORDS);
  }

  get carry(): VariableWord {
    this.carryWord ??= this.variable();
    return this.carryWord;
  }

  variable(): VariableWord {
    return this.create(false);
  }

  temporary(): VariableWord {
    return this.create(true);
  }

  wordsOfRegister(register: Register): VariableWord[] {
    let words = this.registers.get(register);
    if (!words) {
      words = this.variables(register.vectorLength * wordCount(PTX_TYPES[register.type].bits));
      this.registers.set(register, words);
    }
    return words;
  }

  wordsOfElement(register: Register, element: number): VariableWord[] {
    const words = this.wordsOfRegister(register);
    if (register.vectorLength === 1) return words;
    const count = words.length / register.vectorLength;
    return words.slice(element * count, (element + 1) * count);
  }

  /** A `.param` variable of a call or a device function lives in words, unless its address is taken. */
  wordsOfParameter(variable: Variable): VariableWord[] {
    let words = this.parameters.get(variable);
    if (!words) {
      words = this.variables(wordCount(8 * variable.byteSize));
      this.parameters.set(variable, words);
    }
    return words;
  }

  private variables(count: number): VariableWord[] {
    return Array.from({ length: count }, () => this.variable());
  }

  private create(temporary: boolean): VariableWord {
    const word: VariableWord = { kind: "variable", id: this.words.length, temporary };
    this.words.push(word);
    return word;
  }
}
