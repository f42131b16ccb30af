// The rules of a case file that span several keys, and so lie beyond a schema.

import { ERROR_CODES } from "@ptxkit/backend";
import { isCudaSource } from "../compile/options.ts";
import { DataError, quote } from "../data/data-error.ts";
import { type ElementType, elementSize, encodeElements } from "../data/elements.ts";
import { checkSize, MAX_BUFFER_BYTES } from "../data/limits.ts";
import type { Case, CaseArgument, CaseData, CaseImage, CasePointers } from "./format.ts";
import type { JsonPath } from "./json-outline.ts";
import { type Complain, suggest } from "./shape.ts";

export function checkConsistency(cases: readonly Case[], complain: Complain): void {
  const names = new Set<string>();
  cases.forEach((testCase, index) => {
    const complainOfCase: Complain = (path, message) => complain(["cases", index, ...path], message);
    if (names.has(testCase.name)) complainOfCase(["name"], `an earlier case is also named ${quote(testCase.name)}`);
    names.add(testCase.name);
    new CaseChecker(testCase, complainOfCase).check();
  });
}

class CaseChecker {
  readonly #case: Case;
  readonly #complain: Complain;

  constructor(testCase: Case, complain: Complain) {
    this.#case = testCase;
    this.#complain = complain;
  }

  check(): void {
    const { buffers, globals, images, launches, expect, error, errorLine, compile, ptx, profile } = this.#case;
    for (const [name, data] of buffers ?? []) this.#data(data, ["buffers", name]);
    for (const [name, data] of globals ?? []) this.#data(data, ["globals", name]);
    for (const [name, image] of images ?? []) this.#image(name, image);
    launches?.forEach((launch, index) => {
      this.#arguments(launch.args ?? [], ["launches", index, "args"]);
    });
    for (const [name, expectation] of expect ?? []) {
      this.#bufferName(name, ["expect", name]);
      const type = buffers?.get(name)?.type;
      if (type && expectation.values) this.#elements(type, expectation.values, ["expect", name, "values"]);
      if (expectation.sorted && expectation.skip) this.#complain(["expect", name], "give only one of sorted and skip");
    }
    for (const [counter, { min, max }] of profile ?? []) {
      if (min === undefined && max === undefined) this.#complain(["profile", counter], "needs min or max");
    }
    if (error && !Object.hasOwn(ERROR_CODES, error)) this.#complain(["error"], `${quote(error)} is not a CUresult`);
    if (errorLine && !error) this.#complain(["errorLine"], 'needs "error" beside it');
    if (compile && !isCudaSource(ptx ?? "")) this.#complain(["compile"], 'applies only when "ptx" names a .cu file');
  }

  #data(data: CaseData, path: JsonPath): void {
    const { type, count, values, fill } = data;
    const patterns = (["fill", "random", "uninitialized"] as const).filter((key) => data[key] !== undefined);
    if (patterns.length > 1) this.#complain(path, `give only one of ${patterns.join(" and ")}`);
    if (patterns.length > 0 && count === undefined) this.#complain([...path, patterns[0]], 'needs "count" beside it');
    if (count) this.#attempt([...path, "count"], () => checkSize("it", count * elementSize(type), MAX_BUFFER_BYTES));
    if (values) this.#elements(type, values, [...path, "values"]);
    if (fill !== undefined) this.#elements(type, [fill], [...path, "fill"]);
    this.#pointers(data.pointers, path);
  }

  #image(name: string, image: CaseImage): void {
    const path = ["images", name];
    if (this.#case.buffers?.has(name)) this.#complain(path, "a buffer has the same name");
    if (image.kind === "sampler") {
      if (image.buffer !== undefined) this.#complain([...path, "buffer"], "a sampler has no buffer");
      return;
    }
    if (image.buffer === undefined) this.#complain(path, 'the key "buffer" is missing');
    else this.#bufferName(image.buffer, [...path, "buffer"]);
    if (image.kind === "surface" && !image.size) this.#complain(path, 'a surface needs "size"');
  }

  #arguments(args: readonly CaseArgument[], listPath: JsonPath): void {
    args.forEach((argument, index) => {
      const path = [...listPath, index];
      if (argument === null || typeof argument === "number") return;
      if (typeof argument === "string") {
        if (!this.#case.images?.has(argument)) this.#bufferName(argument, path);
      } else if ("buffer" in argument) {
        this.#bufferName(argument.buffer, [...path, "buffer"]);
      } else if ("struct" in argument) {
        this.#arguments(argument.struct, [...path, "struct"]);
      } else if ("hex" in argument) {
        if (argument.hex.length % 2 === 1) this.#complain([...path, "hex"], "has an odd number of digits");
        this.#pointers(argument.pointers, path);
      } else {
        const [[type, value]] = Object.entries(argument);
        this.#elements(type as ElementType, [value], [...path, type]);
      }
    });
  }

  #pointers(pointers: CasePointers | undefined, path: JsonPath): void {
    pointers?.forEach(({ buffer }, index) => {
      this.#bufferName(buffer, [...path, "pointers", index, "buffer"]);
    });
  }

  #bufferName(name: string, path: JsonPath): void {
    const { buffers } = this.#case;
    if (buffers?.has(name)) return;
    this.#complain(path, `no buffer is named ${quote(name)}; ${suggest(name, [...(buffers?.keys() ?? [])])}`);
  }

  #elements(type: ElementType, values: readonly (number | string)[], path: JsonPath): void {
    this.#attempt(path, () => encodeElements(type, values));
  }

  #attempt(path: JsonPath, check: () => unknown): void {
    try {
      check();
    } catch (error) {
      if (!(error instanceof DataError)) throw error;
      this.#complain(path, error.message);
    }
  }
}
