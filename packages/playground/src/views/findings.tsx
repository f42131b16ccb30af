import type { Diagnostic } from "@ptxkit/api";
import type { JSX } from "preact";
import { countOf, formatIndex, formatSource } from "../format.ts";
import type { Snapshot } from "../protocol.ts";
import { analysis } from "../state/session.ts";
import { sketch } from "../state/workspace.ts";
import { Empty, LineLink } from "./parts.tsx";

function placeOf({ block, thread, source, count = 1 }: Diagnostic): string {
  const parts = [
    block && `block ${formatIndex(block)}`,
    thread && `thread ${formatIndex(thread)}`,
    source && formatSource(source),
    count > 1 && `seen ${countOf(count, "time")}`,
  ];
  return parts.filter(Boolean).join(", ");
}

/** A race has two lines, and its message names the other. */
function withLinks(message: string): (string | JSX.Element)[] {
  return message.split(/\bline (\d+)/).map((piece, index) => {
    return index % 2 === 0 ? piece : <LineLink key={piece} line={Number(piece)} />;
  });
}

export function DiagnosticList({ diagnostics }: { readonly diagnostics: readonly Diagnostic[] }): JSX.Element {
  return (
    <ul class="findings">
      {diagnostics.map((diagnostic) => (
        <li key={diagnostic} class={diagnostic.severity}>
          <b>
            {diagnostic.severity}: {diagnostic.kind}
          </b>{" "}
          {diagnostic.line > 0 && <LineLink line={diagnostic.line} />} <small>{placeOf(diagnostic)}</small>
          <p>{withLinks(diagnostic.message)}</p>
        </li>
      ))}
    </ul>
  );
}

export function FindingsPanel({ findings, stop }: Snapshot): JSX.Element {
  const diagnostics = [...findings, ...(analysis.value?.diagnostics ?? [])];
  if (diagnostics.length > 0) return <DiagnosticList diagnostics={diagnostics} />;
  if (!sketch.value.launch.checks) return <Empty>Checks are off. Turn them on below the editor.</Empty>;
  if (!stop.next) return <Empty>The checks found nothing in this run.</Empty>;
  return <Empty>Nothing so far. The checks look for races, stray addresses, unset values and misused barriers.</Empty>;
}

export function OutputPanel({ output }: Snapshot): JSX.Element {
  return output === "" ? <Empty>What the kernel prints appears here.</Empty> : <pre class="output">{output}</pre>;
}
