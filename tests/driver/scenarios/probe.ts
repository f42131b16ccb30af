// Prints what CudaDriver makes of this machine.

import { createRequire } from "node:module";
import { CudaDriver } from "@ptxkit/driver";

const koffiAtImport = Object.keys(createRequire(import.meta.url).cache).some((path) => path.includes("koffi"));
try {
  CudaDriver.ensure();
} catch ({ code, errorCode, message, cause }) {
  const { isAvailable } = CudaDriver;
  console.log(
    JSON.stringify({ koffiAtImport, isAvailable, code, errorCode, message, hasCause: cause instanceof Error }),
  );
}
