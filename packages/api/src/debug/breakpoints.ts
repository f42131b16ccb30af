import { describeValue, invalidValue, type SteppedLaunch, type Turn } from "@ptxkit/backend";
import type { SourcePosition } from "@ptxkit/parser";
import { readableName } from "../producers/cxx-names.ts";
import { checkInteger, checkOptions, listOf } from "../validation.ts";
import { FOCUS_KEYS, type Selection, select, selectedLanes } from "./selection.ts";
import type { Breakpoint, BreakpointRequest } from "./types.ts";

type Instructions = SteppedLaunch["instructions"];

const PLACE_KEYS = ["line", "sourceLine", "label"] as const;
const BREAKPOINT_KEYS = new Set([...PLACE_KEYS, "sourceFile", ...FOCUS_KEYS]);

function indicesWhere(
  instructions: Instructions,
  holds: (entry: Instructions[number], index: number) => boolean,
): number[] {
  return instructions.flatMap((entry, index) => (holds(entry, index) ? index : []));
}

/** The first instruction at or after a line, within the function that the line is part of. */
function atLine(instructions: Instructions, line: number): number[] {
  checkInteger(line, "line", 1);
  const index = instructions.findIndex(
    ({ instruction, owner }) => owner.position.line <= line && line <= instruction.position.line,
  );
  if (index < 0) throw invalidValue(`line ${line} is in no function that this kernel can reach`);
  return [index];
}

export function isInFile({ file }: SourcePosition, wanted: string | undefined): boolean {
  return wanted === undefined || file === wanted || file.replaceAll("\\", "/").endsWith(`/${wanted}`);
}

/** For each function, where it starts among the instructions. */
function functionStarts(instructions: Instructions): number[] {
  return indicesWhere(instructions, ({ owner }, index) => instructions[index - 1]?.owner !== owner);
}

function labelsOf(instructions: Instructions): { name: string; index: number }[] {
  return functionStarts(instructions).flatMap((start) => {
    const { name, body } = instructions[start].owner;
    const inside = body?.labels.filter(({ index }) => index < body.instructions.length) ?? [];
    const names = new Set([name, readableName(name), readableName(name).replace(/\(.*/, "")]);
    const entries = [...names].map((spelling) => ({ name: spelling, index: 0 }));
    return [...entries, ...inside].map((label) => ({ name: label.name, index: start + label.index }));
  });
}

/** A compiler scatters a source line's instructions; stopping once in each straight run of code is enough. */
function atSourceLine(instructions: Instructions, line: number, file: string | undefined): number[] {
  checkInteger(line, "sourceLine", 1);
  const sources = instructions.flatMap(({ instruction }) => instruction.source ?? []);
  if (sources.length === 0) throw invalidValue("the PTX names no source lines; compile it with -lineinfo");
  // Without a file the line is in that of the kernel, not in a header that it inlines.
  const wanted = file ?? sources[0].file;
  const lines = sources
    .filter((source) => isInFile(source, wanted) && source.line >= line)
    .map((source) => source.line);
  if (lines.length === 0) {
    const files = listOf([...new Set(sources.map((source) => source.file))], "and");
    throw invalidValue(`no instruction comes from line ${line} or later of ${wanted}; the kernel comes from ${files}`);
  }

  const found = lines.reduce((a, b) => Math.min(a, b));
  const targets = new Set(
    instructions
      .flatMap(({ instruction }) => instruction.operands)
      .flatMap((operand) => (operand.kind === "labels" ? operand.labels.map(({ name }) => name) : [])),
  );
  const runStarts = new Set([
    ...functionStarts(instructions),
    ...labelsOf(instructions)
      .filter(({ name }) => targets.has(name))
      .map(({ index }) => index),
  ]);
  let isCovered = false;
  return indicesWhere(instructions, ({ instruction: { source } }, index) => {
    if (runStarts.has(index)) isCovered = false;
    if (isCovered || source?.line !== found || !isInFile(source, wanted)) return false;
    isCovered = true;
    return true;
  });
}

function atLabel(instructions: Instructions, label: string): number[] {
  const found = labelsOf(instructions).filter(({ name }) => name === label);
  if (found.length > 0) return found.map(({ index }) => index);
  throw invalidValue(`this kernel reaches no instruction with the label ${describeValue(label)}, and no such function`);
}

function resolve(instructions: Instructions, request: BreakpointRequest): number[] {
  if (PLACE_KEYS.filter((key) => request[key] !== undefined).length !== 1) {
    throw invalidValue(`a breakpoint needs one of ${listOf(PLACE_KEYS, "and")}`);
  }
  const { line, sourceLine, sourceFile, label } = request;
  if (line !== undefined) return atLine(instructions, line);
  if (sourceLine !== undefined) return atSourceLine(instructions, sourceLine, sourceFile);
  return atLabel(instructions, label as string);
}

interface Armed {
  readonly breakpoint: Breakpoint;
  readonly instructions: ReadonlySet<number>;
  readonly selection: Selection;
}

export class Breakpoints {
  #armed: Armed[] = [];

  get all(): Breakpoint[] {
    return this.#armed.map(({ breakpoint }) => breakpoint);
  }

  /** The instructions at which some warp may have to stop. */
  get instructions(): number[] {
    return this.#armed.flatMap(({ instructions }) => [...instructions]);
  }

  add(id: number, request: BreakpointRequest, launch: SteppedLaunch): Breakpoint {
    checkOptions(request, BREAKPOINT_KEYS, "the breakpoint");
    const indices = resolve(launch.instructions, request);
    const lines = [...new Set(indices.map((index) => launch.instructions[index].instruction.position.line))];
    const breakpoint = { ...request, id, lines };
    this.#armed.push({ breakpoint, instructions: new Set(indices), selection: select(request, launch) });
    return breakpoint;
  }

  remove(id: number): void {
    this.#armed = this.#armed.filter(({ breakpoint }) => breakpoint.id !== id);
  }

  /** The id of the first that a turn has reached. A lane whose guard is off has reached it too. */
  hitBy(turn: Turn): number | undefined {
    for (const { breakpoint, instructions, selection } of this.#armed) {
      if (instructions.has(turn.instruction) && selectedLanes(selection, turn, turn.mask)) return breakpoint.id;
    }
    return undefined;
  }
}
