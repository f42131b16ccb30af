// The page's side of the worker: it sends requests, and holds the latest report.

import { batch, computed, effect, signal } from "@preact/signals";
import type { ProfileCounter } from "@ptxkit/api";
import type { Analysis, Command, Move, Report, Request, Snapshot, Viewpoint } from "../protocol.ts";
import { type ArgumentSetting, retarget, type Sketch } from "../sketch.ts";
import { openings, sketch } from "./workspace.ts";

/** Set by the build. A worker made from text also starts where the page was opened as a file. */
declare const WORKER_SOURCE: string;

const TYPING_PAUSE_MS = 250;
const PLAY_INTERVAL_MS = 450;
const PROGRESS_INTERVAL_MS = 200;
const SLOW_MS = 700;
const UNRESPONSIVE_MS = 4000;
/** Going to a step runs the launch again. Up to here, that is quick enough to do at each touch of a control. */
export const MAX_REPLAYED_STEPS = 2000;

export const analysis = signal<Analysis | undefined>(undefined);
/** The last kernel that had no errors, so that the form stays while one is being typed. */
export const kernel = signal<Analysis["kernel"]>(undefined);
export const snapshot = signal<Snapshot | undefined>(undefined);
export const problem = signal<string | undefined>(undefined);
export const viewpoint = signal<Viewpoint>({});
export const breakpoints = signal<readonly number[]>([]);
export const heatCounter = signal<ProfileCounter>("instructions");
export const isPlaying = signal(false);

const sent = signal(0);
const answered = signal(0);
const isSlow = signal(false);
/** The sketch has changed, and the worker has not been told yet. */
const isStale = signal(true);

export const isBusy = computed(
  () => isStale.value || answered.value < sent.value || snapshot.value?.isRunning === true,
);
export const canStop = computed(() => isSlow.value || snapshot.value?.isRunning === true);
export const hasEnded = computed(() => !snapshot.value?.stop.next || snapshot.value.stop.error !== undefined);
export const profile = computed(() => snapshot.value?.profiles.find(({ arch }) => arch === snapshot.value?.arch));
export const argumentSettings = computed((): readonly ArgumentSetting[] => {
  const { args } = sketch.value.launch;
  return kernel.value?.parameters.map(({ guess }, index) => args[index] ?? guess) ?? args;
});

let worker: Worker | undefined;
let workerUrl: string | undefined;
let lastLoad = 0;
/** The step that the next load goes to. */
let place = 0;

function startWorker(): Worker {
  workerUrl ??= URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));
  const started = new Worker(workerUrl);
  started.onmessage = ({ data }: MessageEvent<Report>) => receive(data);
  started.onerror = ({ message }) => receive({ id: sent.value, problem: `the emulator failed: ${message}` });
  return started;
}

function send(command: Command): void {
  if ((isStale.value || !worker) && command.kind !== "load") load();
  const request: Request = { id: ++sent.value, command, viewpoint: viewpoint.value, breakpoints: breakpoints.value };
  worker ??= startWorker();
  worker.postMessage(request);
}

function receive(report: Report): void {
  batch(() => {
    answered.value = report.id;
    // Its lines are those of a text that has changed since.
    if (isStale.value || report.id < lastLoad) return;
    if (report.analysis) analysis.value = report.analysis;
    if (report.analysis?.kernel) kernel.value = report.analysis.kernel;
    snapshot.value = report.snapshot;
    problem.value = report.problem;
    place = report.snapshot?.stop.steps ?? place;
    const reason = report.snapshot?.stop.reason;
    const goesOn = reason === "start" || reason === "step" || reason === "budget";
    if (!goesOn && report.id === sent.value) isPlaying.value = false;
  });
}

function load(): void {
  batch(() => {
    isStale.value = false;
    send({ kind: "load", sketch: sketch.value, steps: place <= MAX_REPLAYED_STEPS ? place : 0 });
    lastLoad = sent.value;
  });
}

export function move(chosen: Move): void {
  isPlaying.value = false;
  send({ kind: "move", move: chosen });
}

export function seek(steps: number): void {
  isPlaying.value = false;
  send({ kind: "seek", steps });
}

export function look(changes: Viewpoint): void {
  viewpoint.value = { ...viewpoint.value, ...changes };
  send({ kind: "look" });
}

export function togglePlay(): void {
  if (!isPlaying.value) send({ kind: "move", move: hasEnded.value && !isStale.value ? "restart" : "step" });
  isPlaying.value = !isPlaying.value;
}

/** A worker that is stuck inside one move cannot hear, and is replaced. */
export function stop(): void {
  move("pause");
  const asked = sent.value;
  setTimeout(() => {
    if (answered.value >= asked) return;
    worker?.terminate();
    worker = undefined;
    receive({ id: sent.value, problem: "the emulator did not answer, so the run was given up; press Restart" });
  }, UNRESPONSIVE_MS);
}

/** With other arguments or on another device, a launch stays at its step, so that the difference shows at once. */
function shapeOf({ ptx, launch }: Sketch): string {
  return JSON.stringify([openings.value, retarget(ptx, ""), { ...launch, args: [], arch: "" }]);
}

/** Keeps the worker in step with what is open. */
export function connect(): void {
  let opened = 0;
  let pause: ReturnType<typeof setTimeout> | undefined;
  let shape = "";
  sketch.subscribe((changed) => {
    if (shape !== shapeOf(changed)) place = 0;
    shape = shapeOf(changed);
    clearTimeout(pause);
    isStale.value = true;
    isPlaying.value = false;
    if (opened === openings.value) {
      pause = setTimeout(() => isStale.value && load(), TYPING_PAUSE_MS);
      return;
    }
    opened = openings.value;
    viewpoint.value = {};
    kernel.value = undefined;
    analysis.value = undefined;
    snapshot.value = undefined;
    problem.value = undefined;
    load();
  });
  effect(() => {
    if (!snapshot.value?.isRunning || answered.value < sent.value) return;
    const timer = setTimeout(() => send({ kind: "look" }), PROGRESS_INTERVAL_MS);
    return () => clearTimeout(timer);
  });
  effect(() => {
    if (!isPlaying.value || isBusy.value) return;
    const timer = setTimeout(() => send({ kind: "move", move: "step" }), PLAY_INTERVAL_MS);
    return () => clearTimeout(timer);
  });
  effect(() => {
    isSlow.value = false;
    if (answered.value >= sent.value) return;
    const timer = setTimeout(() => (isSlow.value = true), SLOW_MS);
    return () => clearTimeout(timer);
  });
}
