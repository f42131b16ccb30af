// Where in the grid and in the text something happened, as data and in words.

import { coordinatesOf, formatDim3 } from "@ptxkit/backend";
import { type Diagnostic, type Dim3, formatSource, type Position, type SourcePosition } from "@ptxkit/parser";
import { Block, Launch, Operation, WARP_SIZE, Warp } from "../abi/index.ts";
import type { Site } from "../program/encode.ts";
import { getDim3, type LaunchState } from "../runtime/launch-state.ts";

export interface Place extends Position {
  readonly file: string;
  readonly source?: SourcePosition;
  readonly block: Dim3;
  readonly thread: Dim3;
}

export function siteOfOperation({ heap, program }: LaunchState, operation: number): Site {
  return program.bytecode.sites[heap.get(operation, Operation.site)];
}

export function siteAt(state: LaunchState, pc: number): Site {
  return siteOfOperation(state, state.heap.get(state.launch, Launch.code) + pc);
}

/** A lane of the warp and block whose records are at these addresses. */
export function placeOf(
  state: LaunchState,
  { owner, instruction }: Site,
  block: number,
  warp: number,
  lane: number,
): Place {
  const { heap, request, program } = state;
  const { line, column } = (instruction ?? owner.source).position;
  return {
    file: program.kernel.module.file,
    line,
    column,
    ...(instruction?.source && { source: instruction.source }),
    block: getDim3(heap, block, Block.indexX),
    thread: coordinatesOf(heap.get(warp, Warp.index) * WARP_SIZE + lane, request.block),
  };
}

/** Such as "line 40 (saxpy.cu:7)". */
export function describeLine({ line, source }: Pick<Place, "line" | "source">): string {
  return source ? `line ${line} (${formatSource(source)})` : `line ${line}`;
}

export function describeThread({ block, thread }: Place): string {
  return `block ${formatDim3(block)}, thread ${formatDim3(thread)}`;
}

export function diagnosticAt(place: Place, kind: string, message: string): Diagnostic {
  return { severity: "error", kind, message, ...place };
}

/** The first line of an exception's message. */
export function headline({ program }: LaunchState, place: Place, message: string): string {
  const where = `${describeThread(place)}, ${place.file} ${describeLine(place)}`;
  return `kernel ${program.kernel.entry.name}, ${where}: ${message}`;
}
