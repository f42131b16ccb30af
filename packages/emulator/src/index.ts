export { createEmulatorBackend } from "./backend.ts";
export { findUnsupported } from "./reports/gaps.ts";
