// One kernel for one warp, made of accesses and loops on which the profiler and a GPU can be compared.

export interface AccessProbe {
  readonly space: "global" | "shared";
  readonly opcode: "ld" | "st" | "atom";
  readonly size: number;
  /** For each lane the index of the element that it touches, or -1 if it takes no part. */
  readonly elements: readonly number[];
}

export interface BranchProbe {
  /** How often each lane goes round a loop. */
  readonly rounds: readonly number[];
}

export type Probe = AccessProbe | BranchProbe;

/** Ends the line of each probe's own instruction. */
export const MARK = "// probe";

const BUFFER_BYTES = 32 * 1024;

function accessInstruction({ space, opcode, size }: AccessProbe): string {
  if (opcode === "atom") return `atom.${space}.exch.b32 %v0, [%address], %lane`;
  const type = size <= 4 ? `u${8 * size}` : `v${size / 4}.b32`;
  const data = size <= 4 ? "%v0" : `{${["%v0", "%v1", "%v2", "%v3"].slice(0, size / 4).join(", ")}}`;
  // The assembler keeps volatile accesses, and keeps them in order.
  const name = `${opcode}.volatile.${space}.${type}`;
  return opcode === "ld" ? `${name} ${data}, [%address]` : `${name} [%address], ${data}`;
}

function bodyOf(probe: Probe, index: number): string {
  if ("rounds" in probe) {
    return `LOOP${index}:
  .pragma "nounroll";
  mad.lo.u32 %sum, %sum, %sum, %lane;
  sub.s32 %entry, %entry, 1;
  setp.gt.s32 %p, %entry, 0;
  @%p bra LOOP${index}; ${MARK}`;
  }
  return `mov.u64 %address, ${probe.space === "shared" ? "tile" : "buffer"};
  mad.wide.s32 %address, %entry, ${probe.size}, %address;
  setp.ge.s32 %p, %entry, 0;
  @%p ${accessInstruction(probe)}; ${MARK}
  lop3.b32 %sum, %sum, %v0, %v1, 0x96;
  lop3.b32 %sum, %sum, %v2, %v3, 0x96;`;
}

export function probeKernel(probes: readonly Probe[]): string {
  const table = probes.flatMap((probe) => ("rounds" in probe ? probe.rounds : probe.elements));
  const bodies = probes.map(
    (probe, index) => `ld.const.s16 %entry, [%column+${64 * index}];\n  ${bodyOf(probe, index)}\n  bar.warp.sync -1;`,
  );
  return `.version 7.0
.target sm_70
.address_size 64
.const .s16 table[${table.length}] = {${table.join()}};
.global .align 256 .b8 buffer[${BUFFER_BYTES}];
.visible .entry probe()
{
  .shared .align 128 .b8 tile[${BUFFER_BYTES}];
  .reg .b32 %lane, %entry, %sum, %v<4>;
  .reg .b64 %address, %column;
  .reg .pred %p;
  mov.u32 %lane, %tid.x;
  mov.u64 %column, table;
  mad.wide.u32 %column, %lane, 2, %column;
  mov.b32 %sum, 0; mov.b32 %v0, 0; mov.b32 %v1, 0; mov.b32 %v2, 0; mov.b32 %v3, 0;
  ${bodies.join("\n  ")}
  // No lane has this number, but the assembler cannot know, and has to keep all that was loaded.
  setp.eq.u32 %p, %lane, 1000;
  @%p st.global.b32 [buffer], %sum;
  ret;
}
`;
}
