export interface Entry {
  /** The bundle is dist/NAME.js. */
  readonly name: string;
  readonly source: string;
  /** The source of dist/browser/NAME.js, for an entry that also runs in a browser. */
  readonly browserSource?: string;
}

function portable(name: string, source: string): Entry {
  return { name, source, browserSource: source };
}

/** What users import: each has its place in the manifest's `exports`, and gets declarations. */
export const LIBRARY_ENTRIES: readonly Entry[] = [
  { name: "index", source: "packages/api/src/node.ts", browserSource: "packages/api/src/index.ts" },
  portable("parser", "packages/parser/src/public.ts"),
  portable("builder", "packages/parser/src/builder/index.ts"),
  portable("debug", "packages/api/src/debug/index.ts"),
  portable("testing", "packages/api/src/testing/index.ts"),
];
