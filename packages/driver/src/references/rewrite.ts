// The driver loads no module with a sampler, and has no way to pass a reference as a kernel parameter. This rewrite
// gives each pair of image and sampler that an instruction uses a plain reference of its own, bound at the launch.

import { CudaModuleLoadException } from "@ptxkit/backend";
import {
  type CheckedFunction,
  type CheckedModule,
  type DeclarationNode,
  type ImageOperand,
  type Instruction,
  type InstructionNode,
  type ListNode,
  PTX_TYPES,
  type Register,
  type RegisterOperand,
  type Statement,
  type Variable,
} from "@ptxkit/parser";
import { editModule, instructionsOf, type Meanings, PREFIX, print, spelt, variablesOf } from "../editing.ts";
import { type Query, queryOf } from "./queries.ts";

/** Each source is a module's variable, or a parameter of `owner` that holds an image's handle. */
export interface Pairing {
  readonly reference: string;
  readonly type: "texref" | "surfref";
  readonly owner: CheckedFunction;
  readonly image: Variable;
  readonly sampler?: Variable;
  /** Each is read from a `.const` variable, which the host fills in. */
  readonly queries: Set<Query>;
}

export function answerName({ reference }: Pairing, query: Query): string {
  return `${reference}_${query}`;
}

const isOpaque = (type: string): boolean => PTX_TYPES[type as keyof typeof PTX_TYPES]?.kind === "opaque";

export function needsPairing(module: CheckedModule): boolean {
  return (
    module.target.texmodeIndependent ||
    variablesOf(module).some(({ type, members }) => type === "samplerref" || members) ||
    module.functions.some(({ parameters }) => parameters.some(({ type }) => isOpaque(type))) ||
    instructionsOf(module).some(queryOf)
  );
}

/** Follows a handle in a register back to its variable, through registers that are written only once. */
function createTracer(owner: CheckedFunction): (handle: RegisterOperand | Variable) => Variable | undefined {
  const writers = new Map<Register, Instruction | undefined>();
  for (const instruction of owner.body?.instructions ?? []) {
    const [result] = instruction.operands;
    if (result?.kind === "register")
      writers.set(result.register, writers.has(result.register) ? undefined : instruction);
  }
  return (handle) => {
    const seen = new Set<Register>();
    let from = handle;
    while (from.kind === "register" && !seen.has(from.register)) {
      seen.add(from.register);
      const writer = writers.get(from.register);
      const source = writer?.opcode === "mov" || writer?.opcode === "ld" ? writer.operands[1] : undefined;
      if (source?.kind === "register") from = source;
      else if (source?.kind === "symbol" && source.symbol.kind === "variable" && isOpaque(source.symbol.type))
        from = source.symbol;
      else if (source?.kind === "address" && source.base?.kind === "variable" && source.byteOffset === 0n) {
        return owner.isEntry && owner.parameters.includes(source.base) ? source.base : undefined;
      }
    }
    return from.kind === "variable" ? from : undefined;
  };
}

function untraceable({ file }: CheckedModule, { position }: Instruction): CudaModuleLoadException {
  const message =
    "the driver has no samplers, so on a GPU a texture and its sampler must each come straight from one variable or " +
    "kernel parameter";
  const errorLog = `${file}:${position.line}: ${message}`;
  const diagnostics = [{ severity: "error", kind: "driver", message, file, ...position } as const];
  return new CudaModuleLoadException("CUDA_ERROR_NOT_SUPPORTED", errorLog, { errorLog, diagnostics });
}

function findPairings(module: CheckedModule): Map<Instruction, Pairing> {
  const uses = new Map<Instruction, Pairing>();
  let count = 0;
  for (const owner of module.functions) {
    const trace = createTracer(owner);
    const known = new Map<Variable, Map<Variable | undefined, Pairing>>();
    for (const instruction of owner.body?.instructions ?? []) {
      const operand = instruction.operands.find((candidate): candidate is ImageOperand => candidate.kind === "image");
      if (!operand || !/^(tex|tld4|txq|su)/.test(instruction.opcode)) continue;
      const [image, sampler] = [trace(operand.image), operand.sampler && trace(operand.sampler)];
      if (operand.sampler && !(image && sampler)) throw untraceable(module, instruction);
      const query = queryOf(instruction);
      // Anything else is an object, which the driver understands.
      if (!image || !(sampler || query || isOpaque(image.type))) continue;
      const bySampler = known.get(image) ?? new Map<Variable | undefined, Pairing>();
      const type = instruction.opcode.startsWith("su") ? "surfref" : "texref";
      let pairing = bySampler.get(sampler);
      pairing ??= { reference: `${PREFIX}image${count++}`, type, owner, image, sampler, queries: new Set() };
      if (query) pairing.queries.add(query);
      known.set(image, bySampler.set(sampler, pairing));
      uses.set(instruction, pairing);
    }
  }
  return uses;
}

function rewriteUse(node: InstructionNode, instruction: Instruction, pairing: Pairing): string {
  const { reference, sampler } = pairing;
  const query = queryOf(instruction);
  if (query) {
    const operands = [node.operands[0], spelt(`[${answerName(pairing, query)}]`)];
    return print(node, { opcode: "ld", modifiers: ["const", "b32"], operands });
  }
  const operands = node.operands.map((operand, index) => {
    if (instruction.operands[index].kind !== "image") return operand;
    const brackets = operand as ListNode;
    return { ...brackets, elements: [spelt(reference), ...brackets.elements.slice(sampler ? 2 : 1)] };
  });
  return print(node, { operands });
}

/** The module's own references stay declared, since an instruction may take their address. */
function rewriteDeclaration(node: DeclarationNode): string | undefined {
  if (!node.qualifiers.some(({ name }) => isOpaque(name))) return undefined;
  if (node.qualifiers.some(({ name }) => name === "param")) return `.param .u64 ${node.declarators[0].name}`;
  const qualifiers = node.qualifiers.map((word) => (word.name === "samplerref" ? { ...word, name: "texref" } : word));
  const declarators = node.declarators.map((declarator) => ({ ...declarator, initializer: undefined }));
  return print(node, { qualifiers, declarators });
}

export function pairReferences(module: CheckedModule): { text: string; pairings: Pairing[] } {
  const uses = findPairings(module);
  const pairings = [...new Set(uses.values())];
  const declarations = pairings.flatMap((pairing) => [
    `.global .${pairing.type} ${pairing.reference}; `,
    ...Array.from(pairing.queries, (query) => `.const .b32 ${answerName(pairing, query)}; `),
  ]);

  function edit(statement: Statement, meanings: Meanings): string | undefined {
    if (statement.kind === "declaration") return rewriteDeclaration(statement);
    if (statement.kind === "instruction") {
      const instruction = meanings.instruction(statement);
      const pairing = uses.get(instruction);
      return pairing && rewriteUse(statement, instruction, pairing);
    }
    if (statement.kind !== "directive" || statement.name !== "target") return undefined;
    const values = statement.values.filter((value) => value.kind !== "name" || value.name !== "texmode_independent");
    return print(statement, { values });
  }
  return { text: editModule(module, edit, declarations.join("")), pairings };
}
