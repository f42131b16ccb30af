// Each lesson as a student goes through it. What its answer and its experiment claim, the page must show.

import * as assert from "uvu/assert";
import { browserSuite } from "./browser.ts";

const test = browserSuite("lessons");
const taught = [];

function lesson(id, body) {
  taught.push(id);
  test(id, async (student) => {
    await student.choose("Lesson", id);
    assert.match(await student.status(), /^Ready/);
    await body(student);
  });
}

const series = (count, valueAt) => Array.from({ length: count }, (_, index) => String(valueAt(index)));
const ALL = "#".repeat(32);

lesson("thread-indices", async ({ press, register, tab, memory, fill, page, status }) => {
  await press("Step");
  assert.equal(
    await register("%thread"),
    series(32, (lane) => lane),
  );
  assert.equal(
    await register("%i"),
    series(32, () => "·"),
  );
  await press("Run");
  await tab("Memory");
  assert.equal(
    await memory(),
    series(128, (index) => index % 32),
  );
  await fill("Grid", "2");
  await fill("Block", "64");
  await press("Run");
  assert.is(await status(), "Finished in 32 steps");
  assert.equal(
    await memory(),
    series(128, (index) => index % 64),
  );

  await press("Picture");
  const pixels = await page.$eval("canvas", (canvas) => [...canvas.getContext("2d").getImageData(0, 0, 32, 4).data]);
  const green = (element) => pixels[4 * element + 1];
  assert.ok(green(0) < green(31) && green(31) < green(63) && green(64) === green(0));
  await press("Table");
});

lesson("predication", async ({ press, masks, register, fill, status }) => {
  await press("Run");
  assert.equal((await masks()).slice(3, 5), ["o".repeat(20) + "#".repeat(12), "#".repeat(20) + "o".repeat(12)]);
  assert.equal(
    await register("%x"),
    series(32, (lane) => Math.min(lane, 19)),
  );
  assert.is(await status(), "Finished in 9 steps");
  await fill("limit", "31");
  assert.is((await masks())[3], "o".repeat(32));
  assert.is(await status(), "Finished in 9 steps");
});

lesson("divergent-branch", async ({ press, choose, masks, register, texts, retype, tab, counter }) => {
  const [even, odd] = ["#.".repeat(16), ".#".repeat(16)];
  for (const arch of ["sm_90", "sm_10"]) {
    await choose("Device", arch);
    await press("Run");
    assert.ok((await texts(".cm-line")).includes(`.target ${arch}`));
    assert.equal(await masks(), [ALL, ALL, ALL, "o#".repeat(16), even, even, odd, odd, ALL, ALL, ALL, ALL]);
    assert.equal(
      await register("%x"),
      series(32, (lane) => (lane % 2 ? 3 * lane + 1 : lane / 2)),
    );
  }
  await tab("Profile");
  assert.equal(await counter("divergentBranches"), ["1", "1", "1", "1"]);
  await retype("and.b32", "and.b32 %bit, %i, 32;");
  await press("Run");
  assert.equal(await counter("divergentBranches"), ["0", "0", "0", "0"]);
});

lesson("waiting-lanes", async ({ press, choose, status, texts }) => {
  await press("Run");
  assert.match(await status(), /^Finished in \d+ steps$/);
  await choose("Device", "sm_10");
  await press("Run");
  assert.match(await status(), "deadlock");
  assert.match((await texts(".warp-path.waiting")).join(), "line 23");
});

lesson("barriers", async ({ key, press, panel, page, tab, memory, retype }) => {
  await key("F10", 6);
  assert.match(await panel(), "Barrier 0: 1 of 2 warps have arrived");
  assert.match(await page.locator('.cm-line[data-note="1 warp waiting"]').textContent(), "bar.sync");
  await press("Run");
  await tab("Memory");
  assert.equal(
    await memory(),
    series(64, (index) => 63 - index),
  );
  await retype("bar.sync", "");
  await press("Run");
  await press("Show");
  assert.match(await panel(), /uninitialized|race/);
});

