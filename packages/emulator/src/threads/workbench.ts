import type { CompiledKernel } from "../compiled/compile.ts";
import { type Interpreter, instantiate } from "../runtime/interpreter.ts";
import { growLocalMemory, growStack } from "../runtime/stacks.ts";
import type { Equipment } from "./messages.ts";
import type { Share } from "./share.ts";

function neverCalled(): never {
  throw new Error("a kernel that needs the launching thread was sent to a worker");
}

/** A worker's instance of some equipment. Launches of the same kernel take turns at it. */
export class Workbench {
  readonly memory: WebAssembly.Memory;
  readonly interpreter: Interpreter;
  readonly kernel: CompiledKernel | undefined;
  private share!: Share;

  constructor({ memory, interpreter, kernel }: Equipment) {
    this.memory = memory;
    this.kernel = kernel;
    this.interpreter = instantiate(interpreter, memory, {
      growStack: (bytes) => growStack(this.share.state, this.share.cluster, bytes >>> 0),
      growLocalMemory: (bytes) => growLocalMemory(this.share.state, this.share.cluster, bytes >>> 0),
      callSystem: neverCalled,
      tapAccess: neverCalled,
    });
  }

  serve(share: Share): void {
    this.share = share;
    this.interpreter.attach(share.state.worker);
  }
}
