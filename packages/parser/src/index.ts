export type * from "./checked.ts";
export type * from "./diagnostic.ts";
export * from "./types.ts";
