// A kernel can only compute: it sees nothing of the interpreter, of other contexts or of what ran before it.

import { createContext } from "@ptxkit/api";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { failure, kernel, run, times } from "../emulator/support.ts";

const FRESH = 0xcdcdcdcd;
const SECRET = 0x5ec2e7;
const MODES = [{ engine: "interpreter" }, { engine: "compiled" }, { checks: "race" }] as const;

for (const mode of MODES) {
  const title = (text: string) => `${text} (${Object.values(mode)})`;

  test(title("no made-up pointer reaches anything but the context's buffers"), () => {
    const context = createContext({ backend: "emulator", ...mode });
    const buffer = context.upload(Uint32Array.of(SECRET));
    const texture = context.createTexture({ buffer, type: "u32" });
    const read = context.loadModule(kernel("ld.global.u32 %r1, [%out];")).getFunction("k");
    const [ownTag, ownStart] = [buffer.address >> 32n, buffer.address & 0xffffffffn];
    const tags = [0n, 0x10n, 0x20n, ownTag, texture.handle, texture.handle + 1n, ownTag + 2n ** 20n];
    const lows = [0n, 1024n, ownStart + 4n, ...times(8, (index) => ownStart + 256n * BigInt(index - 1))];
    const readable = tags
      .flatMap((tag) => lows.map((low) => (tag << 32n) | low))
      .filter((address) => {
        try {
          return read.launch({ grid: 1, block: 1 }, { paramBytes: new Uint8Array(BigUint64Array.of(address).buffer) });
        } catch (error) {
          assert.is(error.code, "CUDA_ERROR_ILLEGAL_ADDRESS");
          return false;
        }
      });
    assert.equal(readable, [buffer.address]);
    context.dispose();
  });

  test(title("registers, shared, local, stack and malloc memory show nothing of an earlier block"), () => {
    const peek = (space: string, place: string, word: number) =>
      `ld${space}.u32 %r2, [${place}]; st.global.u32 [%mine+${4 * word}], %r2; st${space}.u32 [${place}], ${SECRET};`;
    const body = `.shared .u32 s; .local .u32 l;
      mov.u32 %r1, %ctaid.x; mad.wide.u32 %mine, %r1, 20, %out;
      st.global.u32 [%mine], %r3; add.u32 %r3, %r1, ${SECRET}; bar.sync 0; mov.u32 %r3, %r3; st.shared.u32 [t], %r3;
      ${peek(".shared", "s", 1)} ${peek(".local", "l", 2)}
      alloca.u64 %d1, 4; ${peek(".local", "%d1", 3)}
      call (%d2), malloc, (4); ${peek("", "%d2", 4)} call free, (%d2);`;
    const declarations = `.shared .u32 t;
      .extern .func (.param .b64 p) malloc(.param .b64 n); .extern .func free(.param .b64 p);`;
    const words = run(kernel(body, { declarations }), { grid: 3, block: 1, words: 15, ...mode });
    assert.equal(words, new Array(15).fill(FRESH));
  });

  test(title("a call through the wrong prototype gets neither a return address nor stale arguments"), () => {
    const declarations = ".func none() { ret; } .func (.reg .b32 r) echo(.reg .b32 a) { mov.b32 r, a; }";
    const call = (name: string) => `mov.u64 %d1, ${name}; p: .callprototype (.reg .b32 _) _ (); call (%r1), %d1, p;`;
    for (const name of ["none", "echo"]) {
      const error = failure(() => run(kernel(call(name), { declarations }), mode));
      assert.is(error.code, "CUDA_ERROR_INVALID_PC");
      assert.match(error.message, "prototype");
    }
  });

  test(title("a shuffle from a lane that is not there gives zero"), () => {
    const body = "add.u32 %r1, %t, 7; shfl.sync.idx.b32 %r2, %r1, 31, 31, 1; st.global.u32 [%mine], %r2;";
    assert.equal(run(kernel(body), { block: 1, ...mode }), [0]);
  });
}

test("another context's pointer means nothing", () => {
  const [owner, stranger] = times(2, () => createContext({ backend: "emulator" }));
  const secret = owner.upload(Uint32Array.of(SECRET));
  const own = stranger.upload(Uint32Array.of(1));
  assert.is(own.address, secret.address);
  const body = `mov.u64 %d1, ${secret.address}; atom.global.exch.b32 %r1, [%d1], 2; st.global.u32 [%out], %r1;`;
  const out = new Uint32Array(1);
  stranger.loadModule(kernel(body)).getFunction("k").launch({ grid: 1, block: 1 }, [out]);
  assert.equal([out[0], secret.read(Uint32Array)[0]], [1, SECRET]);
});

test("a disposed texture's handle names nothing", () => {
  const context = createContext({ backend: "emulator" });
  const texture = context.createTexture({ buffer: context.upload(Uint32Array.of(SECRET)), type: "u32" });
  const body = `mov.u64 %d1, ${texture.handle}; tex.1d.v4.u32.s32 {%r1, %r2, %r3, %r4}, [%d1, {%t}];`;
  const sample = context.loadModule(kernel(body)).getFunction("k");
  sample.run(1, 1, null);
  texture.dispose();
  assert.match(failure(() => sample.run(1, 1, null)).message, "no texture");
});

for (const name of ["__proto__", "constructor", "toString", "hasOwnProperty"]) {
  test(`${name} is a name like any other`, () => {
    const store = (value: string) => `${value} st.global.u32 [%mine], %r1;`;
    const modules = [
      kernel(store(`.reg .b32 ${name}; mov.b32 ${name}, 7; mov.b32 %r1, ${name};`)),
      kernel(store(`mov.b32 %r1, 7; bra ${name}; mov.b32 %r1, 8; ${name}:`)),
      kernel(store(`ld.global.u32 %r1, [${name}];`), { declarations: `.global .u32 ${name} = 7;` }),
      kernel(store(`call (%r1), ${name};`), { declarations: `.func (.reg .b32 r) ${name}() { mov.b32 r, 7; }` }),
      kernel(store("mov.b32 %r1, 7;")).replace(/(?<!%)\bout\b/g, name),
    ];
    for (const ptx of modules) assert.equal(run(ptx, { block: 1 }), [7]);

    const context = createContext({ backend: "emulator" });
    assert.is(context.loadModule(kernel("").replace(" k(", ` ${name}(`)).getFunction(name).name, name);
    const plain = context.loadModule(kernel(""));
    assert.is(failure(() => plain.getFunction(name)).code, "CUDA_ERROR_NOT_FOUND");
    assert.is(failure(() => plain.getGlobal(name)).code, "CUDA_ERROR_NOT_FOUND");
    for (const line of [`${name} %r1;`, `add.${name}.u32 %r1, 1, 1;`, `add.${name} %r1, 1, 1;`, `.${name} x;`]) {
      assert.is(failure(() => context.loadModule(kernel(line))).code, "CUDA_ERROR_INVALID_PTX");
    }
    const undefinedCall = kernel(`call ${name};`, { declarations: `.extern .func ${name}();` });
    assert.match(failure(() => context.loadModule(undefinedCall)).message, name);
  });
}

test.run();
