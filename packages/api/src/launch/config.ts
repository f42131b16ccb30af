import type { Dim3Like } from "@ptxkit/backend";
import type { CudaStream } from "../streams.ts";

export interface LaunchConfig {
  /** In blocks. */
  readonly grid: Dim3Like;
  /** In threads. May be left out for a kernel with `.reqntid`. */
  readonly block?: Dim3Like;
  /** Dynamic shared memory for each block. */
  readonly sharedBytes?: number;
  /** In blocks. May be left out for a kernel with `.reqnctapercluster`. */
  readonly cluster?: Dim3Like;
  /** All blocks are resident at once, so that the grid can synchronise. */
  readonly cooperative?: boolean;
  /** Queues the launch there and returns at once. */
  readonly stream?: CudaStream;
  /** Counts instructions and memory traffic. Only the emulator can. A list names the device models to count for. */
  readonly profile?: boolean | readonly string[];
}

export interface AsyncLaunchConfig extends LaunchConfig {
  /** Rejects the promise with the signal's reason, and nothing is copied back. A GPU finishes the kernel regardless. */
  readonly signal?: AbortSignal;
  /** Called by the emulator as blocks finish. */
  readonly onProgress?: (blocksDone: number, blocks: number) => void;
}

export const LAUNCH_OPTIONS = new Set<keyof LaunchConfig>([
  "grid",
  "block",
  "sharedBytes",
  "cluster",
  "cooperative",
  "stream",
  "profile",
]);

export const ASYNC_LAUNCH_OPTIONS = new Set<keyof AsyncLaunchConfig>([...LAUNCH_OPTIONS, "signal", "onProgress"]);
