// Lowerings take short cuts for constant operands. Each must agree with the same form on registers.

import { createContext } from "@ptxkit/api";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { digestOf, FormRunner } from "../support/form-runner.ts";
import { constantFor, takesConstants } from "../support/random-kernels/constants.ts";
import { arithmeticForms } from "../support/random-kernels/index.ts";
import { Random } from "../support/random-kernels/random.ts";

const SPECIALISED = /^(sh[flr]|bf[ei]|prmt|szext|bmsk|and|or|xor|lop3|div|rem|mul24)$/;
const VARIANTS = 16;

/** The form with some sources fixed: as immediates, or through a sum that lowering cannot see through. */
function withConstants(form, constants, hidden) {
  const spell = (destinations, sources) => {
    const hide = (name, index) => {
      const { bits } = form.sources[index];
      return `sub.u${bits} ${name}, ${name}, ${name}; add.u${bits} ${name}, ${name}, ${constants[index]};`;
    };
    if (!hidden)
      return form.spell(
        destinations,
        sources.map((name, index) => constants[index] ?? name),
      );
    const setUp = sources.flatMap((name, index) => (constants[index] === undefined ? [] : hide(name, index)));
    return [...setUp, ...form.spell(destinations, sources)];
  };
  return { ...form, name: `${form.name} with ${constants}`, spell };
}

test("a constant operand gives what a register with its value gives", () => {
  const random = new Random(1);
  const runner = new FormRunner(createContext({ backend: "emulator" }), 256);
  const forms = arithmeticForms().filter((form) => takesConstants(form) && SPECIALISED.test(form.opcode));
  assert.ok(forms.length > 50);
  for (const form of forms) {
    const choices = Array.from({ length: VARIANTS }, () =>
      form.sources.map(({ bits }, column) =>
        bits > 1 && random.chance(column === 0 ? 0.2 : 0.8) ? constantFor(form, column, random) : undefined,
      ),
    );
    const [immediate, inRegisters] = [false, true].map((hidden) => {
      const variants = choices.map((constants) => withConstants(form, constants, hidden));
      return Array.from(runner.run(variants), ([{ name }, results]) => `${name}: ${digestOf(results)}`);
    });
    assert.equal(immediate, inRegisters);
  }
});

test.run();
