// nvcc -ptx -O3 -arch=sm_80. Each kernel has its defect unless `fixed` is set.
#include <cooperative_groups.h>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda_fp16.h>
#include <mma.h>
#define KERNEL(name) extern "C" __global__ void name(const int* in, int* out, int fixed)
#define T ((int)threadIdx.x)
#define B ((int)blockIdx.x)

template <int id, int threads> __device__ void barrierSync() {
  asm volatile("bar.sync %0, %1;" ::"n"(id), "n"(threads) : "memory");
}

// Thread 0 sets the flag too, so every store after its first agrees with memory.
KERNEL(flag_cleared_late) {
  __shared__ int found;
  if (T == 0) asm volatile("st.u32 [%0], 0;" ::"l"(&found) : "memory");
  if (fixed) __syncthreads();
  if (T % 32 == 0) asm volatile("st.u32 [%0], 1;" ::"l"(&found) : "memory");
  __syncthreads();
  out[T] = found;
}

// Three warps read. The writer, warp 3, meets all of them but the second.
KERNEL(middle_reader) {
  __shared__ int value;
  if (T == 0) value = in[0];
  __syncthreads();
  if (T < 96) out[T] = value;
  if (fixed) barrierSync<1, 128>();
  else if (T / 32 != 1) barrierSync<1, 96>();
  if (T == 96) value = 0;
}

// The producer has exited by the time that the consumers meet.
KERNEL(producer_left_out) {
  __shared__ int values[32];
  if (T < 32) {
    values[T] = in[T];
    if (fixed) asm volatile("bar.arrive 1, 96;" ::: "memory");
    return;
  }
  if (fixed) barrierSync<1, 96>();
  else barrierSync<1, 64>();
  out[T] = values[T % 32];
}

KERNEL(written_after_arrive) {
  __shared__ int values[32];
  if (T < 32) {
    if (fixed) values[T] = in[T];
    asm volatile("bar.arrive 1, 64;" ::: "memory");
    if (!fixed) values[T] = in[T];
  } else {
    barrierSync<1, 64>();
    out[T] = values[T - 32];
  }
}

KERNEL(half_mask) {
  __shared__ int values[32];
  values[T] = in[T];
  __syncwarp(fixed ? ~0u : T < 16 ? 0xffff : 0xffff0000);
  out[T] = values[31 - T];
}

KERNEL(shuffle_is_no_barrier) {
  __shared__ int values[32];
  values[T] = in[T];
  int index = __shfl_xor_sync(~0u, T, 1);
  if (fixed) __syncwarp();
  out[T] = values[index];
}

KERNEL(byte_in_word) {
  __shared__ alignas(4) unsigned char bytes[256];
  bytes[4 * T] = bytes[4 * T + 1] = bytes[4 * T + 2] = 1;
  bytes[4 * ((T + 32) % 64) + 3] = 2;
  if (fixed) __syncthreads();
  out[T] = ((volatile int*)bytes)[T];
}

KERNEL(overwritten_by_next_block) { out[32 * B + T] = (fixed ? in : out)[32 * B + T + 32] + 1; }

// Block 0 passes a value to block 2 by way of block 1, whose release has too narrow a scope.
KERNEL(relay_scope) {
  cuda::atomic_ref<int, cuda::thread_scope_device> turn(out[0]);
  if (T != 0) return;
  while (turn.load(cuda::memory_order_acquire) != B) {}
  if (B == 0) out[1] = in[0];
  if (B == 2) out[2] = out[1];
  if (B == 1 && !fixed) __threadfence_block(), turn.store(2, cuda::memory_order_relaxed);
  else turn.store(B + 1, cuda::memory_order_release);
}

KERNEL(written_after_fence) {
  __shared__ bool isLast;
  if (T == 0) {
    if (fixed) out[1 + B] = in[B];
    __threadfence();
    if (!fixed) out[1 + B] = in[B];
    isLast = atomicAdd(out, 1) == gridDim.x - 1;
    __threadfence();
  }
  __syncthreads();
  if (isLast && T < gridDim.x) out[128 + T] = out[1 + T];
}

KERNEL(two_locks) {
  int* lock = out + (fixed ? 0 : T % 2);
  while (atomicCAS(lock, 0, 1) != 0) {}
  __threadfence();
  out[2] += in[T];
  __threadfence();
  atomicExch(lock, 0);
}

KERNEL(grid_barrier) {
  out[32 * B + T] = in[32 * B + T];
  if (fixed) cooperative_groups::this_grid().sync();
  out[128 + 32 * B + T] = out[127 - 32 * B - T];
}

// A second round of writes starts before the first has been read.
KERNEL(one_phase_short) {
  __shared__ int values[64];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (T == 0) init(&barrier, 64);
  __syncthreads();
  for (int round = 0; round < 3; round++) {
    values[T] = in[T + round];
    barrier.arrive_and_wait();
    out[64 * round + T] = values[63 - T];
    if (fixed) barrier.arrive_and_wait();
  }
}

__device__ void copyAsync(int* to, const int* from) {
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"((unsigned)__cvta_generic_to_shared(to)), "l"(from) : "memory");
}

KERNEL(copy_not_committed) {
  __shared__ int values[32];
  copyAsync(values + T, in + T);
  if (fixed) asm volatile("cp.async.commit_group;" ::: "memory");
  asm volatile("cp.async.wait_group 0;" ::: "memory");
  out[T] = values[T];
}

// Both warps copy to the same places, which is harmless only if they copy the same values.
KERNEL(copied_twice) {
  __shared__ int values[32];
  copyAsync(values + T % 32, in + (fixed ? T % 32 : T));
  asm volatile("cp.async.wait_all;" ::: "memory");
  __syncthreads();
  out[T] = values[T % 32];
}

// Only 12 rows of A are filled, and the kernel keeps 13 rows of the product.
KERNEL(padded_rows) {
  using namespace nvcuda::wmma;
  __shared__ alignas(32) half a[256], b[256];
  __shared__ alignas(32) float d[256];
  for (int i = T; i < 256; i += 32) {
    if (i < 12 * 16) a[i] = in[i];
    b[i] = in[i] % 4;
  }
  __syncwarp();
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, row_major> right;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0);
  load_matrix_sync(left, a, 16);
  load_matrix_sync(right, b, 16);
  mma_sync(sum, left, right, sum);
  store_matrix_sync(d, sum, 16, mem_row_major);
  __syncwarp();
  for (int i = T; i < (13 - fixed) * 16; i += 32) out[i] = d[i];
}

KERNEL(ballot_mask) {
  unsigned members = __ballot_sync(~0u, T < 20 - !fixed);
  if (T < 20) out[T] = __any_sync(T == 19 && !fixed ? 0x80000000 : members, in[T] > 50);
}
