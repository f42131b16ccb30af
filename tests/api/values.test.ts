import { suite } from "uvu";
import * as assert from "uvu/assert";
import * as api from "../../packages/api/src/index.ts";
import { ARCHITECTURES, formatVersion, PTX_VERSIONS } from "../../packages/parser/src/table/targets.ts";
import { holds, refuses } from "../contract/support.ts";

const test = suite("values");

for (const [name, toBits, fromBits, infinity] of [
  ["f16", api.f16ToBits, api.f16FromBits, 0x7c00],
  ["bf16", api.bf16ToBits, api.bf16FromBits, 0x7f80],
]) {
  test(`every ${name} comes back, and every halfway point rounds to even`, () => {
    for (let bits = 0; bits < infinity; bits++) {
      const value = fromBits(bits);
      const next = bits + 1 < infinity ? fromBits(bits + 1) : 2 * value - fromBits(bits - 1);
      const halfway = (value + next) / 2;
      const rounded = [value, -value, halfway * (1 - 2 ** -52), halfway, halfway * (1 + 2 ** -52)].map(toBits);
      const expected = [bits, bits | 0x8000, bits, bits + (bits & 1), bits + 1];
      if (rounded.join() !== expected.join()) holds(rounded, expected);
    }
    holds([Infinity, -1e300, Number.NaN, Number.MIN_VALUE].map(toBits), [infinity, infinity | 0x8000, 0x7fff, 0]);
    assert.ok(Number.isNaN(fromBits(infinity + 1)));
  });
}

test("the half formats have their known values", () => {
  holds([0x0001, 0x3c00, 0xc000, 0x7bff].map(api.f16FromBits), [2 ** -24, 1, -2, 65504]);
  holds([0x0001, 0x3f80, 0x4049].map(api.bf16FromBits), [2 ** -133, 1, 3.140625]);
});

test("a typed value keeps to its type's range", () => {
  for (const make of [() => api.u8(256), () => api.s8(128), () => api.u32(-1), () => api.int2(1, 2 ** 31)]) {
    refuses("INVALID_VALUE", /takes an integer from/, make);
  }
  refuses("INVALID_VALUE", /takes a number/, () => api.f32("1"));
  refuses("INVALID_VALUE", /takes 4 numbers; got 3/, () => api.float4(1, 2, 3));
});

test("vectors have CUDA's sizes and alignments", () => {
  const vectors = [
    api.char3(1, 2, 3),
    api.short2(1, 2),
    api.float3(1, 2, 3),
    api.float4(1, 2, 3, 4),
    api.double4(1, 2, 3, 4),
  ];
  holds(
    vectors.map(({ byteSize, alignment }) => `${byteSize}/${alignment}`),
    ["3/1", "4/4", "12/4", "16/16", "32/16"],
  );
});

test("dim3 fills in ones, and refuses what is no size", () => {
  assert.equal(api.dim3(4, 2), { x: 4, y: 2, z: 1 });
  refuses("INVALID_VALUE", /dim3\.y.*1\.5/, () => api.dim3(1, 1.5));
});

test("HardwareIsa and SoftwareIsa name what the parser knows", () => {
  assert.equal([api.HardwareIsa.SM_13, api.SoftwareIsa.PTX_14], ["sm_13", "1.4"]);
  holds(Object.values(api.SoftwareIsa), PTX_VERSIONS.map(formatVersion));
  holds(
    Object.values(api.HardwareIsa),
    ARCHITECTURES.filter(({ suffix }) => !suffix).map(({ name }) => name),
  );
});

test.run();
