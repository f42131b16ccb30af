// What the checks ask of the host: memory, the rarer kinds of ordering, and the wording of findings.

import { Access, Cell, Operation, Space, Use } from "../../generated/abi";

/** At least this many zeroed bytes, into `Checker.spareStart` and `spareEnd`. They last as long as the launch. */
export declare function takeSpareMemory(bytes: u32): void;

/** A page for marks, which lasts as long as the context. */
export declare function takeMarkPage(): u32;

export declare function runOutOfTime(): void;

/**
 * Writes into the plane `times` what `lane` of the running warp knows of the work of a warp's lanes, as `agent`.
 * Gives the lanes of the running warp that know the same.
 */
export declare function recall(lane: u32, agent: u32, warp: u32, times: usize): u32;

/** Whether `lane` comes after a strong read that saw the releases at a word. */
export declare function hasObserved(lane: u32, flat: u32): bool;

/** Lanes run an operation that may order accesses. `flat` is the word that it does so through, if any. */
export declare function synchronize(operation: Operation, lanes: u32, space: Space, flat: u32): void;

/** Lanes of the running warp learn all that any of them knows. */
export declare function joinLanes(lanes: u32): void;

/** The warps in the mask `waiting` pass a barrier. It is `whole` if the whole block takes part. */
export declare function passBarrier(id: u32, waiting: u32, whole: bool): void;

export declare function forgetBlock(): void;

export declare function reportRace(
  operation: Operation,
  lane: u32,
  space: Space,
  flat: u32,
  earlier: Cell,
  earlierLane: u32,
  earlierAccess: Access,
  access: Access,
): void;

export declare function reportEndedBlock(operation: Operation, lane: u32, flat: u32, access: Access): void;

/** False if the finding is switched off. */
export declare function reportUndefined(operation: Operation, lane: u32, use: Use, origin: u32, detail: u32): bool;

export declare function reportOverrun(
  operation: Operation,
  lane: u32,
  space: Space,
  flat: u32,
  size: u32,
  access: Access,
): void;

export declare function reportWrongMask(operation: Operation, lane: u32, members: u32): void;

export declare function reportSplitBarrier(operation: Operation, lanes: u32, other: Operation, otherLanes: u32): void;
