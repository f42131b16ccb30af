// biome-ignore format: a row for each major version
export const VERSION_NAMES = [
  "1.0", "1.1", "1.2", "1.3", "1.4", "1.5",
  "2.0", "2.1", "2.2", "2.3",
  "3.0", "3.1", "3.2",
  "4.0", "4.1", "4.2", "4.3",
  "5.0", "5.1",
  "6.0", "6.1", "6.2", "6.3", "6.4", "6.5",
  "7.0", "7.1", "7.2", "7.3", "7.4", "7.5", "7.6", "7.7", "7.8",
  "8.0", "8.1", "8.2", "8.3", "8.4", "8.5", "8.6", "8.7", "8.8",
  "9.0", "9.1",
] as const;

/** `.version` numbers are kept as major * 10 + minor. */
export const PTX_VERSIONS: readonly number[] = VERSION_NAMES.map((name) => Number(name.replace(".", "")));
export const NEWEST_VERSION = Math.max(...PTX_VERSIONS);

export function formatVersion(version: number): string {
  return (version / 10).toFixed(1);
}

/** Every `.target` architecture, with the `.version` that brought it. */
// biome-ignore format: a row for each generation
export const TARGET_VERSIONS = {
  sm_10: 10, sm_11: 10, sm_12: 12, sm_13: 12,
  sm_20: 20, sm_21: 20,
  sm_30: 30, sm_32: 40, sm_35: 31, sm_37: 41,
  sm_50: 40, sm_52: 41, sm_53: 42,
  sm_60: 50, sm_61: 50, sm_62: 50,
  sm_70: 60, sm_72: 61, sm_75: 63,
  sm_80: 70, sm_86: 71, sm_87: 74, sm_88: 73, sm_89: 78,
  sm_90: 78, sm_90a: 80,
  sm_100: 86, sm_100f: 88, sm_100a: 86, sm_101: 86, sm_101f: 88, sm_101a: 86, sm_103: 88, sm_103f: 88, sm_103a: 88,
  sm_110: 90, sm_110f: 90, sm_110a: 90,
  sm_120: 87, sm_120f: 88, sm_120a: 87, sm_121: 88, sm_121f: 88, sm_121a: 88,
} as const;

export type TargetName = keyof typeof TARGET_VERSIONS;

export interface Architecture {
  readonly name: TargetName;
  readonly sm: number;
  /** "a" adds the features of this very architecture, and "f" those of its family. */
  readonly suffix: "" | "a" | "f";
  readonly version: number;
}

export const ARCHITECTURES: readonly Architecture[] = Object.entries(TARGET_VERSIONS).map(([name, version]) => ({
  name: name as TargetName,
  sm: Number.parseInt(name.slice(3), 10),
  suffix: name.replace(/sm_\d+/, "") as Architecture["suffix"],
  version,
}));

/** `compute_20` is another spelling of `sm_20`. */
export function architectureNamed(name: string): Architecture | undefined {
  const canonical = name.replace(/^compute_/, "sm_");
  return ARCHITECTURES.find((architecture) => architecture.name === canonical);
}

/** Whether a module for `target` may use what needs `needed`. */
export function provides(target: Architecture, needed: Architecture): boolean {
  if (needed.suffix === "") return target.sm >= needed.sm;
  // PTX 9.0 renamed sm_101 to sm_110.
  const sm = target.sm === 101 ? 110 : target.sm;
  if (needed.suffix === "a") return target.suffix === "a" && sm === needed.sm;
  return target.suffix !== "" && sm >= needed.sm && Math.floor(sm / 10) === Math.floor(needed.sm / 10);
}
