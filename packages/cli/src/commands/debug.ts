import { createInterface } from "node:readline";
import { readableName } from "@ptxkit/api/producers/cxx-names.ts";
import { formatDim3 } from "@ptxkit/backend";
import type { Command } from "commander";
import { DebugConsole } from "../debug/console.ts";
import { completions, Dispatcher } from "../debug/dispatch.ts";
import { MASK_LEGEND } from "../debug/lanes.ts";
import { openSession } from "../debug/open-session.ts";
import { ExitStatus, UsageError } from "../failure.ts";
import { addLaunchOptions, type LaunchFlags, readLaunch } from "../launch/launch-flags.ts";
import { addContextOptions, type ContextFlags, collect } from "../options.ts";
import { print } from "../output.ts";

interface DebugFlags extends LaunchFlags, ContextFlags {
  readonly ex?: readonly string[];
  readonly batch?: boolean;
}

const PROMPT = "(ptxkit) ";

export function configure(command: Command): void {
  command
    .argument("<file>", "PTX, or a .cu file to compile")
    .option("-x, --ex <command>", "run a command of the prompt first (repeatable)", collect)
    .option("--batch", "leave after those commands");
  addContextOptions(addLaunchOptions(command)).action(debug);
}

async function debug(file: string, flags: DebugFlags): Promise<void> {
  if (file === "-" && !flags.batch)
    throw new UsageError("the prompt reads standard input: name a file, or add --batch");
  const launch = await readLaunch(file, flags);
  const session = openSession(launch, flags, true);
  const console = new DebugConsole(session, new Map([...launch.buffers].map(([name, { data }]) => [name, data.type])));
  const dispatcher = new Dispatcher(console);
  const isInteractive = !flags.batch && process.stdin.isTTY === true;

  print(
    `${readableName(session.entry)} on ${session.arch}: grid ${formatDim3(session.grid)}, block ${formatDim3(session.block)}`,
  );
  if (isInteractive) print(`Try step, back, break LINE, continue, print %REGISTER, info warps, help.\n${MASK_LEGEND}`);
  console.report(session.stop, 0);

  /** In a script, each command is echoed, and one that is refused shows in the exit status. */
  const runScripted = async (line: string): Promise<void> => {
    if (line.trim() === "") return;
    print(PROMPT + line);
    if (!(await dispatcher.execute(line)) && !isInteractive) process.exitCode = ExitStatus.wrongCall;
  };
  for (const line of flags.ex ?? []) if (!console.hasQuit) await runScripted(line);
  if (isInteractive && !console.hasQuit) await converse(console, dispatcher);
  if (flags.batch || isInteractive || console.hasQuit) return;
  for await (const line of createInterface({ input: process.stdin, crlfDelay: Number.POSITIVE_INFINITY })) {
    await runScripted(line);
    if (console.hasQuit) break;
  }
  process.stdin.destroy();
}

async function converse(console: DebugConsole, dispatcher: Dispatcher): Promise<void> {
  const completer = (line: string): [string[], string] => completions(console, line);
  const terminal = createInterface({ input: process.stdin, output: process.stdout, prompt: PROMPT, completer });
  let isBusy = false;
  let isClosed = false;
  terminal.on("close", () => {
    isClosed = true;
    console.isInterrupted = true;
  });
  terminal.on("SIGINT", () => {
    console.isInterrupted = true;
    if (isBusy) return;
    terminal.write(null, { ctrl: true, name: "e" });
    terminal.write(null, { ctrl: true, name: "u" });
    print('\n(type "quit" to leave)');
    terminal.prompt();
  });
  terminal.prompt();
  for await (const line of terminal) {
    isBusy = true;
    await dispatcher.execute(line);
    isBusy = false;
    if (console.hasQuit) break;
    if (!isClosed) terminal.prompt();
  }
  if (!console.hasQuit) print("");
  terminal.close();
}
