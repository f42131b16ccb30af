// Whether this engine and processor can do a fused multiply-add in one instruction.

import { enableRelaxedSimd } from "#v8-flags";
import { binaryOf } from "./binaries.ts";

let verdict: boolean | undefined;

function runProbe(): boolean {
  const binary = binaryOf("probe");
  if (!WebAssembly.validate(binary)) enableRelaxedSimd();
  if (!WebAssembly.validate(binary)) return false;
  const { maddFuses } = new WebAssembly.Instance(new WebAssembly.Module(binary)).exports;
  return (maddFuses as (step: number) => number)(1) !== 0;
}

export function hasFusedMultiplyAdd(): boolean {
  verdict ??= runProbe();
  return verdict;
}
