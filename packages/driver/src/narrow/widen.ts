// PTX that turns a 32-bit address into the 64-bit one that the GPU needs.

import { PREFIX } from "../editing.ts";
import { SPACE_BASES, SPACE_BYTES, type WindowedSpace } from "./address-map.ts";

export interface Widening {
  /** Of every global address. */
  readonly highWord: number;
  /** The state spaces, global apart, that a generic pointer of the module can point into. */
  readonly spaces: ReadonlySet<WindowedSpace>;
}

export function hex(value: number | bigint): string {
  return `0x${value.toString(16)}`;
}

export function widenGlobal(wide: string, narrow: string, { highWord }: Widening): string {
  return `cvt.u64.u32 ${wide}, ${narrow}; or.b64 ${wide}, ${wide}, ${hex(BigInt(highWord) << 32n)};`;
}

export function widenGeneric(wide: string, narrow: string, widening: Widening): string {
  const [offset, isInside, converted] = [`${PREFIX}offset`, `${PREFIX}inside`, `${PREFIX}converted`];
  const tests = Array.from(widening.spaces, (space) =>
    oneLine(`{
      .reg .u32 ${offset}; .reg .pred ${isInside}; .reg .u64 ${converted};
      sub.u32 ${offset}, ${narrow}, ${hex(SPACE_BASES[space])};
      setp.lt.u32 ${isInside}, ${offset}, ${hex(SPACE_BYTES)};
      cvt.u64.u32 ${converted}, ${offset};
      cvta.${space}.u64 ${converted}, ${converted};
      selp.b64 ${wide}, ${converted}, ${wide}, ${isInside};
    }`),
  );
  return [widenGlobal(wide, narrow, widening), ...tests].join(" ");
}

/** Added PTX goes on one line, so that the module's own lines keep their numbers. */
export function oneLine(ptx: string): string {
  return ptx
    .replace(/\/\/.*/g, "")
    .replace(/\s+/g, " ")
    .trim();
}
