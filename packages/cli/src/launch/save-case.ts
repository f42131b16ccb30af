import { existsSync } from "node:fs";
import { dirname } from "node:path";
import type { Case } from "@ptxkit/api/cases/format.ts";
import { outlineAt } from "@ptxkit/api/cases/json-outline.ts";
import type { Outcome } from "@ptxkit/api/cases/outcome.ts";
import { type CaseFile, parseCaseFile } from "@ptxkit/api/cases/parse.ts";
import { Recording } from "@ptxkit/api/cases/record.ts";
import type { CaseRunner } from "@ptxkit/api/cases/runner.ts";
import { isCudaSource } from "@ptxkit/api/compile/options.ts";
import { checkWritable, writeUserFile } from "@ptxkit/api/data/files.ts";
import { readableName } from "@ptxkit/api/producers/cxx-names.ts";
import { UsageError } from "../failure.ts";
import { type ContextFlags, compileOptions } from "../options.ts";
import { toJson } from "../output.ts";
import { pathFrom, readCaseFile } from "../suite/selection.ts";
import type { FlagLaunch, LaunchFlags } from "./launch-flags.ts";
import { portableCase } from "./portable-case.ts";

const EMPTY_CASE_FILE = '{\n  "cases": [\n  ]\n}\n';

/** Adds a launch to a case file, new or old. What could make that fail is found out before the launch runs. */
export class CaseSaver {
  /** What must be run, so that the recording is true of the saved case. */
  readonly testCase: Case;
  readonly #file: CaseFile;
  readonly #saved: Case;

  constructor(path: string, launch: FlagLaunch, flags: LaunchFlags & ContextFlags & { readonly name?: string }) {
    this.#file = existsSync(path) ? readCaseFile(path) : parseCaseFile(path, Buffer.from(EMPTY_CASE_FILE));
    checkWritable(path);
    this.testCase = portableCase(launch);
    const { ptx = "", launches, ...rest } = this.testCase;
    if (flags.name !== undefined && this.#hasName(flags.name)) {
      throw new UsageError(`${path} already has a case named "${flags.name}"; "ptxkit record" records it anew`);
    }
    if (launches?.[0].args?.some((argument) => typeof argument === "number" && !Number.isFinite(argument))) {
      throw new UsageError("to be saved, nan and inf need a type, as in f32:nan");
    }
    const { image } = launch.folder.readPtx(this.testCase);
    const { defines, includeDirs, ...compile } = compileOptions(flags);
    const fromCaseFile = (target: string) => pathFrom(dirname(path), target);
    this.#saved = {
      name: flags.name ?? "",
      ...(ptx === "-" ? { source: Buffer.from(image).toString() } : { ptx: fromCaseFile(ptx) }),
      compile: isCudaSource(ptx)
        ? {
            ...compile,
            defines: defines && new Map(Object.entries(defines)),
            includeDirs: includeDirs?.map(fromCaseFile),
          }
        : undefined,
      arch: flags.arch,
      buffers: rest.buffers,
      launches,
      findings: [],
      expect: rest.expect,
    };
    this.#withCase(this.#saved);
  }

  /** Returns the name that the case got. */
  save(outcome: Outcome, { conditions, deviceName }: Pick<CaseRunner, "conditions" | "deviceName">): string {
    const [{ entry }] = outcome.launches;
    const name = this.#saved.name || this.#freeName(readableName(entry));
    // Named, so that the case outlives a second kernel in the module.
    const launches = this.#saved.launches?.map((launch) => ({ ...launch, entry: launch.entry ?? entry }));
    const file = this.#withCase({ ...this.#saved, name, launches, stdout: outcome.stdout ? "" : undefined });
    const recording = new Recording(file);
    recording.record(file.cases.length - 1, outcome, conditions);
    if (file.cases.length === 1) recording.setDevice(deviceName);
    writeUserFile(file.file, recording.toString());
    return name;
  }

  #withCase(testCase: Case): CaseFile {
    const { file, text, outline, cases } = this.#file;
    const members = Object.entries(testCase).filter(([, value]) => value !== undefined && toJson(value) !== "{}");
    const lines = members.map(([key, value]) => `      "${key}": ${toJson(value)}`);
    const added = `${cases.length > 0 ? "," : ""}\n    {\n${lines.join(",\n")}\n    }`;
    const end =
      cases.length > 0 ? outlineAt(outline, ["cases", cases.length - 1]).end : outlineAt(outline, ["cases"]).start + 1;
    return parseCaseFile(file, Buffer.from(text.slice(0, end) + added + text.slice(end)));
  }

  #hasName(name: string): boolean {
    return this.#file.cases.some((testCase) => testCase.name === name);
  }

  #freeName(wanted: string): string {
    let name = wanted;
    for (let count = 2; this.#hasName(name); count++) name = `${wanted}-${count}`;
    return name;
  }
}
