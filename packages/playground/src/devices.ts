/** The models that students are offered first, each with a GPU that had it. */
export const LANDMARKS: ReadonlyMap<string, { readonly year: number; readonly gpu: string }> = new Map([
  ["sm_10", { year: 2007, gpu: "Tesla C870" }],
  ["sm_13", { year: 2008, gpu: "GeForce GTX 280" }],
  ["sm_20", { year: 2010, gpu: "GeForce GTX 480" }],
  ["sm_35", { year: 2012, gpu: "Tesla K20" }],
  ["sm_70", { year: 2017, gpu: "V100" }],
  ["sm_80", { year: 2020, gpu: "A100" }],
  ["sm_90", { year: 2022, gpu: "H100" }],
  ["sm_120", { year: 2025, gpu: "GeForce RTX 5090" }],
]);

/** One model for each coalescing rule. Every access is counted under all of them. */
export const GENERATIONS: readonly string[] = ["sm_10", "sm_13", "sm_20", "sm_90"];
