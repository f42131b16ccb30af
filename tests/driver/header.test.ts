// The C compiler holds every signature, struct and constant of the binding against cuda.h.

import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { ERROR_CODES } from "@ptxkit/backend";
import { test } from "uvu";
import * as assert from "uvu/assert";
import * as constants from "../../packages/driver/src/raw/constants.ts";
import { KOFFI_TYPES, SIGNATURES } from "../../packages/driver/src/raw/functions.ts";
import { STRUCTS } from "../../packages/driver/src/raw/structs.ts";
import { hasProgram, scratch } from "./fake.ts";

const holds = (condition) => `_Static_assert(${condition}, "${condition}");`;

function assertions() {
  const signatures = Object.entries(SIGNATURES).map(([name, types]) =>
    holds(`__builtin_types_compatible_p(__typeof__(${name}), CUresult(${types.join(", ") || "void"}))`),
  );
  const sizes = Object.entries(KOFFI_TYPES).map(([type, passedAs]) => holds(`sizeof(${type}) == sizeof(${passedAs})`));
  const structs = Object.entries(STRUCTS).flatMap(([name, { byteSize, fields }]) => [
    holds(`sizeof(${name}) == ${byteSize}`),
    ...Object.entries(fields).map(([field, [offset, size]]) =>
      holds(`offsetof(${name}, ${field}) == ${offset} && sizeof(((${name} *)0)->${field}) == ${size}`),
    ),
  ]);
  const equal = ([name, value]) => holds(`${name} == ${value}`);
  const codes = Object.entries(ERROR_CODES).filter(([, value]) => value > 0);
  const values = [...Object.entries(constants).map(equal), "#if CUDA_VERSION >= 13000", ...codes.map(equal), "#endif"];
  return ["#include <cuda.h>", "#include <stddef.h>", ...signatures, ...sizes, ...structs, ...values, ""].join("\n");
}

if (process.platform === "linux" && hasProgram("nvcc")) {
  test("the binding agrees with cuda.h", () => {
    writeFileSync(scratch("header.c"), assertions());
    // nvcc knows where its cuda.h is, and hands C to the host's compiler.
    const { status, stderr } = spawnSync("nvcc", ["-c", scratch("header.c"), "-o", scratch("header.o")]);
    assert.is(status, 0, String(stderr));
  });
} else {
  console.log("skipped: checking the binding against cuda.h needs the CUDA toolkit on Linux");
}

test.run();
