// Work on a stream is put off until something waits or polls, so that a forgotten synchronise shows.

import type { BackendEvent, BackendStream } from "@ptxkit/backend";

/** A copy or a launch. */
export interface Work {
  /** Does about `fuel` warp instructions' worth, or more if the caller blocks until the end. True when it is done. */
  advance(fuel: number, isBlocking?: boolean): boolean;
  /** Called once, whether it finished, failed or was dropped. */
  release?(): void;
}

/** A place in a stream's order, with the work to do there, or another place to wait for. */
export interface Task {
  readonly stream: Stream;
  readonly work?: Work;
  readonly after?: Task;
  next?: Task;
  /** Absent until it is done. */
  doneAtMs?: number;
}

/** Hears of all that orders tasks. */
export interface QueueWatcher {
  queued(task: Task): void;
  /** The task is about to do some of its work; undefined once it has. */
  runs(task: Task | undefined): void;
  /** The host has seen a task finished, or all of a stream's. `isIdle` if no task at all is left. */
  waitedFor(what: Task | Stream, isIdle: boolean): void;
  /** The host waits for all tasks so far, and has done so when it calls the result. */
  waitsForAll(): () => void;
}

/** Short enough to keep an event loop turning, and to let V8 swap in optimised code. */
export const SLICE_FUEL = 50_000;
/** How long the work that promises wait for may hold the event loop. It cannot change the order of that work. */
const TURN_MS = 4;

function nextTurn(callback: () => void): void {
  if (typeof setImmediate === "function") setImmediate(callback);
  else setTimeout(callback);
}

export function runToEnd(work: Work): void {
  try {
    while (!work.advance(SLICE_FUEL, true));
  } finally {
    work.release?.();
  }
}

/** All the streams of a context. */
export class Queue {
  /** Unfinished tasks in the order that they were given, with what is to be done once those before have finished. */
  private readonly pending = new Set<Task | (() => void)>();
  /** Streams with a fault that nothing has thrown yet. */
  private readonly failed = new Set<Stream>();
  private readonly waiters = new Map<() => void, Task>();
  private turnScheduled = false;

  constructor(private readonly watcher?: QueueWatcher) {}

  add(stream: Stream, what: Pick<Task, "work" | "after">): Task {
    const task: Task = { stream, ...what };
    if (stream.last) stream.last.next = task;
    stream.first ??= task;
    stream.last = task;
    this.pending.add(task);
    this.watcher?.queued(task);
    return task;
  }

  /** Runs `action` once the work given so far has finished. */
  afterPendingWork(action: () => void): void {
    if (this.pending.size === 0) action();
    else this.pending.add(action);
  }

  /** Finishes everything, and throws the first fault that no promise is waiting to report. */
  drain(): void {
    for (const task of this.pending) {
      if (typeof task !== "function") this.finish(task);
    }
    this.watcher?.waitsForAll()();
    for (const stream of this.failed) {
      if (stream.promises === 0) this.throwFaultOf(stream);
    }
  }

  async drainAsync(): Promise<void> {
    const haveWaited = this.watcher?.waitsForAll();
    for (const task of [...this.pending]) {
      if (typeof task !== "function") await this.finishAsync(task);
    }
    haveWaited?.();
    for (const stream of this.failed) {
      if (stream.promises === 0) this.throwFaultOf(stream);
    }
  }

  finish(task: Task | undefined): void {
    while (task && task.doneAtMs === undefined) this.advanceTowards(task, true);
  }

  finishAsync(task: Task | undefined): Promise<void> {
    if (!task || task.doneAtMs !== undefined) return Promise.resolve();
    return new Promise((resolve) => {
      this.waiters.set(resolve, task);
      this.scheduleTurn();
    });
  }

  /** Whether a task was done. If not, it comes a slice nearer, so that a polling loop ends. */
  poll(task: Task | undefined): boolean {
    if (!task || task.doneAtMs !== undefined) return true;
    this.advanceTowards(task);
    return false;
  }

  noteWait(what: Task | Stream): void {
    this.watcher?.waitedFor(what, this.pending.size === 0);
  }

