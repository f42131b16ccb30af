import type { Report, Request } from "./messages.ts";

export interface Thread {
  send(request: Request): void;
  /** Without waiting. Text is the error that ended the thread. */
  receive(): Report | string | undefined;
  stop(): void;
}

export interface Platform {
  workerSource: string;
  cores(): number;
  /** The thread sets the first word of `life` to a Life. */
  startThread(life: Int32Array): Thread;
}

/** A page has no shared memory without special headers, and may not wait for a worker. So it runs on one thread. */
export const platform: Platform | undefined = undefined;
