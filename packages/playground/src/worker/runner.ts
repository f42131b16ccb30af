// One launch under the debugger: the moves that the page offers, and what it shows after each.

import { type Access, costOfAccess, type DebugSession, debugKernel, type Step } from "@ptxkit/api/debug/index.ts";
import { CudaException, volume } from "@ptxkit/backend";
import type { Move, Snapshot, Viewpoint } from "../protocol.ts";
import type { Sketch } from "../sketch.ts";
import { type Kernel, launchOptions, settingsOf } from "./launch-options.ts";
import { type Buffers, viewMemory } from "./memory-view.ts";
import { nearLastWrite, orderOfNames, registerRow } from "./register-rows.ts";

/** Few enough that the worker soon gets back to its messages. */
const SLICE_STEPS = 2000;
const TRAIL_BEFORE = 80;
const TRAIL_AFTER = 40;
const TRAIL_WHILE_RUNNING = 24;
const MAX_OUTPUT_LENGTH = 100_000;

function isCounted({ space, lanes }: Access): boolean {
  return lanes !== 0 && (space === "global" || space === "shared");
}

export class Runner {
  readonly #session: DebugSession;
  readonly #buffers: Buffers;
  readonly #order: ReadonlyMap<string, number>;
  /** Takes the next slice of a move that is under way, and says whether there is more. */
  #carryOn: (() => boolean) | undefined;
  #furthest = 0;
  /** Kept over a step back, so that the page can show what is to come. */
  #history: readonly Step[] = [];

