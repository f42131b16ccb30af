// What it costs the built command to refuse input that is past a limit, under a cap on its heap and its time.
//   tsx scripts/refusals.ts [PART OF A NAME]

import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { kernel } from "../tests/emulator/support.ts";
import { DIST } from "./workspace.ts";

const MIB = 2 ** 20;
const HEAP_MIB = 1024;
const TIMEOUT_MS = 60_000;
const REPORT_USAGE = `data:text/javascript,import { writeSync } from "node:fs";
  process.on("exit", () => writeSync(3, JSON.stringify(process.resourceUsage())));`;

const folder = mkdtempSync(join(tmpdir(), "ptxkit-"));

/** A number stands for that many zeros, which take no room on disk. */
function file(name: string, contents: string | number): string {
  writeFileSync(join(folder, name), typeof contents === "string" ? contents : "");
  if (typeof contents === "number") truncateSync(join(folder, name), contents);
  return name;
}

function launch(body: string, declarations = "", argument = "out:u32:32"): string[] {
  return ["run", file("k.ptx", kernel(body, { declarations })), "--grid", "1", "--block", "32", "--arg", argument];
}

const check = (body: string): string[] => ["check", file("k.ptx", kernel(body))];
const replay = (contents: string | number): string[] => ["test", file("cases.json", contents)];
const caseWith = (buffer: string): string =>
  `{"cases": [{"name": "a", "source": ${JSON.stringify(kernel(""))}, "buffers": {"x": ${buffer}}}]}`;

const PRINTF = `.extern .func (.param .b32 r) vprintf(.param .b64 f, .param .b64 a);
  .global .b8 f[] = {${[...Buffer.from("%4096d\0")]}}; .global .u64 a;`;

const INPUTS: Record<string, () => string[]> = {
  "%r<2000000000>, which is legal": () => launch(".reg .b32 %v<2000000000>; mov.b32 %v1999999999, %t;"),
  "a 100 GB array": () => launch("", ".global .b8 g[100000000000];"),
  "a 60 GB array": () => launch("", ".global .b8 g[60000000000];"),
  "a 100 GB buffer": () => launch("", "", "out:u8:100000000000"),
  "10,000 nested braces": () => check("{".repeat(10_000) + "}".repeat(10_000)),
  "1 GiB of PTX": () => ["check", file("k.ptx", 1024 * MIB)],
  "60 MiB of semicolons": () => check(";".repeat(60 * MIB)),
  "60 MiB of stray characters": () => check("` ".repeat(30 * MIB)),
  "60 MiB of empty comments": () => check(`${"//\n".repeat(20 * MIB)};`),
  "60 MiB of operands": () => check(`add.u32 ${"a,".repeat(30 * MIB)}a;`),
  "recursion without end": () => launch("call f;", ".func f() { call f; ret; }"),
  "a loop without end": () => launch("L: add.u32 %t, %t, 1; st.global.u32 [%mine], %t; bra L;"),
  "printing without end": () =>
    launch("L: mov.u64 %d1, f; mov.u64 %d2, a; call (%r1), vprintf, (%d1, %d2); bra L;", PRINTF),
  "a case file of 1 GiB": () => replay(1024 * MIB),
  "a case file nested 100,000 deep": () => replay("[".repeat(100_000)),
  "a case of 50 million values": () => replay(caseWith(`{"type": "u8", "values": [${"0,".repeat(50e6)}0]}`)),
  "a case with a count of 10^12": () => replay(caseWith('{"type": "f64", "count": 1e12}')),
  "a CSV file of 50 million values": () => launch("", "", `in:u8:${file("a.csv", "0,".repeat(50e6))}`),
  "a .npy file of 8 GiB": () => launch("", "", `in:${file("a.npy", 8192 * MIB)}`),
};

function measure(args: readonly string[]): string {
  const node = [`--max-old-space-size=${HEAP_MIB}`, "--import", REPORT_USAGE, join(DIST, "cli.cjs")];
  const { status, signal, output } = spawnSync(process.execPath, [...node, ...args], {
    cwd: folder,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "pipe", "pipe"],
    maxBuffer: 256 * MIB,
    timeout: TIMEOUT_MS,
  });
  const [, stdout, stderr, usage] = output;
  if (signal || !usage) {
    process.exitCode = 1;
    return `ENDED BY ${signal}`;
  }
  const { userCPUTime, systemCPUTime, maxRSS }: NodeJS.ResourceUsage = JSON.parse(usage);
  const [message] = (stderr || stdout || "").trim().split("\n", 1);
  const cost = `${((userCPUTime + systemCPUTime) / 1e6).toFixed(1)} s, ${(maxRSS / 1024).toFixed(0)} MiB`;
  return `${cost.padEnd(16)} status ${status}  ${message.slice(0, 150)}`;
}

try {
  for (const [name, make] of Object.entries(INPUTS)) {
    if (name.includes(process.argv[2] ?? "")) console.log(`${name.padEnd(34)} ${measure(make())}`);
  }
} finally {
  rmSync(folder, { recursive: true });
}
