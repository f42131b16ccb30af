// What the page and the worker say to each other. The page holds no state of the launch: it draws the last report.

import type { Diagnostic, ElementType } from "@ptxkit/api";
import type {
  Access,
  AccessCost,
  BlockState,
  CodeLocation,
  LaunchProfile,
  MemorySpace,
  Step,
  Stop,
} from "@ptxkit/api/debug/index.ts";
import type { ArgumentSetting, Sketch } from "./sketch.ts";

export type Move = "restart" | "back" | "step" | "run" | "pause" | "previous-access" | "next-access";

/** What the page wants to look at. Whatever is left out, the worker chooses. */
export interface Viewpoint {
  readonly warp?: number;
  readonly asHex?: boolean;
  readonly variable?: string;
  readonly elementType?: ElementType;
  readonly page?: number;
}

export type Command =
  | { readonly kind: "load"; readonly sketch: Sketch; readonly steps: number }
  | { readonly kind: "move"; readonly move: Move }
  | { readonly kind: "seek"; readonly steps: number }
  | { readonly kind: "look" };

export interface Request {
  readonly id: number;
  readonly command: Command;
  readonly viewpoint: Viewpoint;
  readonly breakpoints: readonly number[];
}

export interface Parameter {
  readonly name: string;
  readonly type: string;
  readonly canPoint: boolean;
  readonly isStruct: boolean;
  readonly guess: ArgumentSetting;
}

export interface Analysis {
  readonly diagnostics: readonly Diagnostic[];
  /** A sentence on each mnemonic and special register of the text. */
  readonly help: ReadonlyMap<string, string>;
  /** Absent while the text has errors. */
  readonly kernel?: {
    readonly entry: string;
    readonly entries: readonly string[];
    readonly parameters: readonly Parameter[];
    /** The number in `.target`. */
    readonly sm: number;
  };
}

export interface RegisterRow {
  readonly name: string;
  readonly type: string;
  /** Where all lanes point into one buffer, its name; `values` are then byte offsets. */
  readonly base?: string;
  readonly values: readonly string[];
  readonly unset: number;
  /** The lanes that the last step wrote, and what they held before. */
  readonly written: number;
  readonly previousValues?: readonly string[];
}

export interface MemoryView {
  readonly variables: readonly { readonly name: string; readonly label: string; readonly space: MemorySpace }[];
  readonly variable: string;
  readonly type: ElementType;
  readonly count: number;
  readonly page: number;
  readonly pageCount: number;
  /** The table's page: the index of its first element, and the text of each. "" was never written. */
  readonly first: number;
  readonly cells: readonly string[];
  /** The picture, from element 0. NaN for one that was never written. */
  readonly numbers: Float64Array;
  /** The elements that the last step read or wrote. */
  readonly touched: ReadonlyMap<number, Access["kind"]>;
}

export interface Snapshot {
  readonly stop: Stop;
  readonly isRunning: boolean;
  /** The most steps that the launch has been taken to, and some of them from around where it stands. */
  readonly furthest: number;
  readonly trail: readonly Step[];
  readonly last?: Step;
  readonly threadsPerBlock: number;
  /** The warp that `registers` and `callStack` belong to, and its block. */
  readonly warp: number;
  readonly block: BlockState;
  readonly registers: readonly RegisterRow[];
  readonly registersLeftOut: number;
  readonly callStack: readonly CodeLocation[];
  readonly memory?: MemoryView;
  /** The last step's accesses to global and shared memory, with their cost on each model of `profiles`. */
  readonly accesses: readonly { readonly access: Access; readonly costs: readonly AccessCost[] }[];
  readonly arch: string;
  readonly profiles: readonly LaunchProfile[];
  readonly findings: readonly Diagnostic[];
  readonly output: string;
}

export interface Report {
  /** Of the latest request that the worker has seen. A long run answers at once, and again at its end. */
  readonly id: number;
  /** Only in answer to "load". */
  readonly analysis?: Analysis;
  readonly snapshot?: Snapshot;
  /** Why there is no snapshot. */
  readonly problem?: string;
}
