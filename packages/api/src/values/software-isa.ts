import { VERSION_NAMES } from "@ptxkit/parser";

/** A PTX version, as `.version` spells it. */
export type SoftwareIsa = (typeof VERSION_NAMES)[number];

type ConstantName<Version> = Version extends `${infer Major}.${infer Minor}` ? `PTX_${Major}${Minor}` : never;

/** `SoftwareIsa.PTX_14` is "1.4". */
export const SoftwareIsa = Object.freeze(
  Object.fromEntries(VERSION_NAMES.map((version) => [`PTX_${version.replace(".", "")}`, version])),
) as { readonly [Version in SoftwareIsa as ConstantName<Version>]: Version };
