export type * from "./backend.ts";
export * from "./device-models.ts";
export * from "./dim3.ts";
export * from "./error-codes.ts";
export * from "./errors.ts";
export * from "./layout.ts";
export * from "./occupancy.ts";
export * from "./options.ts";
export * from "./reachable.ts";
