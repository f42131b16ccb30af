import { describeValue, invalidValue, type Turn, WARP_SIZE } from "@ptxkit/backend";
import { checkChoice, checkInteger, checkOptions } from "../validation.ts";
import { Breakpoints, isInFile } from "./breakpoints.ts";
import { followWarp, GOALS, type GoalTest, isFarEnough } from "./goals.ts";
import { Inspector, RANGE_OPTIONS } from "./inspector.ts";
import { FOCUS_KEYS, type Selection, select, selectedLanes } from "./selection.ts";
import { HISTORY_STEPS, type Pass } from "./timeline.ts";
import type {
  Breakpoint,
  BreakpointRequest,
  Focus,
  RunOptions,
  StepEffects,
  Stop,
  StopReason,
  TraceFilter,
  Watch,
  WatchRequest,
} from "./types.ts";
import { Watches } from "./watches.ts";

const RUN_OPTIONS = new Set(["until", "focus", "budget"]);
const BACKWARD_OPTIONS = new Set(["until", "focus"]);
const WATCH_OPTIONS = new Set([...RANGE_OPTIONS, "on"]);
const TRACE_OPTIONS = new Set([...FOCUS_KEYS, "lines", "sourceLines", "sourceFile", "budget"]);
const LONGEST_SKIP = 50_000;
const NO_GOAL: GoalTest = () => false;

function checkBudget(budget = Number.POSITIVE_INFINITY): number {
  return budget === Number.POSITIVE_INFINITY ? budget : checkInteger(budget, "budget", 0);
}

/** One launch on the emulator, stopped between two instructions. */
export class DebugSession extends Inspector {
  readonly #breakpoints = new Breakpoints();
  readonly #watches = new Watches();
  #lastId = 0;
  #goal = NO_GOAL;
  #stop: Stop | undefined;

  /** Where the session stands, and why: what the last move gave. */
  get stop(): Stop {
    this.#stop ??= this.#describeStop("step");
    return this.#stop;
  }

  get breakpoints(): Breakpoint[] {
    return this.#breakpoints.all;
  }

  get watches(): Watch[] {
    return this.#watches.all;
  }

  /** Runs the next instructions of the launch, whichever warps they belong to, unless something stops it sooner. */
  step(count = 1): Stop {
    this.#goal = NO_GOAL;
    return this.#advance(checkInteger(count, "count", 0), "step");
  }

  stepBack(count = 1): Stop {
    return this.seek(Math.max(0, this.timeline.pass.launch.steps - checkInteger(count, "count", 0)));
  }

  /** Goes to just after this many steps, past any breakpoint. `seek(0)` starts again. */
  seek(steps: number): Stop {
    this.#goal = NO_GOAL;
    this.timeline.seek(checkInteger(steps, "steps", 0));
    return this.#stopFor("step");
  }

  /** Runs to a breakpoint, a watch, a finding, a fault, the goal or the end. */
  run(options: RunOptions = {}): Stop {
    checkOptions(options, RUN_OPTIONS, "the options of run");
    const until = checkChoice(options.until ?? "end", "until", GOALS);
    const { launch, listing } = this.timeline.pass;
    this.#goal = NO_GOAL;
    if (until !== "end" && launch.next) {
      const followed = this.#followed(options.focus);
      const isGone = (): boolean => this.#isGone(followed);
      if (isGone()) throw invalidValue(`the ${followed.lane === undefined ? "warp" : "thread"} to follow has exited`);
      this.#goal = followWarp(until, listing, followed, launch.next, isGone);
    }
    return this.resume(options.budget);
  }

  /** Carries on a run that has used up its budget. */
  resume(budget?: number): Stop {
    return this.#advance(checkBudget(budget), "budget");
  }

  /** Goes back to the latest breakpoint, watch or finding, to where the goal lies backwards, or to the start. */
  runBack(options: Omit<RunOptions, "budget"> = {}): Stop {
    checkOptions(options, BACKWARD_OPTIONS, "the options of runBack");
    const until = checkChoice(options.until ?? "end", "until", GOALS);
    const { launch, listing } = this.timeline.pass;
    const followed = this.#followed(options.focus);
    const start = launch.next && selectedLanes(followed, launch.next, launch.next.mask) ? launch.next : undefined;
    const now = launch.steps;
    const isGoal = (turn: Turn): boolean => {
      if (until === "end" || !selectedLanes(followed, turn, turn.mask)) return false;
      return !start || launch.fault !== undefined || isFarEnough(until, listing, start, turn);
    };

    // Most searches end close by, so the stretch that is stepped through starts short.
    let found: number | undefined;
    for (let [end, length] = [now, HISTORY_STEPS]; found === undefined && end > 0; length *= 8) {
      const from = Math.max(0, end - length);
      found = this.#findLast(from, end, now, isGoal);
      end = from;
    }
    this.seek(found ?? 0);
    return this.#stopFor(this.#eventOf(this.timeline.pass) ?? "step");
  }

  /**
   * Steps to the end, and yields what each step that passes the filter did. Nothing stops it but a fault or the
   * budget; `stop` then says which.
   */
  *trace(filter: TraceFilter = {}): Generator<StepEffects, void> {
    checkOptions(filter, TRACE_OPTIONS, "the filter");
    const { pass } = this.timeline;
    const { launch, listing } = pass;
    const selection = select(filter, launch);
    const within = (ranges: TraceFilter["lines"], line = 0): boolean =>
      ranges?.some((range) => (typeof range === "number" ? line === range : range[0] <= line && line <= range[1])) ??
      true;
    const isWanted = listing.instructions.map(({ instruction: { position, source } }) => {
      const inFile = filter.sourceFile === undefined || (source !== undefined && isInFile(source, filter.sourceFile));
      return inFile && within(filter.lines, position.line) && within(filter.sourceLines, source?.line);
    });
    for (let left = checkBudget(filter.budget); left > 0 && this.timeline.pass === pass && !pass.hasEnded; left--) {
      const turn = launch.next as Turn;
      pass.step();
      this.#stop = undefined;
      if (isWanted[turn.instruction] && selectedLanes(selection, turn, turn.mask)) yield this.lastStep() as StepEffects;
    }
    this.#stopFor("budget");
  }

