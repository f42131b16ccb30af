import type { PathState } from "@ptxkit/api/debug/index.ts";
import type { JSX } from "preact";
import { formatIndex } from "../format.ts";
import type { Snapshot } from "../protocol.ts";
import { LaneStrip, LineLink } from "./parts.tsx";

const STATES: Readonly<Record<PathState["state"], string>> = {
  running: "runs next",
  ready: "is ready",
  waiting: "waits its turn",
  meeting: "waits for lanes",
  barrier: "waits at a barrier",
};

export function WarpsPanel({ block: { block, warps, barriers }, callStack, warp: shown }: Snapshot): JSX.Element {
  return (
    <>
      <p class="caption">
        The warps of block {formatIndex(block)}. One that has split has a row for each path.
        {barriers.map(({ id, arrivedWarps, expectedWarps }) => (
          <b key={id}>
            {" "}
            Barrier {id}: {arrivedWarps} of {expectedWarps} warps have arrived.
          </b>
        ))}
      </p>
      {warps.map(({ warp, paths }) => (
        <div key={warp} class="warp">
          <h3>Warp {warp}</h3>
          <div>
            {paths.length === 0 && <p class="caption">has finished</p>}
            {paths.map(({ mask, state, line }) => (
              <div key={mask} class={`warp-path ${state}`}>
                <span>{STATES[state]}</span>
                <LineLink line={line} />
                <LaneStrip mask={mask} />
              </div>
            ))}
          </div>
        </div>
      ))}
      {callStack.length > 1 && (
        <div class="warp">
          <h3>Calls of warp {shown}</h3>
          <ol>
            {callStack.map((frame, depth) => (
              <li key={`${depth} ${frame.line}`}>
                <code>{frame.function}</code>, <LineLink line={frame.line} />
              </li>
            ))}
          </ol>
        </div>
      )}
    </>
  );
}
