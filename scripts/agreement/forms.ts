// Each arithmetic form on its own: a million inputs if it has a float type, and 65,536 if not.

import { digestOf, FormRunner, formBatches, formOperands, printForms } from "../../tests/support/form-runner.ts";
import type { ArithmeticForm } from "../../tests/support/random-kernels/index.ts";
import { kindOf, SLOT_BYTES } from "../../tests/support/random-kernels/operands.ts";
import {
  type Check,
  type Contexts,
  count,
  type Difference,
  noFindings,
  type Options,
  sameBytes,
  toBase64,
} from "./check.ts";

const FORMS_PER_JOB = 50;
const KEPT_ROWS = 24;

function slotsOf({ buffer }: Uint8Array): BigUint64Array {
  return new BigUint64Array(buffer);
}

function differenceOf(form: ArithmeticForm, actual: Uint8Array[], expected: Uint8Array[]): Difference {
  const [ours, theirs] = [actual.map(slotsOf), expected.map(slotsOf)];
  const total = ours[0].length;
  const differing = [...ours[0].keys()].filter((row) =>
    ours.some((column, index) => column[row] !== theirs[index][row]),
  );
  const stride = Math.ceil(differing.length / KEPT_ROWS);
  const rows = differing.filter((_, index) => index % stride === 0);

  const sources = form.sources.map(({ type }, column) => slotsOf(formOperands(kindOf(type), total)[column]));
  const widths = form.sources.map(({ bits }) => (bits === 1 ? 32 : bits));
  const show = (columns: BigUint64Array[], row: number): string =>
    columns
      .map((column, index) => BigInt.asUintN(columns === sources ? widths[index] : 64, column[row]).toString(16))
      .join(" ");
  const picked = (column: BigUint64Array): string => toBase64(BigUint64Array.from(rows, (row) => column[row]));

  const buffers = Object.fromEntries([
    ...theirs.map((_, index) => [`d${index}`, { type: "u64", count: rows.length }]),
    ...sources.map((column, index) => [`s${index}`, { type: "u64", base64: picked(column) }]),
  ]);
  return {
    name: form.name,
    details: [
      `${differing.length} of ${total} inputs differ`,
      ...rows.map((row) => `${show(sources, row)} gives ${show(ours, row)}, not ${show(theirs, row)}`),
    ],
    kept: {
      name: form.name,
      source: printForms([form]),
      buffers,
      launches: [{ entry: "form0", grid: [1], block: [rows.length], args: Object.keys(buffers) }],
      expect: Object.fromEntries(theirs.map((column, index) => [`d${index}`, { base64: picked(column) }])),
    },
  };
}

export function formCheck({ filter }: Options): Check {
  const jobs = formBatches(FORMS_PER_JOB, ({ name }) => filter.test(name));
  const runners = new Map<number, FormRunner[]>();

  const run: Check["run"] = (job, { emulator, reference }: Contexts) => {
    const forms = jobs[job];
    const [kind, inputs] = forms[0].isFloat ? ["float", 2 ** 20] : ["integer", 2 ** 16];
    const pair = runners.get(inputs) ?? [emulator, reference].map((context) => new FormRunner(context, inputs));
    runners.set(inputs, pair);

    const findings = noFindings();
    const ours = pair[0].run(forms);
    for (const [form, expected] of pair[1].run(forms)) {
      const [, actual] = ours.next().value ?? [form, []];
      const agrees = actual.every((column, index) => sameBytes(column, expected[index]));
      if (!agrees) findings.differences.push(differenceOf(form, actual, expected));
      findings.digests[form.name] = digestOf(expected);
      count(findings, `${kind} forms of ${form.dialect.target}`, 1);
      count(findings, `${kind} inputs`, expected[0].length / SLOT_BYTES);
    }
    ours.return();
    return findings;
  };
  return { jobCount: jobs.length, run };
}
