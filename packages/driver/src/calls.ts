// The checked layer: the driver's functions, with every failure turned into a CudaException.

import { type CudaErrorCode, CudaException, ERROR_CODES, errorName } from "@ptxkit/backend";
import { CUDA_SUCCESS } from "./raw/constants.ts";
import type { ArgumentsOf, FunctionName, Functions } from "./raw/functions.ts";
import { FUNCTION_NAMES, raw, stringAt } from "./raw/library.ts";

/** Whether a fault has ended a device's contexts. */
export interface DeviceHealth {
  fault?: CudaException;
}

let currentHealth: DeviceHealth = {};

function driverText(name: "cuGetErrorName" | "cuGetErrorString", result: number): string | undefined {
  const text = new BigUint64Array(1);
  return status(name, [result, text]) === CUDA_SUCCESS && text[0] !== 0n ? stringAt(text[0]) : undefined;
}

function driverError(name: FunctionName, result: number): CudaException {
  const code = (driverText("cuGetErrorName", result) as CudaErrorCode | undefined) ?? errorName(result);
  const text = driverText("cuGetErrorString", result) ?? "the driver has no text for this error";
  const error = new CudaException(code, `${name} failed with ${code} (${result}): ${text}`, { errorCode: result });
  if (error.fatal) currentHealth.fault ??= error;
  return error;
}

/** A failure on the way to the driver, such as a symbol that it lacks. */
export function bindingError(name: FunctionName, cause: unknown): CudaException {
  const reason = cause instanceof Error ? cause.message : String(cause);
  return new CudaException("CUDA_ERROR_UNKNOWN", `could not call ${name}: ${reason}`, { cause });
}

export function check(name: FunctionName, result: number): void {
  if (result !== CUDA_SUCCESS) throw driverError(name, result);
}

function status(name: FunctionName, args: unknown[]): number {
  try {
    return (raw[name] as (...args: unknown[]) => number)(...args);
  } catch (cause) {
    throw bindingError(name, cause);
  }
}

/** Each function, throwing where it fails. */
export const cu = Object.fromEntries(
  FUNCTION_NAMES.map((name) => [name, (...args: unknown[]) => check(name, status(name, args))]),
) as unknown as Functions<void>;

/** Calls a function for which one failure is an answer: false for that one, and true for success. */
export function succeedsUnless<Name extends FunctionName>(
  expected: CudaErrorCode,
  name: Name,
  ...args: ArgumentsOf<Name>
): boolean {
  const result = status(name, args);
  if (result === ERROR_CODES[expected]) return false;
  check(name, result);
  return true;
}

type Inputs<Name extends FunctionName> = ArgumentsOf<Name> extends [unknown, ...infer Rest] ? Rest : never;

const outHandle = new BigUint64Array(new ArrayBuffer(8));
const outInteger = new Int32Array(new ArrayBuffer(4));

/** The handle, address or size that a function writes through its first parameter. */
export function getHandle<Name extends FunctionName>(name: Name, ...args: Inputs<Name>): bigint {
  check(name, status(name, [outHandle, ...args]));
  return outHandle[0];
}

/** The int that a function writes through its first parameter. */
export function getInteger<Name extends FunctionName>(name: Name, ...args: Inputs<Name>): number {
  check(name, status(name, [outInteger, ...args]));
  return outInteger[0];
}

/** Throws if the device is lost, naming the fault that ended it. */
export function checkHealth({ fault }: DeviceHealth): void {
  if (!fault) return;
  const message = `an earlier fault ended every context on this device until the process restarts: ${fault.message}`;
  throw new CudaException(fault.code, message, { errorCode: fault.errorCode, cause: fault });
}

/** Directs this thread's calls to a context, and charges their faults to its device. */
export function makeCurrent(context: bigint, health: DeviceHealth): void {
  checkHealth(health);
  currentHealth = health;
  check("cuCtxSetCurrent", raw.cuCtxSetCurrent(context));
}

export function hasCode(error: unknown, code: CudaErrorCode): boolean {
  return error instanceof CudaException && error.code === code;
}
