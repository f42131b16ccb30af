import { encodeBase64 } from "../data/base64.ts";
import type { Case } from "./format.ts";
import { JsonEditor } from "./json-editor.ts";
import type { JsonPath } from "./json-outline.ts";
import type { Conditions } from "./judge.ts";
import { findingsOf, type Outcome } from "./outcome.ts";
import type { CaseFile } from "./parse.ts";

/** Writes outcomes into a case file's text, and leaves the rest of it as it was. */
export class Recording {
  readonly #cases: readonly Case[];
  readonly #editor: JsonEditor;

  constructor({ text, outline, cases }: CaseFile) {
    this.#cases = cases;
    this.#editor = new JsonEditor(text, outline);
  }

  record(index: number, outcome: Outcome, { checks }: Conditions): void {
    const editor = this.#editor;
    const { stdout, findings } = this.#cases[index];
    const path = ["cases", index];
    for (const [name, { bytes }] of outcome.buffers) {
      const expectation = [...path, "expect", name];
      editor.set(expectation, "values", undefined);
      editor.set(expectation, "file", undefined);
      editor.set(expectation, "base64", encodeBase64(bytes));
    }
    if (stdout !== undefined && !outcome.error) editor.set(path, "stdout", outcome.stdout);
    editor.set(path, "error", outcome.error?.code);
    editor.set(path, "errorLine", outcome.error?.line);
    if (findings && checks.length > 0) {
      const unchecked = findings.filter((kind) => !checks.includes(kind));
      editor.set(path, "findings", [...unchecked, ...findingsOf(outcome, checks)]);
    }
  }

  setDevice(description: string): void {
    this.#editor.set([], "recordedOn", description);
  }

  /** For a recording that is written to another folder than the one that its paths start from. */
  movePaths(move: (path: string) => string): void {
    const moveMember = (object: JsonPath, key: string, path: string | undefined) => {
      if (path !== undefined) this.#editor.set(object, key, move(path));
    };
    this.#cases.forEach((testCase, index) => {
      const path = ["cases", index];
      moveMember(path, "ptx", testCase.ptx);
      for (const section of ["buffers", "globals", "expect"] as const) {
        for (const [name, { file }] of testCase[section] ?? []) moveMember([...path, section, name], "file", file);
      }
      const includeDirs = testCase.compile?.includeDirs;
      if (includeDirs) this.#editor.set([...path, "compile"], "includeDirs", includeDirs.map(move));
    });
  }

  toString(): string {
    return this.#editor.toString();
  }
}
