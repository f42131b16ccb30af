// Loads, launches and disposes over and over on the emulator, and shows that memory stays flat.
//   tsx scripts/soak.ts [CYCLES]

import { createContext } from "@ptxkit/api";
import { cycle, liveBytes } from "../tests/hardening/support.ts";

const SAMPLES = 10;
const cycles = Number(process.argv[2] ?? 100_000);
const context = createContext({ backend: "emulator" });
const mib = (bytes: number): string => `${(bytes / 2 ** 20).toFixed(1)} MiB`;

for (let index = 1; index <= cycles; index++) {
  cycle(context, index);
  if (index % Math.ceil(cycles / SAMPLES) !== 0) continue;
  const { javascript, wasm } = await liveBytes(context);
  console.log(
    `${index} cycles: JavaScript ${mib(javascript)}, Wasm ${mib(wasm)}, process ${mib(process.memoryUsage.rss())}`,
  );
}
context.dispose();
