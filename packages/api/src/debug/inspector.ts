// Everything that can be asked of a launch where it stands.

import {
  coordinatesOf,
  describeValue,
  formatDim3,
  invalidValue,
  type LaunchProfile,
  lowestLane,
  type MemorySpace,
  type ThreadNumber,
  type Turn,
  volume,
  WARP_SIZE,
} from "@ptxkit/backend";
import type { Diagnostic, Dim3 } from "@ptxkit/parser";
import { checkChoice, checkInteger, checkOptions, listOf } from "../validation.ts";
import { FOCUS_KEYS, select } from "./selection.ts";
import { HISTORY_STEPS, type Timeline } from "./timeline.ts";
import type {
  BlockState,
  CodeLocation,
  Focus,
  MemoryRange,
  RegisterValues,
  Step,
  StepEffects,
  Variable,
  Watch,
} from "./types.ts";
import { describeRegister, formatLanes, maskWhere, placeOf } from "./values.ts";
import { describeVariables, findVariable } from "./variables.ts";

const SPACES: readonly MemorySpace[] = ["global", "const", "shared", "local", "param"];
const FOCUS_OPTIONS = new Set(FOCUS_KEYS);
export const RANGE_OPTIONS = new Set(["variable", "address", "space", "byteOffset", "byteLength", ...FOCUS_KEYS]);
const WORD_BYTES = 4;

const naturally = new Intl.Collator("en", { numeric: true }).compare;

export abstract class Inspector {
  /** @internal */
  readonly timeline: Timeline;
  /** The kernel's name, the PTX as it runs, and the device model. */
  readonly entry: string;
  readonly ptx: string;
  readonly arch: string;
  readonly grid: Dim3;
  readonly block: Dim3;

  /** @internal */
  constructor(timeline: Timeline) {
    const { kernel, launch } = timeline.pass;
    this.timeline = timeline;
    this.entry = kernel.name;
    this.ptx = kernel.module.ptx;
    this.arch = kernel.module.facts.model.arch;
    this.grid = launch.grid;
    this.block = launch.block;
  }

  /** All that the kernel has printed up to here. */
  get output(): string {
    return this.timeline.pass.output;
  }

  /** All that the checks have found up to here. */
  get findings(): Diagnostic[] {
    return [...this.timeline.pass.launch.findings];
  }

  /** Every instruction that the kernel can reach. */
  instructions(): CodeLocation[] {
    const { listing } = this.timeline.pass;
    return listing.instructions.map((_, index) => listing.locate(index));
  }

  /** The latest steps, oldest first: 4,096 at most. */
  history(count = HISTORY_STEPS): Step[] {
    const pass = this.timeline.withHistory();
    const { steps } = pass.launch;
    const length = Math.min(checkInteger(count, "count", 0), steps, HISTORY_STEPS);
    return Array.from({ length }, (_, index) => steps - length + index).flatMap((step) => {
      const turn = pass.turnAt(step);
      return turn ? this.describeTurn(turn, step) : [];
    });
  }

  /** What the last step did to registers, memory and the output. Undefined at the start. */
  lastStep(): StepEffects | undefined {
    const { launch, listing, last, output, outputBefore } = this.timeline.withLastStep();
    if (!last) return undefined;
    const [writes, accesses] = [launch.writtenRegisters(), launch.accesses()];
    const thread = { block: last.block, thread: last.warp * WARP_SIZE + lowestLane(last.mask) };
    const variables = writes.length + accesses.length > 0 ? this.#variablesOf(thread) : [];
    return {
      ...this.describeTurn(last, launch.steps - 1),
      registers: writes.map((write) => {
        const type = listing.typeOf(write.register, last.instruction);
        const changed = maskWhere((lane) => write.bits[lane] !== write.before[lane]);
        const written = (last.active | changed) >>> 0;
        const previousValues = formatLanes(type, write.before);
        return { ...describeRegister(write, type, variables), written, changed, previousValues };
      }),
      accesses: accesses.map((access) => {
        const place = (address: bigint): string =>
          placeOf(variables, [access.space], address) ?? `0x${address.toString(16)}`;
        const places = access.addresses.map((address, lane) => ((access.lanes >>> lane) & 1 ? place(address) : ""));
        return { ...access, type: listing.movedType(last.instruction), places };
      }),
      output: output.slice(outputBefore),
    };
  }

  /** The blocks that can be looked at: those that have started and not finished, or at the end the last one. */
  residentBlocks(): Dim3[] {
    return this.timeline.pass.launch.residentBlocks().map((block) => coordinatesOf(block, this.grid));
  }

  /** The thread that a focus stands for. */
  focusOf(focus: Focus = {}): { block: Dim3; warp: number; thread: Dim3; lane: number } {
    const { block, thread } = this.threadOf(focus);
    return {
      block: coordinatesOf(block, this.grid),
      warp: Math.floor(thread / WARP_SIZE),
      thread: coordinatesOf(thread, this.block),
      lane: thread % WARP_SIZE,
    };
  }

  /** Each warp of a block with its paths, and the barriers that some have reached. */
  blockState(focus: Focus = {}): BlockState {
    const { launch, listing } = this.timeline.pass;
    const { block } = this.threadOf(focus);
    const { warps, barriers } = launch.inspectBlock(block);
    return {
      block: coordinatesOf(block, this.grid),
      warps: warps.map((warp) => ({
        ...warp,
        lanes: maskWhere((lane) => warp.warp * WARP_SIZE + lane < volume(this.block)),
        paths: warp.paths.map(({ instruction, ...path }) => ({ ...listing.locate(instruction), ...path })),
      })),
      barriers,
    };
  }

