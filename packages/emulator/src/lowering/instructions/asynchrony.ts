// PTX ISA, "Asynchronous copy" and "mbarrier", and the instructions of clusters.

import { type Operand, PTX_TYPES } from "@ptxkit/parser";
import {
  AsyncGroup,
  Block,
  CLUSTER_RANK_SHIFT,
  MBARRIER_COUNT_BITS,
  MbarrierAction,
  Ordering,
  Reduction,
  Scope,
  Space,
} from "../../abi/index.ts";
import { constant, constantOf, type Value, ZERO } from "../../ir/ir.ts";
import { clusters, copies, mbarriers } from "../../primitives/asynchrony.ts";
import { bits } from "../../primitives/bits.ts";
import { integer } from "../../primitives/integer.ts";
import { special } from "../../primitives/special.ts";
import { accessImmediates, type Consistency, consistencyOf } from "../accesses.ts";
import { type Address, addConstant, addressOf, addressValue, SPACES } from "../addresses.ts";
import type { Lowerer, Lowering, Lowerings } from "../lowerer.ts";
import { elementsOf } from "../packing.ts";
import { atomics, reductionOf } from "./atomics.ts";
import { loadsAndStores } from "./loads-and-stores.ts";

const MBARRIER_SIZE = 8;
const ONE: Value = [constant(1)];
const NONE: Value = [ZERO];
const ALL_PENDING_WORK = -1;
const RELAXED: Consistency = { ordering: Ordering.relaxed, scope: Scope.block };
const RELEASE: Consistency = { ordering: Ordering.release, scope: Scope.block };
const ACQUIRE: Consistency = { ordering: Ordering.acquire, scope: Scope.block };

function updateMbarrier(
  lower: Lowerer,
  address: Address,
  action: MbarrierAction,
  { count = NONE, bytes = NONE, consistency = RELAXED },
): Value {
  return lower.perform(mbarriers.updateMbarrier, {
    results: 2,
    sources: [...address.words, ...count, ...bytes],
    immediates: [...accessImmediates(address, MBARRIER_SIZE, consistency), action],
  });
}

function arrival(action: MbarrierAction): Lowering {
  return (lower) => {
    const [d, a, b] = lower.operands;
    const amount = b && lower.read(b);
    const amounts = lower.has("expect_tx") ? { count: ONE, bytes: amount } : { count: amount ?? ONE };
    const consistency = consistencyOf(lower, RELEASE);
    lower.write(d, updateMbarrier(lower, addressOf(lower, a), action, { ...amounts, consistency }));
  };
}

function transact(lower: Lowerer, mbarrier: Operand, bytes: Value, consistency: Consistency): void {
  updateMbarrier(lower, addressOf(lower, mbarrier), MbarrierAction.transact, { bytes, consistency });
}

const testWait: Lowering = (lower) => {
  const [d, a, b] = lower.operands;
  const address = addressOf(lower, a);
  // A state's top bit is the parity of its phase.
  const parity = lower.has("parity") ? lower.read(b) : lower.emit(bits.shiftRightByU32, lower.read(b).slice(1), 31);
  const immediates = accessImmediates(address, MBARRIER_SIZE, consistencyOf(lower, ACQUIRE));
  lower.write(
    d,
    lower.perform(mbarriers.testMbarrier, { results: 1, sources: [...address.words, ...parity], immediates }),
  );
};

const copyAsync: Lowering = (lower) => {
  const [to, from, sizeOperand, ...rest] = lower.operands;
  const size = lower.read(sizeOperand);
  const limit = rest.find((operand) => "type" in operand && PTX_TYPES[operand.type].bits <= 32);
  let length = limit ? lower.read(limit) : size;
  if (limit && "type" in limit && limit.type === "pred") length = lower.choose(length, NONE, size);

  const target = addressOf(lower, to, Space.shared);
  const origin = addressOf(lower, from, Space.global);
  lower.perform(copies.copyAsync, {
    sources: [target.words[0], ...origin.words, ...length],
    immediates: [target.offset, origin.offset, constantOf(size) ?? lower.unsupported()],
  });
};

function copyBulk(lower: Lowerer, reduction: Reduction, elementSize: number): void {
  if (lower.has("cp_mask")) lower.unsupported();
  const [to, from, size, mbarrier, blocks] = lower.operands;
  const [toSpace, fromSpace] = lower.instruction.modifiers
    .filter((modifier) => Object.hasOwn(SPACES, modifier))
    .map((modifier) => SPACES[modifier as keyof typeof SPACES]);

  const signals = !lower.has("bulk_group");
  const multicast = lower.has("multicast::cluster");
  lower.perform(copies.copyBulk, {
    sources: [
      ...addressValue(lower, to, toSpace),
      ...addressValue(lower, from, fromSpace),
      ...lower.read(size),
      signals ? addressValue(lower, mbarrier, Space.shared)[0] : ZERO,
      ...(multicast ? lower.read(blocks) : NONE),
    ],
    immediates: [toSpace, fromSpace, reduction, elementSize, Number(signals), Number(multicast)],
  });
}

