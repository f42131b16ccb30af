import type { CheckedFunction, Variable } from "@ptxkit/parser";

export function alignUp(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
}

export interface PlacedVariable {
  readonly variable: Variable;
  readonly byteOffset: number;
  readonly byteSize: number;
}

/** Places variables in order, each at its own alignment: the layout behind reported sizes and limits. */
export function packVariables(variables: Iterable<Variable>): PlacedVariable[] {
  let end = 0;
  return Array.from(variables, (variable) => {
    const byteOffset = alignUp(end, variable.alignment);
    end = byteOffset + variable.byteSize;
    return { variable, byteOffset, byteSize: variable.byteSize };
  });
}

/** Where the last item of a layout ends. */
export function layoutSize(layout: readonly { readonly byteOffset: number; readonly byteSize: number }[]): number {
  const last = layout.at(-1);
  return last ? last.byteOffset + last.byteSize : 0;
}

/** Where each of a kernel's parameters lies in the parameter bytes. */
export function layoutParameters(kernel: CheckedFunction): PlacedVariable[] {
  return packVariables(kernel.parameters.filter((parameter) => parameter.kind === "variable"));
}
