import { type BackendLaunch, invalidValue, type LaunchProfile } from "@ptxkit/backend";
import type { Diagnostic } from "@ptxkit/parser";
import { type Argument, type ArgumentValue, type ArrayArgument, KernelArgument } from "../arguments/kernel-argument.ts";
import type { WorkQueue } from "../runtime/work-queue.ts";
import { checkInteger } from "../validation.ts";

/** The array that `result` and `invoke` give. */
export function soleOutput(outputs: readonly ArrayArgument[] | undefined): ArrayArgument {
  if (outputs?.length === 1) return outputs[0];
  if (!outputs)
    throw invalidValue("there is no result, because no argument is Out or InOut: mark the one that you want");
  throw invalidValue(`there is no one result: ${outputs.length} arguments are Out or InOut. Use run, and get(index)`);
}

/** What a launch gave. For a launch on a stream, reading any of it waits for the stream. */
export class KernelResult<Result = ArrayArgument> {
  readonly #launch: BackendLaunch;
  readonly #args: readonly Argument[];
  readonly #outputs: readonly ArrayArgument[] | undefined;
  readonly #queue: WorkQueue | undefined;
  readonly #ticket: number;

  /** @internal */
  constructor(
    launch: BackendLaunch,
    args: readonly Argument[],
    outputs: readonly ArrayArgument[] | undefined,
    queue?: WorkQueue,
  ) {
    this.#launch = launch;
    this.#args = args;
    this.#outputs = outputs;
    this.#queue = queue;
    this.#ticket = queue?.latestTicket ?? 0;
  }

  /** The caller's own array for the one `Out` or `InOut`. With none or several, this throws. */
  get result(): Result {
    const output = soleOutput(this.#outputs);
    this.#wait();
    return output as Result;
  }

  /** The caller's own value for an argument, counting from 0. */
  get(index: number): ArgumentValue {
    if (this.#args.length === 0) throw invalidValue("the launch had no list of arguments to get one from");
    const argument = this.#args[checkInteger(index, "the argument's index", 0, this.#args.length - 1)];
    this.#wait();
    return argument instanceof KernelArgument ? argument.value : argument;
  }

  /** Of the kernel alone, without copies. */
  get wallTimeMs(): number {
    return this.#wait().wallTimeMs;
  }

  /** Warnings, and the findings of checks where they are collected. */
  get diagnostics(): readonly Diagnostic[] {
    return this.#wait().diagnostics;
  }

  get engine(): BackendLaunch["engine"] {
    return this.#wait().engine;
  }

  /** Why the compiled engine did not run the launch, where it might have. */
  get engineReason(): string | undefined {
    return this.#wait().engineReason;
  }

  /** Present after `profile: true`. */
  get profile(): LaunchProfile | undefined {
    return this.profiles[0];
  }

  /** One for each device model that `profile` named. */
  get profiles(): readonly LaunchProfile[] {
    return this.#wait().profiles ?? [];
  }

  #wait(): BackendLaunch {
    this.#queue?.waitFor(this.#ticket);
    return this.#launch;
  }
}
