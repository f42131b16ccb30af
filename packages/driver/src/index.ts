export { type CudaBackendOptions, createCudaBackend } from "./backend.ts";
export { CudaDriver } from "./driver.ts";
