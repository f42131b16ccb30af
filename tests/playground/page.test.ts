import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import * as assert from "uvu/assert";
import { ROOT } from "../cli/helpers.ts";
import { browserSuite } from "./browser.ts";
import { LINK_V1, linkOf } from "./links.ts";

const test = browserSuite("page");
const HEADER = ".version 9.0\n.target sm_90\n.address_size 64\n";

/** Follows a link in the page that is open. */
async function follow({ page, settle }, link) {
  await page.evaluate((hash) => {
    location.hash = hash;
  }, linkOf(link));
  await page.locator(".cm-line", { hasText: /\.entry \w+/.exec(link.ptx)[0] }).waitFor();
  await settle();
}

test("the keyboard steps both ways, sets breakpoints and changes panels", async (student) => {
  const { page, choose, key, status, texts, code, field } = student;
  await choose("Lesson", "divergent-branch");
  await key("F10", 5);
  assert.equal(await texts(".registers td.written"), [...Array(16).keys()].map(String));
  assert.equal(
    await texts(".registers th.off"),
    [...Array(16).keys()].map((index) => String(2 * index + 1)),
  );
  assert.match(await page.locator('[data-note="16 lanes waiting"]').textContent(), "mul.lo.u32");
  await key("F7", 2);
  assert.is(await status(), "After step 3. Line 14 is next.");
  await field("Steps taken").focus();
  await key("ArrowRight");
  assert.is(await status(), "After step 4. Line 16 is next.");

  await code().focus();
  await key("ControlOrMeta+End");
  await key("ArrowUp", 3);
  await key("F9");
  await key("F8");
  assert.is(await status(), "At the breakpoint on line 24, after 10 steps");
  await key("Tab");
  assert.is(await page.evaluate(() => document.activeElement.ariaLabel), "Grid");
  await page.getByRole("tab", { name: "Registers" }).focus();
  await key("ArrowRight");
  assert.equal(await texts('[role="tab"][aria-selected="true"]:focus'), ["Memory"]);
});

test("Play steps to the end, and the timeline leads back", async ({ page, choose, key, button, settle, status }) => {
  await choose("Lesson", "predication");
  await key("F10", 6);
  await button("Play").click();
  await page.getByText("Finished in 9 steps").waitFor();
  await button("Play").waitFor();
  await page.locator(".step", { hasText: "setp" }).click().then(settle);
  assert.is(await status(), "After step 3. Line 16 is next.");
  assert.is(await page.locator(".step.later").count(), 6);
});

test("a step can follow one warp, and the heat one counter", async ({
  choose,
  press,
  masks,
  register,
  tab,
  page,
  texts,
}) => {
  await choose("Lesson", "barriers");
  await choose("Warp to follow", "1");
  await press("Step", 2);
  assert.is((await masks()).length, 2);
  await tab("Registers");
  assert.is((await register("%i"))[0], "32");
  await press("Run");
  await tab("Profile");
  assert.is((await texts(".heat .cm-gutterElement > div")).length, 12);
  await page.getByLabel("Global transactions").check();
  assert.equal(await texts(".heat .cm-gutterElement > div"), ["8"]);
  await tab("Access");
  await press("Previous access", 2);
  assert.match((await texts('[role="tabpanel"] code')).join(), "ld.shared");
});

test("the editor explains, underlines, and keeps changes", async ({
  page,
  choose,
  retype,
  texts,
  status,
  press,
  settle,
}) => {
  await choose("Lesson", "thread-indices");
  await page.locator(".ptx-mnemonic", { hasText: "mad" }).first().hover();
  assert.match(await page.locator(".cm-tooltip").textContent(), /^mad\.lo\.u32 Multiplies/);
  await retype("%ntid.x", "mov.u32 %size, %oops;");
  assert.match(await status(), /^Cannot run: line 12: .*%oops/);
  assert.equal(await texts(".cm-lintRange-error"), ["%oops"]);
  await page.reload().then(settle);
  assert.match(await status(), "%oops");
  await press("Reset lesson");
  assert.match(await status(), /^Ready/);
});

test("a mistake in the launch form is named", async ({ choose, fill, status }) => {
  await choose("Lesson", "coalescing");
  await fill("stride", "two");
  assert.match(await status(), "stride: enter a number");
  await fill("data: count", "999999999");
  assert.match(await status(), "64 MiB at most");
});

