// The CodeMirror view, tied to the page's state.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { indentUnit } from "@codemirror/language";
import { type Diagnostic as LintDiagnostic, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { Annotation, type ChangeSpec, EditorState, type Text } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, type ViewUpdate } from "@codemirror/view";
import { computed, effect, signal } from "@preact/signals";
import type { Diagnostic } from "@ptxkit/api";
import { COUNTER_NAMES } from "../counters.ts";
import { countLanes, countOf } from "../format.ts";
import { analysis, breakpoints, heatCounter, profile, snapshot } from "../state/session.ts";
import { edit, openId, sketch } from "../state/workspace.ts";
import { breakpointGutter, breakpointLines } from "./breakpoints.ts";
import { type Help, helpInLine, hoverHelp } from "./help.ts";
import { ptxLanguage } from "./language.ts";
import { type RunMarks, runMarks, showRun } from "./run-marks.ts";

const LINES_AHEAD = 4;

const fromOutside = Annotation.define<true>();
const view = new EditorView();
/** Where the student last looked: at the cursor, or at the next instruction. */
const attention = signal(0);

export const lineHelp = computed((): Help | undefined => {
  return analysis.value && helpInLine(view.state, Math.min(attention.value, view.state.doc.length)).at(0);
});

function onUpdate({ state, docChanged, selectionSet, transactions }: ViewUpdate): void {
  if (docChanged && !transactions.some((each) => each.annotation(fromOutside))) edit({ ptx: state.doc.toString() });
  if (selectionSet) attention.value = state.selection.main.head;
  breakpoints.value = breakpointLines(state);
}

function createState(doc: string): EditorState {
  const extensions = [
    breakpointGutter,
    runMarks,
    ptxLanguage,
    hoverHelp,
    history(),
    highlightSpecialChars(),
    indentUnit.of("    "),
    keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
    EditorView.contentAttributes.of({ "aria-label": "PTX", tabindex: "0" }),
    EditorView.updateListener.of(onUpdate),
  ];
  return EditorState.create({ doc, extensions });
}

/** Only what differs is replaced, so that the breakpoints and the scroll position stay. */
function difference(before: string, after: string): ChangeSpec {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (tail < shorter - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { from: head, to: before.length - tail, insert: after.slice(head, after.length - tail) };
}

function underline({ line, column, severity, message }: Diagnostic, doc: Text): LintDiagnostic {
  const { from, text } = doc.line(Math.min(Math.max(line, 1), doc.lines));
  const start = Math.min(Math.max(column - 1, 0), text.length);
  const length = /^[^\s,;]*/.exec(text.slice(start))?.[0].length ?? 0;
  return { from: from + start, to: from + start + length, severity, message };
}

function atEachPlace(finding: Diagnostic): Diagnostic[] {
  const others = finding.related?.filter(({ line }) => line > 0 && line !== finding.line) ?? [];
  return [finding, ...others.map(({ line, column }) => ({ ...finding, line, column }))];
}

function currentMarks(): RunMarks {
  const counter = heatCounter.value;
  const heat = profile.value?.lines.map((counts) => ({ line: counts.line, count: counts[counter] })) ?? [];
  const { stop, block, warp = 0 } = snapshot.value ?? {};
  const places = new Map<number, RunMarks["places"][number]>();
  const atBarriers =
    block?.warps.flatMap(({ paths }) => paths.find(({ state }) => state === "barrier")?.line ?? []) ?? [];
  for (const line of atBarriers) {
    const count = atBarriers.filter((other) => other === line).length;
    places.set(line, { line, kind: "waiting", note: `${countOf(count, "warp")} waiting` });
  }
  for (const { line, mask, state } of block?.warps[warp].paths ?? []) {
    if (state === "barrier") continue;
    places.set(line, { line, kind: "waiting", note: `${countLanes(mask)} waiting` });
  }
  if (stop?.next) {
    const { line, mask } = stop.next;
    places.set(
      line,
      stop.error ? { line, kind: "fault", note: "fault" } : { line, kind: "next", note: countLanes(mask) },
    );
  }
  return { places: [...places.values()], heat: heat.filter(({ count }) => count > 0), unit: COUNTER_NAMES[counter] };
}

function startOfLine(line: number): number {
  const { doc } = view.state;
  return doc.line(Math.min(Math.max(line, 1), doc.lines)).from;
}

/** Unlike CodeMirror's own scrolling, this never moves the page from under the student. */
function scrollToLine(line: number): void {
  const { top, bottom, height } = view.lineBlockAt(startOfLine(line));
  const scroller = view.scrollDOM;
  const isVisible =
    top >= scroller.scrollTop && bottom + LINES_AHEAD * height <= scroller.scrollTop + scroller.clientHeight;
  if (!isVisible) scroller.scrollTop = top - scroller.clientHeight / 2;
}

export function revealLine(line: number): void {
  const { from, to } = view.state.doc.lineAt(startOfLine(line));
  view.dispatch({ selection: { anchor: to, head: from }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
  view.focus();
}

export function mountEditor(parent: HTMLElement): void {
  parent.append(view.dom);
  let shownId: string | undefined;
  sketch.subscribe(({ ptx }) => {
    const text = view.state.doc.toString();
    if (shownId !== openId.value) {
      view.setState(createState(ptx));
      view.scrollDOM.scrollTop = 0;
      breakpoints.value = [];
    } else if (text !== ptx) {
      view.dispatch({ changes: difference(text, ptx), annotations: fromOutside.of(true) });
    }
    shownId = openId.value;
  });
  effect(() => {
    const diagnostics = [
      ...(analysis.value?.diagnostics ?? []),
      ...(snapshot.value?.findings ?? []).flatMap(atEachPlace),
    ];
    const underlines = diagnostics.map((diagnostic) => underline(diagnostic, view.state.doc));
    view.dispatch(setDiagnostics(view.state, underlines), { effects: showRun.of(currentMarks()) });
  });
  let shownSteps = 0;
  snapshot.subscribe((current) => {
    const { steps = 0, next } = current?.stop ?? {};
    const hasMoved = steps !== shownSteps;
    shownSteps = current?.isRunning ? -1 : steps;
    // An edit restarts the launch, which must not carry the text away from the cursor.
    if (current && !next && hasMoved) attention.value = 0;
    if (!next || current?.isRunning || (steps === 0 && view.hasFocus)) return;
    attention.value = startOfLine(next.line);
    if (hasMoved || steps === 0) scrollToLine(next.line);
  });
}
