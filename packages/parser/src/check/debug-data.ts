import type { SectionNode, VerbatimNode } from "../syntax/tree.ts";
import { evaluateInteger } from "./constants.ts";
import type { Context } from "./context.ts";
import { fail } from "./problem.ts";

const DATA_BITS = new Map([8, 16, 32, 64].map((bits) => [`b${bits}`, BigInt(bits)]));

export function checkSection(context: Context, node: SectionNode): void {
  context.require("2.0", ".section", node);
  for (const item of node.body.statements) {
    if (item.kind !== "directive") continue;
    const bits = DATA_BITS.get(item.name) ?? fail("directive", "debug data is .b8, .b16, .b32 or .b64", item);
    for (const value of item.values) {
      const isTooWide = value.kind === "integer" && value.text.length > 2 && evaluateInteger(value) >> bits !== 0n;
      if (isTooWide) fail("directive", `${value.text} does not fit .${item.name}`, value);
    }
  }
}

export function checkVerbatim(context: Context, node: VerbatimNode): void {
  if (!node.text.startsWith("@@")) return;
  context.require("until 1.5", "an @@DWARF line (now .section)", node);
  if (context.current) fail("syntax", "an @@DWARF line belongs outside functions", node);
}
