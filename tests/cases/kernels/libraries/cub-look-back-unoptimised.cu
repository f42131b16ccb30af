// nvcc -ptx -Ofc=max -arch=sm_75
#include <cub/block/block_scan.cuh>
#include <cuda/atomic>
// A single-pass scan: each block publishes its total, and adds up those before it.
extern "C" __global__ void scan(unsigned* data, unsigned long long* status, unsigned* ticket) {
  using Scan = cub::BlockScan<unsigned, 64, cub::BLOCK_SCAN_WARP_SCANS>;
  using Word = cuda::atomic_ref<unsigned long long, cuda::thread_scope_device>;
  __shared__ Scan::TempStorage temp;
  __shared__ unsigned tile, before;
  if (threadIdx.x == 0) tile = atomicAdd(ticket, 1);
  __syncthreads();
  unsigned value = data[tile * 64 + threadIdx.x], total;
  Scan(temp).InclusiveSum(value, value, total);
  if (threadIdx.x == 0) {
    unsigned long long previous = 1ull << 32;
    if (tile > 0) while ((previous = Word(status[tile - 1]).load(cuda::memory_order_acquire)) == 0) {}
    before = previous;
    Word(status[tile]).store(1ull << 32 | (before + total), cuda::memory_order_release);
  }
  __syncthreads();
  data[tile * 64 + threadIdx.x] = before + value;
}
