// nvcc -ptx -O3 -arch=sm_90
#include <cub/block/block_discontinuity.cuh>
#include <cub/warp/warp_merge_sort.cuh>
#include <cub/warp/warp_reduce.cuh>
struct Less { __device__ bool operator()(int a, int b) const { return a < b; } };
struct Differ { __device__ bool operator()(int a, int b) const { return a != b; } };
// Sorts runs of 32 in groups of 8 lanes, flags where the value changes, and sums each segment of lanes.
extern "C" __global__ void mergeAndCount(int* data, int* sums) {
  using Sort = cub::WarpMergeSort<int, 4, 8>;
  using Heads = cub::BlockDiscontinuity<int, 96>;
  using Reduce = cub::WarpReduce<int>;
  __shared__ Sort::TempStorage sort[12];
  __shared__ Heads::TempStorage heads;
  __shared__ Reduce::TempStorage reduce[3];
  int items[4], flags[4];
  for (int i = 0; i < 4; i++) items[i] = data[4 * threadIdx.x + i];
  Sort(sort[threadIdx.x / 8]).Sort(items, Less());
  Heads(heads).FlagHeads(flags, items, Differ());
  int sum = Reduce(reduce[threadIdx.x / 32]).HeadSegmentedSum(items[3], flags[0]);
  for (int i = 0; i < 4; i++) data[4 * threadIdx.x + i] = items[i];
  if (flags[0]) sums[threadIdx.x] = sum;
}
