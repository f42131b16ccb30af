import { test } from "uvu";
import * as assert from "uvu/assert";
import { hasProgram, here, runWithFake } from "./fake.ts";

const probe = (env) => JSON.parse(runWithFake(here("scenarios/probe.ts"), [], env));

if (process.platform === "linux" && hasProgram("cc")) {
  test("marshalling, ownership and error paths", () => {
    assert.match(runWithFake(here("scenarios/backend.ts")), /Passed: +[1-9]/);
  });

  test("a missing library is no driver, and koffi waits until it is needed", () => {
    const report = probe({ PTXKIT_CUDA_LIBRARY: "/no/such/libcuda.so" });
    assert.equal([report.koffiAtImport, report.isAvailable, report.hasCause], [false, false, true]);
    assert.is(report.code, "CUDA_ERROR_NO_DRIVER");
    assert.match(report.message, /\/no\/such\/libcuda\.so.*PTXKIT_CUDA_LIBRARY.*"emulator"/s);
  });

  test("a library that is something else is no driver", () => {
    assert.is(probe({ PTXKIT_CUDA_LIBRARY: "libm.so.6" }).code, "CUDA_ERROR_NO_DRIVER");
  });

  test("a driver without a device keeps its own code", () => {
    const report = probe({ FAKE_CUDA_INIT: "100" });
    assert.equal([report.isAvailable, report.code, report.errorCode], [false, "CUDA_ERROR_NO_DEVICE", 100]);
    assert.match(report.message, "nvidia-smi");
  });
} else {
  console.log("skipped: the tests against a fake driver need Linux and a C compiler");
}

test.run();
