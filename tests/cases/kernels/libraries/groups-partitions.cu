// nvcc -ptx -O3 -arch=sm_80
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;
// Tiles of more than a warp talk through the shared memory that the system reserves.
extern "C" __global__ void partitions(const int* in, int4* out) {
  __shared__ alignas(16) int staged[256];
  auto block = cg::this_thread_block();
  cg::memcpy_async(block, staged, in + 256 * blockIdx.x, sizeof staged);
  cg::wait(block);
  int value = staged[255 - threadIdx.x];
  auto warp = cg::tiled_partition<32>(block);
  auto alike = cg::labeled_partition(warp, value & 3);
  auto odd = cg::binary_partition(warp, value & 4);
  auto wide = cg::tiled_partition<128>(block);
  out[256 * blockIdx.x + threadIdx.x] = {cg::reduce(alike, value, cg::greater<int>()), cg::exclusive_scan(odd, value),
                                         cg::reduce(wide, value, cg::plus<int>()), cg::inclusive_scan(wide, value)};
}