test("an endless loop can be stopped, and looked at", async (student) => {
  const { page, button, press, status, register } = student;
  await follow(student, {
    ptx: `${HEADER}.entry spin() { .reg .u32 %n; mov.u32 %n, 0;\nL: add.u32 %n, %n, 1;\nbra L; }`,
  });
  await button("Run").click();
  await page.getByText(/^Running: [\d,]+ steps/).waitFor();
  await press("Stop");
  await press("Back");
  const steps = Number(/^After step ([\d,]+)/.exec(await status())[1].replaceAll(",", ""));
  assert.equal(await register("%n"), [`${Math.floor(steps / 2)} in every lane`]);
});

test("a file opens as it was saved, with a form made from its parameters", async (student) => {
  const { page, settle, press, tab, choose, memory, field, status } = student;
  const open = (name, buffer) => page.setInputFiles("[type=file]", { name, mimeType: "text/plain", buffer });
  const saxpy = readFileSync(join(ROOT, "examples/saxpy.ptx"), "utf8");
  await open("saxpy.ptx", Buffer.from(`\uFEFF${saxpy.replaceAll("\n", "\r\n")}`, "utf16le"));
  await field("y: type").waitFor().then(settle);
  await choose("Device", "sm_10");
  assert.match(await status(), /^Cannot run/);
  await choose("Device", "");
  await press("Run");
  await tab("Memory");
  await choose("Variable", "arg3");
  assert.equal((await memory()).slice(30, 34), ["90", "93", "32", "33"]);

  await open("a.cubin", Buffer.from("\x7fELF"));
  assert.match(await page.getByRole("alert").textContent(), "a.cubin: this is a cubin");
  assert.match(await status(), /^Finished/);
});

test("an old link runs as it did, and Share makes one that does too", async (student) => {
  const { visit, press, tab, memory, choose, field, fill, button } = student;
  const run = () => press("Run").then(() => tab("Memory"));
  await visit(`/${LINK_V1}`);
  await run();
  assert.equal(await memory(), ["2.5", "5", "-7.5", "1"]);
  await choose("Variable", "arg2");
  assert.equal(await memory(), ["94", "99", "80", "52"]);
  await fill("scale", "10");
  await button("Share").click();
  await visit(await field("Link").inputValue());
  await run();
  assert.equal(await memory(), ["10", "20", "-30", "1"]);
});

test("what comes from a link stays text", async (student) => {
  const { page, press, tab, panel, status } = student;
  const markup = "<img src=x onerror=alert(1)><b id=injected>";
  const ptx = `${HEADER}.file 1 "${markup}"
    .extern .func (.param .b32 r) vprintf(.param .b64 f, .param .b64 v);
    .global .b8 __proto__[] = {${[...Buffer.from(markup), 0]}};
    .entry constructor() { .reg .u64 %f; .reg .u32 %r; // ${markup}
    .loc 1 1 1
    cvta.global.u64 %f, __proto__; call (%r), vprintf, (%f, 0); trap; }`;
  await follow(student, { name: markup, ptx, launch: { block: "1", entry: markup } });
  assert.match(await status(), markup);
  await press("Run");
  await press("Show");
  assert.match(await panel(), markup);
  await tab("Output");
  assert.is((await panel()).trim(), markup);
  assert.is(await page.locator("#injected, main img").count(), 0);
});

test("a damaged link says so, and leaves a page that works", async ({ visit, page, status }) => {
  await visit(`/${LINK_V1.slice(0, -20)}`);
  assert.match(await page.getByRole("alert").textContent(), "This link is damaged");
  assert.match(await status(), /^Ready/);
});

test("it works from a folder, on a tablet, in the dark", async ({ visit, page, press, status, choose }) => {
  await page.setViewportSize({ width: 768, height: 1024 });
  await page.emulateMedia({ colorScheme: "dark" });
  await visit(`${pathToFileURL(join(ROOT, "dist/playground/index.html"))}#lesson=divergent-branch`);
  await press("Run");
  assert.is(await status(), "Finished in 12 steps");
  assert.is(await page.evaluate(() => document.documentElement.scrollWidth > innerWidth), false);
  const lightness = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
  assert.ok((await lightness()) < 50);
  await choose("Theme", "light");
  assert.ok((await lightness()) > 200);
});

test.run();
