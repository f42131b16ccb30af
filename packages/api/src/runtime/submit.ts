import type { BackendStream } from "@ptxkit/backend";
import type { ContextCore } from "./context-core.ts";
import type { WorkQueue } from "./work-queue.ts";

/** One call of the backend. Undefined stands for a copy of no bytes. */
export type Work = (stream?: BackendStream) => void;

/** Queues `work`, or without a queue runs it now, after all earlier work. */
export function submit(core: ContextCore, queue: WorkQueue | undefined, work: Work | undefined): void {
  if (!work) return;
  if (!queue) core.waitForStreams();
  work(queue?.enqueue());
}

/** Queues `work` at once, and settles when it has finished. */
export async function submitAsync(
  core: ContextCore,
  given: WorkQueue | undefined,
  work: Work | undefined,
): Promise<void> {
  const queue = given ?? core.openAsyncQueue(undefined);
  try {
    work?.(queue.enqueue());
    await queue.synchronizeAsync();
  } finally {
    if (!given) queue.close();
  }
}
