import { alignUp } from "@ptxkit/backend";
import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { AllocationKind } from "../../packages/emulator/src/abi/index.ts";
import { Allocations } from "../../packages/emulator/src/runtime/allocations.ts";
import { HEAP_START, Heap } from "../../packages/emulator/src/runtime/heap.ts";
import { Machine } from "../../packages/emulator/src/runtime/machine.ts";
import { type Span, SpanAllocator } from "../../packages/emulator/src/runtime/span-allocator.ts";

const step = fc.record({
  size: fc.integer({ min: 1, max: 300 }),
  alignment: fc.constantFrom(1, 4, 64),
  free: fc.nat(20),
});

test("each span takes the lowest aligned place that is free, and freeing them all gives the whole back", () => {
  const holds = (steps: { size: number; alignment: number; free: number }[]) => {
    const allocator = new SpanAllocator(100, 2100);
    const live: Span[] = [];
    for (const { size, alignment, free } of steps) {
      for (const span of live.splice(free, 1)) allocator.give(span);
      const span = allocator.take(size, alignment);
      const isFree = (at: number) =>
        live.every(({ start, byteLength }) => start + byteLength <= at || at + size <= start);
      const ends = [100, ...live.map(({ start, byteLength }) => start + byteLength)];
      const places = ends.map((end) => alignUp(end, alignment)).filter((at) => at + size <= 2100 && isFree(at));
      assert.is(span?.start ?? Number.POSITIVE_INFINITY, Math.min(...places));
      if (!span) continue;
      live.push(span);
    }
    for (const span of live) allocator.give(span);
    assert.equal(allocator.take(2000, 1), { start: 100, byteLength: 2000 });
  };
  fc.assert(fc.property(fc.array(step, { maxLength: 80, size: "max" }), holds), { seed: 7, numRuns: 200 });
});

test("a stale pointer never names a later allocation, and the table stops growing", () => {
  const allocations = new Allocations(new Heap());
  const seen = new Set<bigint>();
  for (let cycle = 0; cycle < 20_000; cycle++) {
    const allocation = allocations.allocate(16, AllocationKind.global);
    seen.add(allocation.address);
    allocations.free(allocation);
  }
  assert.is(seen.size, 20_000);
  assert.ok(allocations.rowCount < 2000);
  allocations.allocate(16, AllocationKind.global);
  for (const address of [...seen].slice(-2000)) assert.throws(() => allocations.locate(address, 1));
});

test("the interpreter's constant data ends below the heap", () => {
  for (const observed of [false, true]) assert.ok(new Machine({}).interpreter(observed).staticBytes() <= HEAP_START);
});

test.run();
