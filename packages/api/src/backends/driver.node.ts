export { CudaDriver, createCudaBackend } from "@ptxkit/driver";
