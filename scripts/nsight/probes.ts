// Launches of one warp with one access or one kind of branch each, on which the profiler and a GPU can be compared.

import { byValue, type CudaContext, type KernelResult } from "@ptxkit/api";

export interface AccessProbe {
  readonly space: "global" | "shared";
  readonly opcode: "ld" | "st" | "atom";
  readonly size: number;
  /** For each lane the index of the element that it touches, or -1 if it takes no part. */
  readonly elements: readonly number[];
}

/** Each lane goes round a loop this many times. */
export interface BranchProbe {
  readonly rounds: readonly number[];
}

const BUFFER_BYTES = 32 * 1024;

const START = `.version 7.0
.target sm_70
.address_size 64
.visible .entry probe(.param .u64 buffer, .param .align 4 .b8 table[128])
{
  .reg .b32 %lane, %entry, %v<4>;
  .reg .b64 %address, %offset, %buffer, %wide;
  .reg .pred %p;
  mov.u32 %lane, %tid.x;
  mov.u64 %address, table;
  mad.wide.u32 %address, %lane, 4, %address;
  ld.param.s32 %entry, [%address];
  ld.param.u64 %buffer, [buffer];
  mov.b32 %v0, %lane; mov.b32 %v1, 0; mov.b32 %v2, 0; mov.b32 %v3, 0;`;

/** A store that never happens, so that the assembler has to keep all of a load. */
const END = `
  xor.b32 %v0, %v0, %v1; xor.b32 %v2, %v2, %v3; xor.b32 %v0, %v0, %v2;
  setp.eq.b32 %p, %v0, %entry;
  setp.eq.and.b32 %p, %entry, 100000, %p;
  @%p st.global.b32 [%buffer], %v0;
  ret;
}`;

function accessInstruction({ space, opcode, size }: AccessProbe): string {
  if (opcode === "atom") return `atom.${space}.exch.b32 %v0, [%address], %lane`;
  const type = size <= 4 ? `u${8 * size}` : `v${size / 4}.b32`;
  const data = size <= 4 ? "%v0" : `{${["%v0", "%v1", "%v2", "%v3"].slice(0, size / 4).join(", ")}}`;
  // The assembler drops accesses to shared memory that nothing else touches.
  const name = `${opcode}${space === "shared" ? ".volatile" : ""}.${space}.${type}`;
  return opcode === "ld" ? `${name} ${data}, [%address]` : `${name} [%address], ${data}`;
}

function accessKernel(probe: AccessProbe): string {
  return `${START}
  .shared .align 128 .b8 tile[${BUFFER_BYTES}];
  mov.u64 %address, ${probe.space === "shared" ? "tile" : "%buffer"};
  mad.wide.s32 %address, %entry, ${probe.size}, %address;
  setp.ge.s32 %p, %entry, 0;
  @%p ${accessInstruction(probe)};${END}`;
}

const BRANCH_KERNEL = `${START}
LOOP:
  .pragma "nounroll";
  mad.lo.u32 %v0, %v0, %v0, %lane;
  add.u32 %v1, %v1, 1;
  setp.lt.s32 %p, %v1, %entry;
  @%p bra LOOP;${END}`;

/** Runs probes one after another, a launch each. */
export function runProbes(context: CudaContext, probes: readonly (AccessProbe | BranchProbe)[]): KernelResult[] {
  const buffer = context.alloc(BUFFER_BYTES);
  const kernels = new Map<string, ReturnType<CudaContext["loadModule"]>>();
  return probes.map((probe) => {
    const ptx = "rounds" in probe ? BRANCH_KERNEL : accessKernel(probe);
    const module = kernels.get(ptx) ?? context.loadModule(ptx);
    kernels.set(ptx, module);
    const table = byValue(new Uint8Array(Int32Array.from("rounds" in probe ? probe.rounds : probe.elements).buffer));
    const config = { grid: 1, block: 32, profile: context.backend === "emulator" };
    return module.getFunction().launch(config, [buffer, table]) as KernelResult;
  });
}
