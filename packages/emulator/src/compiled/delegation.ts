// Has the interpreter run one operation, on planes of the compiled code.

import { Operation as Head, OPERAND_IN_POOL, Status, Worker } from "../abi/index.ts";
import type { SegmentBuilder } from "./builder.ts";
import { PLANE } from "./homes.ts";
import { ANNOUNCE_WARP, FUEL, inScratch, MASK, WORKER } from "./registers.ts";
import type { Step } from "./segments.ts";
import type { Plane } from "./values.ts";
import type { Code } from "./wasm/code.ts";
import { get, i32, when } from "./wasm/instructions.ts";

/** A copy of the step's own bytecode with other operands. It keeps the site, so a fault is reported as ever. */
function standInFor({ compilation }: SegmentBuilder, step: Step, planes: readonly Plane[]): Code {
  const { image } = compilation.program.bytecode;
  const contents = (): number[] => {
    const words = [...image.subarray(step.pc / 4, (step.pc + image[(step.pc + Head.byteLength) / 4]) / 4)];
    planes.forEach(({ area, offset }, index) => {
      words[Head.SIZE / 4 + index] = area === "scratch" ? offset | OPERAND_IN_POOL : offset;
    });
    return words;
  };
  return () => inScratch(compilation.scratch.place(planes, contents));
}

/** Calls the function of the step in hand, and gives its Status. */
export function callPrimitive(builder: SegmentBuilder, planes: readonly Plane[], lanes: Code): Code {
  const { step, compilation } = builder;
  return [ANNOUNCE_WARP, compilation.library.call(step.primitive.name, standInFor(builder, step, planes), lanes)];
}

function callOrFault(builder: SegmentBuilder, planes: readonly Plane[], lanes: Code): Code {
  const hasFaulted = i32.eq(callPrimitive(builder, planes, lanes), i32.const(Status.faulted));
  const checked = when(hasFaulted, builder.compilation.regions.leave(Status.faulted));
  return builder.step.guard ? when(lanes, checked) : checked;
}

/** Runs a step without side effects between two strips, and gives its results. */
export function delegateQuery(builder: SegmentBuilder): Plane[] {
  const { sources, destinations } = builder.step;
  const inputs = sources.map((word) => builder.toPlane(builder.read(word)));
  const lanes = builder.activeLanes();
  builder.flush();
  const results = destinations.map(() => builder.temporary());
  builder.emit(callOrFault(builder, [...results, ...inputs], lanes));
  return results;
}

/** The planes for the results of a segment's last step, which go straight to their homes. */
export function finalResults(builder: SegmentBuilder): Plane[] {
  const { step, segment, compilation } = builder;
  return step.destinations.map(({ id }) => {
    const home = compilation.widenHome(id, segment, PLANE);
    return home ? builder.homePlane(home) : builder.temporary();
  });
}

/** The planes of all the operands of a segment's last step. */
export function finalOperands(builder: SegmentBuilder): Plane[] {
  const inputs = builder.step.sources.map((word) => builder.toPlane(builder.read(word), true));
  return [...finalResults(builder), ...inputs];
}

/** The lanes that run a segment's last step, for its ending. */
export function finalLanes(builder: SegmentBuilder): Code {
  const { guard } = builder.step;
  return guard ? i32.and(get(MASK), builder.guardBits(guard).bits) : get(MASK);
}

export function delegateEffect(builder: SegmentBuilder): void {
  const call = callOrFault(builder, finalOperands(builder), finalLanes(builder));
  // The clock is read from the fuel.
  builder.ending.push(i32.store(WORKER, Worker.fuel, get(FUEL)), call);
}
