// What the compiled engine assumes of the interpreter's pure primitives.

import { test } from "uvu";
import * as assert from "uvu/assert";
import { Library } from "../../packages/emulator/src/compiled/library.ts";
import { BLIND_TO_NANS } from "../../packages/emulator/src/compiled/visible-nans.ts";
import { Callee, type Code, Locals, ValueType } from "../../packages/emulator/src/compiled/wasm/code.ts";
import { drop, i32, i64, v128 } from "../../packages/emulator/src/compiled/wasm/instructions.ts";
import { encodeModule } from "../../packages/emulator/src/compiled/wasm/module.ts";
import { isPure, type PurePrimitive } from "../../packages/emulator/src/primitives/define.ts";
import { PRIMITIVES } from "../../packages/emulator/src/primitives/index.ts";
import { binaryOf } from "../../packages/emulator/src/runtime/binaries.ts";
import { MAX_PAGES } from "../../packages/emulator/src/runtime/heap.ts";
import type { Variant } from "../../packages/emulator/src/runtime/interpreter.ts";
import { Machine } from "../../packages/emulator/src/runtime/machine.ts";

const machine = new Machine({});
const NANS = [0x7fff_ffff, 0xffc0_0000, 0x7f80_0001, 0xff92_3456];

function moduleOf(body: Code, results: ValueType[]): WebAssembly.Module {
  const main = new Callee("run", { parameters: [], results }, () => ({ parameters: [], body }));
  return new WebAssembly.Module(encodeModule(main, { maxPages: MAX_PAGES, shared: false }));
}

for (const variant of new Set<Variant>([machine.variant, "portable"])) {
  test(`every pure primitive of the ${variant} build can be copied into a module of its own`, () => {
    const library = new Library(binaryOf(variant), false);
    const locals = new Locals(new Map());
    const uses = PRIMITIVES.filter(isPure).map(({ name, shape, sources }) => {
      const scalars = sources.map((width) => (width === "wide" ? i64.const(1) : i32.const(1)));
      const isVector = (index: number) => shape === "vector" && sources[index] !== "immediate";
      const operands = scalars.map((scalar, index) => (isVector(index) ? v128.const([1, 2, 3, 4]) : scalar));
      return drop(library.compute(name, operands, locals));
    });
    assert.equal(
      WebAssembly.Module.imports(moduleOf(uses, [])).map(({ kind }) => kind),
      ["memory"],
    );
  });
}

test("the primitives that are taken not to tell NaNs apart do not", () => {
  const library = new Library(binaryOf(machine.variant), false);
  machine.interpreter(false);
  for (const { name, sources } of BLIND_TO_NANS as Set<PurePrimitive>) {
    const words = sources.filter((width) => width === "word").length;
    const differences: Code[] = [];
    for (let chosen = 1; chosen < 2 ** words; chosen++) {
      for (const immediate of [0, 1]) {
        const result = (nans: number[]): Code => {
          const word = (index: number) => v128.const((chosen >> index) & 1 ? nans : new Array(4).fill(0x3fc0_0000));
          const operands = sources.map((width, index) => (width === "word" ? word(index) : i32.const(immediate)));
          return library.compute(name, operands, new Locals(new Map()));
        };
        differences.push(v128.anyTrue(v128.xor(result(NANS), result(new Array(4).fill(NANS[0])))));
      }
    }
    const module = moduleOf(
      differences.reduce((a, b) => i32.or(a, b)),
      [ValueType.i32],
    );
    const { run } = new WebAssembly.Instance(module, { env: { memory: machine.heap.memory } }).exports;
    assert.is((run as () => number)(), 0, name);
  }
});

test.run();
