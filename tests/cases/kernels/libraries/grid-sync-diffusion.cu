// nvcc -ptx -O3 -arch=sm_75
#include <cooperative_groups.h>
extern "C" __global__ void diffuse(int* a, int* b, int n, int steps) {
  auto grid = cooperative_groups::this_grid();
  for (int step = 0; step < steps; step++) {
    for (int i = grid.thread_rank(); i < n; i += grid.size()) b[i] = (a[(i + 97) % n] + 2 * a[i] + a[(i + n - 1) % n]) / 4;
    grid.sync();
    int* swap = a;
    a = b;
    b = swap;
  }
}