  /** Where a thread stands, then the call that led there, and so on. Empty once it has exited. */
  callStack(focus: Focus = {}): CodeLocation[] {
    const { launch, listing } = this.timeline.pass;
    return launch.callStack(this.threadOf(focus)).map((instruction) => listing.locate(instruction));
  }

  /**
   * For all lanes of the thread's warp, by name. `frame` is an index into the thread's call stack; lanes that are not
   * in that call count as unset.
   */
  registers(focus: Focus = {}, frame = 0): RegisterValues[] {
    const { launch, listing } = this.timeline.pass;
    const thread = this.threadOf(focus);
    const stack = launch.callStack(thread);
    const instruction = stack[checkInteger(frame, "frame", 0, Math.max(0, stack.length - 1))] ?? 0;
    const variables = this.#variablesOf(thread);
    const { lanes, values } = launch.registers(thread, frame);
    return values
      .sort((a, b) => naturally(a.register.name, b.register.name))
      .map((held) => describeRegister(held, listing.typeOf(held.register, instruction), variables))
      .map((register) => ({ ...register, unset: (register.unset | ~lanes) >>> 0 }));
  }

  /** The buffers that the arguments point at, and the variables of every space that a thread can see. */
  variables(focus: Focus = {}): Variable[] {
    return this.#variablesOf(this.threadOf(focus));
  }

  /** A copy of the bytes. */
  readMemory(range: MemoryRange): Uint8Array {
    checkOptions(range, RANGE_OPTIONS, "the memory range");
    const { space, address, byteLength } = this.resolveRange(range, range);
    const bytes = this.timeline.pass.launch.read(this.threadOf(range, RANGE_OPTIONS), space, address, byteLength);
    if (bytes) return bytes;
    throw invalidValue(`${space} memory has no ${byteLength} bytes at 0x${address.toString(16)}`);
  }

  /** The counts up to here, one for each model that the `profile` option named. */
  profiles(): LaunchProfile[] {
    return this.timeline.pass.launch.profiles();
  }

  #variablesOf(thread: ThreadNumber): Variable[] {
    const { launch, listing } = this.timeline.pass;
    return describeVariables(launch.variables(thread), listing);
  }

  /** @internal */
  describeTurn({ block, warp, instruction, mask, active }: Turn, index: number): Step {
    const location = this.timeline.pass.listing.locate(instruction);
    return { index, block: coordinatesOf(block, this.grid), warp, mask, active, ...location };
  }

  /** @internal */
  resolveRange(range: MemoryRange, focus: Focus): Pick<Watch, "space" | "address" | "byteLength"> {
    const { variable: name, address, space = "global", byteOffset = 0, byteLength } = range;
    if ((name === undefined) === (address === undefined)) throw invalidValue("give either a variable or an address");
    checkInteger(byteOffset, "byteOffset", 0);
    if (byteLength !== undefined) checkInteger(byteLength, "byteLength", 0);
    if (name === undefined) {
      const start = typeof address === "bigint" ? address : BigInt(checkInteger(address, "address", 0));
      checkChoice(space, "space", SPACES);
      return { space, address: start + BigInt(byteOffset), byteLength: byteLength ?? WORD_BYTES };
    }

    const variables = this.#variablesOf(this.threadOf(focus, RANGE_OPTIONS));
    const candidates = variables.filter((variable) => range.space === undefined || variable.space === range.space);
    const variable = findVariable(candidates, name);
    if (!variable) {
      const known =
        candidates.length > 0
          ? `; there are ${listOf(
              candidates.slice(0, 20).map((each) => each.shortName),
              "and",
            )}`
          : "";
      throw invalidValue(`no buffer or variable is named ${describeValue(name)}${known}`);
    }
    const length = byteLength ?? Math.max(0, variable.byteLength - byteOffset);
    if (byteOffset + length > variable.byteLength) {
      throw invalidValue(`${name} has ${variable.byteLength} bytes, so not ${length} at offset ${byteOffset}`);
    }
    return { space: variable.space, address: variable.address + BigInt(byteOffset), byteLength: length };
  }

  /** @internal */
  threadOf(focus: Focus, known: ReadonlySet<string> = FOCUS_OPTIONS): ThreadNumber {
    checkOptions(focus, known, "the focus");
    const { launch, last } = this.timeline.pass;
    const turn = launch.next ?? last;
    const residents = launch.residentBlocks();
    const selection = select(focus, launch);
    const { block = turn?.block ?? residents[0], warp = block === turn?.block ? turn.warp : 0 } = selection;
    if (!residents.includes(block)) {
      const [wanted, running] = [block, turn?.block ?? residents[0]].map((number) =>
        formatDim3(coordinatesOf(number, this.grid)),
      );
      throw invalidValue(`block ${wanted} has finished or has not started; block ${running} is the one that runs`);
    }
    const isItsTurn = block === turn?.block && warp === turn.warp;
    const lane = selection.lane ?? lowestLane(isItsTurn ? turn.mask : launch.inspectBlock(block).warps[warp].live || 1);
    return { block, thread: warp * WARP_SIZE + lane };
  }
}
