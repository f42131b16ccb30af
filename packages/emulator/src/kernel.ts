import {
  type BackendKernel,
  type BackendLaunch,
  type BackendStream,
  type KernelAttributes,
  type LaunchRequest,
  layoutParameters,
  layoutSize,
  type PlacedVariable,
  packVariables,
  volume,
} from "@ptxkit/backend";
import type { CheckedFunction } from "@ptxkit/parser";
import { LaunchChecks } from "./checks/launch-checks.ts";
import { Stepper } from "./debug/stepper.ts";
import type { LoadedModule } from "./lowering/kernel-scope.ts";
import type { ModuleSettings } from "./module.ts";
import { AccessTap } from "./profile/access-tap.ts";
import { Profiler } from "./profile/profiler.ts";
import { buildProgram, type Program } from "./program/program.ts";
import { unsupportedError } from "./reports/gaps.ts";
import { EmulatedLaunch } from "./runtime/launch.ts";
import type { Observer } from "./runtime/observer.ts";
import { runToEnd, type Stream } from "./runtime/streams.ts";

export class EmulatedKernel implements BackendKernel {
  readonly name: string;
  readonly handle: bigint;
  readonly parameterLayout: readonly PlacedVariable[];
  private readonly programs = new Map<boolean, Program>();
  private knownAttributes?: KernelAttributes;

  constructor(
    private readonly loaded: LoadedModule,
    private readonly entry: CheckedFunction,
    private readonly settings: ModuleSettings,
  ) {
    this.name = entry.name;
    this.handle = settings.nextHandle();
    this.parameterLayout = layoutParameters(entry);
  }

  get attributes(): KernelAttributes {
    this.knownAttributes ??= this.findAttributes();
    return this.knownAttributes;
  }

  program(observed: boolean): Program {
    const seed = observed ? this.settings.machine.options.seed : undefined;
    const program = this.programs.get(observed) ?? buildProgram(this.loaded, this.entry, observed, seed);
    this.programs.set(observed, program);
    return program;
  }

  /** A launch that has not started. */
  prepare(request: LaunchRequest, observers: readonly Observer[] = this.profiling(request)): EmulatedLaunch {
    const { checks, options } = this.settings.machine;
    const all = checks ? [...observers, new LaunchChecks(checks)] : observers;
    const program = this.program(all.length > 0 || options.seed !== undefined);
    if (program.gaps.length > 0) throw unsupportedError(program.kernel, program.gaps);
    return new EmulatedLaunch(this.settings.machine, program, request, all);
  }

  launch(request: LaunchRequest, stream?: BackendStream): BackendLaunch {
    const { queue } = this.settings;
    if (stream) {
      const launch = this.prepare({ ...request, parameters: request.parameters.slice() });
      queue.add(stream as Stream, { work: launch });
      return launch;
    }
    const launch = this.prepare(request);
    queue.drain();
    runToEnd(launch);
    return launch;
  }

  startStepped(request: LaunchRequest): Stepper {
    const tap = new AccessTap();
    const profiler = this.profilerFor(request, tap);
    const launch = this.prepare(request, profiler ? [tap, profiler] : [tap]);
    this.settings.queue.drain();
    return new Stepper(launch, tap, profiler);
  }

  private profiling(request: LaunchRequest): Observer[] {
    if (!request.profile) return [];
    const tap = new AccessTap();
    return [tap, this.profilerFor(request, tap) as Profiler];
  }

  private profilerFor({ profile }: LaunchRequest, tap: AccessTap): Profiler | undefined {
    if (!profile) return undefined;
    return new Profiler(tap, profile === true ? [this.loaded.model] : profile, this.attributes);
  }

  private findAttributes(): KernelAttributes {
    const { model, module } = this.loaded;
    const { kernel, functions } = this.program(false);
    const { maxntid, reqntid, maxnreg } = this.entry.tuning;
    const bound = reqntid ?? maxntid;
    const maxThreadsPerBlock = Math.min(model.maxThreadsPerBlock, bound ? volume(bound) : Number.POSITIVE_INFINITY);
    const sizeOf = (space: string, variables = kernel.variables): number =>
      layoutSize(packVariables(variables.filter((variable) => variable.space === space)));

    // The most words that are live at once in any one function. An assembler would spill the rest to local memory.
    const liveWords = functions.reduce((most, { slots }) => Math.max(most, slots.peak), 1);
    const numRegs = Math.min(
      liveWords,
      maxnreg ?? this.settings.maxRegisters ?? liveWords,
      model.maxRegistersPerThread,
      bound ? Math.floor(model.registersPerMultiprocessor / maxThreadsPerBlock) : liveWords,
    );

    return {
      maxThreadsPerBlock,
      sharedSizeBytes: kernel.shared.packedBytes,
      constSizeBytes: sizeOf("const", module.variables),
      localSizeBytes: sizeOf("local"),
      numRegs,
      ptxVersion: module.target.sm,
      binaryVersion: model.sm,
    };
  }
}
