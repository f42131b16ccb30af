// Keeps what one step overwrites. It runs at every step, so it only copies words; the rest waits until someone asks.

import { lowestLane, type MemoryAccess, type RegisterWrite, WARP_SIZE, type WarpAccess } from "@ptxkit/backend";
import type { AccessListener, TappedAccess } from "../profile/access-tap.ts";
import type { LaunchState } from "../runtime/launch-state.ts";
import { addressesOf } from "./memory.ts";
import { bitsOf, copyPlanes, type Frame, type RegisterElement, wordsPerElement } from "./registers.ts";

interface RecordedAccess {
  readonly access: TappedAccess;
  readonly before: Uint8Array;
  readonly after: Uint8Array;
}

export class StepRecorder implements AccessListener {
  private isRecording = false;
  private block = 0;
  private frame!: Frame;
  private written: readonly RegisterElement[] = [];
  private before = new Uint32Array(0);
  private after = new Uint32Array(0);
  private recorded: RecordedAccess[] = [];
  /** What the lanes of each open access found, by the array that holds its addresses. */
  private readonly found = new Map<Uint32Array, Uint8Array>();

  constructor(private readonly state: LaunchState) {}

  clear(): void {
    this.written = [];
    if (this.recorded.length > 0) this.recorded = [];
  }

  begin(block: number, frame: Frame, written: readonly RegisterElement[]): void {
    this.clear();
    this.isRecording = true;
    this.block = block;
    this.frame = frame;
    this.written = written;
    const words = WARP_SIZE * written.reduce((total, { register }) => total + wordsPerElement(register), 0);
    if (words > this.before.length) [this.before, this.after] = [new Uint32Array(words), new Uint32Array(words)];
    this.copyRegisters(this.before);
  }

  /** Comes after the tap has been flushed, and before another block can take over the memory. */
  end(hasWritten: boolean): void {
    this.isRecording = false;
    if (hasWritten) this.copyRegisters(this.after);
    else this.written = [];
  }

  beforeAccess(addresses: Uint32Array, lanes: number, size: number, kind: WarpAccess["kind"]): void {
    if (!this.isRecording || kind === "read") return;
    const bytes = this.found.get(addresses) ?? new Uint8Array(WARP_SIZE * size);
    this.found.set(addresses, bytes);
    this.copyMemory(addresses, lanes, size, bytes);
  }

  onAccess(access: TappedAccess): void {
    if (!this.isRecording) return;
    const { addresses, lanes, size } = access;
    const after = new Uint8Array(WARP_SIZE * size);
    this.copyMemory(addresses, lanes, size, after);
    const before = this.found.get(addresses) ?? after;
    this.found.delete(addresses);
    this.recorded.push({ access: { ...access, addresses: addresses.slice() }, before, after });
  }

  registers(): RegisterWrite[] {
    let at = 0;
    return this.written.map(({ register, element }) => {
      const [before, bits] = [this.before, this.after].map((planes) => bitsOf(register, planes, at));
      at += WARP_SIZE * wordsPerElement(register);
      return { register, element, before, bits };
    });
  }

  accesses(): MemoryAccess[] {
    return this.recorded.map(({ access, before, after }) => {
      const { kind, space, size, lanes, bypassesL1 } = access;
      const addresses = addressesOf(this.state, this.block, this.frame.warp, access);
      return { kind, space, size, lanes: lanes >>> 0, addresses, bypassesL1, before, after };
    });
  }

  private copyRegisters(into: Uint32Array): void {
    let at = 0;
    for (const element of this.written) {
      copyPlanes(this.state, this.frame, element, into, at);
      at += WARP_SIZE * wordsPerElement(element.register);
    }
  }

  private copyMemory(addresses: Uint32Array, lanes: number, size: number, into: Uint8Array): void {
    const { bytes } = this.state.heap;
    for (let rest = lanes; rest !== 0; rest &= rest - 1) {
      const lane = lowestLane(rest);
      for (let index = 0; index < size; index++) into[lane * size + index] = bytes[addresses[lane] + index];
    }
  }
}
