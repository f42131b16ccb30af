import * as assert from "uvu/assert";
import { createContext, f32, float2, u8 } from "../../packages/api/src/index.ts";
import { IOTA, VARIABLES } from "./kernels.ts";
import { holds, refuses } from "./support.ts";

export default function memory(contract) {
  contract("a buffer is written, read, filled, copied and viewed", (context) => {
    const buffer = context.upload(new Float32Array([0, 1, 2, 3, 4]).subarray(1));
    assert.is(buffer.byteLength, 16);
    holds(buffer.read(Float32Array), [1, 2, 3, 4]);
    holds(buffer.read(new Float32Array(2)), [1, 2]);
    buffer.view(4, 8).fill(f32(9));
    assert.is(buffer.view(4).address, buffer.address + 4n);
    holds(buffer.copyTo(context.alloc(16)).read(Float32Array), [1, 9, 9, 4]);
    holds(buffer.fill(float2(5, 6)).read(Float32Array), [5, 6, 5, 6]);
    holds(buffer.fill(0).view(1, 3).fill(u8(7)).read(), [7, 7, 7]);
    holds(buffer.read(new Uint8Array(5)), [0, 7, 7, 7, 0]);
  });

  contract("a copy past a buffer's end is refused, and changes nothing", (context) => {
    const buffer = context.upload(new Uint8Array([1, 2, 3, 4, 5, 6]));
    refuses("INVALID_VALUE", /7 bytes.*only 6/, () => buffer.write(new Uint8Array(7)));
    refuses("INVALID_VALUE", /8 bytes.*only 6/, () => buffer.read(new Float32Array(2)));
    refuses("INVALID_VALUE", /whole number of Float32Array/, () => buffer.read(Float32Array));
    refuses("INVALID_VALUE", /cannot fill 6 bytes/, () => buffer.fill(f32(1)));
    refuses("INVALID_VALUE", /f32\(1\)/, () => buffer.fill(1));
    refuses("INVALID_VALUE", /byteLength.*0 to 2/, () => buffer.view(4, 3));
    refuses("INVALID_VALUE", /overlapping/, () => buffer.view(0, 4).copyTo(buffer.view(2)));
    holds(buffer.read(), [1, 2, 3, 4, 5, 6]);
  });

  contract("an empty buffer is a null pointer", (context) => {
    const empty = context.upload(new Float32Array(0));
    assert.is(empty.address, 0n);
    holds(empty.read(Float32Array), []);
  });

  contract("running out of memory leaves the context working", (context) => {
    assert.not(refuses("OUT_OF_MEMORY", null, () => context.alloc(2 ** 45)).fatal);
    holds(context.upload(new Uint8Array([1])).read(), [1]);
  });

  contract("module variables are buffers, fresh with each load", (context) => {
    const module = context.loadModule(VARIABLES);
    module.getGlobal("scale").write(new Uint32Array([0, 3]));
    module.getFunction().run(1, 1);
    module.getFunction().run(1, 1);
    holds(module.getGlobal("total").read(Uint32Array), [11]);
    holds(context.loadModule(VARIABLES).getGlobal("total").read(Uint32Array), [5]);
    refuses("NOT_FOUND", /total\s+scale/, () => module.getGlobal("__proto__"));
  });

  contract("disposing twice is harmless, and use afterwards is an error", (context) => {
    const module = context.loadModule(IOTA);
    const iota = module.getFunction("iota");
    const buffer = context.alloc(4);
    const view = buffer.view(0);
    const stream = context.createStream();
    const event = context.createEvent();
    for (const owner of [buffer, stream, event, buffer, stream, event]) owner[Symbol.dispose]();
    refuses("INVALID_HANDLE", /disposed/, () => view.read());
    refuses("INVALID_HANDLE", /argument 0 \(out\) has been disposed/, () => iota.run(1, 1, buffer, 0));
    refuses("INVALID_HANDLE", /stream/, () => stream.query());
    refuses("INVALID_HANDLE", /event/, () => event.record());
    module.dispose();
    refuses("INVALID_HANDLE", /module/, () => iota.run(1, 1, null, 0));
  });

  contract("contexts keep apart, and disposing one leaves the other working", (context) => {
    const iota = context.loadModule(IOTA).getFunction();
    const other = createContext({ backend: context.backend });
    const foreign = other.alloc(4);
    refuses("INVALID_CONTEXT", /another context/, () => iota.run(1, 1, foreign, 0));
    other.dispose();
    other.dispose();
    foreign.dispose();
    refuses("CONTEXT_IS_DESTROYED", /disposed/, () => other.alloc(4));
    refuses("CONTEXT_IS_DESTROYED", /disposed/, () => foreign.read());
    const out = new Uint32Array(1);
    iota.run(1, 1, out, 7);
    holds(out, [7]);
  });
}
