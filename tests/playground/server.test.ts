import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { BIN } from "../cli/helpers.ts";
import { startServer } from "./browser.ts";

let server: Awaited<ReturnType<typeof startServer>>;
test.before(async () => {
  server = await startServer();
});
test.after(() => server.stop());

function playground(...args) {
  return spawnSync(process.execPath, [BIN, "playground", ...args], { encoding: "utf8", timeout: 20_000 });
}

/** Unlike `fetch`, it sends the path as it is. */
function ask(path, options = {}) {
  return new Promise((resolve, reject) => {
    const answer = async (response) =>
      resolve({ status: response.statusCode, type: response.headers["content-type"], body: await text(response) });
    request(server.url, { path, agent: false, ...options }, answer)
      .on("error", reject)
      .end();
  });
}

test("it serves the files that --path names, on the loopback address", async () => {
  assert.match(server.url, /^http:\/\/127\.0\.0\.1:\d+\/$/);
  const folder = playground("--path").stdout.trim();
  const names = readdirSync(folder).sort();
  assert.equal(names, ["icon.svg", "index.html", "playground.css", "playground.js"]);
  for (const name of names) assert.is((await ask(`/${name}`)).body, readFileSync(join(folder, name), "utf8"));
  assert.match((await ask("/?from=class")).type, "text/html");
  assert.match((await ask("/playground.js")).type, "text/javascript");
});

test("it gives out nothing else", async () => {
  for (const path of ["/../cli.cjs", "/..%2fcli.cjs", "/%2e%2e/%2e%2e/package.json", "/..\\cli.cjs", "//", "/%"]) {
    assert.is((await ask(path)).status, 404, path);
  }
  assert.is((await ask("/", { method: "PUT" })).status, 405);
  assert.is((await ask("/", { headers: { host: "localhost.example" } })).status, 403);
});

test("a port that cannot be had is a wrong call", () => {
  const taken = playground("--port", new URL(server.url).port);
  assert.is(taken.status, 2);
  assert.match(taken.stderr, /port \d+ is in use/);
  assert.match(playground("--port", "70000").stderr, "65535 at most");
});

test.run();
