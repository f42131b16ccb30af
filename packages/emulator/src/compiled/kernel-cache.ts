// What is kept of a program between launches: its compiled forms, and the work that it has done without them.

import { operationsOf, type Program } from "../program/program.ts";
import { binaryOf } from "../runtime/binaries.ts";
import type { Variant } from "../runtime/interpreter.ts";
import type { LaunchState } from "../runtime/launch-state.ts";
import { type CompiledKernel, compileKernel } from "./compile.ts";
import { NotCompilable } from "./flow.ts";
import { Library } from "./library.ts";
import { MAX_OPERATIONS } from "./segments.ts";

// Compiling takes about as long as the compiled code saves in this many warp instructions.
const STEPS_TO_COMPILE = 1_200_000;
const STEPS_TO_COMPILE_AN_OPERATION = 8000;

const MAX_KEPT_FORMS = 8;
/** After this many forms, the next are not made for particular parameters. */
const MAX_SPECIAL_FORMS = 4;
/** After this many rounds of distrust, no fast path is trusted. */
const MAX_DOUBTS = 6;

const libraries = new Map<Variant, Library>();
const caches = new WeakMap<Program, KernelCache>();

function libraryOf(variant: Variant): Library {
  const library = libraries.get(variant) ?? new Library(binaryOf(variant), variant.startsWith("fused"));
  libraries.set(variant, library);
  return library;
}

export class KernelCache {
  /** Steps on the interpreter since the program was last compiled. */
  interpretedSteps = 0;
  /** Why the program cannot be compiled, once that is known. */
  refusal: string | undefined;

  private readonly operationCount: number;
  private forms: CompiledKernel[] = [];
  private formsMade = 0;
  private readonly distrusted = new Set<number>();
  private doubts = 0;

  private constructor(private readonly program: Program) {
    this.operationCount = program.functions.reduce((total, owner) => total + operationsOf(owner).length, 0);
    if (this.operationCount > MAX_OPERATIONS) this.refusal = `it has more than ${MAX_OPERATIONS} operations`;
  }

  static of(program: Program): KernelCache {
    const cache = caches.get(program) ?? new KernelCache(program);
    caches.set(program, cache);
    return cache;
  }

  /** Whether compiling pays, with this many steps still to come in the launch. */
  isWorthCompiling(stepsAhead: number): boolean {
    return this.interpretedSteps + stepsAhead >= STEPS_TO_COMPILE + STEPS_TO_COMPILE_AN_OPERATION * this.operationCount;
  }

  /** A form that suits the launch. */
  find({ heap, launch }: LaunchState): CompiledKernel | undefined {
    return this.forms.find(({ constants }) =>
      [...constants].every(([offset, value]) => heap.get(launch, offset) === value),
    );
  }

  compile({ heap, launch, request, machine, interpreter }: LaunchState): CompiledKernel | undefined {
    const readLaunch = (offset: number): number => heap.get(launch, offset);
    try {
      const kernel = compileKernel(this.program, {
        block: request.block,
        distrusted: this.doubts < MAX_DOUBTS ? this.distrusted : "all",
        readLaunch: this.formsMade++ < MAX_SPECIAL_FORMS + this.doubts ? readLaunch : undefined,
        library: libraryOf(machine.variant),
        interpreter,
        sharedMemory: !(heap.memory.buffer instanceof ArrayBuffer),
      });
      this.forms = [kernel, ...this.forms].slice(0, MAX_KEPT_FORMS);
      this.interpretedSteps = 0;
      return kernel;
    } catch (error) {
      if (!(error instanceof NotCompilable)) throw error;
      this.refusal = error.message;
      return undefined;
    }
  }

  /** Drops the compiled forms, so that the next does without the fast paths of these operations. */
  distrust(pcs: readonly number[]): void {
    for (const pc of pcs) this.distrusted.add(pc);
    this.doubts++;
    this.forms = [];
  }
}
