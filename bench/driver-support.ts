import { createRequire } from "node:module";
import type * as Koffi from "koffi";
import { libraryPath } from "../packages/driver/src/raw/library.ts";

export const koffi = createRequire(import.meta.url)("koffi") as typeof Koffi;

/** The driver with nothing of ptxkit around it. */
export const libcuda = koffi.load(libraryPath());

/** As little work as a kernel with a pointer and two scalars can do. */
export const TINY_KERNEL = `
.version 7.0
.target sm_52
.address_size 64
.visible .entry tiny(.param .u64 out, .param .u32 n, .param .f32 x)
{
  .reg .u64 address;
  .reg .u32 value;
  ld.param.u64 address, [out];
  ld.param.u32 value, [n];
  st.global.u32 [address], value;
  ret;
}`;
