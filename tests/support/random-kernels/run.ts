import type { CudaContext, DeviceBuffer, KernelResult, ModuleOptions } from "@ptxkit/api";
import { OPERAND_KINDS, operandColumns } from "./operands.ts";
import { printModule } from "./print.ts";
import { COUNTER_BYTES, INPUT_ROWS, type RandomKernel, THREAD_OUTPUT_BYTES } from "./program.ts";

export interface KernelOutput {
  readonly bytes: Uint8Array;
  readonly engine: KernelResult["engine"];
}

/** What every random kernel reads. */
export function kernelInput(): Uint8Array {
  return Buffer.concat(OPERAND_KINDS.flatMap((kind) => operandColumns(kind, INPUT_ROWS)));
}

/** The output must start as zeros. */
export function outputBytes({ grid, block }: RandomKernel): number {
  return COUNTER_BYTES + grid * block * THREAD_OUTPUT_BYTES;
}

export class KernelRunner {
  private readonly input: DeviceBuffer;

  constructor(private readonly context: CudaContext) {
    this.input = context.upload(kernelInput());
  }

  /** Loads the kernels as one module, and launches each once. */
  run(kernels: readonly RandomKernel[], options?: ModuleOptions): KernelOutput[] {
    const module = this.context.loadModule(printModule(kernels), options);
    try {
      return kernels.map((kernel) => {
        const bytes = new Uint8Array(outputBytes(kernel));
        const { engine } = module.getFunction(kernel.name).run(kernel.grid, kernel.block, this.input, bytes);
        return { bytes, engine };
      });
    } finally {
      module.dispose();
    }
  }
}
