// nvcc -ptx -O3 -arch=sm_80. Each kernel has its defect unless `fixed` is set.
#define KERNEL(name) extern "C" __global__ void name(const int* in, int* out, int fixed)
#define T ((int)threadIdx.x)

__device__ int firstGlobal[32], secondGlobal[32];
__constant__ int firstConstant[32], secondConstant[32];

// Thread 31 goes one element past the first of two arrays.
KERNEL(global_neighbour) {
  secondGlobal[T] = 1;
  out[T] = firstGlobal[T + !fixed];
}

KERNEL(constant_neighbour) { out[T] = firstConstant[T + !fixed] + secondConstant[T]; }

KERNEL(shared_neighbour) {
  __shared__ int first[32], second[32];
  first[T] = second[T] = in[T];
  __syncthreads();
  out[T] = first[T + !fixed] + second[31 - T];
}

KERNEL(dynamic_before_start) {
  __shared__ int header[32];
  extern __shared__ int body[];
  header[T] = body[T] = in[T];
  __syncthreads();
  out[T] = body[T - !fixed] + header[31 - T];
}

__device__ __noinline__ int pick(const int* callers, int index) {
  int own[8];
  for (int i = 0; i < 8; i++) own[i] = callers[7 - i];
  return own[index];
}

KERNEL(frame_neighbour) {
  int values[8];
  for (int i = 0; i < 8; i++) values[i] = in[i];
  out[T] = pick(values, T % 8 - !fixed);
}

KERNEL(use_after_free) {
  int* volatile block = (int*)malloc(16);
  block[0] = T;
  if (!fixed) free(block);
  out[T] = block[0];
  if (fixed) free(block);
}

// Blocks of the grid take the same memory from malloc, one after the other.
KERNEL(malloc_not_cleared) {
  int* volatile block = (int*)malloc(16);
  block[0] = in[T] + blockIdx.x;
  if (fixed) block[1] = 0;
  out[32 * blockIdx.x + T] = block[0] + block[1];
  free(block);
}

KERNEL(output_accumulated) { out[T] = (fixed ? 0 : out[T]) + in[T]; }

KERNEL(counter_not_cleared) {
  if (fixed && T == 0) out[0] = 0;
  __syncthreads();
  atomicAdd(out, in[T]);
}

KERNEL(wild_index) {
  __shared__ int slots[32];
  if (fixed || T < 31) slots[T] = T;
  __syncthreads();
  out[T] = in[slots[31 - T]];
}

KERNEL(voted_on) {
  __shared__ int flags[64];
  if (fixed || T != 40) flags[T] = in[T] > 50;
  __syncthreads();
  int count = __syncthreads_count(flags[63 - T]);
  if (T == 0) out[0] = count;
}

KERNEL(shuffled_round) {
  __shared__ int values[32];
  if (fixed || T != 7) values[T] = in[T];
  __syncwarp();
  int sum = values[31 - T];
  for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
  if (T == 0) out[0] = sum;
}

struct Bits { unsigned low : 3, high : 5; };

KERNEL(bit_field) {
  __shared__ Bits fields[32];
  fields[T].low = in[T];
  __syncthreads();
  out[T] = fixed ? fields[31 - T].low : fields[31 - T].high;
}

__device__ __noinline__ int descend(int depth, const int* in, int fixed) {
  int table[4];
  for (int i = 0; i < 3 + fixed; i++) table[i] = in[i];
  int below = depth > 0 ? descend(depth - 1, in, fixed) : 0;
  return below * 3 + table[depth == 40 ? 3 : depth % 3];
}

// The stack grows and moves between the allocation of the table and the read.
KERNEL(deep_frame) { out[T] = descend(40, in, fixed); }
