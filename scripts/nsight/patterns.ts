import { Random } from "../../tests/support/random-kernels/random.ts";
import type { AccessProbe, BranchProbe } from "./probes.ts";

type Pattern = (lane: number) => number;

const IDLE = -1;

const REGULAR: readonly Pattern[] = [
  ...[0, 1, 2, 3, 4, 8, 32, 33].map((stride) => (lane: number) => lane * stride),
  (lane) => lane + 1,
  (lane) => 31 - lane,
  (lane) => lane >> 1,
  (lane) => lane >> 2,
  (lane) => lane & 1,
  (lane) => lane & 3,
  (lane) => lane & 7,
  (lane) => lane & 15,
  (lane) => (lane & 1) + 2 * (lane >> 2),
  (lane) => (lane < 16 ? lane >> 1 : 8 + (lane & 1) + 2 * ((lane - 16) >> 2)),
  (lane) => (lane === 31 ? 0 : lane >> 1),
  (lane) => 32 * (lane >> 1),
  (lane) => 32 * (lane >> 4),
  (lane) => 32 * (lane >> 3),
  (lane) => (lane === 0 ? 0 : IDLE),
  (lane) => (lane < 8 ? lane : IDLE),
  (lane) => (lane < 16 ? lane : IDLE),
  (lane) => (lane < 8 ? 32 * lane : IDLE),
  (lane) => (lane & 1 ? IDLE : lane >> 1),
  (lane) => (lane & 7 ? IDLE : lane >> 3),
  (lane) => (lane < 4 || lane >= 28 ? lane & 7 : IDLE),
];

function lanes(pattern: Pattern): number[] {
  return Array.from({ length: 32 }, (_, lane) => pattern(lane));
}

function randomPatterns(random: Random): number[][] {
  const pairs = (): number[] => lanes(() => random.below(64));
  const [neighbours, secondNeighbours] = [pairs(), pairs()];
  return [
    ...[8, 64, 1024].map((range) => lanes(() => random.below(range))),
    ...[2, 4].map((share) => lanes(() => (random.below(share) ? IDLE : random.below(128)))),
    lanes((lane) => neighbours[lane & ~1]),
    lanes((lane) => secondNeighbours[lane & ~2]),
  ];
}

export function accessProbes(seed: number): AccessProbe[] {
  const random = new Random(seed);
  const kinds = [
    ...[1, 4, 8, 16].flatMap((size) => [{ opcode: "ld", size } as const, { opcode: "st", size } as const]),
    { opcode: "atom", size: 4 } as const,
  ];
  return (["shared", "global"] as const).flatMap((space) =>
    kinds.flatMap((kind) => {
      const regular = REGULAR.filter((_, index) => space === "shared" || index % 3 === 1).map(lanes);
      return [...regular, ...randomPatterns(random)].map((elements) => ({ space, ...kind, elements }));
    }),
  );
}

export function branchProbes(seed: number): BranchProbe[] {
  const random = new Random(seed);
  const patterns: Pattern[] = [() => 5, (lane) => 1 + (lane >> 4), (lane) => 1 + lane, () => 1 + random.below(20)];
  return patterns.map((pattern) => ({ rounds: lanes(pattern) }));
}
