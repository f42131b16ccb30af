import type { ModuleTarget } from "../checked.ts";
import { printExpression } from "../syntax/print.ts";
import { tokenSpans } from "../syntax/tokens.ts";
import type { DirectiveNode, Statement } from "../syntax/tree.ts";
import {
  ARCHITECTURES,
  type Architecture,
  architectureNamed,
  formatVersion,
  NEWEST_VERSION,
  PTX_VERSIONS,
} from "../table/targets.ts";
import { NOWHERE, type Reporter } from "../text/reporter.ts";
import { didYouMean } from "./wording.ts";

/** What `.version`, `.target` and `.address_size` say. */
export interface Header {
  readonly version: number;
  readonly architecture: Architecture;
  readonly target: ModuleTarget;
  readonly addressSize?: 32 | 64;
  /** The statements that make up the header. */
  readonly directives: ReadonlySet<DirectiveNode>;
}

/** The options of `.target`, with what each needs. */
export const TARGET_OPTIONS: ReadonlyMap<string, string> = new Map([
  ["texmode_unified", "1.0"],
  ["texmode_independent", "1.5"],
  ["debug", "3.0"],
  ["map_f64_to_f32", "until sm_12"],
]);

/** Reports why, and returns nothing, when the header is too broken for the rest to be judged by it. */
export function readHeader(statements: readonly Statement[], reporter: Reporter): Header | undefined {
  const directives = new Set<DirectiveNode>();
  let index = 0;
  const take = (name: string): DirectiveNode | undefined => {
    while (statements[index]?.kind === "verbatim") index++;
    const statement = statements[index];
    if (statement?.kind !== "directive" || statement.name !== name) return undefined;
    index++;
    directives.add(statement);
    return statement;
  };

  const versionNode = take("version");
  if (!versionNode) {
    const message = "PTX must begin with a .version directive, such as .version 7.0";
    if (statements.length > 0 || !reporter.hasErrors) reporter.error("not-ptx", message, NOWHERE);
    return undefined;
  }
  const version = readVersion(versionNode, reporter);
  const targetNodes: DirectiveNode[] = [];
  for (let node = take("target"); node; node = take("target")) targetNodes.push(node);
  if (targetNodes.length === 0) {
    const message = ".version must be followed by a .target directive, such as .target sm_70";
    // What follows may be a misspelt .target, which is among no statements as it did not parse.
    const next = tokenSpans(reporter.text).find(({ start }) => start >= versionNode.end);
    reporter.error("header", message, next?.start ?? reporter.text.length);
    return undefined;
  }
  const target = readTarget(targetNodes, reporter);
  const addressSize = readAddressSize(take("address_size"), reporter);
  return version === undefined || !target ? undefined : { version, ...target, addressSize, directives };
}

function readVersion(node: DirectiveNode, reporter: Reporter): number | undefined {
  const text = node.values.map(printExpression).join(", ");
  const [, major, minor] = /^(\d+)\.(\d+)$/.exec(text)?.map(Number) ?? [];
  if (major === undefined) {
    reporter.error("syntax", ".version takes a major and a minor number, such as 7.0", node.start);
    return undefined;
  }
  if (minor < 10 && PTX_VERSIONS.includes(major * 10 + minor)) return major * 10 + minor;
  const newest = formatVersion(NEWEST_VERSION);
  if (major === Math.floor(NEWEST_VERSION / 10)) {
    reporter.warning("newer-version", `PTX ${text} is newer than ptxkit knows, and is read as ${newest}`, node.start);
    return NEWEST_VERSION;
  }
  reporter.error("unknown-version", `PTX ${text} is no version that ptxkit knows (1.0 to ${newest})`, node.start);
  return major * 10 + Math.min(minor, 9);
}

function readTarget(nodes: DirectiveNode[], reporter: Reporter): Pick<Header, "architecture" | "target"> | undefined {
  let architecture: Architecture | undefined;
  const options = new Set<string>();
  for (const value of nodes.flatMap((node) => node.values)) {
    const name = printExpression(value);
    const named = architectureNamed(name);
    if (named) architecture = named;
    else if (TARGET_OPTIONS.has(name)) options.add(name);
    else {
      const known = [...TARGET_OPTIONS.keys(), ...ARCHITECTURES.map((candidate) => candidate.name)];
      reporter.error("header", `${name} is not a target${didYouMean(name, known)}`, value.start);
      // A target of the future still says enough for the rest to be read.
      const [, sm, suffix] = /^sm_(\d+)([af]?)$/.exec(name) ?? [];
      if (sm === undefined) return undefined;
      architecture = { name, sm: Number(sm), suffix, version: 10 } as Architecture;
    }
  }
  if (!architecture || nodes[0].values.slice(0, 1).some((first) => TARGET_OPTIONS.has(printExpression(first)))) {
    reporter.error("header", ".target must begin with an architecture, such as sm_70", nodes[0].start);
    return undefined;
  }
  const texmodeIndependent = options.has("texmode_independent");
  if (texmodeIndependent && options.has("texmode_unified")) {
    reporter.error("header", "a module has one texturing mode, unified or independent", nodes[0].start);
  }
  const { name, sm } = architecture;
  const mapF64ToF32 = options.has("map_f64_to_f32");
  return { architecture, target: { name, sm, mapF64ToF32, texmodeIndependent, debug: options.has("debug") } };
}

function readAddressSize(node: DirectiveNode | undefined, reporter: Reporter): 32 | 64 | undefined {
  if (!node) return undefined;
  const size = Number(node.values.map(printExpression).join());
  if (size === 32 || size === 64) return size;
  reporter.error("header", ".address_size is 32 or 64", node.start);
  return undefined;
}
