// The rate and the latency of matrix instructions.
#include "report.cuh"

constexpr int rounds = 1024;
enum Form { f16, tf32, s8, f64 };

#define MMA(form, kind, d)                                                                       \
  asm volatile("mma.sync.aligned." form " {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, {%0,%1,%2,%3};" \
               : kind((d)[0]), kind((d)[1]), kind((d)[2]), kind((d)[3])                          \
               : "r"(bits))

template <Form form, int Chains>
__global__ void products(float* out) {
  const unsigned bits = scramble(threadIdx.x) & 0xb7ffb7ff;
  float sums[Chains][4] = {};
  int whole[Chains][4] = {};
  double wide[Chains][2] = {};
#pragma unroll 8
  for (int round = 0; round < rounds; ++round)
    for (int c = 0; c < Chains; ++c) {
      if (form == f16) MMA("m16n8k16.row.col.f32.f16.f16.f32", "+f", sums[c]);
      if (form == tf32) MMA("m16n8k8.row.col.f32.tf32.tf32.f32", "+f", sums[c]);
      if (form == s8) MMA("m16n8k32.row.col.s32.s8.s8.s32", "+r", whole[c]);
      if (form == f64)
        asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%2}, {%0,%1};"
                     : "+d"(wide[c][0]), "+d"(wide[c][1])
                     : "d"(double(bits)));
    }
  float total = 0;
  for (int c = 0; c < Chains; ++c) total += sums[c][0] + whole[c][0] + wide[c][0];
  if (total == 12345) *out = total;
}

/// Each product comes with so many independent instructions for the FP32 and logic units.
template <int Floats, int Logic>
__global__ void products_beside(float* out) {
  const unsigned bits = scramble(threadIdx.x) & 0xb7ffb7ff;
  const float factor = threadIdx.x;
  float sums[4][4] = {}, f[4] = {1, 2, 3, 4};
  unsigned l[4] = {1, 2, 3, 4};
#pragma unroll 4
  for (int round = 0; round < rounds; ++round)
    for (int c = 0; c < 4; ++c) {
      MMA("m16n8k16.row.col.f32.f16.f16.f32", "+f", sums[c]);
      for (int i = 0; i < Floats; ++i) f[i % 4] = fmaf(f[i % 4], factor, factor);
      for (int i = 0; i < Logic; ++i) l[i % 4] = __funnelshift_l(l[i % 4], bits, bits);
    }
  float total = 0;
  for (int c = 0; c < 4; ++c) total += sums[c][0] + f[c] + l[c];
  if (total == 12345) *out = total;
}

template <int Floats, int Logic>
void measure_beside(float* out) {
  report(net_clocks([&] { products_beside<Floats, Logic><<<multiprocessors, 1024>>>(out); }) /
             (rounds * 4 * 8),
         "clocks of a scheduler", "mma with %d FP32 and %d logic", Floats, Logic);
}

/// 64 x 64 x 16, with both operands in shared memory.
__global__ void warpgroup_products(float* out) {
  __shared__ __align__(1024) unsigned tile[4096];
  for (int i = threadIdx.x; i < 4096; i += blockDim.x) tile[i] = scramble(i) & 0xb7ffb7ff;
  asm volatile("fence.proxy.async;");
  __syncthreads();
  const unsigned long long descriptor =
      (__cvta_generic_to_shared(tile) & 0x3ffff) >> 4 | 1ULL << 16 | 64ULL << 32 | 1ULL << 62;
  float d[32] = {};
#define FOUR(i) "+f"(d[i]), "+f"(d[(i) + 1]), "+f"(d[(i) + 2]), "+f"(d[(i) + 3])
#pragma unroll 16
  for (int round = 0; round < rounds; ++round) {
    if (round % 16 == 0) asm volatile("wgmma.fence.sync.aligned;");
    asm volatile(
        "wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,"
        "%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31},"
        "%32, %32, 1, 1, 1, 0, 0;"
        : FOUR(0), FOUR(4), FOUR(8), FOUR(12), FOUR(16), FOUR(20), FOUR(24), FOUR(28)
        : "l"(descriptor));
  }
  asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" : FOUR(0));
  if (d[0] == 12345) *out = d[0];
}

template <Form form>
void measure(const char* name, double flops) {
  Buffer<float> out(1);
  const double full = net_clocks([&] { products<form, 4><<<multiprocessors, 512>>>(out); });
  report(flops * rounds * 4 * 16 / full, "flops a clock", "mma %s rate", name);
  report(net_clocks([&] { products<form, 1><<<1, 32>>>(out); }) / rounds, "clocks",
         "mma %s latency", name);
}

int main() {
  measure<f16>("f16", 2 * 16 * 8 * 16);
  measure<tf32>("tf32", 2 * 16 * 8 * 8);
  measure<s8>("s8", 2 * 16 * 8 * 32);
  measure<f64>("f64", 2 * 8 * 8 * 4);
  Buffer<float> out(1);
  measure_beside<0, 0>(out);
  measure_beside<4, 0>(out);
  measure_beside<8, 0>(out);
  measure_beside<16, 0>(out);
  measure_beside<0, 2>(out);
  measure_beside<0, 4>(out);
  measure_beside<0, 8>(out);
  for (const int groups : {1, 2, 4})
    report(2.0 * 64 * 64 * 16 * rounds * groups /
               net_clocks([&] { warpgroup_products<<<multiprocessors, 128 * groups>>>(out); }),
           "flops a clock", "wgmma f16 rate with %d warpgroups", groups);
}
