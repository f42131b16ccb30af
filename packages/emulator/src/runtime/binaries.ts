// The Wasm that the build makes. The package's bundles for Node replace this module with one that reads files.

import { fused } from "../../generated/fused.ts";
import { observed } from "../../generated/observed.ts";
import { portable } from "../../generated/portable.ts";
import { probe } from "../../generated/probe.ts";

const BINARIES = { fused, portable, observed, probe };

export type BinaryName = keyof typeof BINARIES;

export const BINARY_NAMES = Object.keys(BINARIES) as BinaryName[];

/** A copy of its own for each caller. */
export function binaryOf(name: BinaryName): Uint8Array<ArrayBuffer> {
  if (typeof Buffer === "function") return Buffer.from(BINARIES[name], "base64");
  return Uint8Array.from(atob(BINARIES[name]), (character) => character.charCodeAt(0));
}
