import { suite } from "uvu";
import * as assert from "uvu/assert";
import { type CudaContext, createContext } from "../../packages/api/src/index.ts";
import { assertClose, availableBackends, testOnBackends } from "../../packages/api/src/testing/index.ts";
import { refuses } from "../contract/support.ts";

const test = suite("ptxkit/testing");
const twoUlpsOff = new Float32Array([0, 1 + 2 ** -22]);

test("assertClose takes what is within any bound", () => {
  for (const bound of [{ ulps: 2 }, { abs: 1e-6 }, { rel: 1e-6 }, { skip: [1] }])
    assertClose(twoUlpsOff, [0, 1], bound);
  assertClose(new Float32Array([0.1]), new Float64Array([0.1]));
  assertClose([[1, Number.NaN]], [[1, Number.NaN]], { ulps: 0 });
  assertClose(new Uint16Array([0x3c01]), [1], { type: "f16", ulps: 1 });
  assertClose(createContext().upload(twoUlpsOff), twoUlpsOff);
  assertClose(new BigInt64Array([-1n]), -1);
});

test("assertClose shows where and by how much", () => {
  assert.throws(() => assertClose(twoUlpsOff, [0, 1], { ulps: 1, message: "y" }), /^y: [\s\S]*0x3f800002[\s\S]*2 ulps/);
  assert.throws(() => assertClose(0, -0), /0x8000000000000000/);
  assert.throws(() => assertClose(twoUlpsOff, [0]), /got 2 elements of f32, expected 1/);
  refuses("INVALID_VALUE", /"ulp"/, () => assertClose(1, 1, { ulp: 1 }));
  refuses("INVALID_VALUE", /abs/, () => assertClose(1, 2, { abs: Number.NaN }));
});

test("testOnBackends defines a test for each backend, and disposes its context", async () => {
  const defined = new Map();
  let used: CudaContext;
  const body = (context) => {
    used = context;
    throw new Error("mine");
  };
  testOnBackends((name, run) => defined.set(name, run), "it", body, { arch: "sm_13" });
  assert.equal(
    [...defined.keys()],
    availableBackends().map((backend) => `it [${backend}]`),
  );
  assert.is(
    await defined
      .get("it [emulator]")()
      .catch((error) => error.message),
    "mine",
  );
  assert.is(used.device.arch, "sm_13");
  refuses("CONTEXT_IS_DESTROYED", null, () => used.alloc(1));
});

test.run();
