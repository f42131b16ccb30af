import { test } from "uvu";
import * as assert from "uvu/assert";
import { project } from "../cli/helpers.ts";

const MESSY = ".version 7.0 .target sm_70\n.entry k{ret; // café\n}";
const TIDY = ".version 7.0\n.target sm_70\n.entry k\n{\n  ret; // café\n}\n";

test("fmt prints, and leaves the file alone", () => {
  const { ptxkit, read } = project({ "a.ptx": MESSY });
  assert.equal([ptxkit("fmt a.ptx").stdout, read("a.ptx")], [TIDY, MESSY]);
});

test("--check fails until --write has run, which keeps CRLF", () => {
  const { ptxkit, read } = project({ "a.ptx": MESSY.replaceAll("\n", "\r\n") });
  const statuses = ["--check", "--write", "--check"].map((flag) => ptxkit(`fmt ${flag} a.ptx`).status);
  assert.equal(statuses, [1, 0, 0]);
  assert.is(read("a.ptx"), TIDY.replaceAll("\n", "\r\n"));
});

test("a broken file is kept, and does not stop the others", () => {
  const { ptxkit, read } = project({ "bad.ptx": "{ mov a b; }", "a.ptx": MESSY });
  const { status, stderr } = ptxkit("fmt --write bad.ptx a.ptx");
  assert.equal([status, read("bad.ptx"), read("a.ptx")], [1, "{ mov a b; }", TIDY]);
  assert.match(stderr, "bad.ptx:1:9: error");
});

test.run();
