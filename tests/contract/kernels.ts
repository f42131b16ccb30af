// The contract suite's PTX. It is kept in code so that the suite can be bundled into one file for a machine with a GPU.

export const HEADER = ".version 7.8\n.target sm_70\n.address_size 64\n";

const REGISTERS = ".reg .pred %p<2>; .reg .b32 %r<8>; .reg .f32 %f<4>; .reg .b64 %rd<8>;";

/** Leaves the thread's index in the grid in %r0. */
const THREAD_INDEX = `
  mov.u32 %r0, %ctaid.x;
  mov.u32 %r1, %ntid.x;
  mov.u32 %r2, %tid.x;
  mad.lo.u32 %r0, %r0, %r1, %r2;`;

export function entry(name, parameters, body, directives = "") {
  return `.visible .entry ${name}(${parameters}) ${directives}\n{\n  ${REGISTERS}${body}\n  ret;\n}\n`;
}

export const SAXPY_ENTRY = entry(
  "saxpy",
  ".param .u32 n, .param .f32 a, .param .u64 x, .param .u64 y",
  `${THREAD_INDEX}
  ld.param.u32 %r1, [n];
  setp.ge.u32 %p0, %r0, %r1;
  @%p0 ret;
  ld.param.f32 %f0, [a];
  ld.param.u64 %rd0, [x];
  ld.param.u64 %rd1, [y];
  mad.wide.u32 %rd0, %r0, 4, %rd0;
  mad.wide.u32 %rd1, %r0, 4, %rd1;
  ld.global.f32 %f1, [%rd0];
  ld.global.f32 %f2, [%rd1];
  fma.rn.f32 %f2, %f0, %f1, %f2;
  st.global.f32 [%rd1], %f2;`,
);
export const SAXPY = HEADER + SAXPY_ENTRY;

/** out[i] = i + first. */
export const IOTA_ENTRY = entry(
  "iota",
  ".param .u64 out, .param .u32 first",
  `${THREAD_INDEX}
  ld.param.u64 %rd0, [out];
  ld.param.u32 %r1, [first];
  mad.wide.u32 %rd0, %r0, 4, %rd0;
  add.u32 %r1, %r1, %r0;
  st.global.u32 [%rd0], %r1;`,
);
export const IOTA = HEADER + IOTA_ENTRY;

/** Copies the bytes of its second parameter to `out`. A leading byte puts that parameter's alignment to work. */
export function echo(declaration, byteSize) {
  const copies = Array.from(
    { length: byteSize },
    (_, at) => `\n  ld.param.u8 %r0, [value+${at}]; st.global.u8 [%rd0+${at}], %r0;`,
  );
  const parameters = `.param .u64 out, .param .u8 pad, .param ${declaration}`;
  return HEADER + entry("echo", parameters, `\n  ld.param.u64 %rd0, [out];${copies.join("")}`);
}

/** Takes struct { char tag; struct { const int* from; int* to; } ends; short add; }. */
export const STRUCT_COPY =
  HEADER +
  entry(
    "copy",
    ".param .align 8 .b8 job[32]",
    `${THREAD_INDEX}
  ld.param.u64 %rd0, [job+8];
  ld.param.u64 %rd1, [job+16];
  ld.param.s16 %r1, [job+24];
  mad.wide.u32 %rd0, %r0, 4, %rd0;
  mad.wide.u32 %rd1, %r0, 4, %rd1;
  ld.global.u32 %r2, [%rd0];
  add.s32 %r2, %r2, %r1;
  st.global.u32 [%rd1], %r2;`,
  );

/** Passes `value` through the word at `offset` of dynamic shared memory. */
export const DYNAMIC_SHARED = `${HEADER}.extern .shared .align 4 .b8 pool[];\n${entry(
  "through",
  ".param .u64 out, .param .u32 offset, .param .u32 value",
  `
  ld.param.u64 %rd0, [out];
  ld.param.u32 %r0, [offset];
  ld.param.u32 %r1, [value];
  mov.u32 %r2, pool;
  add.u32 %r2, %r2, %r0;
  st.volatile.shared.u32 [%r2], %r1;
  ld.volatile.shared.u32 %r3, [%r2];
  st.global.u32 [%rd0], %r3;`,
)}`;

/** total += scale[1]. */
export const VARIABLES = `${HEADER}.visible .global .u32 total = 5;\n.visible .const .u32 scale[2];\n${entry(
  "accumulate",
  "",
  `
  ld.global.u32 %r0, [total];
  ld.const.u32 %r1, [scale+4];
  add.u32 %r0, %r0, %r1;
  st.global.u32 [total], %r0;`,
)}`;

/** Counts to `rounds`, and stores a hash of the way there. */
export const BUSY =
  HEADER +
  entry(
    "busy",
    ".param .u64 out, .param .u32 rounds",
    `
  ld.param.u32 %r1, [rounds];
  mov.u32 %r0, 0;
  mov.u32 %r2, 1;
again:
  mad.lo.u32 %r2, %r2, %r2, %r0;
  add.u32 %r0, %r0, 1;
  setp.lt.u32 %p0, %r0, %r1;
  @%p0 bra again;
  ld.param.u64 %rd0, [out];
  st.global.v2.u32 [%rd0], {%r0, %r2};`,
  );

/** out[%tid.x] = %ntid.x, in the spelling of an old version. Pointers have 64 bits unless asked. */
export function oldBlockSize(version, pointerBits = 64) {
  const pointer = `u${pointerBits}`;
  const parameter = `.param .${pointer} out`;
  const head = version < "1.4" ? `.entry size\n{\n  ${parameter};` : `.entry size(${parameter})\n{`;
  return `.version ${version}\n.target sm_10\n${head}
  .reg .u32 %r0; .reg .${pointer} %a<2>;
  ld.param.${pointer} %a0, [out];
  cvt.${pointer}.u16 %a1, %tid.x;
  mul.lo.${pointer} %a1, %a1, 4;
  add.${pointer} %a0, %a0, %a1;
  cvt.u32.u16 %r0, %ntid.x;
  st.global.u32 [%a0], %r0;
  exit;
}\n`;
}

const fetchRow = (image) => `${THREAD_INDEX}
  cvt.rn.f32.u32 %f0, %r0;
  mov.f32 %f1, 0f3F000000;
  tex.2d.v4.f32.f32 {%f0, %f1, %f2, %f3}, [${image}, {%f0, %f1}];
  ld.param.u64 %rd0, [out];
  mad.wide.u32 %rd0, %r0, 4, %rd0;
  st.global.f32 [%rd0], %f0;`;

/** Two entries that store the texture at (i, 0.5), and one that writes i to a surface at (i, 1). */
export const IMAGES = [
  `${HEADER}.global .texref pixels;\n`,
  entry("byReference", ".param .u64 out", fetchRow("pixels")),
  entry("byObject", ".param .u64 out, .param .u64 image", `\n  ld.param.u64 %rd1, [image];${fetchRow("%rd1")}`),
  entry(
    "paint",
    ".param .u64 image",
    `${THREAD_INDEX}
  ld.param.u64 %rd0, [image];
  shl.b32 %r1, %r0, 2;
  mov.u32 %r2, 1;
  sust.b.2d.b32.trap [%rd0, {%r1, %r2}], {%r0};`,
  ),
].join("");
