// The case files in which the emulator may still refuse a case as not supported, and what those cases need.
// The list can only shrink: a file in it fails the run once all its cases pass.

export const PENDING = new Map([
  ["execution/images.json", "textures and surfaces"],
  ["execution/modern-images.json", "textures and surfaces"],
  ["execution/modern-matrix.json", "matrix instructions"],
  ["kernels/nvcc.json", "matrix instructions or textures"],
  ["kernels/triton-hopper.json", "matrix instructions"],
  ["kernels/triton.json", "matrix instructions"],
]);
