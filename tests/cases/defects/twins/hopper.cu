// nvcc -ptx -O3 -arch=sm_90. Each kernel has its defect unless `fixed` is set.
#include <cooperative_groups.h>
#include <cuda/ptx>
#define KERNEL(name) extern "C" __global__ void name(const int* in, int* out, int fixed)
#define T ((int)threadIdx.x)
namespace ptx = cuda::ptx;

KERNEL(cluster_exchange) {
  __shared__ int values[32];
  auto cluster = cooperative_groups::this_cluster();
  values[T] = in[32 * blockIdx.x + T];
  if (fixed) cluster.sync();
  else __syncthreads();
  out[32 * blockIdx.x + T] = cluster.map_shared_rank(values, cluster.block_rank() ^ 1)[T];
  cluster.sync();
}

// Each half has its own mbarrier, and the kernel reads both after waiting for the first.
KERNEL(bulk_wrong_barrier) {
  __shared__ alignas(16) int values[2][32];
  __shared__ uint64_t full[2];
  if (T < 2) ptx::mbarrier_init(full + T, 1);
  __syncthreads();
  if (T < 2) {
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, full + T, 128);
    ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, values[T], in + 32 * T, 128, full + T);
  }
  for (int half = 0; half <= fixed; half++) {
    while (!ptx::mbarrier_try_wait_parity(full + half, 0)) {}
  }
  out[T] = values[0][T % 32] + values[1][T % 32];
}

KERNEL(bulk_source_reused) {
  __shared__ alignas(16) int values[64];
  for (int round = 0; round < 2; round++) {
    values[T] = in[T] + round;
    ptx::fence_proxy_async();
    __syncthreads();
    if (T == 0) {
      ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, out + 64 * round, values, 256);
      ptx::cp_async_bulk_commit_group();
      if (fixed) ptx::cp_async_bulk_wait_group_read(ptx::n32_t<0>());
    }
    __syncthreads();
  }
}

KERNEL(owner_has_exited) {
  __shared__ int values[32];
  auto cluster = cooperative_groups::this_cluster();
  values[T] = in[T];
  cluster.sync();
  out[32 * blockIdx.x + T] = cluster.map_shared_rank(values, cluster.block_rank() ^ 1)[T];
  if (fixed) cluster.sync();
}

// Waiting with .read frees the source, but says nothing of the destination.
KERNEL(bulk_sum_read_early) {
  __shared__ alignas(16) int values[32];
  values[T] = in[T];
  ptx::fence_proxy_async();
  __syncthreads();
  if (T == 0) {
    ptx::cp_reduce_async_bulk(ptx::space_global, ptx::space_shared, ptx::op_add, out, values, 128);
    ptx::cp_async_bulk_commit_group();
    if (fixed) ptx::cp_async_bulk_wait_group(ptx::n32_t<0>());
    else ptx::cp_async_bulk_wait_group_read(ptx::n32_t<0>());
  }
  __syncthreads();
  out[32 + T] = out[T];
}
