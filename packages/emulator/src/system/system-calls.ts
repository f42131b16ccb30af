// The device run-time: printf, assert, malloc and free, for each lane of a warp in turn.

import { alignUp, type CudaException } from "@ptxkit/backend";
import { Launch, OPERAND_IN_POOL, Operation, Space, SystemCall, WARP_SIZE, Worker } from "../abi/index.ts";
import { describeAddress } from "../reports/addresses.ts";
import { errorAt, type Fault, runningPlace } from "../reports/faults.ts";
import type { LaunchState } from "../runtime/launch-state.ts";
import { formatPrintf } from "./printf.ts";

/** What one launch may print. A GPU keeps only the last megabyte or so. */
export const MAX_PRINTED_BYTES = 64 * 1024 * 1024;
/** Even an empty line takes time, which the limit is there to bound. */
const MIN_CHARGE = 16;
/** A longer format or string is cut. */
export const MAX_STRING_BYTES = 64 * 1024;
/** The bulk bytes that take as long as sorting one allocation into its place. */
const SORTING_BYTES = 256;

function decodeUtf8(bytes: string): string {
  if (!/[\x80-\xff]/.test(bytes)) return bytes;
  return new TextDecoder().decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)));
}

function writeToStandardOutput(text: string): void {
  if (typeof process === "object") process.stdout.write(text);
  else console.log(text.replace(/\n$/, ""));
}

/** One lane's call. */
class Call {
  constructor(
    private readonly state: LaunchState,
    private readonly operation: number,
    private readonly lane: number,
  ) {}

  argument(index: number): bigint {
    const [low, high] = [0, 1].map((word) => this.state.heap.get(this.laneOf(2 + 2 * index + word), 0));
    return (BigInt(high) << 32n) | BigInt(low);
  }

  setResult(value: bigint): void {
    this.state.heap.set(this.laneOf(0), 0, Number(BigInt.asUintN(32, value)));
    this.state.heap.set(this.laneOf(1), 0, Number(BigInt.asUintN(32, value >> 32n)));
  }

  /** A pointer as the interpreter takes it: a 32-bit module's has to be given its tag. */
  pointer(address: bigint): bigint {
    const { program, interpreter } = this.state;
    if (program.kernel.module.addressSize === 64) return address;
    return BigInt.asUintN(64, interpreter.widen(Number(address), Space.generic));
  }

  bytesAt(address: bigint, size: number): Uint8Array {
    const pointer = this.pointer(address);
    const flat = this.state.interpreter.locate(Space.generic, pointer, size, this.lane) >>> 0;
    if (flat !== 0) return this.state.heap.bytes.subarray(flat, flat + size);
    const message = `out-of-bounds read by the device run-time at ${describeAddress(this.state, Space.generic, pointer)}`;
    throw this.error({ code: "CUDA_ERROR_ILLEGAL_ADDRESS", kind: "memory", message });
  }

  stringAt(address: bigint, maxLength = MAX_STRING_BYTES): string {
    let text = "";
    while (text.length < Math.min(maxLength, MAX_STRING_BYTES)) {
      const [byte] = this.bytesAt(address + BigInt(text.length), 1);
      if (byte === 0) break;
      text += String.fromCharCode(byte);
    }
    return text;
  }

  error(fault: Fault): CudaException {
    return errorAt(this.state, runningPlace(this.state, this.operation, this.lane), fault);
  }

  private laneOf(position: number): number {
    const { heap, worker } = this.state;
    const operand = heap.get(this.operation, Operation.SIZE + 4 * position);
    const base = heap.get(worker, operand & OPERAND_IN_POOL ? Worker.pool : Worker.frame);
    return base + (operand & ~OPERAND_IN_POOL) + 4 * this.lane;
  }
}

export class SystemCalls {
  private printedBytes = 0;

  constructor(private readonly state: LaunchState) {}

  /** Serves the `systemCall` operation at this address. A fault is thrown. */
  serve(operation: number, mask: number): void {
    const { heap } = this.state;
    const which: SystemCall = heap.get(operation + heap.get(operation, Operation.byteLength), -4);
    for (let lane = 0; lane < WARP_SIZE; lane++) {
      if (((mask >>> lane) & 1) === 0) continue;
      const call = new Call(this.state, operation, lane);
      call.setResult(this.resultOf(which, call));
    }
    if (which !== SystemCall.malloc) return;
    this.state.attach();
    this.state.sortAllocations();
    this.spend(SORTING_BYTES * heap.get(this.state.launch, Launch.tagCount));
  }

  /** The interpreter looks at the budget before the next call. */
  private spend(bytes: number): void {
    const { heap, worker } = this.state;
    heap.setWide(worker, Worker.bulkBytes, heap.getWide(worker, Worker.bulkBytes) + BigInt(bytes));
  }

  private malloc(byteLength: number): bigint {
    const block = this.state.machine.deviceHeap.allocate(byteLength);
    if (block) this.spend(byteLength);
    return block?.address ?? 0n;
  }

  private resultOf(which: SystemCall, call: Call): bigint {
    switch (which) {
      case SystemCall.vprintf:
        return this.vprintf(call);
      case SystemCall.assertFail:
        throw assertionError(call);
      case SystemCall.malloc:
        return this.malloc(Number(call.argument(0)));
      case SystemCall.free:
        return this.free(call);
    }
  }

  private vprintf(call: Call): bigint {
    if (call.argument(0) === 0n) return -1n;
    let offset = 0;
    const format = call.stringAt(call.argument(0));
    const { text, count } = formatPrintf(format, {
      pointerBytes: this.state.program.kernel.module.addressSize === 64 ? 8 : 4,
      stringAt: (address, maxLength) => call.stringAt(address, maxLength),
      charge: (length) => this.charge(call, length),
      next: (size) => {
        offset = alignUp(offset, size) + size;
        const bytes = call.bytesAt(call.argument(1) + BigInt(offset - size), size);
        return bytes.reduceRight((value, byte) => (value << 8n) | BigInt(byte), 0n);
      },
    });
    this.charge(call, Math.max(format.length, MIN_CHARGE));
    (this.state.machine.options.stdout ?? writeToStandardOutput)(decodeUtf8(text));
    return BigInt(count);
  }

  /** Each field counts as it is made, so that no format can ask for more than the limit before it is noticed. */
  private charge(call: Call, length: number): void {
    this.printedBytes += length;
    if (this.printedBytes <= MAX_PRINTED_BYTES) return;
    const message = `the launch has printed more than the limit of ${MAX_PRINTED_BYTES / 2 ** 20} MiB`;
    throw call.error({ code: "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES", kind: "printf", message });
  }

  private free(call: Call): bigint {
    const address = call.argument(0);
    if (address === 0n || this.state.machine.deviceHeap.free(call.pointer(address))) return 0n;
    const what = describeAddress(this.state, Space.generic, call.pointer(address));
    const message = `free of a pointer that is not a live block from malloc: ${what}`;
    throw call.error({ code: "CUDA_ERROR_ILLEGAL_ADDRESS", kind: "memory", message });
  }
}

function assertionError(call: Call): CudaException {
  const [condition, file, caller] = [0, 1, 3].map((index) => {
    const address = call.argument(index);
    return address === 0n ? "" : decodeUtf8(call.stringAt(address));
  });
  const message = `${file}:${call.argument(2)}: ${caller}: Assertion \`${condition}\` failed`;
  return call.error({ code: "CUDA_ERROR_ASSERT", kind: "assert", message });
}
