// expect: clean
// Inline PTX for special registers, scoped predicates, carries, bit fields, loads and a barrier.
#include <cstdint>
#include <cstdio>

constexpr int N = 64;

__device__ __forceinline__ uint32_t lanesBelow() {
  uint32_t m;
  asm("mov.u32 %0, %%lanemask_lt;" : "=r"(m));
  return m;
}

__device__ __forceinline__ uint32_t larger(uint32_t a, uint32_t b) {
  uint32_t r;
  asm("{\n\t.reg .pred p;\n\tsetp.gt.u32 p, %1, %2;\n\tselp.u32 %0, %1, %2, p;\n\t}"
      : "=r"(r)
      : "r"(a), "r"(b));
  return r;
}

__global__ void mix(const uint32_t* in, uint4* out) {
  __shared__ uint32_t s[N];
  uint32_t t = threadIdx.x, a, b, lane, field, lo, hi;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  asm volatile("ld.global.nc.u32 %0, [%1];" : "=r"(a) : "l"(__cvta_generic_to_global(in + t)));
  uint32_t base = (uint32_t)__cvta_generic_to_shared(s);
  asm volatile("st.shared.u32 [%0], %1;" ::"r"(base + 4 * t), "r"(a) : "memory");
  asm volatile("bar.sync 1, 64;" ::: "memory");
  asm volatile("ld.shared.u32 %0, [%1];" : "=r"(b) : "r"(base + 4 * (N - 1 - t)) : "memory");
  asm("bfe.u32 %0, %1, 5, 9;" : "=r"(field) : "r"(a));
  asm("add.cc.u32 %0, %2, %3;\n\taddc.u32 %1, 0, 0;" : "=r"(lo), "=r"(hi) : "r"(a), "r"(b));
  out[t] = make_uint4(lo, hi, field + lane + __popc(lanesBelow()), larger(larger(a, b), 1u << 31));
}

int main() {
  uint32_t h[N], *in;
  uint4 got[N], *out;
  for (uint32_t i = 0; i < N; i++) h[i] = (i * i + 1) * 2654435761u;
  cudaMalloc(&in, sizeof h);
  cudaMalloc(&out, sizeof got);
  cudaMemcpy(in, h, sizeof h, cudaMemcpyHostToDevice);
  mix<<<1, N>>>(in, out);
  cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost);
  cudaFree(in);
  cudaFree(out);
  for (uint32_t t = 0; t < N; t++) {
    uint32_t a = h[t], b = h[N - 1 - t], top = a > b ? a : b;
    uint64_t sum = (uint64_t)a + b;
    if (top < 1u << 31) top = 1u << 31;
    uint4 g = got[t];
    if (g.x != (uint32_t)sum || g.y != sum >> 32 || g.z != ((a >> 5) & 511) + 2 * (t % 32) ||
        g.w != top) {
      printf("thread %u produced %u %u %u %u\n", t, g.x, g.y, g.z, g.w);
      return 1;
    }
  }
  printf("ok\n");
  return 0;
}
