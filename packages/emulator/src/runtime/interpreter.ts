// Loads the builds of the AssemblyScript interpreter.

import type { Access, ShuffleMode, Space, Status } from "../abi/index.ts";
import { withSharedMemory } from "../threads/shared-memory.ts";
import { type BinaryName, binaryOf } from "./binaries.ts";

/** The exports of assembly/index.ts. */
export interface Interpreter {
  attach(worker: number): void;
  startWorker(planes: number, entries: number, count: number): void;
  numberThreads(): void;
  startBlock(block: number): void;
  startFrames(run: number): void;
  shuffleSource(mode: ShuffleMode, lane: number, b: number, c: number): number;
  runBlock(block: number): Status;
  locate(space: Space, address: bigint, size: number, lane: number): number;
  widen(address: number, space: Space): bigint;
  staticBytes(): number;

  // Only in the observed build.
  attachMarks(marks: number): void;
  markMemory(start: number, byteLength: number, mark: number): void;
  copyMarks(to: number, from: number, byteLength: number): void;
  mbarrierAgent(operation: number, lane: number): number;
}

/** The imports of assembly/host.ts. */
export interface HostCalls {
  growStack(bytes: number): boolean;
  growLocalMemory(bytes: number): boolean;
  callSystem(operation: number, mask: number): boolean;
  tapAccess(operation: number, mask: number, space: Space, flats: number, size: number, access: Access): void;
}

export type Variant = Exclude<BinaryName, "probe">;

const modules = new Map<string, WebAssembly.Module>();

export function moduleOf(variant: Variant, sharesMemory = false): WebAssembly.Module {
  const key = `${variant} ${sharesMemory}`;
  const binary = (): Uint8Array<ArrayBuffer> =>
    sharesMemory ? withSharedMemory(binaryOf(variant)) : binaryOf(variant);
  const module = modules.get(key) ?? new WebAssembly.Module(binary());
  modules.set(key, module);
  return module;
}

export function instantiate(
  module: WebAssembly.Module,
  memory: WebAssembly.Memory,
  host: HostCalls,
  checker: WebAssembly.ModuleImports = {},
): Interpreter {
  const instance = new WebAssembly.Instance(module, { env: { memory }, host: { ...host }, checker });
  return instance.exports as unknown as Interpreter;
}
