import type { MemoryAccess, SteppedLaunch, Turn } from "@ptxkit/backend";
import { type Selection, select, selectedLanes } from "./selection.ts";
import type { Watch } from "./types.ts";
import { maskWhere } from "./values.ts";

export interface Touch {
  readonly id: number;
  /** Which of the step's accesses, and its lanes that touched the watched bytes. */
  readonly access: number;
  readonly lanes: number;
}

function touchingLanes({ on, space, address, byteLength }: Watch, access: MemoryAccess): number {
  if (access.space !== space || (on !== "access" && access.kind !== on && access.kind !== "atomic")) return 0;
  const below = address - BigInt(access.size);
  const end = address + BigInt(byteLength);
  return access.lanes & maskWhere((lane) => access.addresses[lane] > below && access.addresses[lane] < end);
}

export class Watches {
  #armed: { readonly watch: Watch; readonly selection: Selection }[] = [];

  get all(): Watch[] {
    return this.#armed.map(({ watch }) => watch);
  }

  add(watch: Watch, launch: SteppedLaunch): Watch {
    this.#armed.push({ watch, selection: select(watch, launch) });
    return watch;
  }

  remove(id: number): void {
    this.#armed = this.#armed.filter(({ watch }) => watch.id !== id);
  }

  /** The first that the launch's last step has set off. */
  touchedBy(turn: Turn, launch: SteppedLaunch): Touch | undefined {
    if (this.#armed.length === 0) return undefined;
    for (const [index, access] of launch.accesses().entries()) {
      for (const { watch, selection } of this.#armed) {
        const lanes = selectedLanes(selection, turn, touchingLanes(watch, access)) >>> 0;
        if (lanes) return { id: watch.id, access: index, lanes };
      }
    }
    return undefined;
  }
}
