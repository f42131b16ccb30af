// Builds the published package into dist/. It does nothing when no source has changed since the last build.
// Arguments go to the emulator's build.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { bundleCommand, bundleForBrowser, bundleForNode } from "./bundle.ts";
import { bundlePlayground } from "./bundle-playground.ts";
import { writeDeclarations } from "./declarations.ts";
import { LIBRARY_ENTRIES } from "./entries.ts";
import { DIST, filesUnder, ROOT, runNode, WITH_TSX } from "./workspace.ts";

const STAMP = join(DIST, ".sources-hash");

function hashOfSources(): string {
  const sources = [...filesUnder("packages"), ...filesUnder("scripts")].filter((file) => !file.includes("/generated/"));
  const hash = createHash("sha256");
  for (const file of ["package.json", "tsconfig.json", ...sources]) {
    hash.update(file).update(readFileSync(join(ROOT, file)));
  }
  return hash.digest("hex");
}

async function writeSchema(): Promise<void> {
  const { caseFileSchema } = await import("../packages/api/src/cases/format.ts");
  writeFileSync(join(DIST, "case.schema.json"), `${JSON.stringify(caseFileSchema(), null, 2)}\n`);
}

async function writeCoverage(): Promise<void> {
  // Imported late, as it loads the emulator that this script has only just built.
  const { coveragePage } = await import("./coverage.ts");
  writeFileSync(join(ROOT, "docs/coverage.md"), coveragePage());
}

async function buildPackage(hash: string): Promise<void> {
  const { writeBuilderTypes } = await import("../packages/parser/build/write-builder-types.ts");
  writeBuilderTypes();
  rmSync(DIST, { recursive: true, force: true });
  mkdirSync(DIST);
  await Promise.all([
    bundleForNode(LIBRARY_ENTRIES),
    bundleCommand(hash),
    bundleForBrowser(LIBRARY_ENTRIES),
    bundlePlayground(),
    writeSchema(),
  ]);
  writeDeclarations(LIBRARY_ENTRIES);
  await writeCoverage();
}

runNode([...WITH_TSX, "packages/emulator/build/build.ts", ...process.argv.slice(2)]);
const hash = hashOfSources();
if (!existsSync(STAMP) || readFileSync(STAMP, "utf8") !== hash) {
  await buildPackage(hash);
  writeFileSync(STAMP, hash);
}
