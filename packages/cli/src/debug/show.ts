// Steps and stops, as text.

import type { Access, AccessCost, CodeLocation, Step, StepEffects, WatchHit } from "@ptxkit/api/debug/types.ts";
import { countOf } from "@ptxkit/api/validation.ts";
import { lanesOf } from "@ptxkit/backend";
import type { Dim3 } from "@ptxkit/parser";
import { accessTexts, describeLanes, drawMask, registerTexts, summarize, tabulate } from "./lanes.ts";
import { sourceName } from "./source-files.ts";

/** Coordinates as they are typed, without the zeros at the end: "3" or "3,1". */
export function showIndex({ x, y, z }: Dim3): string {
  return [x, y, z].join().replace(/(,0)+$/, "");
}

export function showWarp({ block, warp }: Pick<Step, "block" | "warp">): string {
  return `block ${showIndex(block)} warp ${warp}`;
}

export function showLocation({ line, text, source }: CodeLocation): string {
  return `line ${line}${source ? ` (${sourceName(source)})` : ""}: ${text}`;
}

export function showStep(step: Step): string {
  const { index, mask, active, line, text } = step;
  return `${String(index).padStart(6)}  ${showWarp(step)}  ${drawMask(mask, active)} ${String(line).padStart(4)}  ${text}`;
}

function showAccess(access: Access, asHex: boolean): string {
  const { kind, space, places, lanes, after } = access;
  const where = `${space} [${summarize(places, lanes)}]`;
  return kind === "read" ? `read ${where}` : `${where} = ${summarize(accessTexts(access, after, asHex), lanes)}`;
}

/** What a step did, a line for each register and access. The values are those of the lanes that ran. */
export function showEffects({ registers, accesses }: StepEffects, asHex = false): string[] {
  const written = registers.filter((register) => register.written !== 0);
  return [
    ...accesses.map((access) => showAccess(access, asHex)),
    ...written.map((register) => `${register.name} = ${summarize(registerTexts(register, asHex), register.written)}`),
  ];
}

export function showWatchHit({ access }: WatchHit): string[] {
  const { kind, lanes, places, before, after } = access;
  const heading = `${kind} of ${summarize(places, lanes)} by ${describeLanes(lanes)}`;
  const [old, now] = [before, after].map((bytes) => summarize(accessTexts(access, bytes), lanes));
  return kind === "read" ? [heading, `Value = ${now}`] : [heading, `Old value = ${old}`, `New value = ${now}`];
}

export function showCost({ space, size, lanes, places }: Access, cost: AccessCost): string[] {
  const { arch, transactions, passes, banks, bankCount } = cost;
  const heading = `${space}, ${countOf(size, "byte")} a lane, at ${summarize(places, lanes)}`;
  if (space === "global") {
    const rows = transactions.map(({ address, byteLength, lanes: served, bytesUsed }) => {
      const bytes = `${String(bytesUsed).padStart(3)} of ${String(byteLength).padStart(3)} bytes used`;
      return `  0x${address.toString(16)}  ${bytes}  ${drawMask(served)}`;
    });
    return [heading, `${arch}: ${countOf(transactions.length, "transaction")}`, ...rows];
  }
  if (space !== "shared") return [heading];
  const conflicts = countOf(passes.filter(({ isReplay }) => isReplay).length, "conflict");
  const bankCells = lanesOf(-1).map((lane) => (banks[lane] < 0 ? "." : String(banks[lane])));
  return [
    heading,
    `${arch}: ${bankCount} banks, ${conflicts}. Each lane's bank:`,
    ...tabulate(bankCells),
    ...passes.map((pass, index) => `  pass ${String(index + 1).padStart(2)}  ${drawMask(pass.lanes)}`),
  ];
}
