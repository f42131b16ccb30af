import { type EditorState, type Extension, RangeSet, StateEffect, StateField } from "@codemirror/state";
import { type BlockInfo, type EditorView, GutterMarker, gutterLineClass, keymap, lineNumbers } from "@codemirror/view";

class BreakpointMarker extends GutterMarker {
  override elementClass = "breakpoint";
}

const MARKER = new BreakpointMarker();
const toggleAt = StateEffect.define<number>();

/** They are kept as positions, and so move with the text. */
const markers = StateField.define<RangeSet<GutterMarker>>({
  create: () => RangeSet.empty,
  update(before, { changes, docChanged, effects, newDoc }) {
    if (!docChanged && !effects.some((effect) => effect.is(toggleAt))) return before;
    const starts = new Set(positionsOf(before.map(changes)).map((position) => newDoc.lineAt(position).from));
    for (const effect of effects) {
      if (effect.is(toggleAt) && !starts.delete(effect.value)) starts.add(effect.value);
    }
    const ranges = [...starts].map((start) => MARKER.range(start));
    return RangeSet.of(ranges, true);
  },
  provide: (field) => gutterLineClass.from(field),
});

function positionsOf(set: RangeSet<GutterMarker>): number[] {
  const positions: number[] = [];
  for (const cursor = set.iter(); cursor.value; cursor.next()) positions.push(cursor.from);
  return positions;
}

export function breakpointLines(state: EditorState): number[] {
  return positionsOf(state.field(markers)).map((position) => state.doc.lineAt(position).number);
}

function toggle(view: EditorView, line: Pick<BlockInfo, "from">): boolean {
  view.dispatch({ effects: toggleAt.of(line.from) });
  return true;
}

export const breakpointGutter: Extension = [
  markers,
  lineNumbers({ domEventHandlers: { mousedown: toggle } }),
  keymap.of([{ key: "F9", run: (view) => toggle(view, view.state.doc.lineAt(view.state.selection.main.head)) }]),
];
