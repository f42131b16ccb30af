import { type CudaErrorCode, CudaException } from "@ptxkit/backend";
import { Access, BARRIER_COUNT, FaultKind, Launch, Worker } from "../abi/index.ts";
import type { Word } from "../ir/ir.ts";
import { operationsOf } from "../program/program.ts";
import type { LaunchState } from "../runtime/launch-state.ts";
import { describeAddress } from "./addresses.ts";
import { diagnosticAt, headline, type Place, placeOf, siteOfOperation } from "./places.ts";

export interface Fault {
  readonly code: CudaErrorCode;
  /** The diagnostic's kind. */
  readonly kind: string;
  readonly message: string;
}

export const ACCESS_NAMES = { [Access.read]: "read", [Access.write]: "write", [Access.atomic]: "atomic update" };

function describeAccess(state: LaunchState): string {
  const { heap, worker } = state;
  const access = ACCESS_NAMES[heap.get(worker, Worker.faultAccess) as Access];
  const size = heap.get(worker, Worker.faultSize);
  const address = describeAddress(
    state,
    heap.get(worker, Worker.faultSpace),
    heap.getWide(worker, Worker.faultAddress),
  );
  return `${access} of ${size} ${size === 1 ? "byte" : "bytes"} at ${address}`;
}

function trapHint({ program, request }: LaunchState): string {
  const isWorkspace = (word: Word): boolean => word.kind === "launch" && word.byteOffset === Launch.workspaceLow;
  const syncsGrid = program.functions.flatMap(operationsOf).some(({ sources }) => sources.some(isWorkspace));
  return syncsGrid && !request.cooperative ? "; a grid-wide sync does so unless the launch has cooperative: true" : "";
}

export function timeoutFault(what: string): Fault {
  const advice = "if this is no endless loop, raise the limit with the maxSteps option (--max-steps)";
  return { code: "CUDA_ERROR_LAUNCH_TIMEOUT", kind: "timeout", message: `${what}; ${advice}` };
}

function explain(state: LaunchState, kind: FaultKind): Fault {
  const memory = (code: CudaErrorCode, message: string): Fault => ({ code, kind: "memory", message });
  switch (kind) {
    case FaultKind.outOfBounds:
      return memory("CUDA_ERROR_ILLEGAL_ADDRESS", `out-of-bounds ${describeAccess(state)}`);
    case FaultKind.misaligned:
      return memory("CUDA_ERROR_MISALIGNED_ADDRESS", `misaligned ${describeAccess(state)}`);
    case FaultKind.readOnly:
      return memory("CUDA_ERROR_ILLEGAL_ADDRESS", `${describeAccess(state)} and is read-only`);
    case FaultKind.stackOverflow:
      return memory(
        "CUDA_ERROR_ILLEGAL_ADDRESS",
        "stack overflow: calls nest too deeply, or take too much local memory",
      );
    case FaultKind.badCallTarget:
      return memory("CUDA_ERROR_INVALID_PC", "call through a pointer that names no function");
    case FaultKind.badPrototype:
      return memory(
        "CUDA_ERROR_INVALID_PC",
        "call through a pointer to a function that takes more, or returns less, than the call's prototype says",
      );
    case FaultKind.overBudget:
      return timeoutFault(
        "the block has copied or filled more memory, or called the run-time more, than its steps allow",
      );
    case FaultKind.badBranchIndex:
      return memory("CUDA_ERROR_INVALID_PC", "the index of brx.idx is beyond its list of targets");
    case FaultKind.badImage:
      return memory(
        "CUDA_ERROR_ILLEGAL_ADDRESS",
        "no texture or surface of the right kind is bound to this reference or handle",
      );
    case FaultKind.outsideSurface:
      return memory("CUDA_ERROR_ILLEGAL_ADDRESS", "access outside a surface, with .trap; x counts bytes, not texels");
    case FaultKind.misalignedInSurface:
      return memory("CUDA_ERROR_MISALIGNED_ADDRESS", "misaligned access to a surface; x counts bytes, not texels");
    case FaultKind.badBarrier:
      return {
        code: "CUDA_ERROR_ILLEGAL_INSTRUCTION",
        kind: "sync",
        message: `a warp must name one barrier below ${BARRIER_COUNT}, with a thread count that is a multiple of 32`,
      };
    default:
      return { code: "CUDA_ERROR_LAUNCH_FAILED", kind: "trap", message: `the kernel executed trap${trapHint(state)}` };
  }
}

/** A lane of the running warp, at the operation with this address. */
export function runningPlace(state: LaunchState, operation: number, lane: number): Place {
  const { heap, worker } = state;
  const site = siteOfOperation(state, operation);
  return placeOf(state, site, heap.get(worker, Worker.block), heap.get(worker, Worker.warp), lane);
}

export function errorAt(state: LaunchState, place: Place, { code, kind, message }: Fault): CudaException {
  return new CudaException(code, headline(state, place, message), {
    diagnostics: [diagnosticAt(place, kind, message)],
  });
}

/** The fault that the interpreter has recorded. */
export function faultError(state: LaunchState): CudaException {
  const { heap, worker } = state;
  const place = runningPlace(state, heap.get(worker, Worker.faultOperation), heap.get(worker, Worker.faultLane));
  return errorAt(state, place, explain(state, heap.get(worker, Worker.faultKind)));
}
