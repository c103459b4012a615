// The rate and the latency of each kind of instruction.
#include "report.cuh"

constexpr int rounds = 256, unrolled = 8;

template <int Chains, class T, class Step>
__global__ void repeat(T* out, T seed, Step step) {
  T x[Chains];
  for (int c = 0; c < Chains; ++c) x[c] = seed + T(threadIdx.x + c);
  const T y = seed + T(threadIdx.x % 3);
#pragma unroll 1
  for (int round = 0; round < rounds; ++round)
#pragma unroll
    for (int i = 0; i < unrolled * Chains; ++i) x[i % Chains] = step(x[i % Chains], y);
  for (int c = 1; c < Chains; ++c) x[0] += x[c];
  if (x[0] == T(12345)) *out = x[0];
}

template <class T, class Step>
void measure(const char* name, Step step) {
  Buffer<T> out(1);
  const double steps = rounds * unrolled;
  const double full = net_clocks([&] { repeat<4, T><<<multiprocessors, 1024>>>(out, 3, step); });
  report(full / (steps * 4 * 8), "clocks of a scheduler", "%s rate", name);
  report(net_clocks([&] { repeat<1, T><<<1, 32>>>(out, 3, step); }) / steps, "clocks", "%s latency",
         name);
}

#define PTX(T, kind, text)                               \
  measure<T>("\"" text "\"", [] __device__(T x, T y) {   \
    asm volatile("{" text ";}" : "+" kind(x) : kind(y)); \
    return x;                                            \
  })

__global__ void loop(int* out, int trips) {
#pragma unroll 1
  for (int i = 0; i < trips; ++i) asm volatile("xor.b32 %0, %0, %1;" : "+r"(trips) : "r"(i >> 30));
  if (trips == 0) *out = 0;
}

__global__ void barriers() {
#pragma unroll 16
  for (int i = 0; i < 1024; ++i) __syncthreads();
}

int main() {
  report(1e7 / net_microseconds(Cache::warm, [] { hold<<<1, 1>>>(10'000'000); }), "MHz", "clock");
  using Wide = unsigned long long;
  PTX(float, "f", "fma.rn.f32 %0, %0, %1, %1");
  PTX(float, "f", "max.f32 %0, %0, %1; neg.f32 %0, %0");
  PTX(float, "f", ".reg .pred p; setp.lt.f32 p, %0, %1; selp.f32 %0, %1, 0f40000000, p");
  PTX(float, "f", "div.rn.f32 %0, %1, %0");
  PTX(float, "f", "rcp.rn.f32 %0, %0; add.f32 %0, %0, %1");
  PTX(float, "f", "sqrt.rn.f32 %0, %0");
  PTX(float, "f", "div.approx.f32 %0, %1, %0");
  PTX(float, "f", "rsqrt.approx.f32 %0, %0");
  PTX(float, "f", "ex2.approx.ftz.f32 %0, %0");
  PTX(float, "f", "sin.approx.f32 %0, %0");
  PTX(float, "f", ".reg .s32 i; cvt.rzi.s32.f32 i, %0; mov.b32 %0, i");
  PTX(float, "f", ".reg .s32 i; mov.b32 i, %0; cvt.rn.f32.s32 %0, i");
  PTX(float, "f", ".reg .f64 d; cvt.f64.f32 d, %0; add.f64 d, d, d; cvt.rn.f32.f64 %0, d");
  PTX(float, "f", ".reg .f16 h; cvt.rn.f16.f32 h, %0; cvt.f32.f16 %0, h");
  PTX(double, "d", "fma.rn.f64 %0, %0, %1, %1");
  PTX(double, "d", "div.rn.f64 %0, %1, %0");
  PTX(double, "d", "sqrt.rn.f64 %0, %0");
  PTX(int, "r", "fma.rn.f16x2 %0, %0, %1, %1");
  PTX(int, "r", "add.rn.f16x2 %0, %0, %1");
  PTX(int, "r", "mul.rn.f16x2 %0, %0, %1");
  PTX(int, "r", "mul.rn.f16x2 %0, %0, %1; add.rn.f16x2 %0, %0, %1");
  PTX(int, "r", ".reg .b32 c; mov.b32 c, 0x34cd34cd; fma.rn.f16x2 %0, %0, c, c");
  PTX(int, "r", ".reg .b32 c; mov.b32 c, 0x34cd34cd; mul.rn.f16x2 %0, %0, c");
  PTX(int, "r", "fma.rn.bf16x2 %0, %0, %1, %1");
  PTX(float, "f", ".reg .b32 h; cvt.rn.f16x2.f32 h, %0, %1; mov.b32 %0, h");
  PTX(int, "r", "add.s32 %0, %0, %1; xor.b32 %0, %0, %1");
  PTX(int, "r", "shf.l.wrap.b32 %0, %0, %1, %1");
  PTX(int, "r", "mad.lo.s32 %0, %0, %1, %1");
  PTX(int, "r", "mul.hi.u32 %0, %0, %1");
  PTX(int, "r", "dp4a.s32.s32 %0, %0, %1, %1");
  PTX(int, "r", "popc.b32 %0, %0");
  PTX(int, "r", "div.s32 %0, %0, %1");
  PTX(int, "r", "or.b32 %0, %0, 1; rem.u32 %0, %1, %0");
  PTX(Wide, "l", "mad.lo.u64 %0, %0, %1, %1");
  PTX(Wide, "l", "div.u64 %0, %0, %1");
  PTX(Wide, "l", "or.b64 %0, %0, 0x7000000000000000; div.u64 %0, %0, %1");
  PTX(int, "r", "shfl.sync.bfly.b32 %0, %0, %1, 31, -1");
  PTX(int, "r", ".reg .pred p; setp.lt.s32 p, %0, %1; vote.sync.ballot.b32 %0, p, -1");
  PTX(int, "r", "redux.sync.add.s32 %0, %0, -1; xor.b32 %0, %0, %1");

  Buffer<int> out(1);
  report(net_clocks([&] { loop<<<1, 32>>>(out, 4096); }) / 4096, "clocks", "loop latency");
  report(net_clocks([&] { loop<<<multiprocessors, 1024>>>(out, 4096); }) / 4096 / 8,
         "clocks of a scheduler", "loop rate");
  for (const int threads : {32, 128, 256, 1024})
    report(net_clocks([&] { barriers<<<1, threads>>>(); }) / 1024, "clocks", "barrier of %d",
           threads);
  report(net_clocks([&] { barriers<<<8 * multiprocessors, 256>>>(); }) / 1024 / 64, "clocks a warp",
         "barrier rate");
}
