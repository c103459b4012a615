// expect: clean
// Scalar and paired __half and bfloat16 arithmetic, conversions, a half shuffle and a half atomic.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cstdio>

constexpr int N = 128;

__global__ void halfMath(const __half* x, __half* y, __half* total) {
  int i = threadIdx.x;
  __half2 pair = reinterpret_cast<const __half2*>(x)[i];
  __half2 r = __hfma2(pair, __float2half2_rn(1.5f), __floats2half2_rn(1.0f, -1.0f));
  __half lo = __hmax(__low2half(r), __float2half(0.0f));
  __half hi = __high2half(r) * __float2half(2.0f) - __low2half(pair);
  reinterpret_cast<__half2*>(y)[i] = __halves2half2(lo, hi);
  __half next = __shfl_xor_sync(0xffffffff, __low2half(pair), 1);
  if (__hgt(next, __float2half(0.0f))) atomicAdd(total, __float2half(1.0f));
}

__global__ void bfloatMath(const __half* x, __nv_bfloat16* z) {
  int i = threadIdx.x;
  float2 f = __half22float2(reinterpret_cast<const __half2*>(x)[i]);
  __nv_bfloat162 p = __floats2bfloat162_rn(f.x, f.y);
  __nv_bfloat162 q = __hadd2(__hmul2(p, p), p);
  z[2 * i] = q.x + __float2bfloat16(1.0f);
  z[2 * i + 1] = __hneg(q.y);
}

int main() {
  // Every intermediate value is exact in both 16-bit formats.
  __half x[N], y[N + 1], *dx, *dy;
  __nv_bfloat16 z[N], *dz;
  for (int i = 0; i < N; i++) x[i] = __float2half((float)(i % 15 - 7));
  cudaMalloc(&dx, sizeof x);
  cudaMalloc(&dy, sizeof y + sizeof(__half));
  cudaMalloc(&dz, sizeof z);
  cudaMemcpy(dx, x, sizeof x, cudaMemcpyHostToDevice);
  cudaMemset(dy + N, 0, sizeof(__half));
  halfMath<<<1, N / 2>>>(dx, dy, dy + N);
  bfloatMath<<<1, N / 2>>>(dx, dz);
  cudaMemcpy(y, dy, sizeof y, cudaMemcpyDeviceToHost);
  cudaMemcpy(z, dz, sizeof z, cudaMemcpyDeviceToHost);
  cudaFree(dx);
  cudaFree(dy);
  cudaFree(dz);
  int positives = 0;
  for (int i = 0; i < N; i += 2) {
    float a = __half2float(x[i]), b = __half2float(x[i + 1]), lo = 1.5f * a + 1.0f;
    positives += a > 0;
    bool halfOk = __half2float(y[i]) == (lo > 0 ? lo : 0) &&
                  __half2float(y[i + 1]) == (1.5f * b - 1.0f) * 2.0f - a;
    bool bfloatOk =
        __bfloat162float(z[i]) == a * a + a + 1.0f && __bfloat162float(z[i + 1]) == -(b * b + b);
    if (!halfOk || !bfloatOk) {
      printf("%s result is wrong in pair %d\n", halfOk ? "bfloat16" : "half", i / 2);
      return 1;
    }
  }
  if (__half2float(y[N]) != positives) {
    printf("half counter is %g, expected %d\n", __half2float(y[N]), positives);
    return 1;
  }
  printf("ok\n");
  return 0;
}
