const VERSIONS = [
  ...(["1.0", "1.1", "1.2", "1.3", "1.4", "1.5", "2.0", "2.1", "2.2", "2.3", "3.0", "3.1", "3.2"] as const),
  ...(["4.0", "4.1", "4.2", "4.3", "5.0", "5.1", "6.0", "6.1", "6.2", "6.3", "6.4", "6.5"] as const),
  ...(["7.0", "7.1", "7.2", "7.3", "7.4", "7.5", "7.6", "7.7", "7.8"] as const),
  ...(["8.0", "8.1", "8.2", "8.3", "8.4", "8.5", "8.6", "8.7", "8.8", "9.0", "9.1"] as const),
];

/** A PTX version, as `.version` spells it. */
export type SoftwareIsa = (typeof VERSIONS)[number];

type ConstantName<Version> = Version extends `${infer Major}.${infer Minor}` ? `PTX_${Major}${Minor}` : never;

/** `SoftwareIsa.PTX_14` is "1.4". */
export const SoftwareIsa = Object.freeze(
  Object.fromEntries(VERSIONS.map((version) => [`PTX_${version.replace(".", "")}`, version])),
) as { readonly [Version in SoftwareIsa as ConstantName<Version>]: Version };
