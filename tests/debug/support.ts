import { readFileSync } from "node:fs";
import { debugKernel, formatMemory } from "../../packages/api/src/debug/index.ts";

export const PTX = readFileSync(new URL("kernels.ptx", import.meta.url), "utf8");

export const ALL = 0xffff_ffff;
export const EVEN = 0x5555_5555;
export const ODD = 0xaaaa_aaaa;

/** One warp of an entry of kernels.ptx, with a buffer of 64 words. */
export function open(entry, options = {}) {
  return debugKernel(PTX, { entry, grid: 1, block: 32, args: [new Uint32Array(64)], ...options });
}

/** The first line of kernels.ptx that holds `text`. */
export function lineOf(text) {
  return PTX.slice(0, PTX.indexOf(text)).split("\n").length;
}

export function runTo(session, text, condition = {}) {
  const { id } = session.addBreakpoint({ line: lineOf(text), ...condition });
  const stop = session.run();
  session.remove(id);
  return stop;
}

export function register(session, name, focus?, frame?) {
  return session.registers(focus, frame).find((each) => each.name === name);
}

export function read(session, variable, type, count, focus = {}) {
  return formatMemory(session.readMemory({ variable, ...focus }), type).slice(0, count);
}
