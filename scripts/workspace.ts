import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT: string = fileURLToPath(new URL("..", import.meta.url));
export const DIST: string = join(ROOT, "dist");

/** Node's arguments for running a TypeScript file. */
export const WITH_TSX: readonly string[] = ["--import", "tsx"];

/** The files at any depth under a folder, in order and from the root, without hidden ones and installed packages. */
export function filesUnder(folder: string): string[] {
  if (!existsSync(join(ROOT, folder))) return [];
  const entries = readdirSync(join(ROOT, folder), { withFileTypes: true });
  return entries
    .filter(({ name }) => name !== "node_modules" && !name.startsWith("."))
    .flatMap((entry) => (entry.isDirectory() ? filesUnder(`${folder}/${entry.name}`) : [`${folder}/${entry.name}`]))
    .sort();
}

/** As an import in `from` would name `to`. */
export function specifierOf(from: string, to: string): string {
  const path = relative(join(from, ".."), to).replaceAll(sep, "/");
  return path.startsWith(".") ? path : `./${path}`;
}

/** What it prints goes to standard error, as `npm pack` runs the build and owns standard output. */
export function runNode(args: readonly string[]): void {
  const { status } = spawnSync(process.execPath, args, { cwd: ROOT, stdio: ["ignore", 2, 2] });
  if (status !== 0) throw new Error(`node ${args.join(" ")} failed`);
}
