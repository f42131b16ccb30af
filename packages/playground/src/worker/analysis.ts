// What can be said of a text without running it.

import type { ElementType } from "@ptxkit/api";
import { type ParameterSlot, slotsOfDeclaration } from "@ptxkit/api/arguments/parameters.ts";
import { isElementType } from "@ptxkit/api/values/element-types.ts";
import { DEFAULT_DEVICE_MODEL } from "@ptxkit/backend";
import { type CheckedFunction, checkPtx, type PtxType, type Register, summaryOf } from "@ptxkit/parser";
import type { Analysis, Parameter } from "../protocol.ts";
import type { ArgumentSetting, Sketch } from "../sketch.ts";
import { WORD } from "../words.ts";

const MAX_PARAMETERS = 256;
const GUESSED_ELEMENTS = 1024;
const POINTER_CARRIERS = new Set(["mov", "cvta", "add", "mad"]);

export function analyze({ name, ptx, launch }: Sketch): Analysis {
  const { module, diagnostics } = checkPtx(ptx, { file: name });
  const help = new Map<string, string>();
  for (const word of new Set(ptx.match(WORD))) {
    const summary = summaryOf(word);
    if (summary) help.set(word, summary);
  }
  const kernels = module?.functions.filter(({ isEntry, body }) => isEntry && body) ?? [];
  const chosen = kernels.find((kernel) => kernel.name === launch.entry) ?? kernels.at(0);
  if (!module || !chosen) return { diagnostics, help };

  if (chosen.parameters.length > MAX_PARAMETERS)
    throw new Error(`the launch form takes ${MAX_PARAMETERS} parameters at most`);

  const pointees = findPointees(chosen);
  const parameters = slotsOfDeclaration(chosen).map((slot, index): Parameter => {
    const isStruct = slot.numberRule === "aggregate";
    const canPoint = !isStruct && !slot.type.startsWith("f") && 8 * slot.byteSize === module.addressSize;
    const pointee = canPoint ? (pointees.get(slot.name) ?? (slot.byteSize === 8 ? "u32" : undefined)) : undefined;
    const label = /_param_\d+$/.test(slot.name) ? `arg${index}` : slot.name;
    return { name: label, type: slot.type, canPoint, isStruct, guess: guessArgument(slot, pointee) };
  });
  const entries = kernels.map((kernel) => kernel.name);
  return { diagnostics, help, kernel: { entry: chosen.name, entries, parameters, sm: module.target.sm } };
}

/** Untyped bits read as unsigned. */
export function numericType(type: PtxType | undefined): ElementType | undefined {
  const name = type?.replace(/^b(?=\d)/, "u");
  return isElementType(name) ? name : undefined;
}

function guessArgument({ numberRule, byteSize }: ParameterSlot, pointee: ElementType | undefined): ArgumentSetting {
  if (pointee) return { type: pointee, count: GUESSED_ELEMENTS, fill: "index" };
  if (numberRule === "aggregate")
    return { value: "00".repeat(Math.min(byteSize, DEFAULT_DEVICE_MODEL.maxParameterBytes)) };
  return { value: numberRule === "integer" ? "32" : "2" };
}

/** Follows each parameter through the registers to the first access that it is the address of. Only a guess. */
function findPointees({ body }: CheckedFunction): Map<string, ElementType> {
  const origins = new Map<Register, string | undefined>();
  const pointees = new Map<string, ElementType>();
  for (const { opcode, operands, types } of body?.instructions ?? []) {
    const [destination, ...sources] = operands;
    const base = operands.find((operand) => operand.kind === "address")?.base;
    const pointer = base?.kind === "register" ? origins.get(base.register) : undefined;
    const type = numericType(types[0]);
    if (pointer !== undefined && !pointees.has(pointer) && type) pointees.set(pointer, type);
    if (destination?.kind !== "register") continue;

    const addends = POINTER_CARRIERS.has(opcode) ? sources.slice(opcode === "mad" ? 2 : 0) : [];
    const carried = addends.map((source) => (source.kind === "register" ? origins.get(source.register) : undefined));
    const loaded = base?.kind === "variable" && base.space === "param" ? base.name : undefined;
    origins.set(destination.register, loaded ?? carried.find((origin) => origin !== undefined));
  }
  return pointees;
}
