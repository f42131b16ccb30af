import { ALL_LANES, MatrixScratch, Operation, PLANE_BYTES } from "../../generated/abi";
import { source } from "../operands";
import { CHUNK_BYTES, planeOf } from "../planes";
import { worker } from "../worker";

export function scratch(): MatrixScratch {
  return MatrixScratch.at(worker.matrix);
}

function withoutAbsentLanes(plane: usize, mask: u32): usize {
  const lanes = planeOf(mask);
  const cleared = scratch().cleared;
  for (let at: u32 = 0; at < PLANE_BYTES; at += CHUNK_BYTES) {
    v128.store(cleared + at, v128.and(v128.load(plane + at), v128.load(lanes + at)));
  }
  return cleared;
}

/**
 * A source whose every lane is read. It holds until the next call. What an absent lane gives is undefined; zero keeps
 * it from depending on how registers were allocated.
 */
export function tileAt(operation: Operation, index: u32, mask: u32): usize {
  const plane = inline.always(source(operation, index));
  return mask === ALL_LANES ? plane : withoutAbsentLanes(plane, mask);
}