lesson("race", async ({ press, status, panel, page, retype, tab, memory }) => {
  await press("Run");
  assert.match(await status(), "Found at line 20: race");
  await press("line 15");
  assert.match(await page.evaluate(() => String(getSelection())), "st.shared.u32 [message], 42;");
  await press("Run");
  await tab("Memory");
  assert.equal(
    await memory(),
    series(64, () => 42),
  );
  await tab("Findings");
  await retype("// bar.sync", "bar.sync 0;");
  await press("Run");
  assert.is(await panel(), "The checks found nothing in this run.");
});

lesson("coalescing", async ({ press, texts, fill, page }) => {
  const transactions = async () => (await texts(".costs b")).map((text) => Number.parseInt(text, 10));
  await press("Next access");
  assert.equal(await transactions(), [32, 3, 2, 5]);
  assert.equal(
    await texts(".transaction text"),
    [28, 32, 32, 32, 4].map((used) => `${used} of 32 B`),
  );
  await page.getByRole("button", { name: "sm_20" }).click();
  assert.equal(await texts(".transaction text"), ["124 of 128 B", "4 of 128 B"]);
  await fill("offset", "0");
  assert.equal(await transactions(), [2, 2, 1, 4]);
  await fill("stride", "8");
  assert.equal(await transactions(), [32, 8, 8, 32]);
});

lesson("bank-conflicts", async ({ press, texts, fill }) => {
  await press("Next access");
  assert.equal(await texts(".costs b"), ["16 passes", "16 passes", "8 passes", "8 passes"]);
  assert.equal(
    await texts(".transaction text"),
    series(32, (lane) => lane),
  );
  await fill("width", "32");
  assert.is((await texts(".pass")).length, 32);
  await fill("width", "33");
  assert.equal(await texts(".costs b"), ["2 passes", "2 passes", "1 pass", "1 pass"]);
});

lesson("old-floats", async ({ press, register, choose, retype }) => {
  const results = async () =>
    [...(await register("%half")), ...(await register("%rest"))].map((text) => Math.fround(text));
  await press("Run");
  assert.equal(await results(), [0, 0]);
  for (const arch of ["sm_20", "sm_90"]) {
    await choose("Device", arch);
    assert.equal(await results(), [2 ** -127, 2 ** -24]);
  }
  await retype("mul.f32", "mul.ftz.f32 %half, %tiny, 0.5;");
  await press("Run");
  assert.equal(await results(), [0, 2 ** -24]);
});

lesson("atomics", async ({ press, memory, tab, register, field, status }) => {
  await press("Run");
  assert.equal(await memory(), ["2", "64"]);
  await tab("Registers");
  assert.equal(
    await register("%ticket"),
    series(32, (lane) => 32 + lane),
  );
  await field("Checks").check();
  await press("Run");
  assert.match(await status(), "race");
});

lesson("shuffles", async ({ press, page, register, status, choose }) => {
  await page.locator(".cm-lineNumbers").getByText("17", { exact: true }).click();
  await press("Run");
  assert.match(await status(), "At the breakpoint on line 17");
  assert.equal(
    await register("%sum"),
    series(32, (lane) => lane + (lane ^ 1)),
  );
  await press("Run", 4);
  assert.equal(
    await register("%sum"),
    series(32, () => 496),
  );
  await choose("Device", "sm_20");
  assert.match(await status(), /Cannot run: line 15: .*sm_30/);
});

lesson("printf", async ({ press, panel }) => {
  await press("Run");
  assert.equal(
    (await panel()).trim().split("\n"),
    series(8, (index) => `block ${index >> 2}, thread ${index & 3}`),
  );
});

test("no lesson is left out", async ({ field }) => {
  const offered = await field("Lesson").evaluate((select) => [...select.options].map((option) => option.value));
  assert.equal(offered, [...taught, "own"]);
});

test.run();
