// A mask has bit n set for lane n of a warp.

export function lowestLane(mask: number): number {
  return 31 - Math.clz32(mask & -mask);
}

export function lanesOf(mask: number): number[] {
  const lanes: number[] = [];
  for (let rest = mask | 0; rest !== 0; rest &= rest - 1) lanes.push(lowestLane(rest));
  return lanes;
}
