// Copies and fills. Without a queue each goes to the null stream, which waits for all the others, and is waited for.

import { cu } from "../calls.ts";
import type { PrimaryContext } from "../primary-context.ts";
import { NULL_STREAM, type Queue } from "../queue.ts";
import { koffi } from "../raw/library.ts";

function submit(primary: PrimaryContext, queue: Queue | undefined, work: (stream: bigint) => void): void {
  primary.enter();
  work(queue ? queue.use() : NULL_STREAM);
  if (!queue) primary.synchronize();
}

/**
 * A queued copy goes through page-locked memory: given any other, the driver blocks until the stream gets there.
 * `work` queues the copy, and may return what to do once it has finished.
 */
function stage(
  primary: PrimaryContext,
  queue: Queue,
  byteLength: number,
  work: (staged: Uint8Array, stream: bigint) => (() => void) | undefined,
): void {
  const block = primary.allocatePinned(byteLength);
  let finish: (() => void) | undefined;
  try {
    finish = work(new Uint8Array(koffi().view(block.address, byteLength)), queue.use());
  } finally {
    queue.afterwards(() => {
      finish?.();
      block.release();
    });
  }
}

/** From here on an upload is faster, by up to twice, from an array that is page-locked for it. A download is not. */
const LOCKING_PAYS_BYTES = 64 * 2 ** 20;

function lock(primary: PrimaryContext, bytes: Uint8Array): boolean {
  try {
    cu.cuMemHostRegister_v2(bytes, bytes.length, 0);
    return true;
  } catch (error) {
    // The system limits locked memory, and another library may have locked these pages. The plain copy still works.
    if (primary.isLost) throw error;
    return false;
  }
}

function writeNow(primary: PrimaryContext, address: bigint, bytes: Uint8Array): void {
  const isLocked = bytes.length >= LOCKING_PAYS_BYTES && lock(primary, bytes);
  try {
    submit(primary, undefined, () => cu.cuMemcpyHtoD_v2(address, bytes, bytes.length));
  } finally {
    if (isLocked && !primary.isLost) cu.cuMemHostUnregister(bytes);
  }
}

export function write(primary: PrimaryContext, address: bigint, bytes: Uint8Array, queue?: Queue): void {
  if (!queue) writeNow(primary, address, bytes);
  else {
    stage(primary, queue, bytes.length, (staged, stream) => {
      staged.set(bytes);
      cu.cuMemcpyHtoDAsync_v2(address, staged, bytes.length, stream);
      return undefined;
    });
  }
}

export function read(primary: PrimaryContext, address: bigint, into: Uint8Array, queue?: Queue): void {
  if (!queue) submit(primary, queue, () => cu.cuMemcpyDtoH_v2(into, address, into.length));
  else {
    stage(primary, queue, into.length, (staged, stream) => {
      cu.cuMemcpyDtoHAsync_v2(staged, address, into.length, stream);
      return () => {
        // The caller may have transferred or shrunk the array meanwhile.
        if (into.length === staged.length) into.set(staged);
      };
    });
  }
}

export function copy(primary: PrimaryContext, to: bigint, from: bigint, byteLength: number, queue?: Queue): void {
  submit(primary, queue, (stream) => cu.cuMemcpyDtoDAsync_v2(to, from, byteLength, stream));
}

export function fill(
  primary: PrimaryContext,
  to: bigint,
  pattern: Uint8Array,
  byteLength: number,
  queue?: Queue,
): void {
  if (pattern.every((byte) => byte === pattern[0])) {
    submit(primary, queue, (stream) => cu.cuMemsetD8Async(to, pattern[0], byteLength, stream));
  } else if (pattern.length === 4 && to % 4n === 0n) {
    const word = new DataView(pattern.buffer, pattern.byteOffset).getUint32(0, true);
    submit(primary, queue, (stream) => cu.cuMemsetD32Async(to, word, byteLength / 4, stream));
  } else {
    write(primary, to, pattern, queue);
    submit(primary, queue, (stream) => {
      for (let done = pattern.length; done < byteLength; done *= 2) {
        cu.cuMemcpyDtoDAsync_v2(to + BigInt(done), to, Math.min(done, byteLength - done), stream);
      }
    });
  }
}
