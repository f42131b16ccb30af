// Only type-checked.

import { at, PtxModule, sreg } from "../../../packages/parser/src/builder/index.ts";

new PtxModule({ target: "sm_80" }).entry("k", (k) => {
  const x = k.reg("f32");
  k.add.rn.ftz.f32(x, x, 1);
  k.when(x).ld.global["L2::128B"].v2.f32([x, x], at(x));
  k.mov.u32(x, sreg.tid.x);
  k.exit();
  // @ts-expect-error: no form of add has both
  k.add.rn.s32(x, x, 1);
  // @ts-expect-error: not an opcode
  k.frob(x);
  // @ts-expect-error: text is no operand
  k.mov.u32(x, "1");
  // @ts-expect-error: a scalar register
  sreg.laneid.x;
});
