// The reports in docs/checks.md are those that the command prints for the page's kernels.

import { test } from "uvu";
import * as assert from "uvu/assert";
import { project } from "../cli/helpers.ts";
import { PAGES } from "../docs/pages.ts";

const PROMPT = "$ ptxkit ";

const { blocks } = PAGES.find(({ path }) => path === "docs/checks.md");
const kernels = blocks.filter(({ language }) => language === "ptx");
const { ptxkit } = project({
  ...Object.fromEntries(kernels.map(({ code }) => [/^\/\/ (\S+)/.exec(code)[1], code])),
  "cases.json": blocks.find(({ language }) => language === "json").code,
});
const transcripts = blocks.filter(({ code }) => code.startsWith(PROMPT));

for (const { code } of transcripts) {
  const [command, ...shown] = code.split("\n");
  test(command, () => {
    const { status, stdout, stderr } = ptxkit(command.slice(PROMPT.length));
    assert.fixture(stdout + stderr, shown.join("\n"));
    assert.is(status, 1);
  });
}

test("every kernel of the page is run", () => {
  assert.is(transcripts.length, kernels.length);
});

test.run();
