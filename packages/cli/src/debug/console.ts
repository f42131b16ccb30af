// What the commands of the prompt share: the session, whose thread they show, and how a stop is reported.

import { setImmediate } from "node:timers/promises";
import { select } from "@ptxkit/api/debug/selection.ts";
import type { DebugSession } from "@ptxkit/api/debug/session.ts";
import type { Focus, Step, Stop } from "@ptxkit/api/debug/types.ts";
import { sameDim3 } from "@ptxkit/backend";
import { formatDiagnostic, type PtxType } from "@ptxkit/parser";
import { indent, print, showProgress } from "../output.ts";
import { drawMask, hasLane } from "./lanes.ts";
import { showEffects, showLocation, showWarp, showWatchHit } from "./show.ts";
import { sourceName, sourceText } from "./source-files.ts";

/** Steps between two looks at Ctrl-C. */
export const SLICE_STEPS = 200_000;

export class DebugConsole {
  /** Empty while it follows the instruction that runs next. */
  focus: Focus = {};
  frame = 0;
  /** The PTX line at which a bare `list` goes on. */
  listedTo: number | undefined;
  isInterrupted = false;
  hasQuit = false;
  /** Shown again at every stop. */
  readonly displays: { readonly text: string; show(): void }[] = [];
  /** The breakpoints that go once they are hit. */
  readonly temporary = new Set<number>();
  #printed = 0;
  #sourceShown = "";

  constructor(
    readonly session: DebugSession,
    /** The types that the command line gave its buffers. */
    readonly bufferTypes: ReadonlyMap<string, PtxType>,
  ) {}

  /** Carries a run on past its budgets, until it stops or Ctrl-C is pressed. */
  async complete(first: Stop): Promise<Stop> {
    let stop = first;
    while (stop.reason === "budget") {
      this.#printOutput(false);
      showProgress(`step ${stop.steps}; Ctrl-C stops`);
      await setImmediate();
      if (this.isInterrupted) break;
      stop = this.session.resume(SLICE_STEPS);
    }
    return stop;
  }

  /** `from` is the step at which the move began. */
  report(stop: Stop, from: number): void {
    const { session } = this;
    // After a long run, the last step would have to be run again.
    const isOfInterest = stop.steps === from + 1 || stop.reason === "finding" || stop.reason === "watch";
    const last = isOfInterest ? session.lastStep() : undefined;
    this.#printOutput(true);
    if (last && stop.steps === from + 1 && !stop.watch) {
      for (const line of showEffects(last)) print(indent(line));
    }
    this.#reportCause(stop, last);
    this.#refocus(stop.reason === "finding" || stop.reason === "watch" ? last : undefined, stop.next);
    if (stop.next) this.showPosition(stop.next, stop.reason === "fault");
    if (stop.next) for (const display of this.displays) display.show();
  }

  showPosition(step: Step, hasFaulted = false): void {
    const source = step.source && step.source.line > 0 ? `${sourceName(step.source)}  ${sourceText(step.source)}` : "";
    print(`[step ${step.index}] ${showWarp(step)}  ${drawMask(step.mask, step.active)}`);
    if (source !== "" && source !== this.#sourceShown) print(`   ${source.trimEnd()}`);
    this.#sourceShown = source;
    print(`${hasFaulted ? "!!" : "=>"} ${step.line}  ${step.text}`);
  }

  #reportCause({ reason, steps, breakpoint, watch, diagnostics, error }: Stop, last: Step | undefined): void {
    const culprit = last ? `${showWarp(last)}, ${showLocation(last)}` : "";
    for (const diagnostic of diagnostics) {
      if (!error?.message.includes(diagnostic.message)) print(formatDiagnostic(diagnostic));
    }
    if (error) print(`${error.code}: ${error.message}\nThe state is as the fault left it; "back" goes to just before.`);
    else if (watch) print(`Watchpoint ${watch.id}: ${showWatchHit(watch).join("\n  ")}\n  after ${culprit}`);
    else if (reason === "finding") print(`Stopped after ${culprit}`);
    else if (reason === "budget") print("Interrupted.");
    else if (reason === "breakpoint") print(`Breakpoint ${breakpoint}`);
    else if (reason === "start" && this.session.stop.next) print("At the start of the launch.");
    if (!error && !this.session.stop.next) {
      print(`The launch has finished, after ${steps} steps. You can still look at memory, go "back", or "run" again.`);
    }
    if (breakpoint !== undefined && this.temporary.delete(breakpoint)) this.session.remove(breakpoint);
  }

  /** After a finding or a watch, the warp that caused it is the one to look at, though another may be next. */
  #refocus(culprit: Step | undefined, next: Step | undefined): void {
    const { session } = this;
    this.frame = 0;
    this.listedTo = undefined;
    const isResident = session.residentBlocks().some((block) => culprit && sameDim3(block, culprit.block));
    if (culprit && next && isResident && showWarp(culprit) !== showWarp(next)) {
      this.focus = { block: culprit.block, warp: culprit.warp };
      print(`The focus stays on ${showWarp(culprit)}; "focus" moves it to the warp that runs next.`);
    } else {
      this.follow(next);
    }
  }

  /** Moves the focus to the warp that runs next. A chosen thread keeps it for as long as it is among those lanes. */
  follow(next: Step | undefined): void {
    const { focus, session } = this;
    const chosen = focus.thread === undefined ? undefined : select(focus, session);
    const isThere = next && chosen?.warp === next.warp && hasLane(next.mask, chosen.lane ?? 0);
    this.focus = isThere ? { thread: focus.thread } : {};
  }

  /** After going back, what the kernel prints again is shown again. */
  rewindOutput(): void {
    this.#printed = this.session.output.length;
  }

  #printOutput(endsLine: boolean): void {
    const { output } = this.session;
    const end = endsLine ? output.length : output.lastIndexOf("\n") + 1;
    if (end > this.#printed) print(output.slice(this.#printed, end).replace(/\n$/, ""));
    this.#printed = endsLine ? end : Math.max(end, this.#printed);
  }
}
