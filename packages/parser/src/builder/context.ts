import {
  type Architecture,
  architectureNamed,
  formatVersion,
  PTX_VERSIONS,
  type TargetName,
} from "../table/targets.ts";
import { quote, refuse } from "./error.ts";
import { withOptionalNew } from "./optional-new.ts";

/** Such as "7.0". */
export type PtxVersion = `${number}.${number}`;
export type PtxTarget = TargetName;

/** @internal */
export function readVersion(version: PtxVersion): number {
  const known = PTX_VERSIONS.find((candidate) => formatVersion(candidate) === version);
  return known ?? refuse(`${quote(version)} is not a PTX version, such as "7.0"`);
}

/** @internal */
export function readTarget(target: PtxTarget): Architecture {
  const known = typeof target === "string" ? architectureNamed(target) : undefined;
  return known ?? refuse(`${quote(target)} is not a target, such as "sm_70"`);
}

let current: Context | undefined;

class Context {
  constructor(
    readonly version: PtxVersion,
    readonly target: PtxTarget,
  ) {
    readVersion(version);
    readTarget(target);
  }

  /** The innermost context whose callback is running. */
  static get current(): Context | undefined {
    return current;
  }

  /** Modules made during the callback take this version and target unless they name their own. */
  run<Result>(callback: () => Result): Result {
    const outer = current;
    current = this;
    try {
      const result = callback();
      if (result instanceof Promise) refuse("a PtxContext ends when its callback returns, so that cannot be async");
      return result;
    } finally {
      current = outer;
    }
  }
}

/** A default version and target for the modules that a callback makes. Contexts nest. */
export const PtxContext: typeof Context & ((version: PtxVersion, target: PtxTarget) => Context) =
  withOptionalNew(Context);
export type PtxContext = Context;
