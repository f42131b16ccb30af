// Every spelling that the table allows either runs, to a result or a fault, or is one that we say does not.

import { CudaException, createContext } from "@ptxkit/api";
import { listInstructions } from "@ptxkit/parser";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { checked } from "../../scripts/coverage.ts";

const NEEDS_TENSOR_MAP_OR_MULTIMEM = /tensor|^multimem/;
/** wgmma has a form for each of 32 widths, which differ in nothing else. */
const MOST_FORMS = 64;

const context = createContext({ backend: "emulator", maxSteps: 1000, engine: "interpreter" });

function outcomeOf(ptx: string): string {
  const module = context.loadModule(ptx);
  try {
    module.getFunction("sample").run(1, 32);
    return "finished";
  } catch (error) {
    if (error instanceof CudaException) return error.code;
    throw new Error(`${error}\n${ptx}`);
  } finally {
    module.dispose();
  }
}

for (const { name, family, forms } of listInstructions()) {
  if (NEEDS_TENSOR_MAP_OR_MULTIMEM.test(name)) continue;
  test(`${name} (${family})`, () => {
    const stride = Math.ceil(forms.length / MOST_FORMS);
    const samples = checked(forms.filter((_, index) => index % stride === 0).flatMap((form) => form.samples()));
    assert.ok(samples.length > 0);
    const refused = samples
      .filter(({ ptx, module }) => outcomeOf(ptx) === "CUDA_ERROR_NOT_SUPPORTED" && module.target.sm <= 90)
      .map(({ instruction }) => instruction);
    assert.equal(refused, []);
  });
}

test.run();
