// nvcc -ptx -O3 -arch=sm_80
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_store.cuh>
extern "C" __global__ void sortPairs(double* keys, short* values) {
  using Load = cub::BlockLoad<double, 64, 3, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Sort = cub::BlockRadixSort<double, 64, 3, short, 5>;
  __shared__ union { Load::TempStorage load; Sort::TempStorage sort; } temp;
  double k[3];
  short v[3];
  int base = blockIdx.x * 192;
  Load(temp.load).Load(keys + base, k);
  for (int i = 0; i < 3; i++) v[i] = threadIdx.x * 3 + i;
  __syncthreads();
  Sort(temp.sort).SortDescendingBlockedToStriped(k, v);
  cub::StoreDirectStriped<64>(threadIdx.x, keys + base, k);
  cub::StoreDirectStriped<64>(threadIdx.x, values + base, v);
}
