import { type DeviceModel, layoutParameters, memoize, type PlacedVariable, reachableFrom } from "@ptxkit/backend";
import {
  type CheckedFunction,
  type CheckedModule,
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

const indicesOf = memoize(({ functions }: CheckedModule) => new Map(functions.map((found, index) => [found, index])));

export function functionAddress(module: CheckedModule, target: CheckedFunction): number {
  return ((indicesOf(module).get(target) ?? -1) + 1) * FUNCTION_ADDRESS_STEP;
}

/** The addresses and special registers that a function uses as values. */
function namedValues({ body }: CheckedFunction): (SymbolOperand | SpecialOperand)[] {
  const found: (SymbolOperand | SpecialOperand)[] = [];
  const visit = (operand: Operand): void => {
    if (operand.kind === "symbol" || operand.kind === "special") found.push(operand);
    if (operand.kind === "list") operand.elements.forEach(visit);
  };
  for (const { opcode, operands } of body?.instructions ?? []) {
    if (opcode === "call") visit(operands[2]);
    else operands.forEach(visit);
  }
  return found;
}

/** What a function asks of any kernel that reaches it. */
const needsOf = memoize((source: CheckedFunction) => {
  const { instructions = [], registers = [] } = source.body ?? {};
  const values = namedValues(source);
  return {
    indirectCalls: instructions.some(({ opcode, operands }) => opcode === "call" && operands[1].kind === "register"),
    reservedShared: values.some((operand) => operand.kind === "special" && operand.name.startsWith("reserved_smem")),
    shortConstantPointers: values.some(isShortConstant),
    moduleRegisters: registers.filter(({ moduleScope }) => moduleScope),
  };
});

/** The device functions that a pointer can name, whichever kernel made the pointer. */
const addressedFunctions = memoize((module: CheckedModule): readonly CheckedFunction[] => {
  const variables = [...module.variables, ...module.functions.flatMap(({ body }) => body?.variables ?? [])];
  const initialised = variables.flatMap(({ initializer }) => initializer?.addresses ?? []);
  const named = module.functions.flatMap(namedValues).filter((operand) => operand.kind === "symbol");
  return [...initialised, ...named]
    .map(({ symbol }) => symbol)
    .filter((symbol) => symbol.kind === "function")
    .filter(({ isEntry, body }) => !isEntry && body !== undefined);
});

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
  /** What its functions so far count towards `MAX_EXPANSION`. */
  expansion = 0;

  constructor(
    readonly loaded: LoadedModule,
    readonly entry: CheckedFunction,
  ) {
    this.module = loaded.module;
    this.model = loaded.model;
    const direct = reachableFrom(entry);
    const callsIndirectly = direct.functions.some((found) => needsOf(found).indirectCalls);
    this.addressed = callsIndirectly ? addressedFunctions(this.module) : [];
    const { functions, variables } = this.addressed.length > 0 ? reachableFrom(entry, this.addressed) : direct;

    this.functions = functions.filter((found) => found === entry || (!found.isEntry && found.body !== undefined));
    this.variables = variables.toSorted(
      (a, b) => a.position.line - b.position.line || a.position.column - b.position.column,
    );
    const needs = this.functions.map(needsOf);
    this.shared = layoutShared(
      this.variables.filter(({ space }) => space === "shared"),
      needs.some(({ reservedShared }) => reservedShared),
    );

    const onStack = new Set(this.functions.slice(1).flatMap(({ body }) => body?.variables ?? []));
    this.local = layoutLocal(
      this.variables.filter((variable) => variable.space === "local" && !onStack.has(variable)),
      [...new Set(needs.flatMap(({ moduleRegisters }) => moduleRegisters))],
    );

    this.parameters = layoutParameters(entry);
    this.parameterOffsets = new Map(this.parameters.map(({ variable, byteOffset }) => [variable, byteOffset]));
    this.shortConstantPointers = needs.some(({ shortConstantPointers }) => shortConstantPointers);
  }
}

function isShortConstant(operand: Operand): boolean {
  if (operand.kind !== "symbol" || operand.symbol.kind !== "variable") return false;
  return operand.symbol.space === "const" && PTX_TYPES[operand.type].bits < 64;
}
