import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { ROOT } from "../cli/helpers.ts";
import { PAGES } from "./pages.ts";

function anchorsOf(path: string): string[] {
  const headings = PAGES.find((page) => page.path === path).prose.match(/(?<=^#+ ).*/gm);
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

for (const { path, prose } of PAGES) {
  test(`${path}: every link and every path leads somewhere`, () => {
    const withoutCode = prose.replace(/`.*?`/g, "");
    for (const [link, file, anchor] of withoutCode.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
      const target = file ? posix.join(path, "..", file) : path;
      assert.ok(existsSync(join(ROOT, target)), link);
      if (anchor) assert.ok(anchorsOf(target).includes(anchor), link);
    }
    for (const [named] of prose.matchAll(/(?<=`)(packages|tests|scripts|bench|examples)\/[\w./-]+(?=`)/g)) {
      assert.ok(existsSync(join(ROOT, named)), named);
    }
  });
}

test("the README names every page", () => {
  const [readme, ...manual] = PAGES;
  assert.equal(
    manual.map(({ path }) => path).filter((path) => !readme.prose.includes(path)),
    [],
  );
});

test.run();
