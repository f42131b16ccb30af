// nvcc -ptx -O3 -arch=sm_80. Each kernel has its defect unless `fixed` is set.
#include <cub/warp/warp_reduce.cuh>
#include <cuda/barrier>
#define KERNEL(name) extern "C" __global__ void name(const int* in, int* out, int fixed)
#define T ((int)threadIdx.x)

// The lanes past the valid items hold nothing, but the predicates of their shuffles are defined.
KERNEL(valid_items) {
  using Reduce = cub::WarpReduce<float>;
  __shared__ Reduce::TempStorage storage;
  __shared__ float values[32];
  if (T < 20) values[T] = in[T];
  float sum = Reduce(storage).Sum(((volatile float*)values)[T], 21 - fixed);
  if (T == 0) out[0] = sum;
}

// The wait reads the clock to back off, so its state never repeats.
KERNEL(barrier_one_short) {
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (T == 0) init(&barrier, 33 - fixed);
  __syncthreads();
  barrier.arrive_and_wait();
  out[T] = in[T];
}
