// nvcc -ptx -O3 -arch=sm_86
#include <cuda/semaphore>
#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/sort.h>
#include <thrust/unique.h>
__device__ cuda::binary_semaphore<cuda::thread_scope_device> turn(1);
struct ByLowBits { __device__ bool operator()(int a, int b) const { return (a & 15) < (b & 15); } };
// Each thread sorts a row with memory from malloc, then adds to a total under a semaphore.
extern "C" __global__ void rows(int* data, int width, int* total) {
  int* row = data + (blockIdx.x * blockDim.x + threadIdx.x) * width;
  thrust::stable_sort(thrust::seq, row, row + width, ByLowBits());
  int below = thrust::lower_bound(thrust::seq, row, row + width, 8, ByLowBits()) - row;
  turn.acquire();
  *total += below;
  turn.release();
}
