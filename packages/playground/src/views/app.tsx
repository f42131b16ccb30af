import type { JSX } from "preact";
import { COUNTER_NAMES } from "../counters.ts";
import { lineHelp, mountEditor } from "../editor/editor.ts";
import { heatCounter, isBusy } from "../state/session.ts";
import { Header, NoticeBar } from "./header.tsx";
import { LaunchForm } from "./launch-form.tsx";
import { LessonCard } from "./lesson-card.tsx";
import { Panels } from "./panels.tsx";
import { Timeline } from "./timeline.tsx";
import { Toolbar } from "./toolbar.tsx";

function HelpLine(): JSX.Element {
  const help = lineHelp.value;
  const counted = COUNTER_NAMES[heatCounter.value].toLowerCase();
  return (
    <p class="help-line">
      {help && <code>{help.word}</code>}{" "}
      {help?.summary ?? `Beside each line: its ${counted}. Click a line number, or press F9, for a breakpoint.`}
    </p>
  );
}

function attachEditor(parent: HTMLElement | null): void {
  if (parent) mountEditor(parent);
}

export function App(): JSX.Element {
  return (
    <>
      <Header />
      <NoticeBar />
      <Toolbar />
      <main aria-busy={isBusy}>
        <div class="column code-column">
          <LessonCard />
          <section class="card source" aria-label="Kernel">
            <div class="editor" ref={attachEditor} />
            <HelpLine />
          </section>
          <LaunchForm />
        </div>
        <div class="column run-column">
          <Timeline />
          <Panels />
        </div>
      </main>
    </>
  );
}
