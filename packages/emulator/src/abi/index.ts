// What TypeScript and AssemblyScript must agree on. The build turns every number, enum and layout exported here
// into generated/abi.ts for the interpreter.

export * from "./asynchrony.ts";
export * from "./checks.ts";
export * from "./compiled.ts";
export * from "./floats.ts";
export * from "./images.ts";
export * from "./matrix.ts";
export * from "./memory.ts";
export * from "./profile.ts";
export * from "./records.ts";
export * from "./scheduling.ts";
export * from "./warp.ts";
