import { at, PtxModule, sreg } from "ptxkit/builder";

/** Its kernel replaces each x[i] by the polynomial's value there. The highest power's coefficient is first. */
export function polynomialModule(coefficients) {
  const module = new PtxModule({ target: "sm_50" });
  module.entry("polynomial", (k) => {
    const data = k.param("u64", "data");
    const count = k.param("u32", "count");
    const [block, blockSize, thread, index, limit] = k.regs("u32", 5);
    const address = k.reg("u64", "address");
    const x = k.reg("f32", "x");
    const sum = k.reg("f32", "sum");
    const isPast = k.reg("pred", "isPast");

    k.mov.u32(block, sreg.ctaid.x);
    k.mov.u32(blockSize, sreg.ntid.x);
    k.mov.u32(thread, sreg.tid.x);
    k.mad.lo.u32(index, block, blockSize, thread);
    k.ld.param.u32(limit, at(count));
    k.setp.ge.u32(isPast, index, limit);
    k.when(isPast).ret();

    k.ld.param.u64(address, at(data));
    k.cvta.to.global.u64(address, address);
    k.mad.wide.u32(address, index, 4, address);
    k.ld.global.f32(x, at(address));

    k.comment("Horner's rule, unrolled, with the coefficients as constants");
    const [highest, ...others] = coefficients;
    k.mov.f32(sum, highest);
    for (const coefficient of others) k.fma.rn.f32(sum, sum, x, coefficient);
    k.st.global.f32(at(address), sum);
    k.ret();
  });
  return module;
}
