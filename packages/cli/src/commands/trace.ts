import { once } from "node:events";
import { setImmediate } from "node:timers/promises";
import type { DebugSession } from "@ptxkit/api/debug/session.ts";
import type { StepEffects, TraceFilter } from "@ptxkit/api/debug/types.ts";
import { lanesOf } from "@ptxkit/backend";
import { formatDiagnostic } from "@ptxkit/parser";
import type { Command } from "commander";
import { SLICE_STEPS } from "../debug/console.ts";
import { accessTexts, hasLane, MASK_LEGEND } from "../debug/lanes.ts";
import { openSession } from "../debug/open-session.ts";
import { showEffects, showStep } from "../debug/show.ts";
import { parseIndex, parseLines } from "../debug/syntax.ts";
import { ExitStatus, exitStatusOfCode } from "../failure.ts";
import { addLaunchOptions, type LaunchFlags, readLaunch } from "../launch/launch-flags.ts";
import { addContextOptions, type ContextFlags, wholeNumber } from "../options.ts";
import { indent, printable, printError, printNote, printVerbatim, toJson } from "../output.ts";

interface TraceFlags extends LaunchFlags, ContextFlags {
  readonly onlyBlock?: string;
  readonly warp?: number;
  readonly thread?: string;
  readonly line?: string;
  readonly sourceLine?: string;
  readonly limit?: number;
  readonly hex?: boolean;
  readonly json?: boolean;
}

const CHUNK_LENGTH = 32 * 1024;

export function configure(command: Command): void {
  command
    .argument("<file>", "PTX, or a .cu file to compile")
    .optionsGroup("Show only:")
    .option("--only-block <x[,y,z]>", "this block of the grid")
    .option("--warp <n>", "this warp of each block", wholeNumber(0))
    .option("--thread <x[,y,z]>", "the steps that this thread of each block takes part in")
    .option("--line <lines>", "these PTX lines, such as 12,20-25")
    .option("--source-line <[file:]lines>", "these lines of the source")
    .option("--limit <n>", "the first n steps that pass", wholeNumber(1))
    .optionsGroup("Options:")
    .option("--hex", "show values as their bits")
    .option("--json", "print JSON Lines: an object for each step");
  addContextOptions(addLaunchOptions(command)).action(trace);
}

function filterOf({ onlyBlock, warp, thread, line, sourceLine }: TraceFlags): TraceFilter {
  const [, sourceFile, sourceLines] = /^(?:(.+):)?(.*)$/s.exec(sourceLine ?? "") ?? [];
  return {
    block: onlyBlock === undefined ? undefined : parseIndex(onlyBlock),
    warp,
    thread: thread === undefined ? undefined : parseIndex(thread),
    lines: line === undefined ? undefined : parseLines(line),
    sourceLines: sourceLine === undefined ? undefined : parseLines(sourceLines),
    sourceFile,
  };
}

function asText(step: StepEffects, asHex: boolean): string {
  const printed = step.output === "" ? [] : [`printed ${JSON.stringify(step.output)}`];
  const effects = [...showEffects(step, asHex), ...printed].map((line) => indent(line, "          "));
  return printable([showStep(step), ...effects].join("\n"));
}

/** Lanes that took no part have null. */
function asJson({ registers, accesses, output, ...step }: StepEffects, asHex: boolean): string {
  const only = (texts: readonly string[], mask: number): (string | null)[] =>
    lanesOf(-1).map((lane) => (hasLane(mask, lane) ? texts[lane] : null));
  return toJson({
    ...step,
    registers: registers.map(({ name, type, values, hex, written }) => {
      return { name, type, values: only(asHex ? hex : values, written) };
    }),
    accesses: accesses.map((access) => {
      const { kind, space, size, type, lanes } = access;
      const addresses = only(
        access.addresses.map((address) => `0x${address.toString(16)}`),
        lanes,
      );
      const values = only(accessTexts(access, access.after, asHex), lanes);
      return { kind, space, size, type, addresses, places: only(access.places, lanes), values };
    }),
    output: output || undefined,
  });
}

/** Waits for a slow reader, and gives one that has left the chance to say so. */
async function write(text: string): Promise<void> {
  printVerbatim(text);
  await (process.stdout.writableNeedDrain ? once(process.stdout, "drain") : setImmediate());
}

async function stream(session: DebugSession, flags: TraceFlags): Promise<number> {
  const filter = { ...filterOf(flags), budget: SLICE_STEPS };
  const format = flags.json ? asJson : asText;
  let shown = 0;
  do {
    let chunk = "";
    for (const step of session.trace(filter)) {
      chunk += `${format(step, flags.hex ?? false)}\n`;
      if (++shown === flags.limit || chunk.length > CHUNK_LENGTH) break;
    }
    await write(chunk);
  } while (session.stop.next && !session.stop.error && shown !== flags.limit);
  return shown;
}

async function trace(file: string, flags: TraceFlags): Promise<void> {
  const session = openSession(await readLaunch(file, flags), flags, false);
  if (!flags.json && process.stdout.isTTY) printNote(MASK_LEGEND);
  const shown = await stream(session, flags);
  const { error, steps, diagnostics } = session.stop;
  const { findings } = session;
  if (shown === 0) printNote(`none of the ${steps} steps passed the filter`);
  for (const finding of findings) printNote(formatDiagnostic(finding));
  if (error) printError(`${error.code}: ${error.message}`);
  if (flags.json && (error || findings.length > 0)) {
    await write(`${toJson({ ok: false, error, diagnostics: [...new Set([...findings, ...diagnostics])] })}\n`);
  }
  if (error) process.exitCode = exitStatusOfCode(error.code);
  else if (findings.some(({ severity }) => severity === "error")) process.exitCode = ExitStatus.failed;
}
