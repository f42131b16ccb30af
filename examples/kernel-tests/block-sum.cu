constexpr int BLOCK = 128;

// sums[b] is the sum of block b's share of values[0..n).
extern "C" __global__ void block_sum(const int *values, int n, int *sums) {
  __shared__ int partial[BLOCK];
  int i = blockIdx.x * BLOCK + threadIdx.x;
  partial[threadIdx.x] = i < n ? values[i] : 0;
  __syncthreads();
#pragma unroll 1
  for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
    if (threadIdx.x < stride) partial[threadIdx.x] += partial[threadIdx.x + stride];
    __syncthreads();
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}
