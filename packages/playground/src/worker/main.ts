// The worker. A long run goes in slices, between which it hears requests, so that it can be stopped. It reports only
// when asked and when a run ends, so a slow page is never flooded.

import type { Analysis, Report, Request } from "../protocol.ts";
import type { Sketch } from "../sketch.ts";
import { analyze } from "./analysis.ts";
import { Runner } from "./runner.ts";

const SLICE_MS = 60;

let runner: Runner | undefined;
let analysis: Analysis | undefined;
let problem: string | undefined;
let timer: ReturnType<typeof setTimeout> | undefined;

function unload(): void {
  clearTimeout(timer);
  runner?.dispose();
  runner = undefined;
}

function load(sketch: Sketch): void {
  unload();
  problem = undefined;
  analysis = analyze(sketch);
  const error = analysis.diagnostics.find(({ severity }) => severity === "error");
  if (error) problem = error.line > 0 ? `line ${error.line}: ${error.message}` : error.message;
  else if (analysis.kernel) runner = new Runner(sketch, analysis.kernel);
  else problem = "the module has no kernel: declare one with .entry";
}

function obey({ command, viewpoint, breakpoints }: Request): void {
  if (command.kind === "load") load(command.sketch);
  runner?.setBreakpoints(breakpoints);
  if (command.kind === "move") runner?.move(command.move, viewpoint.warp);
  if ("steps" in command) runner?.seek(command.steps);
}

function serve(request: Request, isNew: boolean): void {
  clearTimeout(timer);
  let snapshot: Report["snapshot"];
  try {
    if (isNew) obey(request);
    runner?.runFor(SLICE_MS);
    if (runner?.isRunning) timer = setTimeout(serve, 0, request, false);
    if (runner?.isRunning && !isNew) return;
    snapshot = runner?.snapshot(request.viewpoint);
  } catch (error) {
    problem = error instanceof Error ? error.message : String(error);
    unload();
  }
  postMessage({ id: request.id, analysis, snapshot, problem } satisfies Report);
  analysis = undefined;
}

addEventListener("message", ({ data }: MessageEvent<Request>) => serve(data, true));
