// What is open: a lesson, or the student's own kernel. Changes to each are kept for as long as the tab is.

import { batch, computed, signal } from "@preact/signals";
import { DEVICE_MODELS } from "@ptxkit/backend";
import { decodePtx } from "@ptxkit/parser";
import blank from "../lessons/blank.ptx";
import { LESSONS, type Lesson, type Panel } from "../lessons/index.ts";
import { decodeLink, encodeLink, isShareLink, readSketch } from "../share-link.ts";
import { DEFAULT_LAUNCH, type Launch, MAX_PTX_BYTES, MIB, retarget, type Sketch } from "../sketch.ts";
import { recall, remember } from "./storage.ts";

export const OWN = "own";
const BLANK: Sketch = { name: "kernel.ptx", ptx: blank, launch: DEFAULT_LAUNCH };

export interface Notice {
  readonly text: string;
  readonly isError?: boolean;
  readonly link?: string;
}

const drafts = new Map<string, Sketch>();

/** A lesson's id, or OWN. */
export const openId = signal(LESSONS[0].id);
export const lesson = computed(() => LESSONS.find(({ id }) => id === openId.value));
export const sketch = signal<Sketch>(BLANK);
/** Counts the times that another kernel has taken the place of the open one. */
export const openings = signal(0);
export const panel = signal<Panel>("registers");
export const notice = signal<Notice | undefined>(undefined);

export const isLessonChanged = computed(
  () => lesson.value !== undefined && JSON.stringify(sketch.value) !== JSON.stringify(sketchOf(lesson.value)),
);

function sketchOf({ id, ptx, launch }: Lesson): Sketch {
  return readSketch({ name: `${id}.ptx`, ptx, launch });
}

function draftOf(id: string): Sketch | undefined {
  try {
    return drafts.get(id) ?? readSketch(recall("sessionStorage", `draft.${id}`));
  } catch {
    return undefined;
  }
}

function keep(changed: Sketch): void {
  sketch.value = { ...changed };
  drafts.set(openId.value, changed);
  remember("sessionStorage", `draft.${openId.value}`, changed);
}

function show(id: string, replacement?: Sketch): void {
  batch(() => {
    openId.value = id;
    keep(replacement ?? draftOf(id) ?? (lesson.value ? sketchOf(lesson.value) : BLANK));
    panel.value = lesson.value?.panel ?? "registers";
    notice.value = undefined;
    openings.value++;
  });
}

function fragmentOf(id: string): string {
  return id === OWN ? `#${OWN}` : `#lesson=${id}`;
}

function complain(error: unknown, prefix = ""): void {
  notice.value = { text: prefix + (error as Error).message, isError: true };
}

export function open(id: string, replacement?: Sketch): void {
  if (location.hash !== fragmentOf(id)) history.pushState(null, "", fragmentOf(id));
  show(id, replacement);
}

export function resetLesson(): void {
  if (lesson.value) show(lesson.value.id, sketchOf(lesson.value));
}

export function edit(changes: Partial<Sketch>): void {
  keep({ ...sketch.value, ...changes });
  // A reload must bring back the changes, not the link that they started from.
  if (isShareLink(location.hash)) history.replaceState(null, "", fragmentOf(openId.value));
}

export function editLaunch(changes: Partial<Launch>): void {
  edit({ launch: { ...sketch.value.launch, ...changes } });
}

export function smOf(arch: string | undefined): number {
  return DEVICE_MODELS.find((model) => model.arch === arch)?.sm ?? Number.POSITIVE_INFINITY;
}

/** A lesson is retargeted, as a compiler would do it. A student's own text is left alone. */
export function chooseDevice(arch: string): void {
  const { ptx, launch } = sketch.value;
  const newest = lesson.value?.newestTarget;
  const target = newest && smOf(newest) < smOf(arch) ? newest : arch;
  edit({ ptx: lesson.value ? retarget(ptx, target) : ptx, launch: { ...launch, arch } });
}

/** Opens what the address names. If that fails, what was open stays. */
export async function followAddress(): Promise<void> {
  const { hash } = location;
  const named = [OWN, ...LESSONS.map(({ id }) => id)].find((id) => fragmentOf(id) === hash);
  if (named || hash === "") return show(named ?? LESSONS[0].id);
  try {
    if (hash.startsWith("#lesson=")) throw new Error("This link names a lesson that the playground does not have.");
    show(OWN, await decodeLink(hash));
  } catch (error) {
    if (openings.value === 0) show(LESSONS[0].id);
    complain(error);
  }
}

export async function openFile(file: File): Promise<void> {
  try {
    if (file.size > MAX_PTX_BYTES) throw new Error(`the playground opens files of up to ${MAX_PTX_BYTES / MIB} MiB`);
    const ptx = decodePtx(new Uint8Array(await file.arrayBuffer()));
    open(OWN, { name: file.name, ptx, launch: DEFAULT_LAUNCH });
  } catch (error) {
    complain(error, `${file.name}: `);
  }
}

export function saveFile(): void {
  const href = URL.createObjectURL(new Blob([sketch.value.ptx], { type: "text/plain" }));
  const download = `${sketch.value.name.replace(/\.ptx$/i, "")}.ptx`;
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export async function share(shared: Sketch): Promise<void> {
  try {
    const isPlainLesson = lesson.value && !isLessonChanged.value;
    const link = new URL(isPlainLesson ? fragmentOf(openId.value) : await encodeLink(shared), location.href).href;
    notice.value = { text: "Copy this link:", link };
    // Browsers have no clipboard for plain HTTP, and may refuse it anywhere.
    await navigator.clipboard?.writeText(link).then(
      () => (notice.value = { text: "The link is copied:", link }),
      () => undefined,
    );
  } catch (error) {
    complain(error);
  }
}
