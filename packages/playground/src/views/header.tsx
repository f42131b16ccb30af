import { effect, signal } from "@preact/signals";
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { LESSONS } from "../lessons/index.ts";
import { argumentSettings } from "../state/session.ts";
import { recall, remember } from "../state/storage.ts";
import { notice, OWN, open, openFile, openId, saveFile, share, sketch } from "../state/workspace.ts";
import { Button, Select } from "./parts.tsx";

const THEMES = [
  ["light dark", "System theme"],
  ["light", "Light"],
  ["dark", "Dark"],
] as const;

const theme = signal(THEMES.find(([scheme]) => scheme === recall("localStorage", "theme"))?.[0] ?? THEMES[0][0]);
effect(() => {
  document.documentElement.style.colorScheme = theme.value;
  remember("localStorage", "theme", theme.value);
});

/** The guessed arguments go into the link too, as a later version may guess otherwise. */
function shareSketch(): void {
  share({ ...sketch.value, launch: { ...sketch.value.launch, args: argumentSettings.value } });
}

function openChosenFile({ currentTarget: input }: { readonly currentTarget: HTMLInputElement }): void {
  const file = input.files?.[0];
  if (file) openFile(file);
  // Or choosing the same file again would do nothing.
  input.value = "";
}

export function Header(): JSX.Element {
  const fileInput = useRef<HTMLInputElement>(null);
  const lessons = LESSONS.map(({ id, title }, index) => [id, `${index + 1}. ${title}`] as const);
  return (
    <header>
      <h1>
        <img src="icon.svg" alt="" /> ptxkit <span>playground</span>
      </h1>
      <Select label="Lesson" value={openId.value} options={[...lessons, [OWN, "Your own kernel"]]} onChange={open} />
      <div class="actions">
        <input type="file" hidden ref={fileInput} onChange={openChosenFile} />
        <Button onClick={() => fileInput.current?.click()}>Open…</Button>
        <Button onClick={saveFile}>Save</Button>
        <Button onClick={shareSketch}>Share</Button>
        <Select
          label="Theme"
          hidesLabel
          value={theme.value}
          options={THEMES}
          onChange={(chosen) => (theme.value = chosen)}
        />
      </div>
    </header>
  );
}

export function NoticeBar(): JSX.Element | null {
  if (!notice.value) return null;
  const { text, isError, link } = notice.value;
  return (
    <div class={isError ? "notice error" : "notice"} role="alert">
      <span>{text}</span>
      {link && <input readOnly aria-label="Link" value={link} onFocus={(event) => event.currentTarget.select()} />}
      <Button onClick={() => (notice.value = undefined)}>Close</Button>
    </div>
  );
}
