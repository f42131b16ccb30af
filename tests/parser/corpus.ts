import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const CASES = fileURLToPath(new URL("../cases", import.meta.url));

/** Every distinct module of the case files, with the verdict recorded for loading it. */
export function recordedModules() {
  const modules = new Map();
  for (const path of readdirSync(CASES, { recursive: true }).filter((name) => name.endsWith(".json"))) {
    const file = join(CASES, path);
    for (const { name, source, ptx, error, errorLine, launches } of JSON.parse(readFileSync(file, "utf8")).cases ??
      []) {
      const text = source ?? readFileSync(join(dirname(file), ptx), "utf8");
      const refused = error !== undefined && !launches?.length;
      if (!modules.has(text)) modules.set(text, { name: `${path}: ${name}`, text, refused, errorLine });
    }
  }
  return [...modules.values()];
}
