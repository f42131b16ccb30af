import { checkChoice } from "./validation.ts";

const TRACE_TOPICS = ["jit", "run"] as const;

/** "jit": compile times, logs and entries. "run": launches. */
export type TraceTopic = (typeof TRACE_TOPICS)[number];

export type TraceCallback = (message: string, topic: TraceTopic) => void;

/** Has a function for each topic that somebody listens to, so that other messages are never put together. */
export type Tracer = { readonly [Topic in TraceTopic]?: (message: string) => void };

/** Undefined when it is empty or unset, and in a browser. */
export function environmentVariable(name: string): string | undefined {
  return globalThis.process?.env?.[name] || undefined;
}

function tracerFor(topics: readonly TraceTopic[], callback: TraceCallback): Tracer {
  return Object.fromEntries(topics.map((topic) => [topic, (message: string) => callback(message, topic)]));
}

/** A callback gets every topic. Without one, the topics in `PTXKIT_TRACE` go to standard error. */
export function createTracer(callback: TraceCallback | undefined): Tracer {
  if (callback) return tracerFor(TRACE_TOPICS, callback);
  const names = environmentVariable("PTXKIT_TRACE")?.match(/[^\s,]+/g) ?? [];
  const topics = names.map((name) => checkChoice(name, "each topic in PTXKIT_TRACE", TRACE_TOPICS));
  return tracerFor(topics, (message, topic) => console.error(`[ptxkit ${topic}] ${message}`));
}
