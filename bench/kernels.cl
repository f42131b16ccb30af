// Four of the benchmark's kernels in OpenCL C, with the names, arguments and algorithms of the CUDA ones.

kernel void saxpy(int n, float a, global const float *x, global float *y) {
  int i = get_global_id(0);
  if (i < n) y[i] = a * x[i] + y[i];
}

#define TILE 16
kernel void sgemm(int rows, int columns, int depth, global const float *a, global const float *b, global float *c) {
  local float ofA[TILE][TILE], ofB[TILE][TILE];
  int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int first = 0; first < depth; first += TILE) {
    ofA[y][x] = row < rows && first + x < depth ? a[row * depth + first + x] : 0.0f;
    ofB[y][x] = column < columns && first + y < depth ? b[(first + y) * columns + column] : 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int k = 0; k < TILE; k++) sum += ofA[y][k] * ofB[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (row < rows && column < columns) c[row * columns + column] = sum;
}

kernel void reduce(global const float *in, global float *out, uint n) {
  local float partial[256];
  uint t = get_local_id(0), i = get_global_id(0);
  partial[t] = i < n ? in[i] : 0.0f;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint stride = get_local_size(0) / 2; stride > 0; stride >>= 1) {
    if (t < stride) partial[t] += partial[t + stride];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (t == 0) out[get_group_id(0)] = partial[0];
}

float normalCdf(float d) {
  float k = 1.0f / (1.0f + 0.2316419f * fabs(d));
  float series = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  float tail = 0.39894228f * exp(-0.5f * d * d) * series;
  return d > 0 ? 1.0f - tail : tail;
}

kernel void blackScholes(global float *call, global float *put, global const float *spot, global const float *strike,
                         global const float *years, float rate, float volatility, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  float spread = volatility * sqrt(years[i]);
  float d1 = (log(spot[i] / strike[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
  float n1 = normalCdf(d1), n2 = normalCdf(d1 - spread), discounted = strike[i] * exp(-rate * years[i]);
  call[i] = spot[i] * n1 - discounted * n2;
  put[i] = discounted * (1.0f - n2) - spot[i] * (1.0f - n1);
}