  throwFaultOf(stream: Stream): void {
    if (!this.failed.delete(stream)) return;
    const { fault } = stream;
    stream.fault = undefined;
    throw fault;
  }

  /** Drops all unfinished work. */
  clear(): void {
    for (const task of this.pending) {
      if (typeof task !== "function") this.complete(task);
    }
    this.failed.clear();
  }

  private advanceTowards(goal: Task, isBlocking = false): void {
    let task = goal.stream.first as Task;
    while (task.after && task.after.doneAtMs === undefined) task = task.after.stream.first as Task;
    const { stream } = task;
    this.watcher?.runs(task);
    try {
      if (!task.work || task.work.advance(SLICE_FUEL, isBlocking)) this.complete(task);
    } catch (fault) {
      // As on a GPU, what was queued behind the fault does not run.
      stream.fault ??= fault;
      this.failed.add(stream);
      while (stream.first) this.complete(stream.first);
    }
    this.watcher?.runs(undefined);
  }

  private complete(task: Task): void {
    const { stream } = task;
    task.work?.release?.();
    task.doneAtMs = performance.now();
    stream.first = task.next;
    if (!stream.first) stream.last = undefined;
    task.next = undefined;
    this.pending.delete(task);
    for (const action of this.pending) {
      if (typeof action !== "function") break;
      this.pending.delete(action);
      action();
    }
  }

  private scheduleTurn(): void {
    if (this.turnScheduled) return;
    this.turnScheduled = true;
    nextTurn(() => {
      this.turnScheduled = false;
      const deadline = performance.now() + TURN_MS;
      for (const [resolve, task] of this.waiters) {
        while (task.doneAtMs === undefined && performance.now() < deadline) this.advanceTowards(task);
        if (task.doneAtMs === undefined) break;
        this.waiters.delete(resolve);
        resolve();
      }
      if (this.waiters.size > 0) this.scheduleTurn();
    });
  }
}

export class Stream implements BackendStream {
  first?: Task;
  last?: Task;
  fault?: unknown;
  /** How many promises wait for it. */
  promises = 0;

  constructor(private readonly queue: Queue) {}

  query(): boolean {
    return this.poll(this.last);
  }

  synchronize(): void {
    this.finish(this.last);
  }

  synchronizeAsync(): Promise<void> {
    return this.finishAsync(this.last);
  }

  wait(event: BackendEvent): void {
    this.queue.add(this, { after: (event as Event).task });
  }

  poll(task: Task | undefined): boolean {
    const finished = this.queue.poll(task);
    if (finished) this.endWait(task);
    return finished;
  }

  finish(task: Task | undefined): void {
    this.queue.finish(task);
    this.endWait(task);
  }

  async finishAsync(task: Task | undefined): Promise<void> {
    // A stream with nothing left has finished now, whatever it is given before the promise settles.
    if (!task) this.queue.noteWait(this);
    this.promises++;
    await this.queue.finishAsync(task);
    this.promises--;
    if (task) this.queue.noteWait(task);
    this.queue.throwFaultOf(this);
  }

  /** Its work stays queued. */
  dispose(): void {}

  private endWait(task: Task | undefined): void {
    this.queue.noteWait(task ?? this);
    this.queue.throwFaultOf(this);
  }
}

export class Event implements BackendEvent {
  task?: Task;

  constructor(private readonly queue: Queue) {}

  record(stream?: BackendStream): void {
    if (!stream) this.queue.drain();
    this.task = this.queue.add((stream as Stream | undefined) ?? new Stream(this.queue), {});
    if (!stream) this.queue.finish(this.task);
  }

  query(): boolean {
    return this.task?.stream.poll(this.task) ?? true;
  }

  synchronize(): void {
    this.task?.stream.finish(this.task);
  }

  async synchronizeAsync(): Promise<void> {
    await this.task?.stream.finishAsync(this.task);
  }

  millisecondsSince(start: BackendEvent): number {
    return (this.task?.doneAtMs ?? Number.NaN) - ((start as Event).task?.doneAtMs ?? Number.NaN);
  }

  dispose(): void {}
}
