import { invalidValue } from "@ptxkit/backend";
import { CudaContext } from "../context.ts";
import { type ContextOptions, checkContextOptions } from "../context-options.ts";
import { checkInstance, listOf } from "../validation.ts";
import { createContext } from "./index.ts";

/** Either a context, or the options of one. Calls with equal options share a context. */
export interface ContextChoice extends ContextOptions {
  readonly context?: CudaContext;
}

const NO_CALLBACK = {};

/** By `stdout`, then by `trace`, then by the other options: a context goes when its callbacks do. */
const contexts = new WeakMap<object, WeakMap<object, Map<string, CudaContext>>>();

function sharedContext(options: ContextOptions): CudaContext {
  const checked = checkContextOptions(options);
  const { stdout = NO_CALLBACK, trace = NO_CALLBACK, ...data } = checked;
  const byTrace = contexts.get(stdout) ?? new WeakMap<object, Map<string, CudaContext>>();
  const byData = byTrace.get(trace) ?? new Map<string, CudaContext>();
  contexts.set(stdout, byTrace.set(trace, byData));

  const key = JSON.stringify(data);
  const existing = byData.get(key);
  if (existing && !existing.core.isDisposed) return existing;
  const context = createContext(checked);
  byData.set(key, context);
  return context;
}

export function chooseContext({ context, ...options }: ContextChoice): CudaContext {
  if (context === undefined) return sharedContext(options);
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  if (given.length > 0) {
    const names = listOf(
      given.map(([name]) => name),
      "and",
    );
    throw invalidValue(`${names} cannot be given beside context: pass that to createContext`);
  }
  return checkInstance(context, CudaContext, "context", "a CudaContext from createContext");
}
