/** Owns something on a device. Disposing twice is harmless, and use afterwards is an error. */
export abstract class Owner {
  abstract dispose(): void;

  [Symbol.dispose](): void {
    this.dispose();
  }
}
