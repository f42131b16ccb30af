import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../cli/helpers.ts";

const FENCED = /^```(\w*)\n(.*?)^```$/gms;

function readPage(path: string) {
  const text = readFileSync(join(ROOT, path), "utf8").replaceAll("\r\n", "\n");
  const blocks = [...text.matchAll(FENCED)].map(([, language, code]) => ({ language, code }));
  return { path, blocks, prose: text.replace(FENCED, "") };
}

const manual = readdirSync(join(ROOT, "docs")).filter((name) => name.endsWith(".md"));

export const PAGES = ["README.md", ...manual.map((name) => `docs/${name}`)].map(readPage);
