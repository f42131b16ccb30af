// Installs the workspace's dependencies unless they are there already. Plain JavaScript: it runs before tsx exists.

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const read = (path) => readFileSync(join(root, path), "utf8");

function isInstalled() {
  const { dependencies, devDependencies } = JSON.parse(read("package.json"));
  const names = Object.keys({ ...dependencies, ...devDependencies });
  if (!names.every((name) => existsSync(join(root, "node_modules", name)))) return false;
  // pnpm keeps a copy of the lock file that it installed from; after `npm install` there is none.
  const installedLock = "node_modules/.pnpm/lock.yaml";
  return !existsSync(join(root, installedLock)) || read(installedLock) === read("pnpm-lock.yaml");
}

if (!isInstalled()) {
  const command = "npx --yes pnpm@10 install --frozen-lockfile --ignore-scripts --config.confirmModulesPurge=false";
  const { status } = spawnSync(command, { cwd: root, shell: true, stdio: "inherit" });
  process.exitCode = status ?? 1;
}
