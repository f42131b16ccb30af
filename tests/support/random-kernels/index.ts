// Seeded random kernels whose every output bit PTX defines, for comparing two backends or two engines.

export { type ArithmeticForm, arithmeticForms } from "./forms.ts";
export { type GeneratorOptions, randomKernel } from "./generate.ts";
export { printModule } from "./print.ts";
export type { RandomKernel } from "./program.ts";
export { type KernelOutput, KernelRunner, kernelInput, outputBytes } from "./run.ts";
export { shrink } from "./shrink.ts";
