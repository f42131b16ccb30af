// Drives the built playground, as `ptxkit playground` serves it. `npm test` builds it first.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { BIN } from "../cli/helpers.ts";

const QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];

const CHROMIUM = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)))
  .find((path) => existsSync(path));

export async function startServer() {
  const child = spawn(process.execPath, [BIN, "playground", "--port", "0"], { stdio: ["ignore", "pipe", "inherit"] });
  process.on("exit", () => child.kill());
  const [line] = await Promise.race([once(child.stdout, "data"), once(child, "exit")]);
  const url = /http:\S+/.exec(String(line))?.[0];
  if (!url) throw new Error("ptxkit playground did not start");
  return { url, stop: () => child.kill() };
}

export async function startBrowser() {
  const { chromium } = await import("playwright-core");
  return chromium.launch({ executablePath: CHROMIUM, args: QUIET });
}

/**
 * Tests that share one page, and each get a `student` at it. A test also fails if the page throws, logs an error,
 * or asks for anything that is not the playground's own.
 */
export function browserSuite(name) {
  const tests = suite(name);
  if (!CHROMIUM) {
    console.log("skipped: chromium is not on PATH");
    return Object.assign(tests.skip, { run: tests.run });
  }
  const complaints = [];
  let [server, browser, context] = [];
  tests.before(async () => {
    [server, browser] = await Promise.all([startServer(), startBrowser()]);
    context = await browser.newContext({ viewport: { width: 1280, height: 900 }, baseURL: server.url });
    const page = await context.newPage();
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
    page.on(
      "request",
      (sent) =>
        /^(blob:|data:|file:)/.test(sent.url()) || sent.url().startsWith(server.url) || complaints.push(sent.url()),
    );
    await page.goto("/");
  });
  tests.after(async () => {
    await browser?.close();
    server?.stop();
  });
  const test = (title, body) =>
    tests(title, async () => {
      await body(student(context.pages()[0]));
      assert.equal(complaints.splice(0), []);
    });
  return Object.assign(test, { run: tests.run });
}

/** What a student does and sees. Every action waits until the worker has answered. */
export function student(page) {
  const settle = () => page.waitForSelector('main[aria-busy="false"]');
  const button = (name) => page.getByRole("button", { name, exact: true });
  const field = (label) => page.getByLabel(label, { exact: true });
  const texts = async (selector) => (await page.locator(selector).allTextContents()).map((text) => text.trim());
  const code = () => page.getByRole("textbox", { name: "PTX" });
  return {
    page,
    settle,
    button,
    field,
    texts,
    code,
    async press(name, times = 1) {
      for (let count = 0; count < times; count++) await button(name).click().then(settle);
    },
    async key(name, times = 1) {
      for (let count = 0; count < times; count++) await page.keyboard.press(name).then(settle);
    },
    /** Loads the page anew, as following a link from elsewhere does. */
    async visit(address) {
      await page.goto("about:blank");
      await page.goto(address);
      await settle();
    },
    choose: (label, value) => field(label).selectOption(value).then(settle),
    fill: (label, text) => field(label).fill(text).then(settle),
    tab: (name) => page.getByRole("tab", { name }).click(),
    /** Replaces the first line that holds `text`. */
    async retype(text, replacement) {
      await page.locator(".cm-line", { hasText: text }).first().click({ clickCount: 3 });
      await page.keyboard.insertText(`${replacement}\n`);
      await settle();
    },
    status: () => page.locator("output").textContent(),
    panel: () => page.getByRole("tabpanel").innerText(),
    register: (name) => texts(`[data-register="${name}"] td`),
    memory: () => texts(".memory td"),
    counter: (name) => texts(`[data-counter="${name}"] td`),
    /** The steps taken: "#" is a lane that ran, "o" one whose guard was off, and "." one that was elsewhere. */
    masks: () =>
      page.$$eval(".steps .step:not(.later) .lanes", (strips) =>
        strips.map((strip) =>
          [...strip.children].map((lane) => ({ on: "#", guarded: "o", away: "." })[lane.className]).join(""),
        ),
      ),
  };
}