  addBreakpoint(request: BreakpointRequest): Breakpoint {
    const breakpoint = this.#breakpoints.add(this.#lastId + 1, request, this.timeline.pass.launch);
    this.#lastId++;
    return breakpoint;
  }

  /** Stops after each instruction that touches the bytes, whether or not it changes them. */
  addWatch(request: WatchRequest): Watch {
    checkOptions(request, WATCH_OPTIONS, "the watch");
    const on = checkChoice(request.on ?? "write", "on", ["write", "read", "access"] as const);
    const watch = { ...request, ...this.resolveRange(request, {}), on, id: this.#lastId + 1 };
    this.#watches.add(watch, this.timeline.pass.launch);
    this.#lastId++;
    return watch;
  }

  /** Removes a breakpoint or a watch. */
  remove(id: number): void {
    const exists = [...this.breakpoints, ...this.watches].some((point) => point.id === id);
    if (!exists) throw invalidValue(`no breakpoint or watch has the number ${describeValue(id)}`);
    this.#breakpoints.remove(id);
    this.#watches.remove(id);
  }

  dispose(): void {
    this.timeline.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  #advance(budget: number, whenUsedUp: StopReason): Stop {
    let { pass } = this.timeline;
    const end = pass.launch.steps + budget;
    // Short runs, and the ends of long ones, go step by step, so that their history needs no second run.
    let hurryFrom = this.#goal === NO_GOAL ? pass.launch.steps + HISTORY_STEPS : end;
    let patience = 4 * LONGEST_SKIP;
    while (pass.launch.steps < end && !pass.hasEnded) {
      pass.step();
      const { steps, next } = pass.launch;
      let reason = this.#eventOf(pass) ?? (next && this.#goal(next) ? "step" : undefined);
      if (!reason && steps >= hurryFrom && steps < end - HISTORY_STEPS) {
        const length = Math.min(end - HISTORY_STEPS - steps, LONGEST_SKIP);
        if (pass.skip(length, this.#breakpoints.instructions, this.watches)) {
          // Take that stretch again, step by step. Each false alarm makes the next attempt wait longer.
          hurryFrom = pass.launch.steps + patience;
          patience *= 2;
          this.timeline.seek(steps);
          pass = this.timeline.pass;
        } else {
          reason = this.#eventOf(pass);
        }
      }
      if (reason) {
        this.#goal = NO_GOAL;
        return this.#stopFor(reason);
      }
    }
    return this.#stopFor(whenUsedUp);
  }

  /** What stops a run where the pass stands. */
  #eventOf({ launch, last, findingsBefore }: Pass): StopReason | undefined {
    if (last && launch.findings.length > findingsBefore) return "finding";
    if (last && this.#watches.touchedBy(last, launch)) return "watch";
    return launch.next && this.#breakpoints.hitBy(launch.next) !== undefined ? "breakpoint" : undefined;
  }

  /** The last of the places from `from` to `end` steps, and before `now`, at which something would stop a run. */
  #findLast(from: number, end: number, now: number, isGoal: (turn: Turn) => boolean): number | undefined {
    const pass = this.timeline.restart();
    const { launch } = pass;
    pass.skip(from);
    let found: number | undefined;
    while (launch.steps < now && !pass.hasEnded) {
      if (this.#eventOf(pass) || isGoal(launch.next as Turn)) found = launch.steps;
      if (launch.steps === end) break;
      pass.step();
    }
    return found;
  }

  #followed(focus: Focus = {}): Selection {
    const { block, thread } = this.threadOf(focus);
    const lane = focus.thread === undefined ? undefined : thread % WARP_SIZE;
    return { block, warp: Math.floor(thread / WARP_SIZE), lane };
  }

  #isGone({ block = 0, warp = 0, lane }: Selection): boolean {
    const { launch } = this.timeline.pass;
    if (!launch.residentBlocks().includes(block)) return true;
    const { live } = launch.inspectBlock(block).warps[warp];
    return (lane === undefined ? live : (live >>> lane) & 1) === 0;
  }

  #stopFor(reason: StopReason): Stop {
    this.#stop = this.#describeStop(reason);
    return this.#stop;
  }

  #describeStop(cause: StopReason): Stop {
    const { launch, last, findingsBefore } = this.timeline.pass;
    const { next, fault, steps } = launch;
    const touch = cause === "watch" && last ? this.#watches.touchedBy(last, launch) : undefined;
    const access = touch && this.lastStep()?.accesses[touch.access];
    const breakpoint = next && !fault ? this.#breakpoints.hitBy(next) : undefined;
    let reason = cause;
    if (fault) reason = "fault";
    else if (!next && cause !== "finding" && cause !== "watch") reason = "finished";
    else if (steps === 0 && cause === "step") reason = "start";
    return {
      reason,
      steps,
      ...(next && { next: this.describeTurn(next, fault ? Math.max(0, steps - 1) : steps) }),
      ...(breakpoint !== undefined && { breakpoint }),
      ...(access && { watch: { id: touch.id, access: { ...access, lanes: touch.lanes } } }),
      diagnostics: [...new Set([...launch.findings.slice(findingsBefore), ...(fault?.diagnostics ?? [])])],
      ...(fault && { error: { code: fault.code, message: fault.message } }),
    };
  }
}
