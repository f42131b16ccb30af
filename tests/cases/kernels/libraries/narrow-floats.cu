// nvcc -ptx -O3 -arch=sm_90 -fmad=false
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
extern "C" __global__ void narrow(const __half2* in, __half2* halves, __nv_bfloat162* brains, unsigned* quantised) {
  int i = threadIdx.x;
  __half2 x = in[i], y = __shfl_xor_sync(~0u, x, 5);
  halves[4 * i] = __hfma2_relu(x, y, __lowhigh2highlow(x));
  halves[4 * i + 1] = __h2div(h2exp(x), h2sqrt(__habs2(y)));
  halves[4 * i + 2] = __hmax2_nan(h2sin(x), h2log(y));
  halves[4 * i + 3] = __hcmadd(x, y, h2rint(x));
  __nv_bfloat162 b = __float22bfloat162_rn(__half22float2(x));
  brains[2 * i] = __hfma2(b, h2rcp(__lowhigh2highlow(b)), h2tanh(b));
  brains[2 * i + 1] = __hsub2_sat(h2exp2(b), __hgt2(b, h2floor(b)));
  __nv_fp8x2_e4m3 fine(__hmul2_rn(x, y));
  __nv_fp8x2_e5m2 coarse(b);
  quantised[i] = fine.__x | coarse.__x << 16;
}
