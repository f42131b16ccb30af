import { type DeviceModel, layoutParameters, type PlacedVariable, reachableFrom } from "@ptxkit/backend";
import {
  type CheckedFunction,
  type CheckedModule,
  type Instruction,
  type Operand,
  PTX_TYPES,
  type Register,
  type SpecialOperand,
  type SymbolOperand,
  type Variable,
} from "@ptxkit/parser";
import { FUNCTION_ADDRESS_STEP } from "../abi/index.ts";
import { layoutLocal, layoutShared, type SharedLayout, type WindowLayout } from "./windows.ts";

/** A module with its variables in place. */
export interface LoadedModule {
  readonly module: CheckedModule;
  readonly model: DeviceModel;
  /** The pointer to a `.global` or `.const` variable. */
  addressOf(variable: Variable): bigint;
}

export function functionAddress(module: CheckedModule, target: CheckedFunction): number {
  return (module.functions.indexOf(target) + 1) * FUNCTION_ADDRESS_STEP;
}

function instructionsOf(functions: readonly CheckedFunction[]): Instruction[] {
  return functions.flatMap(({ body }) => body?.instructions ?? []);
}

/** The addresses and special registers that functions use as values. */
function namedValues(functions: readonly CheckedFunction[]): (SymbolOperand | SpecialOperand)[] {
  const found: (SymbolOperand | SpecialOperand)[] = [];
  const visit = (operand: Operand): void => {
    if (operand.kind === "symbol" || operand.kind === "special") found.push(operand);
    if (operand.kind === "list") operand.elements.forEach(visit);
  };
  for (const { opcode, operands } of instructionsOf(functions)) {
    if (opcode === "call") visit(operands[2]);
    else operands.forEach(visit);
  }
  return found;
}

function callsIndirectly(functions: readonly CheckedFunction[]): boolean {
  return instructionsOf(functions).some(({ opcode, operands }) => opcode === "call" && operands[1].kind === "register");
}

/** The device functions that a pointer can name, whichever kernel made the pointer. */
function addressedFunctions(module: CheckedModule): CheckedFunction[] {
  const variables = [...module.variables, ...module.functions.flatMap(({ body }) => body?.variables ?? [])];
  const initialised = variables.flatMap(({ initializer }) => initializer?.addresses ?? []);
  const named = namedValues(module.functions).filter((operand) => operand.kind === "symbol");
  return [...initialised, ...named]
    .map(({ symbol }) => symbol)
    .filter((symbol) => symbol.kind === "function")
    .filter(({ isEntry, body }) => !isEntry && body !== undefined);
}

/** What the functions of one kernel have in common while they are lowered. */
export class KernelScope {
  readonly module: CheckedModule;
  readonly model: DeviceModel;
  /** The entry, then every device function with a body that it can reach. */
  readonly functions: readonly CheckedFunction[];
  /** Those among them that an indirect call may reach. */
  readonly addressed: readonly CheckedFunction[];
  readonly variables: readonly Variable[];
  readonly shared: SharedLayout;
  /** The entry's and the module's local variables. Those of device functions go on the stack above. */
  readonly local: WindowLayout<Variable | Register>;
  readonly parameters: readonly PlacedVariable[];
  readonly parameterOffsets: ReadonlyMap<Variable, number>;
  /** Whether a constant's address is ever cut to 32 bits, so that a longer one may have lost its tag. */
  readonly shortConstantPointers: boolean;
  /** Set by lowering: the kernel needs a pointer to its parameters. */
  addressesParameters = false;

  constructor(
    readonly loaded: LoadedModule,
    readonly entry: CheckedFunction,
  ) {
    this.module = loaded.module;
    this.model = loaded.model;
    const direct = reachableFrom(entry);
    this.addressed = callsIndirectly(direct.functions) ? addressedFunctions(this.module) : [];
    const { functions, variables } = this.addressed.length > 0 ? reachableFrom(entry, this.addressed) : direct;

    this.functions = functions.filter((found) => found === entry || (!found.isEntry && found.body !== undefined));
    this.variables = variables.toSorted(
      (a, b) => a.position.line - b.position.line || a.position.column - b.position.column,
    );
    const values = namedValues(this.functions);
    this.shared = layoutShared(
      this.variables.filter(({ space }) => space === "shared"),
      values.some((operand) => operand.kind === "special" && operand.name.startsWith("reserved_smem")),
    );

    const onStack = new Set(this.functions.slice(1).flatMap(({ body }) => body?.variables ?? []));
    const registers = new Set(this.functions.flatMap(({ body }) => body?.registers ?? []));
    this.local = layoutLocal(
      this.variables.filter((variable) => variable.space === "local" && !onStack.has(variable)),
      [...registers].filter(({ moduleScope }) => moduleScope),
    );

    this.parameters = layoutParameters(entry);
    this.parameterOffsets = new Map(this.parameters.map(({ variable, byteOffset }) => [variable, byteOffset]));
    this.shortConstantPointers = values.some(isShortConstant);
  }
}

function isShortConstant(operand: Operand): boolean {
  if (operand.kind !== "symbol" || operand.symbol.kind !== "variable") return false;
  return operand.symbol.space === "const" && PTX_TYPES[operand.type].bits < 64;
}
