import { suite } from "uvu";
import * as assert from "uvu/assert";
import { computeOccupancy, deviceModel, nearestDeviceModel } from "../../packages/backend/src/index.ts";
import { entry, HEADER } from "../contract/kernels.ts";
import { refuses } from "../contract/support.ts";
import { record } from "./recorder.ts";

const test = suite("device models");

test("a model is found by any spelling of its name", () => {
  for (const name of ["sm_90", "sm_90a", "compute_90"]) assert.is(deviceModel(name).arch, "sm_90");
  for (const name of ["sm_14", "90", "__proto__", 90])
    refuses("INVALID_VALUE", /sm_10, sm_11/, () => deviceModel(name));
  assert.is(nearestDeviceModel(130).arch, "sm_130");
});

test("occupancy matches examples worked from the allocation rules", () => {
  const examples = [
    ["sm_10", 256, 10, 0, "3 warps"],
    ["sm_10", 256, 11, 0, "2 registers"],
    ["sm_13", 96, 32, 0, "4 registers"],
    ["sm_13", 64, 8, 5121, "2 shared"],
    ["sm_20", 32, 8, 0, "8 blocks"],
    ["sm_20", 256, 21, 0, "5 registers"],
    ["sm_20", 32, 64, 0, "0 registers"],
    ["sm_90", 1024, 65, 0, "0 registers"],
    ["sm_90", 128, 32, 114 * 1024, "1 shared"],
    ["sm_90", 128, 32, 113 * 1024, "2 shared"],
  ];
  for (const [arch, threadsPerBlock, registersPerThread, sharedBytes, expected] of examples) {
    const found = computeOccupancy(deviceModel(arch), { threadsPerBlock, registersPerThread, sharedBytes });
    assert.is(`${found.blocksPerMultiprocessor} ${found.limitedBy}`, expected, `${arch}, ${threadsPerBlock} threads`);
  }
});

test("a module is held to its model's memory limits", () => {
  const { context } = record("emulator");
  const load = (text, target) => context.loadModule(`.version 2.0\n.target sm_10\n${text}`, { target });
  const limits = [
    [(bytes) => `.entry k { .shared .b8 a[${bytes}]; exit; }`, 16384, "shared memory"],
    [(bytes) => `.entry k { .local .b8 a[${bytes}]; exit; }`, 16384, "local memory"],
    [(bytes) => `.entry k(.param .b8 a[${bytes}]) { exit; }`, 256, "parameters"],
  ];
  for (const [text, limit, what] of limits) {
    load(text(limit), "sm_13");
    load(text(limit + 1), "sm_20");
    refuses("INVALID_PTX", new RegExp(`${limit + 1} bytes of ${what}; sm_13`), () => load(text(limit + 1), "sm_13"));
  }
  load(".const .b8 a[65536]; .extern .const[2] .b8 b[];", "sm_10");
});

test("shared memory counts for the kernels that reach it", () => {
  const { context } = record("emulator");
  const tiles = `${HEADER}.shared .b8 a[30000]; .shared .b8 b[30000];\n.func f() { st.shared.u8 [b], 1; ret; }\n`;
  const useA = " st.shared.u8 [a], 1;";
  const both = tiles + entry("both", "", `${useA} call f;`);
  context.loadModule(tiles + entry("one", "", useA) + entry("two", "", " call f;"), { target: "sm_90" });
  context.loadModule(both);
  refuses("INVALID_PTX", /both declares 60000/, () => context.loadModule(both, { target: "sm_90" }));
});

test("an architecture-specific target runs only there, and without a model anywhere", () => {
  const { context } = record("emulator");
  const load = (name, target) => context.loadModule(`.version 8.8\n.target ${name}\n.address_size 64\n`, { target });
  load("sm_120a");
  load("sm_90a", "sm_90");
  load("sm_100f", "sm_103");
  refuses("INVALID_PTX", /only on sm_90/, () => load("sm_90a", "sm_100"));
  refuses("INVALID_PTX", /family/, () => load("sm_100f", "sm_120"));
});

test("cluster directives bind the launch", () => {
  const { backend, context } = record();
  const load = (directives) =>
    context.loadModule(HEADER.replace("70", "90") + entry("k", "", "", directives)).getFunction();
  load(".reqnctapercluster 2, 2").run([4, 2], 1);
  assert.equal(backend.request.cluster, { x: 2, y: 2, z: 1 });
  const launch = (directives, cluster) => () => load(directives).launch({ grid: 16, block: 1, cluster });
  refuses("INVALID_CLUSTER_SIZE", /requires \(2, 1, 1\)/, launch(".reqnctapercluster 2", 4));
  refuses("INVALID_CLUSTER_SIZE", /explicitcluster/, launch(".explicitcluster"));
  refuses("INVALID_CLUSTER_SIZE", /maxclusterrank/, launch(".maxclusterrank 2", 4));
  refuses("INVALID_CLUSTER_SIZE", /at most 8/, launch("", 16));
});

test.run();
