// Type declarations that resolve without the workspace: only those that an entry reaches, with relative imports.

import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { type Statement, splitDeclarations } from "./declaration-file.ts";
import type { Entry } from "./entries.ts";
import { DIST, ROOT, specifierOf } from "./workspace.ts";

const EMITTED = join(ROOT, "generated/declarations");
const IMPORT = /(^(?:import|export) .*\bfrom |\bimport\()"([^"]+)"/gm;
/** `Symbol.dispose` is in no default library yet. */
const PRELUDE = '/// <reference lib="esnext.disposable" />\n';

/** Follows names from the entries, so that inner types, and the libraries that they import, are left out. */
class Reach {
  readonly kept = new Set<Statement>();
  /** Each `export *` that a name was looked up through. Unlike a kept one, it does not keep all that it exports. */
  readonly starsPassed = new Set<Statement>();
  readonly files = new Map<string, readonly Statement[]>();

  /** `name` is "*" for all that the file exports. */
  keepExport(source: string, name: string): void {
    for (const statement of this.#statements(source).filter(({ isExported }) => isExported)) {
      if (name === "*" || statement.name === name) this.#keep(source, statement);
      else if (statement.name === "*" && statement.link) {
        this.starsPassed.add(statement);
        this.keepExport(resolveImport(source, statement.link.specifier), name);
      }
    }
  }

  #keep(source: string, statement: Statement): void {
    if (this.kept.has(statement)) return;
    this.kept.add(statement);
    const { link, text } = statement;
    if (link) {
      this.keepExport(resolveImport(source, link.specifier), link.name);
      return;
    }
    const code = text.replace(/\/\*[\s\S]*?\*\//g, "");
    for (const [, specifier, name = "*"] of code.matchAll(/\bimport\("([^"]+)"\)(?:\.([\w$]+))?/g)) {
      this.keepExport(resolveImport(source, specifier), name);
    }
    const words = new Set(code.match(/[\w$]+/g));
    for (const other of this.#statements(source)) {
      const isReExport = other.link !== undefined && other.isExported;
      if (words.has(other.name) && !isReExport) this.#keep(source, other);
    }
  }

  #statements(source: string): readonly Statement[] {
    const statements = this.files.get(source) ?? splitDeclarations(readEmitted(source));
    this.files.set(source, statements);
    return statements;
  }
}

export function writeDeclarations(entries: readonly Entry[]): void {
  const sources = entries.flatMap(({ source, browserSource = source }) => [source, browserSource]);
  emit([...new Set(sources)]);
  const reach = new Reach();
  for (const source of sources) reach.keepExport(source, "*");
  for (const [source, statements] of reach.files) {
    const kept = statements.filter((statement) => reach.kept.has(statement) || reach.starsPassed.has(statement));
    const text = kept.map((statement) => statement.text).join("");
    const relative = text.replace(IMPORT, (_, keyword: string, specifier: string) => {
      return `${keyword}"${specifierOf(source, resolveImport(source, specifier)).replace(/\.ts$/, ".js")}"`;
    });
    write(join(DIST, "types", declarationOf(source)), `${relative}export {};\n`);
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
  // An inner file whose types cannot be written down is no harm. Reading finds out if it was a public one.
  spawnSync(process.execPath, ["node_modules/typescript/bin/tsc", "--project", project], { cwd: ROOT });
}

function readEmitted(source: string): string {
  const path = join(EMITTED, declarationOf(source));
  if (existsSync(path)) return readFileSync(path, "utf8");
  throw new Error(`${source} got no declarations; "npx tsc --project generated/tsconfig.declarations.json" says why`);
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
