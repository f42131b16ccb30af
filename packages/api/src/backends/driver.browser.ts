// What `#driver` is outside Node, so that a bundle for a browser never sees the binding.

import { CudaException } from "@ptxkit/backend";

function refuse(): never {
  throw new CudaException("CUDA_ERROR_NO_DRIVER", 'the cuda backend needs Node; use backend: "emulator" here');
}

export const createCudaBackend = refuse;

export const CudaDriver = {
  ensure: refuse,
  isAvailable: false,
  get version(): string {
    return refuse();
  },
  get devices(): never[] {
    return refuse();
  },
};
