import { checkPtx } from "../../packages/parser/src/index.ts";

const REGISTERS = ".reg .b16 h<4>; .reg .b32 r<8>; .reg .b64 x<4>; .reg .u32 u<4>; .reg .f32 f<4>; .reg .pred p<4>;";

/** A module with `outside` on line 2, and `body` from line 4 of a kernel that has registers of every kind. */
export function kernel(body, { header = "7.8 sm_90", outside = "" } = {}) {
  const [version, ...target] = header.split(" ");
  return `.version ${version} .target ${target.join(" ")}\n${outside}\n.entry k { ${REGISTERS}\n${body}\n}\n`;
}

export function messages(text) {
  return checkPtx(text).diagnostics.map(({ line, message }) => `${line}: ${message}`);
}

export function checked(text) {
  const { module, diagnostics } = checkPtx(text);
  if (!module) throw new Error(diagnostics[0].message);
  return module;
}

/** The operands of the kernel's last instruction. */
export function operandsOf(body, options) {
  return checked(kernel(body, options)).functions.at(-1).body.instructions.at(-1).operands;
}

const OFFSETS = new Set(["start", "end", "signatureEnd"]);

/** A tree without its offsets, for comparing. */
export function shapeOf(tree) {
  return JSON.stringify(tree, (key, value) => (OFFSETS.has(key) ? undefined : value));
}
