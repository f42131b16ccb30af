// Random straight-line kernels against the definition of a race: a vector clock for each thread, and every pair of
// accesses to each byte.

import { createContext } from "@ptxkit/api";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { mix } from "../../packages/emulator/src/runtime/shuffling.ts";
import { kernel, times } from "../emulator/support.ts";

const BLOCKS = 2;
const THREADS = 96;
const BYTES = 1024;
const PROGRAMS = Number(process.env.PTXKIT_RACE_PROGRAMS ?? 60);

interface Touch {
  thread: number;
  time: number;
  kind: string;
  value: number;
}

/** Runs steps for all threads at once, and tells whether one would race. */
class Model {
  clocks = times(BLOCKS * THREADS, (thread) => times(BLOCKS * THREADS, (other) => Number(other === thread)));
  bytes = new Map<string, Touch[]>();

  meet(groupOf: (t: number) => number | undefined) {
    const groups = new Map<string, number[]>();
    this.clocks.forEach((_, thread) => {
      const group = groupOf(thread % THREADS);
      const key = `${Math.floor(thread / THREADS)} ${group}`;
      if (group !== undefined) groups.set(key, [...(groups.get(key) ?? []), thread]);
    });
    for (const threads of groups.values()) {
      const joined = this.clocks.map((_, other) => Math.max(...threads.map((thread) => this.clocks[thread][other])));
      for (const thread of threads) this.clocks[thread] = joined.with(thread, joined[thread] + 1);
    }
  }

  /** Takes the accesses in unless they race. */
  tryTouch(touches: (Touch & { byte: string })[]): boolean {
    const added = new Map<string, Touch[]>();
    for (const touch of touches) {
      const earlier = added.get(touch.byte) ?? this.bytes.get(touch.byte) ?? [];
      const races = ({ thread, time, kind, value }: Touch) =>
        time > this.clocks[touch.thread][thread] && (kind !== touch.kind || (kind === "st" && value !== touch.value));
      if (earlier.some(races)) return false;
      added.set(touch.byte, [...earlier, touch]);
    }
    for (const [byte, list] of added) this.bytes.set(byte, list);
    return true;
  }
}

type Pick = <T>(...choices: T[]) => T;

function synchronization(pick: Pick, model: Model): string {
  const kind = pick("block", "warps", "lanes", "lanes");
  if (kind === "block") {
    model.meet(() => 0);
    return "bar.sync 0;";
  }
  if (kind === "warps") {
    const absent = pick(0, 1, 2);
    model.meet((t) => (t >> 5 === absent ? undefined : 0));
    return `shr.u32 %r0, %t, 5; setp.ne.u32 %p0, %r0, ${absent}; @%p0 bar.sync ${1 + absent}, 64;`;
  }
  const members = pick(0xffffffff, 0xffffffff, 0xffff, 0xffff00, 0xffff0000, 0x55555555, 3, 6);
  model.meet((t) => ((members >>> (t % 32)) & 1 ? t >> 5 : undefined));
  return `mov.u32 %r0, %lanemask_eq; and.b32 %r0, %r0, ${members}; setp.ne.u32 %p0, %r0, 0; @%p0 bar.warp.sync ${members};`;
}

function access(pick: Pick, model: Model, step: number): { text: string; isSafe: boolean } {
  const space = pick("shared", "shared", "global");
  const kind = pick("ld", "ld", "st", "st", "red");
  const size = kind === "red" ? 4 : pick(1, 2, 4, 4, 4, 8);
  const [flip, shift, offset] = [pick(0, 0, 0, 1, 8, 32), pick(0, 0, 0, 1, 5), pick(0, 0, 0, 1, 8, 32)];
  const [first, count] = pick([0, 96], [0, 96], [0, 32], [32, 32], [0, 16], [8, 16], [0, 1], [1, 1], [33, 1]);
  const blockStride = space === "global" ? pick(BYTES, BYTES, BYTES, 0) : 0;
  // Each step stores values of its own, the same in all threads or different in each.
  const spread = pick(0, 0, 1);

  const touches = model.clocks.flatMap((clock, thread) => {
    const [block, t] = [Math.floor(thread / THREADS), thread % THREADS];
    if (t < first || t >= first + count) return [];
    const start = (((t ^ flip) >> shift) + offset) * size + block * blockStride;
    const value = spread ? 64 + thread : step;
    const where = space === "shared" ? block : space;
    return times(size, (at) => ({ byte: `${where} ${start + at}`, thread, time: clock[thread], kind, value }));
  });
  const data = size === 8 ? "%d1" : "%r2";
  const operands = kind === "ld" ? `${data}, [%d0]` : `[%d0], ${data}`;
  const text = `sub.u32 %r0, %t, ${first}; setp.lt.u32 %p0, %r0, ${count}; mov.u32 %r3, %ctaid.x;
    xor.b32 %r1, %t, ${flip}; shr.u32 %r1, %r1, ${shift}; mad.lo.u32 %r1, %r1, ${size}, ${offset * size};
    mad.lo.u32 %r1, %r3, ${blockStride}, %r1; mov.u64 %d0, ${space === "shared" ? "s" : "%out"};
    mad.wide.u32 %d0, %r1, 1, %d0; mad.lo.u32 %r2, %r3, ${THREADS}, %t;
    mad.lo.u32 %r2, %r2, ${spread}, ${spread ? 64 : step}; mul.lo.u32 %r2, %r2, 0x01010101; mov.b64 %d1, {%r2, %r2};
    @%p0 ${kind}.${space}.${kind === "red" ? "add." : ""}u${8 * size} ${operands};`;
  return { text, isSafe: model.tryTouch(touches) };
}

/** A race-free kernel, and accesses each of which would race if it came last. */
function generate(seed: number): { safe: string; racing: string[] } {
  let draws = 0;
  const pick: Pick = (...choices) => choices[mix(seed, draws++) % choices.length];
  const model = new Model();
  const steps: string[] = [];
  let racing: string[] = [];
  for (let length = pick(2, 4, 8, 12); steps.length < length; ) {
    const step = pick(true, false, false)
      ? { text: synchronization(pick, model), isSafe: true }
      : access(pick, model, steps.length + 1);
    if (step.isSafe) steps.push(step.text);
    else racing.push(`${steps.join("\n")}\n${step.text}`);
  }
  racing = racing.slice(-3);
  return { safe: steps.join("\n"), racing };
}

test("a race is reported exactly when the definition finds one, in the fixed order and in shuffled ones", () => {
  const contexts = [undefined, 1].map((seed) =>
    createContext({ backend: "emulator", checks: "race", findings: "collect", seed }),
  );
  let races = 0;
  for (let seed = 0; seed < PROGRAMS; seed++) {
    const { safe, racing } = generate(seed);
    const findingsOf = (body: string) => {
      const module = contexts[seed % 2].loadModule(
        kernel(body, { declarations: `.shared .align 8 .b8 s[${2 * BYTES}];` }),
      );
      const { diagnostics } = module.getFunction("k").run(BLOCKS, THREADS, new Uint8Array(3 * BYTES));
      module.dispose();
      return diagnostics;
    };
    assert.equal(findingsOf(safe), [], `program ${seed}:\n${safe}`);
    for (const body of racing) assert.ok(findingsOf(body).length > 0, `program ${seed}:\n${body}`);
    races += racing.length;
  }
  assert.ok(races > PROGRAMS / 2);
  for (const context of contexts) context.dispose();
});

test.run();
