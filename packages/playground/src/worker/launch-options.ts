// From the launch form to the options of a debug session.

import { type Argument, byValue, type ElementType, Out } from "@ptxkit/api";
import { elementSize, elementWriter, encodeElements, isFloatType, parseNumber } from "@ptxkit/api/data/elements.ts";
import type { DebugOptions } from "@ptxkit/api/debug/index.ts";
import { DEFAULT_DEVICE_MODEL, deviceModel } from "@ptxkit/backend";
import { GENERATIONS } from "../devices.ts";
import type { Analysis, Parameter } from "../protocol.ts";
import { type ArgumentSetting, type Fill, MIB, type Sketch } from "../sketch.ts";

const MAX_BUFFER_BYTES = 64 * MIB;

export type Kernel = NonNullable<Analysis["kernel"]>;

export function settingsOf({ launch }: Sketch, { parameters }: Kernel): ArgumentSetting[] {
  return parameters.map(({ guess }, index) => launch.args[index] ?? guess);
}

export function launchOptions(sketch: Sketch, kernel: Kernel): DebugOptions {
  const { grid, block, sharedBytes, arch, checks } = sketch.launch;
  const settings = settingsOf(sketch, kernel);
  const sizes = settings.map((setting) =>
    "count" in setting ? Math.max(0, setting.count) * elementSize(setting.type) : 0,
  );
  if (sizes.reduce((sum, size) => sum + size, 0) > MAX_BUFFER_BYTES) {
    throw new Error(`the buffers together may take ${MAX_BUFFER_BYTES / MIB} MiB at most`);
  }
  const models = [...new Set([...GENERATIONS, arch || DEFAULT_DEVICE_MODEL.arch])];
  return {
    file: sketch.name,
    entry: kernel.entry,
    grid: parseExtent(grid, "grid"),
    block: parseExtent(block, "block"),
    sharedBytes,
    arch: arch || undefined,
    checks: checks ? "all" : undefined,
    profile: models.sort((a, b) => deviceModel(a).sm - deviceModel(b).sm),
    args: kernel.parameters.map((parameter, index) => {
      try {
        return toArgument(settings[index], parameter);
      } catch (error) {
        throw new Error(`${parameter.name}: ${(error as Error).message}`);
      }
    }),
  };
}

function parseExtent(text: string, what: string): number[] {
  const parts = text.trim().split(/[\s,x×]+/);
  if (parts.length <= 3 && parts.every((part) => /^0*[1-9]\d*$/.test(part))) return parts.map(Number);
  throw new Error(`the ${what} takes one to three whole numbers above 0, such as 64 or 8, 8`);
}

function toArgument(setting: ArgumentSetting, { isStruct }: Parameter): Argument {
  if ("value" in setting) return isStruct ? parseStruct(setting.value) : parseScalar(setting.value);
  if ("values" in setting) {
    const values = setting.values.split(/[\s,;[\]]+/).filter((text) => text !== "");
    if (values.length === 0) throw new Error("list at least one number");
    return encodeElements(setting.type, values);
  }
  if (!Number.isInteger(setting.count) || setting.count < 1)
    throw new Error("a buffer needs a whole count of 1 or more");
  return filledBuffer(setting.type, setting.count, setting.fill);
}

function parseScalar(text: string): Argument {
  const value = parseNumber(text.trim());
  if (value === undefined) throw new Error("enter a number, such as 32, 2.5 or 0xff");
  return value;
}

function parseStruct(text: string): Argument {
  const digits = text.replace(/\s/g, "");
  if (/[^\da-f]/i.test(digits) || digits.length % 2 === 1) throw new Error("enter its bytes as pairs of hex digits");
  return byValue(Uint8Array.from(digits.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16)));
}

/** From 0 up to 1. Links rely on the sequence, so it never changes. */
function randomAt(index: number): number {
  const mixed = Math.imul(index + 1, 0x9e3779b1);
  return (Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> 8) / 2 ** 24;
}

function filledBuffer(type: ElementType, count: number, fill: Fill): Argument {
  const bytes = new Uint8Array(count * elementSize(type));
  if (fill === "unset") return Out(bytes);
  if (fill === "zeros") return bytes;
  const write = elementWriter(type, bytes);
  const valueAt = {
    index: (index: number) => index,
    ones: () => 1,
    random: isFloatType(type) ? randomAt : (index: number) => Math.floor(100 * randomAt(index)),
  }[fill];
  for (let index = 0; index < count; index++) write(index, valueAt(index));
  return bytes;
}
