import { platform } from "../../packages/emulator/src/threads/platform.node.ts";
import { policy } from "../../packages/emulator/src/threads/policy.ts";
import { workers } from "../../packages/emulator/src/threads/pool.ts";

export { platform, policy, workers };

/** What all workers have reported. */
export const onWorkers = { blocks: 0, compiledSteps: 0, failures: 0 };

const startThread = platform.startThread.bind(platform);
platform.startThread = (life) => {
  const thread = startThread(life);
  const receive = () => {
    const message = thread.receive();
    if (typeof message === "object") {
      onWorkers.blocks += message.blocksDone;
      onWorkers.compiledSteps += message.steps.compiled;
      onWorkers.failures += message.failure ? 1 : 0;
    }
    return message;
  };
  return { ...thread, receive };
};

/** The result of `action`, and what workers did during it. */
export function watch<T>(action: () => T) {
  Object.assign(onWorkers, { blocks: 0, compiledSteps: 0, failures: 0 });
  const result = action();
  return { result, ...onWorkers };
}

export function stopWorkers(): void {
  for (const worker of workers) worker.stop();
}

/** Sets %r0 to the thread's index in the grid, and %mine to its word. */
export const GLOBAL_INDEX = `
  mov.u32 %r1, %ctaid.x; mov.u32 %r2, %ntid.x; mad.lo.u32 %r0, %r1, %r2, %t;
  mad.wide.u32 %mine, %r0, 4, %out;`;

/** Mixes %r0 into %r3 that many times. */
export function busyLoop(turns: number | string): string {
  return `
  mov.u32 %r3, %r0; mov.u32 %r4, ${turns};
AGAIN:
  mad.lo.u32 %r3, %r3, 1664525, %r4; sub.u32 %r4, %r4, 1; setp.ne.u32 %p7, %r4, 0;
  @%p7 bra AGAIN;`;
}
