import type { Access, AccessCost } from "@ptxkit/api/debug/index.ts";
import { type CoalescingRule, deviceModel } from "@ptxkit/backend";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { LANDMARKS } from "../devices.ts";
import { countOf, percent } from "../format.ts";
import type { Snapshot } from "../protocol.ts";
import { move } from "../state/session.ts";
import { BankDrawing, SegmentDrawing } from "./access-drawings.tsx";
import { Button, Empty, LineLink } from "./parts.tsx";

const RULES: Readonly<Record<CoalescingRule, string>> = {
  "ordered-half-warp": "A half-warp shares a transaction only if lane k touches word k of an aligned segment.",
  "segmented-half-warp": "Each half-warp takes one transaction for each segment it touches, halved if that is enough.",
  "cache-line": "The warp takes one transaction for each 128-byte line that it touches.",
  sector: "The warp takes one transaction for each 32-byte sector that it touches.",
};

function summarize({ space }: Access, { transactions, passes, bankCount }: AccessCost): [string, string] {
  if (space === "shared") return [countOf(passes.length, "pass", "passes"), `over ${bankCount} banks`];
  const moved = transactions.reduce((sum, { byteLength }) => sum + byteLength, 0);
  const used = transactions.reduce((sum, { bytesUsed }) => sum + bytesUsed, 0);
  return [countOf(transactions.length, "transaction"), `${moved} B, ${percent(used, moved)} used`];
}

function bankRule({ bankCount }: AccessCost): string {
  return `Each row is one pass, and names the lanes that it serves. Word n lies in bank n mod ${bankCount}.`;
}

function Costs({ access, costs, arch }: Snapshot["accesses"][number] & { readonly arch: string }): JSX.Element {
  const [chosen, choose] = useState(arch);
  const shown = costs.find((cost) => cost.arch === chosen) ?? costs[0];
  const isShared = access.space === "shared";
  return (
    <>
      <div class="costs">
        {costs.map((cost) => {
          const [figure, detail] = summarize(access, cost);
          return (
            <Button key={cost.arch} isPressed={cost === shown} onClick={() => choose(cost.arch)}>
              <small>{[cost.arch, LANDMARKS.get(cost.arch)?.year].filter(Boolean).join(" · ")}</small>
              <b>{figure}</b>
              <small>{detail}</small>
            </Button>
          );
        })}
      </div>
      <p class="caption">{isShared ? bankRule(shown) : RULES[deviceModel(shown.arch).coalescing]}</p>
      {isShared ? <BankDrawing access={access} cost={shown} /> : <SegmentDrawing access={access} cost={shown} />}
    </>
  );
}

export function AccessPanel({ accesses, last, arch, stop }: Snapshot): JSX.Element {
  return (
    <>
      <div class="controls">
        <span class="caption">
          {last && accesses.length > 0 && (
            <>
              <LineLink line={last.line} /> <code>{last.text}</code>
            </>
          )}
        </span>
        <Button isOff={stop.steps === 0} onClick={() => move("previous-access")}>
          Previous access
        </Button>
        <Button onClick={() => move("next-access")}>Next access</Button>
      </div>
      {accesses.map((each) => (
        <Costs key={`${arch} ${each.access.space} ${each.access.kind}`} {...each} arch={arch} />
      ))}
      {accesses.length === 0 && (
        <Empty>
          After a step that touches global or shared memory, this draws where each lane went.{" "}
          <b>{stop.next ? "Next access" : "Previous access"}</b> takes you to one.
        </Empty>
      )}
    </>
  );
}
