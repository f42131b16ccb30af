// Each matrix form on its own: a product until it has given 131,072 results, in every regime of numbers.

import { isProduct, type MatrixForm, matrixForms, shapeOf } from "../../tests/support/matrix/forms.ts";
import { REGIMES } from "../../tests/support/matrix/numbers.ts";
import { digestOf, digestTrialsOf, drawTrials, runTrials } from "../../tests/support/matrix/trials.ts";
import { type Check, count, type Difference, noFindings, type Options } from "./check.ts";

const FORMS_PER_JOB = 8;
const RESULTS_PER_PRODUCT = 2 ** 17;
const TRIALS_PER_MOVE = 32;
const SHOWN_WORDS = 12;

function trialsOf(form: MatrixForm): number {
  if (!isProduct(form)) return TRIALS_PER_MOVE;
  const { m, n } = shapeOf(form);
  return Math.max(Math.ceil(RESULTS_PER_PRODUCT / (m * n)), REGIMES.length);
}

function differenceOf(form: MatrixForm, actual: Uint32Array, expected: Uint32Array): Difference | undefined {
  if (actual.every((word, index) => word === expected[index])) return undefined;
  const differing = [...actual.keys()].filter((index) => actual[index] !== expected[index]);
  const stride = Math.ceil(differing.length / SHOWN_WORDS);
  const perTrial = actual.length / trialsOf(form);
  const describe = (index: number): string => {
    const trial = Math.floor(index / perTrial);
    const place = `trial ${trial} (${REGIMES[trial % REGIMES.length].name}), word ${index % perTrial}`;
    return `${place} is ${actual[index].toString(16)}, not ${expected[index].toString(16)}`;
  };
  const shown = differing.filter((_, position) => position % stride === 0).map(describe);
  return { name: form.name, details: [`${differing.length} of ${actual.length} words differ`, ...shown] };
}

export function matrixCheck({ filter, firstSeed }: Options): Check {
  const forms = matrixForms().filter(({ name }) => filter.test(name));
  const run: Check["run"] = (job, { emulator, reference }) => {
    const findings = noFindings();
    for (const form of forms.slice(job * FORMS_PER_JOB, (job + 1) * FORMS_PER_JOB)) {
      const trials = drawTrials(form, trialsOf(form), firstSeed);
      const expected = runTrials(reference, form, trials);
      const difference = differenceOf(form, runTrials(emulator, form, trials), expected);
      if (difference) findings.differences.push(difference);

      const digested = (expected.length / trials.count) * digestTrialsOf(form);
      findings.matrixDigests[form.name] = digestOf(expected.subarray(0, digested));
      count(findings, isProduct(form) ? "matrix products" : "matrix loads, stores and moves", 1);
      if (isProduct(form)) count(findings, "words of matrix products", expected.length);
    }
    return findings;
  };
  return { jobCount: Math.ceil(forms.length / FORMS_PER_JOB), run };
}
