import { checkSize, MAX_TEXT_FILE_BYTES } from "../data/limits.ts";
import { type JsonPath, type Outline, outlineAt } from "./json-outline.ts";

interface Splice {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** Sets and removes members of objects in JSON text, and leaves every other character as its author wrote it. */
export class JsonEditor {
  readonly #text: string;
  readonly #root: Outline;
  /** For each changed object, the new values' text by key; undefined removes the member. */
  readonly #changes = new Map<Outline, Map<string | number, string | undefined>>();

  constructor(text: string, outline: Outline) {
    this.#text = text;
    this.#root = outline;
  }

  /** `object` is the path of an object in the original text. An undefined value removes the member. */
  set(object: JsonPath, key: string, value: unknown): void {
    const outline = outlineAt(this.#root, object);
    const changes = this.#changes.get(outline) ?? new Map();
    this.#changes.set(outline, changes.set(key, JSON.stringify(value)));
  }

  toString(): string {
    const splices = [...this.#changes].flatMap(([object, changes]) => this.#splices(object, changes));
    splices.sort((left, right) => left.start - right.start || left.end - right.end);
    const length = splices.reduce((sum, { start, end, text }) => sum + text.length - (end - start), this.#text.length);
    checkSize("the new case file", length, MAX_TEXT_FILE_BYTES);
    let result = "";
    let copied = 0;
    for (const { start, end, text } of splices) {
      result += this.#text.slice(copied, start) + text;
      copied = end;
    }
    return result + this.#text.slice(copied);
  }

  #splices(object: Outline, changes: Map<string | number, string | undefined>): Splice[] {
    const members = [...(object.children ?? [])];
    const splices: Splice[] = [];
    let anyKept = false;
    members.forEach(([key, member], index) => {
      const text = changes.get(key);
      if (text !== undefined) splices.push({ start: member.start, end: member.end, text });
      if (text !== undefined || !changes.has(key)) anyKept = true;
      // A removed member takes one comma with it: the one before it, or else the one after it.
      else if (anyKept) splices.push({ start: members[index - 1][1].end, end: member.end, text: "" });
      else splices.push({ start: member.keyStart, end: members[index + 1]?.[1].keyStart ?? member.end, text: "" });
    });

    const last = members.at(-1)?.[1];
    const separator = `,${(last && this.#spaceBefore(last.keyStart)) || " "}`;
    const end = last?.end ?? object.start + 1;
    for (const [key, value] of changes) {
      if (value === undefined || object.children?.has(key)) continue;
      splices.push({ start: end, end, text: `${anyKept ? separator : ""}${JSON.stringify(key)}: ${value}` });
      anyKept = true;
    }
    return splices;
  }

  #spaceBefore(offset: number): string {
    let start = offset;
    while (/\s/.test(this.#text[start - 1])) start--;
    return this.#text.slice(start, offset);
  }
}
