// nvcc -ptx -O3 -arch=sm_90
#include <cooperative_groups.h>
#include <cuda/barrier>
#include <cuda/pipeline>
#pragma nv_diag_suppress static_var_with_dynamic_init
extern "C" __global__ void stages(const int* in, int* out, int tiles) {
  __shared__ alignas(16) int tile[3][64];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  __shared__ cuda::barrier<cuda::thread_scope_block> arrived;
  auto block = cooperative_groups::this_thread_block();
  if (threadIdx.x == 0) init(&arrived, 64);
  auto pipe = cuda::make_pipeline(block, &state);
  int sum = 0;
  for (int used = 0, fetched = 0; used < tiles; used++) {
    for (; fetched < tiles && fetched < used + 2; fetched++) {
      pipe.producer_acquire();
      cuda::memcpy_async(block, tile[fetched % 2], in + 64 * fetched, sizeof tile[0], pipe);
      pipe.producer_commit();
    }
    pipe.consumer_wait();
    sum = 3 * sum + tile[used % 2][63 - threadIdx.x];
    pipe.consumer_release();
  }
  cuda::memcpy_async(block, tile[2], in, cuda::aligned_size_t<16>(sizeof tile[2]), arrived);
  arrived.arrive_and_wait();
  out[threadIdx.x] = sum ^ tile[2][threadIdx.x ^ 33];
}
