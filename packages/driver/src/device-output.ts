// The driver prints a kernel's printf output to the C library's `stdout` when something waits for the kernel.
// While such a kernel is in flight, that variable points at a temporary file. Node writes to the descriptor itself.

import { fstatSync, ftruncateSync, readSync } from "node:fs";
import { createRequire } from "node:module";
import { StringDecoder } from "node:string_decoder";
import { koffi } from "./raw/library.ts";

export type OutputSink = (text: string) => void;

export const processOutput: OutputSink = (text) => void process.stdout.write(text);

class Capture {
  private readonly libc = koffi().load(null);
  private readonly flush = this.libc.func("fflush", "int", ["void *"]);
  private readonly rewind = this.libc.func("rewind", "void", ["void *"]);
  private readonly variable: bigint = this.libc.symbol("stdout");
  private readonly original: bigint = koffi().decode(this.variable, "void *");
  private readonly file: bigint | null = this.libc.func("tmpfile", "void *", [])();
  private readonly descriptor: number = this.file ? this.libc.func("fileno", "int", ["void *"])(this.file) : -1;
  private readonly decoder = new StringDecoder();
  private position = 0;

  start(): void {
    if (this.file) koffi().encode(this.variable, "void *", this.file);
  }

  /** What was printed since the last call. */
  take(): string {
    this.flush(null);
    if (!this.file) return "";
    const bytes = Buffer.alloc(fstatSync(this.descriptor).size - this.position);
    this.position += readSync(this.descriptor, bytes, 0, bytes.length, this.position);
    return this.decoder.write(bytes);
  }

  stop(): void {
    koffi().encode(this.variable, "void *", this.original);
    if (this.position === 0) return;
    this.rewind(this.file);
    ftruncateSync(this.descriptor);
    this.position = 0;
  }
}

let capture: Capture | undefined;

/** The device whose kernels may be printing, and where their text goes. The process has one `stdout` for all. */
let printing: { readonly device: Printer; readonly sink: OutputSink } | undefined;

interface Printer {
  readonly isLost: boolean;
  synchronize(): void;
}

/** Call before launching a kernel that may print. Text is caught only on Linux, in the main thread. */
export function expectOutput(device: Printer, sink: OutputSink): void {
  // Loaded here because it takes milliseconds to import.
  const { isMainThread } = createRequire(import.meta.url)("node:worker_threads");
  if (process.platform !== "linux" || !isMainThread) return;
  if (printing?.device === device && printing.sink === sink) return;
  if (printing && !printing.device.isLost) printing.device.synchronize();
  capture ??= new Capture();
  capture.start();
  printing = { device, sink };
}

export function expectsOutput(device: Printer): boolean {
  return printing?.device === device;
}

export function deliverOutput(isLast: boolean): void {
  if (!capture || !printing) return;
  const { sink } = printing;
  const text = capture.take();
  if (isLast) {
    capture.stop();
    printing = undefined;
  }
  if (text) sink(text);
}
