import { type BackendKernel, layoutParameters } from "@ptxkit/backend";
import { type CheckedFunction, PTX_TYPES, type Variable } from "@ptxkit/parser";
import { ELEMENT_TYPES, type ElementType, isElementType } from "../values/element-types.ts";
import { settleUses, type Use } from "./untyped-use.ts";

export interface KernelParameter {
  /** `param_0` and so on where only a binary was loaded. */
  readonly name: string;
  /** As declared, without the dot: "u32", "b8[24]", "v4.f32". */
  readonly type: string;
  readonly byteOffset: number;
  readonly byteSize: number;
  readonly alignment: number;
}

/** How a bare number is stored: as any integer, as a float type, or not at all. */
export type NumberRule = "integer" | ElementType | "untyped" | "aggregate";

export interface ParameterSlot extends KernelParameter {
  /** What messages call it: "argument 2 (y)". */
  readonly label: string;
  readonly numberRule: NumberRule;
}

function isScalar(variable: Variable): boolean {
  return variable.dimensions.length === 0 && variable.vectorLength === 1;
}

function isUntyped(variable: Variable): boolean {
  return isScalar(variable) && PTX_TYPES[variable.type].kind === "bits";
}

function ruleOfUse(use: Use | undefined, byteSize: number): NumberRule {
  if (use === "integer") return use;
  return isElementType(use) && ELEMENT_TYPES[use].byteSize === byteSize ? use : "untyped";
}

function numberRuleOf(variable: Variable, settled: ReadonlyMap<Variable, Use> | undefined): NumberRule {
  const { type, byteSize } = variable;
  if (!isScalar(variable) || byteSize > 8) return "aggregate";
  // No float is one byte wide.
  if (isUntyped(variable) && byteSize > 1 && !variable.pointer) return ruleOfUse(settled?.get(variable), byteSize);
  if (PTX_TYPES[type].kind !== "float") return "integer";
  return isElementType(type) ? type : "aggregate";
}

function declaredType({ type, vectorLength, dimensions }: Variable): string {
  const vector = vectorLength > 1 ? `v${vectorLength}.` : "";
  return vector + type + dimensions.map((extent) => `[${extent}]`).join("");
}

/** Compilers name parameters after the mangled kernel, which tells a reader nothing. */
function labelOf(index: number, name: string): string {
  return /(^|_)param_\d+$/.test(name) ? `argument ${index}` : `argument ${index} (${name})`;
}

export function slotsOfDeclaration(kernel: CheckedFunction): ParameterSlot[] {
  const layout = layoutParameters(kernel);
  const untyped = layout.map(({ variable }) => variable).filter(isUntyped);
  const settled = untyped.length > 0 ? settleUses(kernel, untyped) : undefined;
  return layout.map(({ variable, byteOffset, byteSize }, index) => ({
    name: variable.name,
    type: declaredType(variable),
    byteOffset,
    byteSize,
    alignment: variable.alignment,
    label: labelOf(index, variable.name),
    numberRule: numberRuleOf(variable, settled),
  }));
}

/** A binary tells only where its parameters lie. */
export function slotsOfBinary(kernel: BackendKernel): ParameterSlot[] {
  return kernel.parameterLayout.map(({ byteOffset, byteSize }, index) => {
    const isWord = [1, 2, 4, 8].includes(byteSize);
    const name = `param_${index}`;
    return {
      name,
      type: isWord ? `b${8 * byteSize}` : `b8[${byteSize}]`,
      byteOffset,
      byteSize,
      alignment: isWord ? byteSize : 1,
      label: labelOf(index, name),
      numberRule: isWord ? "untyped" : "aggregate",
    };
  });
}
