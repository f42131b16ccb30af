// What a student works on: PTX, and a way to launch it. A shared link stores exactly this.

import type { ElementType } from "@ptxkit/api";

export const FILLS = ["index", "zeros", "ones", "random", "unset"] as const;
export type Fill = (typeof FILLS)[number];

/** Numbers stay as they were typed, so that a mistake is reported at its field and nothing is rounded. */
export type ArgumentSetting =
  | { readonly value: string }
  | { readonly type: ElementType; readonly count: number; readonly fill: Fill }
  | { readonly type: ElementType; readonly values: string };

export interface Launch {
  /** The first kernel stands in for one that the module lacks. */
  readonly entry: string;
  /** One to three numbers, such as "16, 16". */
  readonly grid: string;
  readonly block: string;
  readonly sharedBytes: number;
  /** A device model, or "" for the default one, which takes any `.target`. */
  readonly arch: string;
  readonly checks: boolean;
  /** By position. Parameters beyond these get a guess. */
  readonly args: readonly ArgumentSetting[];
}

export interface Sketch {
  readonly name: string;
  readonly ptx: string;
  readonly launch: Launch;
}

export const DEFAULT_LAUNCH: Launch = {
  entry: "",
  grid: "1",
  block: "32",
  sharedBytes: 0,
  arch: "",
  checks: true,
  args: [],
};

export const MIB = 2 ** 20;
export const MAX_PTX_BYTES = 4 * MIB;

export function retarget(ptx: string, arch: string): string {
  return ptx.replace(/^([ \t]*\.target[ \t]+)(?:sm|compute)_\w+/m, `$1${arch}`);
}
