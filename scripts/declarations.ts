// Type declarations that resolve without the workspace: only those that an entry reaches, with relative imports.

import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import type { Entry } from "./entries.ts";
import { DIST, ROOT, runNode, specifierOf } from "./workspace.ts";

const EMITTED = join(ROOT, "generated/declarations");
const IMPORT = /(\bfrom |\bimport\(|^import )["']([^"']+)["']/gm;
/** `Symbol.dispose` is in no default library yet. */
const PRELUDE = '/// <reference lib="esnext.disposable" />\n';

export function writeDeclarations(entries: readonly Entry[]): void {
  const sources = new Set(entries.flatMap(({ source, browserSource = source }) => [source, browserSource]));
  emit([...sources]);
  // The set grows as imports are found.
  for (const source of sources) {
    const emitted = readFileSync(join(EMITTED, declarationOf(source)), "utf8");
    const rewritten = emitted.replace(IMPORT, (_, keyword: string, specifier: string) => {
      const imported = resolveImport(source, specifier);
      sources.add(imported);
      return `${keyword}"${specifierOf(source, imported).replace(/\.ts$/, ".js")}"`;
    });
    write(join(DIST, "types", declarationOf(source)), rewritten);
  }
  for (const { name, source, browserSource } of entries) {
    writeEntry(join(DIST, `${name}.d.ts`), source);
    if (browserSource) writeEntry(join(DIST, "browser", `${name}.d.ts`), browserSource);
  }
}

function emit(sources: readonly string[]): void {
  const project = join(ROOT, "generated/tsconfig.declarations.json");
  const compilerOptions = {
    noEmit: false,
    noCheck: true,
    declaration: true,
    emitDeclarationOnly: true,
    stripInternal: true,
    rootDir: "..",
    outDir: EMITTED,
  };
  const files = sources.map((source) => `../${source}`);
  write(project, JSON.stringify({ extends: "../tsconfig.json", compilerOptions, files, include: [] }));
  rmSync(EMITTED, { recursive: true, force: true });
  runNode(["node_modules/typescript/bin/tsc", "--project", project]);
}

function resolveImport(importer: string, specifier: string): string {
  if (specifier.startsWith(".")) return posix.join(posix.dirname(importer), specifier);
  const [, name, file = "index.ts"] = /^@ptxkit\/(\w+)(?:\/(.+))?$/.exec(specifier) ?? [];
  if (name) return `packages/${name}/src/${file}`;
  throw new Error(`the public types of ${importer} need "${specifier}", which users do not have`);
}

function declarationOf(source: string): string {
  return source.replace(/\.ts$/, ".d.ts");
}

function writeEntry(path: string, source: string): void {
  const target = specifierOf(path, join(DIST, "types", source.replace(/\.ts$/, ".js")));
  write(path, `${PRELUDE}export * from "${target}";\n`);
}

function write(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}
