import { type Dim3Like, formatDim3, invalidValue, sameDim3, toDim3, volume } from "@ptxkit/backend";
import type { Dim3, TuningDirectives } from "@ptxkit/parser";
import { checkInteger, checkOptions } from "../validation.ts";

/** Zero or absent means unset. */
export interface TuningOptions {
  readonly maxnreg?: number;
  readonly maxntid?: Dim3Like;
  readonly reqntid?: Dim3Like;
  readonly minnctapersm?: number;
  readonly maxnctapersm?: number;
}

export type TuningName = keyof TuningOptions;

export const TUNING_NAMES = new Set<TuningName>(["maxnreg", "maxntid", "reqntid", "minnctapersm", "maxnctapersm"]);

const MAX_VALUE = 2 ** 31 - 1;

function toCount(value: number | undefined, name: TuningName): number | undefined {
  return checkInteger(value ?? 0, name, 0, MAX_VALUE) || undefined;
}

function toShape(value: Dim3Like | undefined, name: TuningName): Dim3 | undefined {
  const extents = typeof value === "object" && value !== null ? Object.values(value) : [value ?? 0];
  if (value === undefined || (extents.length > 0 && extents.every((extent) => extent === 0))) return undefined;
  const shape = toDim3(value, name);
  checkInteger(volume(shape), `the number of threads in ${name}`, 1, MAX_VALUE);
  return shape;
}

/** Performance-tuning directives to add to every entry of a module. */
export class JitTuning implements TuningOptions {
  readonly maxnreg: number | undefined;
  readonly maxntid: Dim3 | undefined;
  readonly reqntid: Dim3 | undefined;
  readonly minnctapersm: number | undefined;
  readonly maxnctapersm: number | undefined;

  constructor(options: TuningOptions = {}) {
    checkOptions(options, TUNING_NAMES, "tuning");
    this.maxnreg = toCount(options.maxnreg, "maxnreg");
    this.maxntid = toShape(options.maxntid, "maxntid");
    this.reqntid = toShape(options.reqntid, "reqntid");
    this.minnctapersm = toCount(options.minnctapersm, "minnctapersm");
    this.maxnctapersm = toCount(options.maxnctapersm, "maxnctapersm");
    if (this.maxntid && this.reqntid) throw invalidValue("tuning takes maxntid or reqntid, not both");
    if (isInverted(this)) {
      throw invalidValue(`minnctapersm (${this.minnctapersm}) is above maxnctapersm (${this.maxnctapersm})`);
    }
    Object.freeze(this);
  }

  get isEmpty(): boolean {
    return [...TUNING_NAMES].every((name) => this[name] === undefined);
  }
}

function isInverted({ minnctapersm = 0, maxnctapersm = Number.POSITIVE_INFINITY }: TuningDirectives): boolean {
  return minnctapersm > maxnctapersm;
}

export function formatTuningValue(value: number | Dim3): string {
  return typeof value === "number" ? String(value) : formatDim3(value);
}

/** The directives of an entry once tuned. */
export function tighten(own: TuningDirectives, tuning: JitTuning): TuningDirectives {
  const reqntid = tuning.reqntid ?? own.reqntid;
  return {
    ...own,
    maxnreg: tuning.maxnreg ?? own.maxnreg,
    // PTX allows only one of the two, and an exact block says more than a bound.
    maxntid: reqntid ? undefined : (tuning.maxntid ?? own.maxntid),
    reqntid,
    minnctapersm: tuning.minnctapersm ?? own.minnctapersm,
    maxnctapersm: tuning.maxnctapersm ?? own.maxnctapersm,
  };
}

const amount = (value: number | Dim3): number => (typeof value === "number" ? value : volume(value));

type Conflict = (tuned: number | Dim3, own: number | Dim3) => boolean;

const isAbove: Conflict = (tuned, own) => amount(tuned) > amount(own);
const isBelow: Conflict = (tuned, own) => amount(tuned) < amount(own);
const differs: Conflict = (tuned, own) => !sameDim3(tuned as Dim3, own as Dim3);

const CONFLICTS: readonly [tuned: TuningName, own: TuningName, applies: Conflict, verb: string][] = [
  ["maxnreg", "maxnreg", isAbove, "loosen"],
  ["maxntid", "maxntid", isAbove, "loosen"],
  ["maxntid", "reqntid", isBelow, "contradict"],
  ["reqntid", "maxntid", isAbove, "contradict"],
  ["reqntid", "reqntid", differs, "contradict"],
  ["minnctapersm", "minnctapersm", isBelow, "loosen"],
  ["minnctapersm", "maxnctapersm", isAbove, "contradict"],
  ["maxnctapersm", "maxnctapersm", isAbove, "loosen"],
  ["maxnctapersm", "minnctapersm", isBelow, "contradict"],
];

/** Where `tuning` would do more than tighten an entry's own directives: "maxnreg 64 would loosen .maxnreg 32". */
export function findConflicts(own: TuningDirectives, tuning: JitTuning): string[] {
  return CONFLICTS.flatMap(([tunedName, ownName, applies, verb]) => {
    const [tuned, declared] = [tuning[tunedName], own[ownName]];
    if (tuned === undefined || declared === undefined || !applies(tuned, declared)) return [];
    return `${tunedName} ${formatTuningValue(tuned)} would ${verb} .${ownName} ${formatTuningValue(declared)}`;
  });
}
