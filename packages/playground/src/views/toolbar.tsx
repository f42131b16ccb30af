import { DEVICE_MODELS } from "@ptxkit/backend";
import type { JSX } from "preact";
import { LANDMARKS } from "../devices.ts";
import { countOf, formatCount, formatSource } from "../format.ts";
import type { Snapshot } from "../protocol.ts";
import { retarget } from "../sketch.ts";
import { canStop, hasEnded, isPlaying, kernel, move, problem, snapshot, stop, togglePlay } from "../state/session.ts";
import { chooseDevice, edit, lesson, panel, sketch, smOf } from "../state/workspace.ts";
import { Button } from "./parts.tsx";

const ICONS = {
  restart: "M2 2h2v10H2zM12 2v10L5 7z",
  back: "M7 2l5 5H8.5v5h-3V7H2z",
  step: "M7 12l5-5H8.5V2h-3v5H2z",
  play: "M3 2l9 5-9 5z",
  pause: "M3 2h3v10H3zM8 2h3v10H8z",
  run: "M1 2l6 5-6 5zM7 2l6 5-6 5z",
  stop: "M2 2h10v10H2z",
};

function Icon({ name }: { readonly name: keyof typeof ICONS }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 14 14" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}

function runOrStop(): void {
  if (canStop.value) stop();
  else move("run");
}

const SHORTCUTS = new Map<string, () => void>([
  ["F7", () => move("back")],
  ["F10", () => move("step")],
  ["F8", runOrStop],
]);

export function onShortcut(event: KeyboardEvent): void {
  const isPlain = !event.ctrlKey && !event.metaKey && !event.altKey && !event.shiftKey;
  const isControlEnter = event.key === "Enter" && (event.ctrlKey || event.metaKey);
  const action = isControlEnter ? runOrStop : isPlain && SHORTCUTS.get(event.key);
  if (!action) return;
  event.preventDefault();
  event.stopPropagation();
  action();
}

function describe({ stop: { reason, steps, next, error, diagnostics }, isRunning, findings }: Snapshot): string {
  const taken = countOf(steps, "step");
  if (isRunning) return `Running: ${taken} so far`;
  if (error) return `Fault at line ${next?.line}: ${(diagnostics.at(-1) ?? error).message.split("\n", 1)}`;
  if (!next) return `Finished in ${taken}${findings.length > 0 ? `, with ${countOf(findings.length, "finding")}` : ""}`;
  if (reason === "finding") return `Found at line ${diagnostics[0].line}: ${diagnostics[0].kind}. Press Run to go on.`;
  if (reason === "breakpoint") return `At the breakpoint on line ${next.line}, after ${taken}`;
  const line = `Line ${next.line}${next.source ? ` (${formatSource(next.source)})` : ""}`;
  return steps === 0 ? `Ready. ${line} is first.` : `After step ${formatCount(steps)}. ${line} is next.`;
}

function Status(): JSX.Element {
  const { ptx, launch } = sketch.value;
  const current = snapshot.value;
  const text = problem.value ? `Cannot run: ${problem.value}` : current ? describe(current) : "Starting…";
  const hasFindings = current?.stop.error || current?.stop.reason === "finding";
  const isTooNew = problem.value && (kernel.value?.sm ?? 0) > smOf(launch.arch) && retarget(ptx, launch.arch) !== ptx;
  return (
    <div class={problem.value || hasFindings ? "status error" : "status"}>
      <output title={text} aria-live={current?.isRunning || isPlaying.value ? "off" : "polite"}>
        {text}
      </output>
      {hasFindings && panel.value !== "findings" && <Button onClick={() => (panel.value = "findings")}>Show</Button>}
      {isTooNew && <Button onClick={() => edit({ ptx: retarget(ptx, launch.arch) })}>Use .target {launch.arch}</Button>}
    </div>
  );
}

function DevicePicker(): JSX.Element {
  const others = DEVICE_MODELS.filter(({ arch }) => !LANDMARKS.has(arch));
  return (
    <label class="field">
      <span>Device</span>
      <select
        aria-label="Device"
        value={sketch.value.launch.arch}
        onChange={(event) => chooseDevice(event.currentTarget.value)}
      >
        {!lesson.value && <option value="">H100, for any .target</option>}
        {[...LANDMARKS].map(([arch, { year, gpu }]) => (
          <option key={arch} value={arch}>
            {year} · {gpu} · {arch}
          </option>
        ))}
        <optgroup label="Other models">
          {others.map(({ arch }) => (
            <option key={arch}>{arch}</option>
          ))}
        </optgroup>
      </select>
    </label>
  );
}

export function Toolbar(): JSX.Element {
  const cannotRun = !snapshot.value && !canStop.value;
  return (
    <section class="toolbar" aria-label="Run">
      <div class="moves">
        <Button onClick={() => move("restart")}>
          <Icon name="restart" /> Restart
        </Button>
        <Button title="Undo one step (F7)" isOff={!snapshot.value?.stop.steps} onClick={() => move("back")}>
          <Icon name="back" /> Back
        </Button>
        <Button title="Run one instruction (F10)" isOff={hasEnded.value} onClick={() => move("step")}>
          <Icon name="step" /> Step
        </Button>
        <Button class="steady" title="Step slowly" isOff={cannotRun} onClick={togglePlay}>
          <Icon name={isPlaying.value ? "pause" : "play"} /> {isPlaying.value ? "Pause" : "Play"}
        </Button>
        <Button
          class="steady primary"
          title="Run to a breakpoint or the end (F8)"
          isOff={cannotRun}
          onClick={runOrStop}
        >
          <Icon name={canStop.value ? "stop" : "run"} /> {canStop.value ? "Stop" : "Run"}
        </Button>
      </div>
      <Status />
      <DevicePicker />
    </section>
  );
}
