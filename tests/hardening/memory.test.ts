import { createContext } from "@ptxkit/api";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { kernel, times } from "../emulator/support.ts";
import { cycle, liveBytes } from "./support.ts";

test("loading, launching and disposing leave memory flat", async () => {
  const context = createContext({ backend: "emulator" });
  for (let index = 1; index <= 1000; index++) cycle(context, index);
  const before = await liveBytes(context);
  for (let index = 1001; index <= 2000; index++) cycle(context, index);
  const after = await liveBytes(context);
  assert.is(after.wasm, before.wasm);
  // One module alone takes over 10 kB. The rest of the margin is for the code that V8 compiles meanwhile.
  assert.ok(after.javascript - before.javascript < 2e6, `grew by ${after.javascript - before.javascript} bytes`);
  context.dispose();
});

test("a thousand contexts live side by side", () => {
  const contexts = times(1000, () => createContext({ backend: "emulator" }));
  const buffers = contexts.map((context, index) => context.upload(Uint32Array.of(index)));
  contexts.at(-1).loadModule(kernel("red.global.add.u32 [%out], 1;")).getFunction("k").run(1, 1, buffers.at(-1));
  const values = buffers.map((buffer) => buffer.read(Uint32Array)[0]);
  assert.equal(values, [...times(999, Number), 1000]);
  for (const context of contexts) context.dispose();
});

test.run();