export function commitGroup(group: AsyncGroup): Lowering {
  return (lower) => void lower.perform(copies.commitGroup, { immediates: [group] });
}

export function waitGroup(group: AsyncGroup): Lowering {
  return (lower) => {
    const [count] = lower.operands;
    const pending = count?.kind === "immediate" ? Number(count.bits) : ALL_PENDING_WORK;
    lower.perform(copies.waitGroup, { immediates: [group, pending] });
  };
}

/** `st.async` and `red.async` are the plain instruction, and then tell an mbarrier how many bytes they wrote. */
function signalling(write: Lowering): Lowering {
  return (lower) => {
    write(lower);
    const [, b, mbarrier] = lower.operands;
    if (mbarrier?.kind !== "address") return;
    const size = (PTX_TYPES[lower.type].bits / 8) * elementsOf(b).length;
    transact(lower, mbarrier, [constant(-size)], { ordering: Ordering.release, scope: Scope.cluster });
  };
}

const clusterBarrier: Lowering = (lower) => {
  if (lower.has("wait")) lower.perform(clusters.waitForCluster);
  else lower.perform(clusters.arriveAtCluster, { immediates: [consistencyOf(lower, RELEASE).ordering] });
};

const mapa: Lowering = (lower) => {
  const [d, a, b] = lower.operands;
  const [low, ...high] = lower.read(a);
  const block = lower.emit(bits.shiftLeftBy32, addConstant(lower, lower.read(b), 1), CLUSTER_RANK_SHIFT);
  const offset = lower.emit(bits.and32, [low], 2 ** CLUSTER_RANK_SHIFT - 1);
  lower.write(d, [...lower.emit(bits.or32, offset, block), ...high]);
};

/** The rank of the block whose shared memory an address names. */
export function rankOf(lower: Lowerer, [low]: Value): Value {
  const named = lower.emit(bits.shiftRightByU32, [low], CLUSTER_RANK_SHIFT);
  return lower.choose(lower.emit(integer.equal32, named, 0), ownRank(lower), addConstant(lower, named, -1));
}

export function ownRank(lower: Lowerer): Value {
  return lower.perform(special.blockField, { results: 1, immediates: [Block.clusterRank] });
}

export const asynchrony: Lowerings = {
  "cp.async": copyAsync,
  "cp.async.commit_group": commitGroup(AsyncGroup.copy),
  "cp.async.wait_group": waitGroup(AsyncGroup.copy),
  "cp.async.wait_all": waitGroup(AsyncGroup.copy),
  "cp.async.mbarrier.arrive": (lower) => {
    // Without .noinc the arrival is one that the mbarrier did not expect, and it first raises the count to match.
    const count = lower.has("noinc") ? ONE : NONE;
    const address = addressOf(lower, lower.operands[0]);
    updateMbarrier(lower, address, MbarrierAction.arriveAfterCopies, { count, consistency: RELEASE });
  },
  "cp.async.bulk": (lower) => copyBulk(lower, Reduction.exchange, 1),
  "cp.reduce.async.bulk": (lower) => copyBulk(lower, reductionOf(lower), PTX_TYPES[lower.type].bits / 8),
  "cp.async.bulk.prefetch": loadsAndStores.prefetch,
  "cp.async.bulk.commit_group": commitGroup(AsyncGroup.bulk),
  "cp.async.bulk.wait_group": waitGroup(AsyncGroup.bulk),
  "st.async": signalling(loadsAndStores.st),
  "red.async": signalling(atomics.red),

  "mbarrier.init": (lower) => {
    const [a, count] = lower.operands;
    updateMbarrier(lower, addressOf(lower, a), MbarrierAction.initialize, { count: lower.read(count) });
  },
  "mbarrier.inval": (lower) => {
    updateMbarrier(lower, addressOf(lower, lower.operands[0]), MbarrierAction.invalidate, {});
  },
  "mbarrier.expect_tx": (lower) => {
    const [a, bytes] = lower.operands;
    transact(lower, a, lower.read(bytes), consistencyOf(lower, RELAXED));
  },
  "mbarrier.complete_tx": (lower) => {
    const [a, bytes] = lower.operands;
    transact(lower, a, lower.emit(integer.subtract32, 0, lower.read(bytes)), consistencyOf(lower, RELAXED));
  },
  "mbarrier.arrive": arrival(MbarrierAction.arrive),
  "mbarrier.arrive_drop": arrival(MbarrierAction.arriveAndDrop),
  "mbarrier.test_wait": testWait,
  "mbarrier.try_wait": testWait,
  "mbarrier.pending_count": (lower) => {
    const [d, state] = lower.operands;
    lower.write(d, lower.emit(bits.and32, [lower.read(state)[0]], 2 ** MBARRIER_COUNT_BITS - 1));
  },

  "barrier.cluster": clusterBarrier,
  mapa,
  getctarank: (lower) => lower.write(lower.operands[0], rankOf(lower, lower.read(lower.operands[1]))),
};
