import * as assert from "uvu/assert";
import { CudaException } from "../../packages/api/src/index.ts";

function checkRefusal(error, code, pattern) {
  assert.instance(error, CudaException, `expected CUDA_ERROR_${code}, got ${error?.stack}`);
  assert.is(error.code, `CUDA_ERROR_${code}`, `expected CUDA_ERROR_${code}, got ${error.code}: ${error.message}`);
  if (pattern) assert.match(error.message, pattern, `${JSON.stringify(error.message)} does not match ${pattern}`);
  return error;
}

/** Gives the exception that `action` must throw. `code` goes without its prefix. */
export function refuses(code, pattern, action) {
  let thrown: unknown;
  try {
    action();
  } catch (error) {
    thrown = error;
  }
  return checkRefusal(thrown, code, pattern);
}

export async function rejects(code, pattern, promise) {
  const reason = await promise.then(
    () => undefined,
    (error) => error,
  );
  return checkRefusal(reason, code, pattern);
}

export function holds(array, expected) {
  assert.equal([...array], expected);
}
