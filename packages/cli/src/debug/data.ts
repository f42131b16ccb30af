// Registers and memory at the prompt.

import type { MemoryRange, RegisterValues } from "@ptxkit/api/debug/types.ts";
import { describeRegister, formatLanes, formatMemory } from "@ptxkit/api/debug/values.ts";
import { findVariable } from "@ptxkit/api/debug/variables.ts";
import { AXES, CudaException, coordinatesOf, lanesOf, type MemorySpace, WARP_SIZE } from "@ptxkit/backend";
import { type Dim3, isPtxType, PTX_TYPES, type PtxType } from "@ptxkit/parser";
import { UsageError } from "../failure.ts";
import { print } from "../output.ts";
import type { PromptCommand } from "./command.ts";
import type { DebugConsole } from "./console.ts";
import { registerTexts, summarize, tabulate } from "./lanes.ts";
import { parseCount } from "./syntax.ts";

const DEFAULT_ELEMENTS = 256;
const LOWEST_GLOBAL_ADDRESS = 0x4_0000n;
const ELEMENTS = /^([^\s[@+]+)(?:\[(\d+)\]|\+(\d+))?(?:@(\d+))?$/;
const ADDRESS = /^(?:(global|const|shared|local|param)[: ]\s*)?\*?(0x[\da-f]+|\d+)(?:@(\d+))?$/i;

interface Format {
  readonly count?: number;
  readonly type?: PtxType;
  /** One of gdb's letters, which takes its width from what is shown. */
  readonly letter?: string;
}

/** Such as "x", "f32" or "16u8". */
function parseFormat(text: string): Format {
  const [, count, name] = /^(\d*)(.*)$/.exec(text) ?? [];
  const counted = count ? { count: parseCount(count) } : {};
  if (name === "" || /^[xduf]$/.test(name)) return { ...counted, letter: name || undefined };
  if (isPtxType(name) && PTX_TYPES[name].bits >= 8) return { ...counted, type: name };
  throw new UsageError(`"${name}" is no format: use x, d, u, f, or a type such as f32 or u8`);
}

function typeFor({ type, letter }: Format, natural: PtxType): PtxType {
  const lettered = `${{ d: "s", u: "u", f: "f" }[letter ?? ""]}${PTX_TYPES[natural].bits}`;
  return type ?? (isPtxType(lettered) ? lettered : natural);
}

interface Elements {
  readonly range: MemoryRange;
  readonly type: PtxType;
  readonly first: number;
  /** How many more there are, when no count was given. */
  readonly leftOut: number;
}

/** NAME, NAME[INDEX], NAME+BYTES or an address, and after any of them @COUNT. */
export function parseElements(console: DebugConsole, text: string, format: Format = {}, most = Infinity): Elements {
  const [, space, address, addressCount] = ADDRESS.exec(text) ?? [];
  if (address !== undefined) {
    const type = typeFor(format, "b32");
    const byteLength = (Number(addressCount ?? format.count ?? 1) * PTX_TYPES[type].bits) / 8;
    const range = { space: space?.toLowerCase() as MemorySpace, address: BigInt(address), byteLength };
    return { range, type, first: 0, leftOut: 0 };
  }

  const [, name, index, offset, given = format.count] = ELEMENTS.exec(text) ?? [];
  const variable = findVariable(console.session.variables(console.focus), name);
  if (!variable) {
    throw new UsageError(
      `no register or variable is named "${name ?? text}"; see "info registers" and "info variables"`,
    );
  }
  const type = typeFor(format, console.bufferTypes.get(variable.name) ?? variable.elementType);
  const size = PTX_TYPES[type].bits / 8;
  const byteOffset = offset === undefined ? Number(index ?? 0) * size : Number(offset);
  const rest = Math.floor((variable.byteLength - byteOffset) / size);
  const isWhole = given === undefined && index === undefined && offset === undefined;
  const count = isWhole ? Math.min(rest, most) : Number(given ?? 1);
  if (count > rest)
    throw new UsageError(`${name} has ${Math.floor(variable.byteLength / size)} elements of type ${type}`);
  const range = { variable: variable.shortName, byteOffset, byteLength: count * size };
  return { range, type, first: Math.floor(byteOffset / size), leftOut: isWhole ? rest - count : 0 };
}

/** The lanes of the focused warp that have a thread. */
export function focusedLanes({ session, focus }: DebugConsole): number {
  return session.blockState(focus).warps[session.focusOf(focus).warp].lanes;
}

function findRegister({ session, focus, frame }: DebugConsole, name: string): RegisterValues[] {
  const registers = session.registers(focus, frame);
  const named = (wanted: string) =>
    registers.filter((each) => each.name === wanted || each.name.startsWith(`${wanted}.`));
  if (name.startsWith("$")) return [...named(name), ...named(`%${name.slice(1)}`)];
  return findVariable(session.variables(focus), name) ? named(name) : [...named(name), ...named(`%${name}`)];
}

/** The special registers that say which thread is which. */
function findIndexRegister({ session, focus }: DebugConsole, name: string): RegisterValues[] {
  const [, base, axis] = /^[%$]?(n?tid|n?ctaid)(?:\.([xyz]))?$/.exec(name) ?? [];
  if (base === undefined) return [];
  const { block, warp } = session.focusOf(focus);
  const valueIn = (lane: number): Dim3 => {
    if (base === "tid") return coordinatesOf(warp * WARP_SIZE + lane, session.block);
    return base === "ctaid" ? block : session[base === "ntid" ? "block" : "grid"];
  };
  const register = { kind: "register", name: `%${base}`, type: "u32", vectorLength: 3, moduleScope: false } as const;
  return AXES.flatMap((each, element) => {
    const bits = lanesOf(-1).map((lane) => BigInt(valueIn(lane)[each]));
    return (axis ?? each) === each ? describeRegister({ register, element, bits }, "u32", []) : [];
  });
}

function printRegister(
  console: DebugConsole,
  register: RegisterValues,
  format: Format,
  lane: number | undefined,
): void {
  const type = typeFor(format, register.type);
  const isRecast = format.type !== undefined || (format.letter ?? "x") !== "x";
  const bits = register.bits.map((value) => BigInt.asUintN(PTX_TYPES[type].bits, value));
  const texts = isRecast ? formatLanes(type, bits) : registerTexts(register, format.letter === "x");
  const lanes = focusedLanes(console);
  const cells = lanesOf(lanes).map((each) => texts[each]);
  if (lane !== undefined && lane >= cells.length) throw new UsageError(`this warp has lanes 0 to ${cells.length - 1}`);
  if (lane !== undefined) print(`${register.name} (${type}) in lane ${lane} = ${cells[lane]}`);
  else if (new Set(cells).size > 1) print([`${register.name} (${type}), by lane:`, ...tabulate(cells)].join("\n"));
  else
    print(
      `${register.name} (${type}) ${cells[0] === "-" ? "has not been set" : `= ${summarize(texts, lanes)} in every lane`}`,
    );
}

function printMemory(console: DebugConsole, text: string, format: Format): void {
  const { range, type, first, leftOut } = parseElements(console, text, format, DEFAULT_ELEMENTS);
  const bytes = console.session.readMemory({ ...range, ...console.focus });
  const hex = formatMemory(bytes, type, true);
  const values = formatMemory(bytes, type).map((value, index) => (/^0x(cdcd)+$/.test(hex[index]) ? "-" : value));
  const cells = format.letter === "x" ? hex : values;
  if (cells.length === 1 && leftOut === 0) print(`${text} (${type}) = ${cells[0]}`);
  else print([`${text} (${type}):`, ...tabulate(cells, first)].join("\n"));
  if (leftOut > 0)
    print(`  … ${leftOut} more: ${text}[${cells.length}]@${Math.min(leftOut, DEFAULT_ELEMENTS)} goes on`);
  const isUntyped = PTX_TYPES[type].kind === "bits" && !format.type && !format.letter;
  if (isUntyped && cells.some((cell) => cell.startsWith("0x")))
    print(`  (untyped: print/f, /d or /u reads it as numbers)`);
}

function printValue(console: DebugConsole, text: string, formatText: string): void {
  if (text === "") throw new UsageError("name a register such as %r1, or a variable such as arg0[4]@8");
  const format = parseFormat(formatText);
  const [, name, lane] = /^(.*?)(?:\[(\d+)\])?$/.exec(text) ?? [];
  const own = findRegister(console, name);
  const registers = own.length > 0 ? own : findIndexRegister(console, name);
  for (const register of registers)
    printRegister(console, register, format, lane === undefined ? undefined : Number(lane));
  if (registers.length === 0) printMemory(console, text, format);
}

/** A register stands for the address that the focused thread has in it. */
function examine(console: DebugConsole, text: string, formatText: string): void {
  const [, space = "", name] = /^(\w+[: ]\s*)?(.*)$/.exec(text) ?? [];
  const [register] = findRegister(console, name);
  const { lane } = console.session.focusOf(console.focus);
  if (register && space === "" && register.bits[lane] < LOWEST_GLOBAL_ADDRESS) {
    throw new UsageError(
      `${register.hex[lane]} is no global address; name its space, as in shared:${name} or local:${name}`,
    );
  }
  printMemory(console, register ? space + register.hex[lane] : text, parseFormat(formatText));
}

function addDisplay(console: DebugConsole, text: string, format: string): void {
  printValue(console, text, format);
  const show = (): void => {
    try {
      printValue(console, text, format);
    } catch (error) {
      // It may belong to another function.
      if (!(error instanceof UsageError || error instanceof CudaException)) throw error;
    }
  };
  console.displays.push({ text, show });
}

export const DATA: readonly PromptCommand[] = [
  {
    names: ["print", "p"],
    usage: "[/FORMAT] WHAT",
    summary: "show %r1, %r1[LANE], tile, arg0[4] or arg0[4]@8; a format is x, d, u, f or a type such as f16",
    run: printValue,
  },
  {
    names: ["x"],
    usage: "/COUNT[FORMAT] WHERE",
    summary: "show memory at a variable, at an address such as shared:0x400, or where a register points",
    run: examine,
  },
  { names: ["display"], usage: "[/FORMAT] WHAT", summary: "print it at every stop", run: addDisplay },
  {
    names: ["undisplay"],
    usage: "[WHAT]",
    summary: "stop displaying that, or everything",
    run({ displays }, argument) {
      const kept = displays.filter(({ text }) => argument !== "" && text !== argument);
      if (argument !== "" && kept.length === displays.length) throw new UsageError(`${argument} is not displayed`);
      displays.splice(0, displays.length, ...kept);
    },
  },
];
