// Small pieces that several views use.

import type { Signal } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { revealLine } from "../editor/editor.ts";
import { hasLane, LANES, listLanes } from "../format.ts";

interface SelectProps<Value> {
  readonly label: string;
  readonly hidesLabel?: boolean;
  readonly value: Value;
  readonly options: readonly (Value | readonly [Value, string])[];
  readonly onChange: (value: Value) => void;
}

export function Select<Value extends string>(props: SelectProps<Value>): JSX.Element {
  const pairs = props.options.map((option) => (typeof option === "string" ? [option, option] : option));
  return (
    <label class="field">
      {!props.hidesLabel && <span>{props.label}</span>}
      <select
        aria-label={props.label}
        value={props.value}
        onChange={(event) => props.onChange(event.currentTarget.value as Value)}
      >
        {pairs.map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

export function Checkbox(props: {
  readonly label: string;
  readonly checked: boolean;
  readonly onChange: (checked: boolean) => void;
}): JSX.Element {
  return (
    <label class="field">
      <input
        type="checkbox"
        checked={props.checked}
        onChange={(event) => props.onChange(event.currentTarget.checked)}
      />
      <span>{props.label}</span>
    </label>
  );
}

interface ButtonProps {
  readonly children: ComponentChildren;
  readonly onClick: () => void;
  readonly class?: string;
  readonly title?: string;
  /** Unlike a disabled button, it keeps the keyboard's focus. */
  readonly isOff?: boolean;
  readonly isPressed?: boolean;
}

export function Button({ isOff, isPressed, onClick, ...rest }: ButtonProps): JSX.Element {
  return (
    <button type="button" aria-disabled={isOff} aria-pressed={isPressed} onClick={() => isOff || onClick()} {...rest} />
  );
}

export function LineLink({ line }: { readonly line: number }): JSX.Element {
  return (
    <Button class="link" onClick={() => revealLine(line)}>
      line {line}
    </Button>
  );
}

/** A warp's lanes: solid for those that act, hollow for those whose guard is off, and a dot for those elsewhere. */
export function LaneStrip({ mask, active = mask }: { readonly mask: number; readonly active?: number }): JSX.Element {
  const kindOf = (lane: number): string => {
    if (hasLane(active, lane)) return "on";
    return hasLane(mask, lane) ? "guarded" : "away";
  };
  return (
    <span class="lanes" role="img" aria-label={`lanes ${listLanes(active)}`}>
      {LANES.map((lane) => (
        <i key={lane} class={kindOf(lane)} />
      ))}
    </span>
  );
}

/** The title of a card that can be folded away, to give its neighbour room. */
export function FoldingTitle({
  title,
  isOpen,
}: {
  readonly title: string;
  readonly isOpen: Signal<boolean>;
}): JSX.Element {
  return (
    <h2>
      <button type="button" class="fold" aria-expanded={isOpen.value} onClick={() => (isOpen.value = !isOpen.value)}>
        {title}
      </button>
    </h2>
  );
}

export function Empty({ children }: { readonly children: ComponentChildren }): JSX.Element {
  return <p class="empty">{children}</p>;
}

/** Scrolls only the box around an element, never the page. */
export function keepInView(element: Element | null | undefined, margin: number): void {
  const box = element?.closest(".scrolls");
  if (!element || !box) return;
  const [inner, outer] = [element.getBoundingClientRect(), box.getBoundingClientRect()];
  if (inner.bottom + margin > outer.bottom) box.scrollTop += inner.bottom + margin - outer.bottom;
  else if (inner.top - margin < outer.top) box.scrollTop -= outer.top - inner.top + margin;
}
