import { cu, getHandle } from "./calls.ts";
import { CU_EVENT_DEFAULT } from "./raw/constants.ts";

export function createEvent(): bigint {
  return getHandle("cuEventCreate", CU_EVENT_DEFAULT);
}

const milliseconds = new Float32Array(new ArrayBuffer(4));

export function elapsedMs(start: bigint, end: bigint): number {
  cu.cuEventElapsedTime(milliseconds, start, end);
  return milliseconds[0];
}

/** The events that time launches and mark places in streams. */
export class EventPool {
  private readonly spare: bigint[] = [];

  record(stream: bigint): bigint {
    const event = this.spare.pop() ?? createEvent();
    cu.cuEventRecord(event, stream);
    return event;
  }

  give(event: bigint): void {
    this.spare.push(event);
  }

  release(): void {
    for (const event of this.spare.splice(0)) cu.cuEventDestroy_v2(event);
  }
}
