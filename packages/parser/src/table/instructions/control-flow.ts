import type { Family } from "../definition.ts";
import { SIZE } from "./sets.ts";

const STACK = "7.3 sm_52";

export const CONTROL_FLOW: Family = {
  title: "Control flow and the stack",
  instructions: {
    bra: { summary: "Jumps to a label.", forms: ["bra{.uni} target:label"] },
    "brx.idx": {
      summary: "Jumps to the label that an index picks from a .branchtargets list.",
      since: "6.0 sm_30",
      forms: ["brx.idx{.uni} index:u32, targets:labels"],
    },
    call: { summary: "Calls a function, by name or through a register.", forms: ["call{.uni} function:call"] },
    ret: { summary: "Returns from a function, or ends the thread in a kernel.", forms: ["ret{.uni}"] },
    exit: { summary: "Ends the thread.", forms: ["exit"] },
    stacksave: { summary: "Reads the stack pointer.", since: STACK, forms: [`stacksave.${SIZE} d`] },
    stackrestore: {
      summary: "Sets the stack pointer back to a saved value.",
      since: STACK,
      forms: [`stackrestore.${SIZE} =a`],
    },
    alloca: {
      summary: "Takes local memory from the stack until the function returns.",
      since: STACK,
      forms: [`alloca.${SIZE} d, size{, #alignment:u32(1..8388608)}`],
    },
  },
};

export const MISCELLANEOUS: Family = {
  title: "Miscellaneous",
  instructions: {
    brkpt: { summary: "Stops in the debugger.", since: "sm_11", forms: ["brkpt"] },
    nanosleep: { summary: "Sleeps for about t nanoseconds.", since: "6.2 sm_70", forms: ["nanosleep.u32 t"] },
    pmevent: {
      summary: "Signals events to the performance monitor.",
      forms: [
        ["pmevent #event:u32(0..15)", "1.4"],
        ["pmevent.mask #events:u32(0..65535)", "3.0 sm_20"],
      ],
    },
    trap: { summary: "Aborts the launch with an error.", forms: ["trap"] },
    setmaxnreg: {
      summary: "Changes how many registers each thread of the warpgroup may use.",
      since: "8.0 sm_90a sm_100f sm_110f sm_120f",
      forms: ["setmaxnreg.inc|dec.sync.aligned.u32 #count(24..256 by 8)"],
    },
  },
};
