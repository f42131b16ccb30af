// nvcc -ptx -O3 -arch=sm_80. Each kernel has its defect unless `fixed` is set.
#define KERNEL(name) extern "C" __global__ void name(const int* in, int* out, int fixed)
#define T ((int)threadIdx.x)
#define B ((int)blockIdx.x)

KERNEL(broadcast_from_leader) {
  __shared__ int tickets[32];
  if (T == 0) tickets[0] = atomicAdd(out, 32);
  out[1 + T] = __shfl_sync(~0u, ((volatile int*)tickets)[T], !fixed);
}

// Every thread fences, and after a barrier one takes the ticket for all.
KERNEL(fence_then_barrier) {
  __shared__ bool isLast;
  out[1 + 64 * B + T] = in[T];
  __threadfence();
  if (fixed) __syncthreads();
  if (T == 0) isLast = atomicAdd(out, 1) == gridDim.x - 1;
  __syncthreads();
  if (!isLast) return;
  __threadfence();
  out[192 + T] = out[64 - T];
}

// Only the block that has seen every ticket may clear the counter with a plain store.
KERNEL(counter_reset) {
  if (T != 0) return;
  __threadfence();
  if (atomicAdd(out, 1) == gridDim.x - 2 + fixed) out[0] = gridDim.x - 1;
}

// The low bits of a sum, a difference and a product do not depend on the high bits.
KERNEL(carried_bits) {
  __shared__ alignas(4) unsigned char bytes[128];
  bytes[4 * T] = in[T];
  __syncwarp();
  unsigned word = ((volatile unsigned*)bytes)[31 - T];
  unsigned mixed = in[0] - (word + T) * 3;
  out[T] = mixed & (fixed ? 0xff : 0x1ff);
}

// Adding to a field leaves it defined, unless a carry may reach it from the undefined bits below.
KERNEL(field_incremented) {
  __shared__ alignas(4) unsigned char bytes[128];
  bytes[4 * T + 1] = in[T];
  __syncwarp();
  unsigned word = ((volatile unsigned*)bytes)[31 - T];
  out[T] = (word + 0x301 - fixed) & 0xff00;
}

KERNEL(compared_in_part) {
  __shared__ alignas(4) unsigned char bytes[128];
  bytes[4 * T] = 7;
  __syncwarp();
  if (((volatile unsigned*)bytes)[31 - T] != 7 + fixed) out[T] = 1;
}
