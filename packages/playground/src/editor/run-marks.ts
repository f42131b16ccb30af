// What a launch adds to the text: where each path of the warp stands, and the profile's heat.

import { type Extension, RangeSet, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, GutterMarker, gutter } from "@codemirror/view";

export interface RunMarks {
  readonly places: readonly {
    readonly line: number;
    readonly kind: "next" | "waiting" | "fault";
    readonly note: string;
  }[];
  readonly heat: readonly { readonly line: number; readonly count: number }[];
  /** What the heat counts. */
  readonly unit: string;
}

const compactly = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 2 }).format;

class HeatMarker extends GutterMarker {
  constructor(
    readonly count: number,
    readonly share: number,
    readonly unit: string,
  ) {
    super();
  }

  override toDOM(): HTMLElement {
    const element = document.createElement("div");
    element.textContent = this.count < 1000 ? String(this.count) : compactly(this.count);
    element.title = `${this.unit}: ${this.count}`;
    element.style.setProperty("--share", `${100 * this.share}%`);
    return element;
  }
}

interface Drawn {
  readonly places: DecorationSet;
  readonly heat: RangeSet<GutterMarker>;
}

const NOTHING: Drawn = { places: Decoration.none, heat: RangeSet.empty };

export const showRun = StateEffect.define<RunMarks>();

function draw({ places, heat, unit }: RunMarks, doc: Text): Drawn {
  const exists = ({ line }: { readonly line: number }): boolean => line >= 1 && line <= doc.lines;
  const hottest = heat.reduce((most, { count }) => Math.max(most, count), 0);
  const lines = places.filter(exists).map(({ line, kind, note }) => {
    return Decoration.line({ class: `path ${kind}`, attributes: { "data-note": note } }).range(doc.line(line).from);
  });
  const bars = heat
    .filter(exists)
    .map(({ line, count }) => new HeatMarker(count, count / hottest, unit).range(doc.line(line).from));
  return { places: Decoration.set(lines, true), heat: RangeSet.of(bars, true) };
}

const drawn = StateField.define<Drawn>({
  create: () => NOTHING,
  update(before, { effects, docChanged, newDoc }) {
    const shown = effects.find((effect) => effect.is(showRun));
    if (shown) return draw(shown.value, newDoc);
    return docChanged ? NOTHING : before;
  },
  provide: (field) => EditorView.decorations.from(field, ({ places }) => places),
});

export const runMarks: Extension = [drawn, gutter({ class: "heat", markers: (view) => view.state.field(drawn).heat })];
