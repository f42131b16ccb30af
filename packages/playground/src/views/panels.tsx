import type { JSX } from "preact";
import type { Panel } from "../lessons/index.ts";
import type { Snapshot } from "../protocol.ts";
import { analysis, problem, snapshot } from "../state/session.ts";
import { panel } from "../state/workspace.ts";
import { AccessPanel } from "./access.tsx";
import { DiagnosticList, FindingsPanel, OutputPanel } from "./findings.tsx";
import { MemoryPanel } from "./memory.tsx";
import { Empty } from "./parts.tsx";
import { ProfilePanel } from "./profile.tsx";
import { RegistersPanel } from "./registers.tsx";
import { WarpsPanel } from "./warps.tsx";

interface Tab {
  readonly title: string;
  readonly View: (snapshot: Snapshot) => JSX.Element;
  readonly badge?: (snapshot: Snapshot) => number;
}

const TABS: Readonly<Record<Panel, Tab>> = {
  registers: { title: "Registers", View: RegistersPanel },
  memory: { title: "Memory", View: MemoryPanel },
  access: { title: "Access", View: AccessPanel },
  warps: { title: "Warps", View: WarpsPanel },
  profile: { title: "Profile", View: ProfilePanel },
  findings: { title: "Findings", View: FindingsPanel, badge: ({ findings }) => findings.length },
  output: { title: "Output", View: OutputPanel, badge: ({ output }) => output.match(/.+/g)?.length ?? 0 },
};
const NAMES = Object.keys(TABS) as Panel[];

function moveBetweenTabs(event: KeyboardEvent): void {
  const index = NAMES.indexOf(panel.value);
  const targets = { ArrowLeft: index - 1, ArrowRight: (index + 1) % NAMES.length, Home: 0, End: -1 };
  if (!Object.hasOwn(targets, event.key)) return;
  event.preventDefault();
  panel.value = NAMES.at(targets[event.key as keyof typeof targets]) as Panel;
  document.getElementById(`tab-${panel.value}`)?.focus();
}

/** With nothing to run, every panel gives way to the reason. */
function Obstacles(): JSX.Element {
  const diagnostics = analysis.value?.diagnostics ?? [];
  if (diagnostics.some(({ severity }) => severity === "error")) return <DiagnosticList diagnostics={diagnostics} />;
  return <Empty>{problem.value && `Cannot run: ${problem.value}`}</Empty>;
}

export function Panels(): JSX.Element {
  const current = snapshot.value;
  const { View } = TABS[panel.value];
  return (
    <section class="card panels" aria-label="State">
      <div role="tablist" onKeyDown={moveBetweenTabs}>
        {NAMES.map((name) => {
          const count = current && TABS[name].badge?.(current);
          return (
            <button
              key={name}
              type="button"
              role="tab"
              id={`tab-${name}`}
              aria-selected={name === panel.value}
              tabIndex={name === panel.value ? 0 : -1}
              onClick={() => (panel.value = name)}
            >
              {TABS[name].title} {count ? <span class="badge">{count}</span> : null}
            </button>
          );
        })}
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and the keyboard must be able to do that */}
      <div role="tabpanel" class="scrolls" aria-labelledby={`tab-${panel.value}`} tabIndex={0} key={panel.value}>
        {current ? <View {...current} /> : <Obstacles />}
      </div>
    </section>
  );
}
