import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { FreeList } from "../../packages/driver/src/memory/free-list.ts";

test("ranges never overlap, are refused only when none fits, and all come back", () => {
  const steps = fc.array(fc.record({ gives: fc.boolean(), amount: fc.integer({ min: 1, max: 20 }) }), {
    size: "large",
  });
  const property = fc.property(steps, (script) => {
    const list = new FreeList(0, 100);
    const cells = Array(100).fill(".");
    const taken = [];
    for (const { gives, amount } of script) {
      if (gives && taken.length > 0) {
        const [[start, size]] = taken.splice(amount % taken.length, 1);
        list.give(start, size);
        cells.fill(".", start, start + size);
        continue;
      }
      const start = list.take(amount);
      assert.is(start ?? -1, cells.join("").indexOf(".".repeat(amount)));
      if (start === undefined) continue;
      taken.push([start, amount]);
      cells.fill("x", start, start + amount);
    }
    for (const [start, size] of taken) list.give(start, size);
    assert.is(list.take(100), 0);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test.run();
