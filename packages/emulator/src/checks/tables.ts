// What the interpreter's checks need to know of a program, written into the memory of a launch.

import { type Instruction, PTX_TYPES } from "@ptxkit/parser";
import { Checker, MARK_DEFINED, MARK_UNDEFINED, SiteChecks, Slot, Spread, WINDOW_START } from "../abi/index.ts";
import { elementsOf } from "../lowering/packing.ts";
import { elementBytes, isDynamicShared } from "../lowering/windows.ts";
import { isPure } from "../primitives/define.ts";
import { PRIMITIVES } from "../primitives/index.ts";
import type { LaunchState } from "../runtime/launch-state.ts";
import type { Findings } from "./findings.ts";

const ALL_BITS = 0xffff_ffff;

function registerBits(instruction: Instruction | undefined): number {
  const first = instruction?.operands[0];
  const widths = (first ? elementsOf(first) : []).map((operand) => {
    if (operand.kind === "sink") return 0;
    return operand.kind === "register" && operand.register.type !== "pred" ? PTX_TYPES[operand.register.type].bits : 32;
  });
  const width = Math.max(0, ...widths);
  return width === 0 || width >= 32 ? ALL_BITS : 2 ** width - 1;
}

function siteTable({ program }: LaunchState): Uint32Array {
  const { sites } = program.bytecode;
  const table = new Uint32Array((sites.length * SiteChecks.SIZE) / 4);
  sites.forEach(({ instruction }, index) => {
    const start = index * SiteChecks.SIZE;
    table[(start + SiteChecks.registerBits) / 4] = registerBits(instruction);
    table[(start + SiteChecks.ordersLanes) / 4] = Number(instruction?.opcode === "bar");
    table[(start + SiteChecks.readsLater) / 4] = Number(instruction?.opcode === "wgmma");
  });
  return table;
}

function variableTable({ program, request }: LaunchState, space: "shared" | "local"): Uint32Array {
  const sizes = new Map<number, number>();
  for (const [item, address] of program.kernel[space].addresses) {
    if (item.kind === "register") sizes.set(address, elementBytes(item) * item.vectorLength);
    else if (!isDynamicShared(item)) sizes.set(address, item.byteSize);
  }
  if (space === "shared") sizes.set(program.kernel.shared.dynamicAddress, request.sharedBytes);
  const rows = [...sizes].filter(([, size]) => size > 0).sort(([a], [b]) => a - b);
  return Uint32Array.from([...rows.flatMap(([address, size]) => [address - WINDOW_START, size]), 0, 0]);
}

/** Gives the address of a new Checker record. */
export function createChecker(state: LaunchState, findings: Findings): number {
  const { heap, program } = state;
  const zeroed = (byteLength: number): number => {
    const { start } = state.allocate(byteLength);
    heap.bytes.fill(0, start, start + byteLength);
    return start;
  };
  const copied = ({ buffer }: Uint8Array | Uint32Array): number => {
    const { start } = state.allocate(buffer.byteLength);
    heap.bytes.set(new Uint8Array(buffer), start);
    return start;
  };

  const checker = zeroed(Checker.SIZE);
  const set = (field: number, value: number | boolean): void => heap.set(checker, field, Number(value));
  // Races are looked for even where they are not reported, so as not to mistake them for uninitialised reads.
  set(Checker.findsRaces, findings.isOn("race") || findings.isOn("uninitialized"));
  set(Checker.followsValues, findings.isOn("uninitialized") || findings.isOn("sync"));
  set(Checker.heapMark, findings.isOn("uninitialized") ? MARK_UNDEFINED : MARK_DEFINED);
  set(Checker.spreads, copied(Uint8Array.from(PRIMITIVES, (row) => (isPure(row) ? Spread[row.undefinedness] : 0))));
  set(Checker.sites, copied(siteTable(state)));
  set(Checker.sharedVariables, copied(variableTable(state, "shared")));
  set(Checker.localVariables, copied(variableTable(state, "local")));
  set(Checker.poolSlots, zeroed((program.bytecode.scratchPlanes + program.bytecode.poolEntryCount) * Slot.SIZE));
  return checker;
}
