// The `ptxkit/builder` subpath. What is named here is promised to users.

import type { SpecialRegisters } from "./generated/instructions.ts";
import { specialRegisters } from "./operands.ts";

export { PtxContext, type PtxTarget, type PtxVersion } from "./context.ts";
export { PtxBuildError } from "./error.ts";
export type { EntryOptions, FuncOptions, ParameterOptions, PtxFunction } from "./function-builder.ts";
export type { PtxInstructions } from "./instruction-writer.ts";
export { PtxModule, type PtxModuleOptions } from "./module-builder.ts";
export type { PtxNamed, PtxOperand, PtxValue } from "./operands.ts";
export { at, generic, image, negated, not, offset, pair, part, sink } from "./operands.ts";
export type { PtxVariable, ShapeOptions, VariableOptions } from "./variables.ts";

/** The special registers: `sreg.tid.x` is `%tid.x`. */
export const sreg: SpecialRegisters = specialRegisters() as never;
