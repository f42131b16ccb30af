// From a typed line to its command.

import { suggest } from "@ptxkit/api/cases/shape.ts";
import { listOf } from "@ptxkit/api/validation.ts";
import { CudaException } from "@ptxkit/backend";
import { UsageError } from "../failure.ts";
import { print, printError } from "../output.ts";
import type { PromptCommand } from "./command.ts";
import type { DebugConsole } from "./console.ts";
import { DATA } from "./data.ts";
import { INFO } from "./info.ts";
import { MASK_LEGEND } from "./lanes.ts";
import { LOOKING } from "./looking.ts";
import { MOVING } from "./moving.ts";
import { STOPPING } from "./stopping.ts";

const USAGE_WIDTH = 30;

function findCommand(commands: readonly PromptCommand[], word: string): PromptCommand {
  const exact = commands.find(({ names }) => names.includes(word));
  const candidates = exact ? [exact] : commands.filter(({ names }) => names.some((name) => name.startsWith(word)));
  if (candidates.length === 1) return candidates[0];
  const namesOf = (list: readonly PromptCommand[]): string[] => list.map(({ names }) => names[0]);
  if (candidates.length > 1) throw new UsageError(`"${word}" could be ${listOf(namesOf(candidates), "or")}`);
  const hint = suggest(word, namesOf(commands));
  const lister = commands === INFO ? "info" : "help";
  throw new UsageError(`"${word}" is unknown; ${hint.endsWith("?") ? hint : `"${lister}" lists what there is`}`);
}

function splitLine(line: string): { word: string; format: string; argument: string } {
  const [, word, format = "", argument] = /^([^\s/]*)\s*(?:\/(\S*))?\s*(.*)$/s.exec(line) ?? [];
  return { word, format, argument };
}

function helpLine({ names: [name, alias], usage = "", summary }: PromptCommand, prefix = ""): string {
  const short = alias?.length <= 2 ? `, ${alias}` : "";
  return `  ${`${prefix}${name}${short} ${usage}`.padEnd(USAGE_WIDTH)} ${summary}`;
}

const INFO_HELP = INFO.map((topic) => helpLine(topic, "info ")).join("\n");

function help(_console: DebugConsole, argument: string): void {
  const asked = argument === "" ? undefined : findCommand(COMMANDS, splitLine(argument).word);
  if (asked) {
    print(asked.names[0] === "info" ? INFO_HELP : `${helpLine(asked)}\n  Its names: ${asked.names.join(", ")}`);
    return;
  }
  const groups = { Moving: MOVING, Stopping: STOPPING, Data: DATA, Threads: LOOKING, More: OTHERS };
  for (const [title, commands] of Object.entries(groups))
    print([title, ...commands.map((each) => helpLine(each))].join("\n"));
  print(`An empty line repeats a move. Ctrl-C stops a run.\n${MASK_LEGEND}`);
}

const OTHERS: readonly PromptCommand[] = [
  {
    names: ["info", "i"],
    usage: "TOPIC",
    summary: "registers, warps, variables, access, history and more; alone, it lists them",
    run(console, text, outerFormat) {
      const { word, argument, format } = splitLine(text);
      return word === "" ? print(INFO_HELP) : findCommand(INFO, word).run(console, argument, format || outerFormat);
    },
  },
  { names: ["help", "h", "?"], usage: "[COMMAND]", summary: "show this", run: help },
  {
    names: ["quit", "q", "exit"],
    summary: "leave; so does Ctrl-D",
    run(console) {
      console.hasQuit = true;
    },
  },
];

const COMMANDS: readonly PromptCommand[] = [...MOVING, ...STOPPING, ...DATA, ...LOOKING, ...OTHERS];

/** What Tab offers for the last word of a line. */
export function completions({ session, focus, frame }: DebugConsole, line: string): [string[], string] {
  const words = line.trimStart().split(/\s+/);
  const last = words.at(-1) ?? "";
  const commands = words.length === 1 ? COMMANDS : /^i(nfo)?$/.test(words[0]) ? INFO : undefined;
  const names = commands?.map((command) => command.names[0]) ?? [
    ...session.registers(focus, frame).map(({ name }) => name),
    ...session.variables(focus).map(({ shortName }) => shortName),
  ];
  return [names.filter((name) => name.startsWith(last)), last];
}

export class Dispatcher {
  #repeated = "";

  constructor(private readonly console: DebugConsole) {}

  /** False if the command was refused. */
  async execute(typed: string): Promise<boolean> {
    const line = typed.trim() || this.#repeated;
    if (line === "" || line.startsWith("#")) return true;
    const { word, format, argument } = splitLine(line);
    this.#repeated = "";
    this.console.isInterrupted = false;
    try {
      const command = findCommand(COMMANDS, word || line);
      await command.run(this.console, argument, format);
      if (command.repeats) this.#repeated = command.names[0] === "list" ? word : line;
      return true;
    } catch (error) {
      if (!(error instanceof UsageError || error instanceof CudaException)) throw error;
      printError(error.message);
      return false;
    }
  }
}
