// nvcc -ptx -O3 -arch=sm_80 -fmad=false
extern "C" __global__ void special(const double* in, double* out, unsigned __int128* wide) {
  double x = in[threadIdx.x];
  double results[] = {j1(9 * x), erfcinv(x), tgamma(7 * x), cbrt(x), rhypot(x, 3.0), sin(1e22 * x), fmod(1e9 * x, 0.7), normcdfinv(x)};
  for (int i = 0; i < 8; i++) out[8 * threadIdx.x + i] = results[i];
  unsigned __int128 product = (unsigned __int128)__double_as_longlong(x) * (unsigned __int128)(x * 1e19);
  wide[threadIdx.x] = product / (threadIdx.x * 0x9e3779b97f4a7c15ull | 1) + product % 1000003;
}
