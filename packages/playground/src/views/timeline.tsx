import { signal } from "@preact/signals";
import type { Step } from "@ptxkit/api/debug/index.ts";
import { Fragment, type JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { classes, formatIndex, LANES } from "../format.ts";
import { look, MAX_REPLAYED_STEPS, seek, snapshot, viewpoint } from "../state/session.ts";
import { Empty, FoldingTitle, keepInView, LaneStrip, Select } from "./parts.tsx";

const isOpen = signal(true);

function nameOfWarp({ block, warp }: Step): string {
  return `block ${formatIndex(block)}, warp ${warp}`;
}

function StepRow({ step, steps }: { readonly step: Step; readonly steps: number }): JSX.Element {
  const { index, line, text, mask, active } = step;
  return (
    <button
      type="button"
      tabIndex={-1}
      class={classes({ step: true, last: index === steps - 1, next: index === steps, later: index >= steps })}
      title={`Go to just after step ${index + 1}: ${text}`}
      onClick={() => seek(index + 1)}
    >
      <span class="line">{line}</span>
      <code>{text}</code>
      <LaneStrip mask={mask} active={active} />
    </button>
  );
}

/** While it is dragged, it shows where the hand is, not where the launch has got to. */
function Scrubber({ steps, furthest }: { readonly steps: number; readonly furthest: number }): JSX.Element {
  const [held, setHeld] = useState<number>();
  useLayoutEffect(() => setHeld((wanted) => (wanted === steps ? undefined : wanted)), [steps]);
  return (
    <input
      type="range"
      aria-label="Steps taken"
      max={furthest}
      value={held ?? steps}
      disabled={furthest === 0}
      onBlur={() => setHeld(undefined)}
      onInput={({ currentTarget: { valueAsNumber } }) => {
        setHeld(valueAsNumber);
        if (furthest <= MAX_REPLAYED_STEPS) seek(valueAsNumber);
      }}
      onChange={({ currentTarget }) => furthest > MAX_REPLAYED_STEPS && seek(currentTarget.valueAsNumber)}
    />
  );
}

export function Timeline(): JSX.Element {
  const { trail = [], furthest = 0, stop, block } = snapshot.value ?? {};
  const steps = stop?.steps ?? 0;
  const warps = block?.warps ?? [];
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(
    () => keepInView([...(list.current?.querySelectorAll(".step:not(.later)") ?? [])].at(-1), 24),
    [trail, isOpen.value],
  );
  const startsTurn = (index: number): boolean =>
    index === 0 || nameOfWarp(trail[index - 1]) !== nameOfWarp(trail[index]);
  return (
    <section class={classes({ card: true, timeline: true, folded: !isOpen.value })} aria-label="Timeline">
      <div class="heading">
        <FoldingTitle title="Timeline" isOpen={isOpen} />
        <Scrubber steps={steps} furthest={furthest} />
        {warps.length > 1 && (
          <Select
            label="Warp to follow"
            hidesLabel
            value={String(viewpoint.value.warp ?? "")}
            options={[["", "All warps"], ...warps.map(({ warp }) => [String(warp), `Warp ${warp}`] as const)]}
            onChange={(warp) => look({ warp: warp === "" ? undefined : Number(warp) })}
          />
        )}
        <span class="legend">
          <i class="on" /> runs <i class="guarded" /> guard off <i class="away" /> elsewhere
        </span>
      </div>
      <div class="step ruler" aria-hidden="true">
        <span class="line">line</span>
        <span class="lane-label">lane</span>
        <span class="lanes">
          {LANES.map((lane) => (
            <span key={lane}>{lane % 4 === 0 || lane === LANES.length - 1 ? lane : ""}</span>
          ))}
        </span>
      </div>
      <div class="steps scrolls" ref={list}>
        {trail.map((step, index) => (
          <Fragment key={step.index}>
            {startsTurn(index) && <h3>{nameOfWarp(step)}</h3>}
            <StepRow step={step} steps={steps} />
          </Fragment>
        ))}
        {trail.length > 0 && furthest === 0 && (
          <Empty>Each step adds a row that shows which lanes ran it. Click a row to go back there.</Empty>
        )}
      </div>
    </section>
  );
}
