// nvcc -ptx -O3 -arch=sm_90
#include <cooperative_groups.h>
// The bins are spread over the shared memory of a cluster's blocks, whose size the launch sets.
extern "C" __global__ void histogram(const unsigned short* in, int n, int* bins) {
  extern __shared__ int mine[];
  auto cluster = cooperative_groups::this_cluster();
  int perBlock = 256 / cluster.num_blocks();
  for (int i = threadIdx.x; i < perBlock; i += blockDim.x) mine[i] = 0;
  cluster.sync();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    int bin = in[i] % 256;
    atomicAdd(cluster.map_shared_rank(mine, bin / perBlock) + bin % perBlock, 1);
  }
  cluster.sync();
  for (int i = threadIdx.x; i < perBlock; i += blockDim.x) atomicAdd(&bins[cluster.block_rank() * perBlock + i], mine[i]);
}
