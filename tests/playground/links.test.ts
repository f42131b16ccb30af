import { randomBytes } from "node:crypto";
import { inflateSync } from "node:zlib";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { decodeLink, encodeLink, LinkError } from "../../packages/playground/src/share-link.ts";
import { DEFAULT_LAUNCH } from "../../packages/playground/src/sketch.ts";
import { LINK_V1, linkOf } from "./links.ts";

async function assertRefused(promise, pattern) {
  const error = await promise.then(undefined, (thrown) => thrown);
  assert.instance(error, LinkError);
  assert.match(error.message, pattern);
}

test("a link of version 1 opens as it always has", async () => {
  const { name, ptx, launch } = await decodeLink(LINK_V1);
  assert.is(name, "mix.ptx");
  assert.match(ptx, "// Größe ✓\n.entry other()");
  assert.equal(launch, {
    entry: "mix",
    grid: "1",
    block: "3, 1",
    sharedBytes: 16,
    arch: "sm_20",
    checks: false,
    args: [
      { type: "f32", count: 4, fill: "ones" },
      { type: "f32", values: "1, 2, -3" },
      { type: "u32", count: 4, fill: "random" },
      { value: "2.5" },
    ],
  });
});

test("a new link is zlib and base64url around the JSON", async () => {
  const sketch = await decodeLink(LINK_V1);
  const link = await encodeLink(sketch);
  assert.match(link, /^#v1=[\w-]+$/);
  assert.equal(JSON.parse(inflateSync(Buffer.from(link.slice(4), "base64url")).toString()), sketch);
});

test("members that are left out take their defaults, and unknown ones are ignored", async () => {
  const sketch = await decodeLink(linkOf('{"ptx": "a\\r\\nb", "later": 1, "__proto__": {"name": "x"}}'));
  assert.equal(sketch, { name: "kernel.ptx", ptx: "a\nb", launch: DEFAULT_LAUNCH });
});

test("a link that is cut short or changed is refused", async () => {
  for (let at = 4; at < LINK_V1.length - 2; at += 13) {
    await assertRefused(decodeLink(LINK_V1.slice(0, at)), /damaged/);
    const changed = LINK_V1.slice(0, at) + (LINK_V1[at] === "A" ? "z" : "A") + LINK_V1.slice(at + 1);
    await assertRefused(decodeLink(changed), /damaged/);
  }
  await assertRefused(decodeLink("#v1=%%%"), /damaged/);
  await assertRefused(decodeLink(LINK_V1.replace("v1", "v2")), /another version/);
});

test("content of the wrong shape is refused, with the reason", async () => {
  const withLaunch = (launch) => decodeLink(linkOf({ ptx: "", launch }));
  await assertRefused(decodeLink(linkOf([])), /not an object/);
  await assertRefused(decodeLink(linkOf({ ptx: 1 })), /no PTX/);
  await assertRefused(withLaunch({ grid: [1] }), /"grid" has the wrong type/);
  await assertRefused(withLaunch({ args: {} }), /"args" has the wrong type/);
  await assertRefused(withLaunch({ args: [null] }), /an argument is not an object/);
  await assertRefused(withLaunch({ args: [{ type: "constructor" }] }), /unknown type/);
  await assertRefused(withLaunch({ args: [{ type: "f32", count: 1, fill: "toString" }] }), /unknown fill/);
});

test("a huge link is neither read nor made", async () => {
  await assertRefused(decodeLink(`#v1=${"A".repeat(2 ** 20)}`), /too large: the limit is 1 MiB/);
  await assertRefused(decodeLink(linkOf({ ptx: " ".repeat(20e6) })), /unpacks to more than 8 MiB/);
  const ptx = randomBytes(1e6).toString("base64");
  await assertRefused(encodeLink({ name: "", ptx, launch: DEFAULT_LAUNCH }), /too large for a link/);
});

test.run();