  constructor(sketch: Sketch, kernel: Kernel) {
    this.#session = debugKernel(sketch.ptx, launchOptions(sketch, kernel));
    this.#order = orderOfNames(this.#session);
    this.#buffers = new Map(
      settingsOf(sketch, kernel).flatMap((setting, index) =>
        "type" in setting ? [[`arg${index}`, { label: kernel.parameters[index].name, type: setting.type }]] : [],
      ),
    );
  }

  get isRunning(): boolean {
    return this.#carryOn !== undefined;
  }

  get #hasEnded(): boolean {
    const { next, error } = this.#session.stop;
    return !next || error !== undefined;
  }

  setBreakpoints(lines: readonly number[]): void {
    const session = this.#session;
    for (const { id } of session.breakpoints) session.remove(id);
    for (const line of lines) {
      try {
        session.addBreakpoint({ line });
      } catch (error) {
        // A mark outside this kernel's code stays in the editor, and is never reached.
        if (!(error instanceof CudaException)) throw error;
      }
    }
  }

  seek(steps: number): void {
    this.#carryOn = undefined;
    this.#session.seek(steps);
  }

  /** With a warp, a step is one of that warp's, while the others take their turns. */
  move(move: Move, warp: number | undefined): void {
    const session = this.#session;
    const followed = warp === undefined ? undefined : session.blockState().warps.at(warp);
    this.#carryOn = undefined;
    if (move === "restart" || (this.#hasEnded && (move === "run" || move === "next-access"))) this.seek(0);

    if (move === "run") this.#start(session.run({ budget: 0 }).reason === "budget");
    else if (move === "next-access") this.#carryOn = () => this.#stepToAccess();
    else if (move === "previous-access") this.#backToAccess();
    else if (move === "back" && followed) session.runBack({ until: "instruction", focus: { warp } });
    else if (move === "back") session.stepBack();
    else if (move === "step" && followed?.live && !this.#hasEnded) {
      this.#start(session.run({ until: "instruction", focus: { warp }, budget: 0 }).reason === "budget");
    } else if (move === "step") session.step();
  }

  /** Carries on the move that is under way, if any, for about this long. */
  runFor(milliseconds: number): void {
    const end = performance.now() + milliseconds;
    while (this.#carryOn && performance.now() < end) {
      if (!this.#carryOn()) this.#carryOn = undefined;
    }
  }

  snapshot(viewpoint: Viewpoint): Snapshot {
    const session = this.#session;
    const effects = session.lastStep();
    const turn = effects ?? session.stop.next;
    const block = session.blockState({ block: turn?.block });
    const pinned = viewpoint.warp === undefined ? undefined : block.warps.at(viewpoint.warp);
    const { warp, lanes } = pinned ?? block.warps[turn?.warp ?? 0];
    const focus = { block: block.block, warp };
    const changes = effects?.warp === warp ? effects.registers : [];
    const rank = (name: string): number => this.#order.get(name) ?? this.#order.get(name.split(".")[0]) ?? 0;
    const style = { lanes, asHex: viewpoint.asHex, buffers: this.#buffers };
    const rows = session
      .registers(focus)
      .sort((a, b) => rank(a.name) - rank(b.name))
      .map((register) =>
        registerRow(
          register,
          changes.find(({ name }) => name === register.name),
          style,
        ),
      );
    const registers = nearLastWrite(rows);
    const profiles = session.profiles();
    const accesses = effects?.accesses ?? [];
    const { output, stop } = session;
    this.#furthest = Math.max(this.#furthest, stop.steps);
    return {
      stop,
      isRunning: this.isRunning,
      furthest: this.#furthest,
      trail: this.#trail(pinned?.warp),
      last: session.history(1).at(0),
      threadsPerBlock: volume(session.block),
      warp,
      block,
      registers,
      registersLeftOut: rows.length - registers.length,
      callStack: session.callStack(focus),
      memory: viewMemory(session, focus, viewpoint, this.#buffers, accesses),
      accesses: accesses.filter(isCounted).map((access) => ({
        access: { ...access, places: access.places.map((place) => this.#relabel(place)) },
        costs: profiles.map(({ arch }) => costOfAccess(access, arch)),
      })),
      arch: session.arch,
      profiles,
      findings: [...new Set([...session.findings, ...stop.diagnostics])],
      output: output.length > MAX_OUTPUT_LENGTH ? `…${output.slice(-MAX_OUTPUT_LENGTH)}` : output,
    };
  }

  dispose(): void {
    this.#session.dispose();
  }

  #start(hasMore: boolean): void {
    if (hasMore) this.#carryOn = () => this.#session.resume(SLICE_STEPS).reason === "budget";
  }

  #stepToAccess(): boolean {
    const { reason } = this.#session.step();
    return !this.#hasEnded && reason !== "finding" && !this.#session.lastStep()?.accesses.some(isCounted);
  }

  #backToAccess(): void {
    const session = this.#session;
    const counted = session.profiles()[0].lines.filter((line) => line.globalAccesses + line.sharedAccesses > 0);
    const lines = new Set(counted.map(({ line }) => line));
    const earlier = session.history().slice(0, -1);
    const found = earlier.findLast(({ line, active }) => active !== 0 && lines.has(line));
    if (found) this.seek(found.index + 1);
  }

  #trail(warp: number | undefined): Step[] {
    const { steps, next } = this.#session.stop;
    const [first, last] = [this.#history.at(0)?.index ?? 0, this.#history.at(-1)?.index ?? -1];
    const isCovered = steps <= last && (first === 0 || first + TRAIL_BEFORE <= steps);
    if (!isCovered) this.#history = this.#session.history(this.isRunning ? TRAIL_WHILE_RUNNING : undefined);
    const isNextKnown = (this.#history.at(-1)?.index ?? -1) >= (next?.index ?? -1);
    const known = next && !isNextKnown ? [...this.#history, next] : this.#history;
    const shown = known.filter((step) => warp === undefined || step.warp === warp);
    return [
      ...shown.filter(({ index }) => index < steps).slice(-TRAIL_BEFORE),
      ...shown.filter(({ index }) => index >= steps).slice(0, TRAIL_AFTER),
    ];
  }

  #relabel(place: string): string {
    return place.replace(/^[^+]+/, (name) => this.#buffers.get(name)?.label ?? name);
  }
}
