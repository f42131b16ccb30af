// Writes the switches that lead from an opcode to its primitive's function.

import { isPure, type Primitive, type PurePrimitive } from "../src/primitives/define.ts";
import { PRIMITIVES } from "../src/primitives/index.ts";
import { generateLaneLoop } from "./generate-lane-loop.ts";

const PARAMETERS = "operation: usize, frame: usize, pool: usize, mask: u32, redirect: usize";
const ARGUMENTS = "operation, frame, pool, mask, redirect";

const PURE = PRIMITIVES.filter(isPure);
const HOT = PURE.filter(({ hot }) => hot);
const COLD = PURE.filter(({ hot }) => !hot);
const WARP = PRIMITIVES.filter((primitive) => !isPure(primitive));
const COLLECTIVES = WARP.filter(({ shape }) => shape === "collective");

function lines<Row>(rows: readonly Row[], write: (row: Row) => string): string {
  return rows.map(write).join("\n");
}

function importOf({ name, family }: Primitive): string {
  return `import { ${name} } from "../assembly/primitives/${family}";`;
}

function hotCase(primitive: PurePrimitive): string {
  return `case Opcode.${primitive.name}: {\n${generateLaneLoop(primitive)}\nbreak;\n}`;
}

function coldFunction(primitive: PurePrimitive): string {
  return `export function ${primitive.name}Lanes(${PARAMETERS}): void {\n${generateLaneLoop(primitive)}\n}`;
}

function callCase({ name }: Primitive): string {
  return `case Opcode.${name}: return ${name}(operation, mask);`;
}

function warpCase(primitive: Primitive): string {
  if (primitive.shape !== "collective") return callCase(primitive);
  return `case Opcode.${primitive.name}: return meet(operation, mask);`;
}

export function generateDispatch(): string {
  return `import { Opcode, Operation, Status } from "./abi";
import { meet } from "../assembly/meeting";
import { planeAt } from "../assembly/operands";
${lines(PRIMITIVES, importOf)}

export const FIRST_PURE_OPCODE: u32 = ${WARP.length};

export function isCollective(opcode: u32): bool {
return ${COLLECTIVES.map(({ name }) => `opcode == Opcode.${name}`).join(" || ")};
}

/** Runs a pure operation. Its results go to the planes at redirect, unless that is 0. */
@inline export function compute(opcode: u32, ${PARAMETERS}): void {
switch (opcode) {
${lines(HOT, hotCase)}
default: computeCold(opcode, ${ARGUMENTS});
}
}

export function computeCold(opcode: u32, ${PARAMETERS}): void {
switch (opcode) {
${lines(COLD, ({ name }) => `case Opcode.${name}: ${name}Lanes(${ARGUMENTS}); break;`)}
default: unreachable();
}
}

${lines(COLD, coldFunction)}

export function perform(operation: Operation, mask: u32): Status {
switch (<u32>operation.opcode) {
${lines(WARP, warpCase)}
}
return unreachable();
}

export function performCollective(operation: Operation, mask: u32): Status {
switch (<u32>operation.opcode) {
${lines(COLLECTIVES, callCase)}
}
return unreachable();
}
`;
}

/**
 * Binaryen inlines a function that has one caller, unless it is exported. Kept apart, a primitive is compiled by the
 * engine only when a kernel uses it, and does not crowd the registers of the interpreter's loop.
 * The compiled engine copies the pure primitives out of the binary, by these names.
 */
export function generateExports(): string {
  const dispatchers = ["computeCold", "perform", ...COLD.map(({ name }) => `${name}Lanes`)];
  return `export * from "../assembly/index";
export { ${dispatchers.join(", ")} } from "./dispatch";
${lines(PRIMITIVES, (primitive) => importOf(primitive).replace("import", "export"))}
`;
}
