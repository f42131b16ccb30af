import {
  bankOf,
  bytesUsed,
  coalesce,
  deviceModel,
  lowestLane,
  type MemoryAccess,
  schedulePasses,
} from "@ptxkit/backend";
import type { AccessCost, BankPass, Transaction } from "./types.ts";

/** The transactions or the passes over the banks that a device model needs for an access, by the profiler's rules. */
export function costOfAccess(access: MemoryAccess, arch: string): AccessCost {
  const model = deviceModel(arch);
  const { space, lanes } = access;
  const addresses = Uint32Array.from(access.addresses, (address) => Number(BigInt.asUintN(32, address)));
  const narrowed = { ...access, addresses };
  const transactions: Transaction[] = [];
  const passes: BankPass[] = [];
  if (space === "global") {
    coalesce(model, narrowed, (low, byteLength, served) => {
      const high = access.addresses[lowestLane(served || lanes)] >> 32n;
      const address = (high << 32n) | BigInt(low);
      transactions.push({
        address,
        byteLength,
        lanes: served,
        bytesUsed: bytesUsed(narrowed, low, byteLength, served),
      });
    });
  } else if (space === "shared") {
    schedulePasses(model, narrowed, (served, isReplay) => passes.push({ lanes: served, isReplay }));
  }
  const bankOfLane = (address: number, lane: number): number => ((lanes >>> lane) & 1 ? bankOf(model, address) : -1);
  const banks = space === "shared" ? Array.from(addresses, bankOfLane) : [];
  return { arch: model.arch, transactions, passes, bankCount: model.sharedBanks, banks };
}
