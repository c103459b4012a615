// Which kinds of work wait for each other: each is timed alone, and then beside another.
#include "report.cuh"

constexpr int rounds = 128, unrolled = 8;

/// Each step has so many independent instructions for the FP32, logic, integer multiplying, FP64
/// and special-function units.
template <int Floats, int Logic, int Multiplies, int Doubles, int Special>
__global__ void arithmetic(float* out, int seed) {
  float f[8], s[8];
  int l[4], m[4];
  double d[4];
  for (int i = 0; i < 8; ++i) f[i] = s[i] = d[i % 4] = l[i % 4] = m[i % 4] = seed + threadIdx.x + i;
  const int other = seed + threadIdx.x % 3;
  const float factor = other;
  const double wide = other;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round)
#pragma unroll
    for (int step = 0; step < 2 * unrolled; ++step) {
      for (int i = step * Floats; i < (step + 1) * Floats; ++i)
        f[i % 8] = fmaf(f[i % 8], factor, factor);
      for (int i = step * Logic; i < (step + 1) * Logic; ++i)
        l[i % 4] = __funnelshift_l(l[i % 4], other, other);
      for (int i = step * Multiplies; i < (step + 1) * Multiplies; ++i)
        asm volatile("mad.lo.s32 %0, %0, %1, %1;" : "+r"(m[i % 4]) : "r"(other));
      for (int i = step * Doubles; i < (step + 1) * Doubles; ++i)
        d[i % 4] = fma(d[i % 4], wide, wide);
      for (int i = step * Special; i < (step + 1) * Special; ++i)
        asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+f"(s[i % 8]));
    }
  for (int i = 0; i < 8; ++i) f[0] += f[i] + s[i] + d[i % 4] + l[i % 4] + m[i % 4];
  if (f[0] == 12345) *out = f[0];
}

template <int... Counts>
void measure_arithmetic(float* out) {
  report(net_clocks([&] { arithmetic<Counts...><<<multiprocessors, 1024>>>(out, 3); }) /
             (rounds * 2 * unrolled * 8),
         "clocks of a scheduler", "%d FP32 %d logic %d multiply %d FP64 %d special", Counts...);
}

/// Each step has 8 FMAs, and 16 more for lanes whose mask has its bit.
__global__ void branches(float* out, unsigned even_mask, unsigned odd_mask) {
  const unsigned mask = threadIdx.x % 2 == 0 ? even_mask : odd_mask;
  const float factor = threadIdx.x;
  float f[4] = {1, 2, 3, 4};
#pragma unroll 1
  for (int round = 0; round < rounds; ++round)
#pragma unroll
    for (int step = 0; step < unrolled; ++step) {
      for (int i = 0; i < 8; ++i) f[i % 4] = fmaf(f[i % 4], factor, factor);
      if ((mask >> step & 1) != 0)
        for (int i = 0; i < 16; ++i) f[i % 4] = fmaf(f[i % 4], factor, factor);
    }
  if (f[0] + f[1] + f[2] + f[3] == 12345) *out = 0;
}

enum Other { none, load, load_2, load_4, store, shared_store, barrier, constant, shuffle };
constexpr const char* names[] = {"nothing",      "load",    "load of 2", "load of 4", "store",
                                 "shared store", "barrier", "constant",  "shuffle"};
__constant__ float constants[256];

/// Each step has `Loads` shared loads and one other thing. In that, groups of `group` lanes go to
/// random lines of the table, with their lanes `stride` words apart.
template <Other other, int Loads>
__global__ void beside_shared(float* table, unsigned lines, int group, int stride) {
  __shared__ float tile[2048];
  for (int i = threadIdx.x; i < 2048; i += blockDim.x) tile[i] = i;
  __syncthreads();
  volatile float* own = tile + threadIdx.x % 32;
  unsigned state = scramble(thread_index() / group + 1);
  const int lane = threadIdx.x % group * stride;
  float sum = 0, shared_sum = 0;
#pragma unroll 4
  for (int step = 0; step < 4 * rounds; ++step) {
    state = state * 1664525 + 1013904223;
    float* cell = table + (__umulhi(state, lines) * 32 + lane);
    if (other == load) sum += *cell;
    if (const auto* two = reinterpret_cast<float2*>(cell); other == load_2) sum += two->x * two->y;
    if (other == load_4) {
      const float4 four = *reinterpret_cast<float4*>(cell);
      sum += four.x * four.y + four.z * four.w;
    }
    if (other == store) *cell = step;
    if (other == shared_store) own[1024] = step;
    if (other == barrier) __syncthreads();
    if (other == constant) sum += constants[state >> 24];
    if (other == shuffle) sum += __shfl_xor_sync(~0u, state, 1);
#pragma unroll
    for (int i = 0; i < Loads; ++i) shared_sum += own[32 * (i % 32)];
  }
  if (sum + shared_sum == 12345) *table = sum;
}

/// On few multiprocessors, so that L2 is no limit.
template <Other other, int Loads>
void measure_beside(float* table, int kib, int group, int stride) {
  const auto each = [&](auto kernel, int loads) {
    report(
        net_clocks([&] { kernel<<<8, 1024>>>(table, kib * 8, group, stride); }) / (4 * rounds * 32),
        "clocks", "%s in %d KiB by %d at stride %d and %d shared loads", names[other], kib, group,
        stride, loads);
  };
  each(beside_shared<other, 0>, 0);
  each(beside_shared<other, Loads>, Loads);
  each(beside_shared<other, 2 * Loads>, 2 * Loads);
}

__global__ void update(float* records, int stride, int written) {
  float* record = records + size_t{thread_index()} * stride;
  record[written] = record[0] + 1;
}

/// Each thread stores the first `Stored` fields of a record, one after another.
template <class T, int Fields, int Stored>
__global__ void store_fields(T* records, unsigned count) {
#pragma unroll 1
  for (unsigned trip = 0; trip < 64; ++trip) {
    T* record = records + (thread_index() + trip * gridDim.x * blockDim.x) % count * Fields;
#pragma unroll
    for (int field = 0; field < Stored; ++field) record[field] = trip;
  }
}

template <class T, int Fields, int Stored = Fields>
void measure_fields(float* table) {
  for (const int blocks : {8, 2 * multiprocessors})
    report(net_clocks([&] {
             store_fields<T, Fields, Stored>
                 <<<blocks, 1024>>>(reinterpret_cast<T*>(table), 1 << 17);
           }) / (64 * (blocks == 8 ? 32 : 64)),
           "clocks", "store of %d among %d fields of %zu bytes on %d blocks", Stored, Fields,
           sizeof(T), blocks);
}

template <class T>
__global__ void least(T* bins, unsigned count) {
  atomicMin(&bins[scramble(thread_index()) % count], thread_index());
}

template <class T>
void measure_least(float* table) {
  for (const int bins : {16, 1024, 4096, 65536})
    report(net_clocks([&] { least<<<8192, 256>>>(reinterpret_cast<T*>(table), bins); }) / 65536,
           "clocks of the card", "least of %zu bytes in %d bins", sizeof(T), bins);
}

int main() {
  Buffer<float> table(1 << 28);
  measure_arithmetic<4, 0, 0, 0, 0>(table);
  measure_arithmetic<2, 2, 0, 0, 0>(table);
  measure_arithmetic<4, 2, 0, 0, 0>(table);
  measure_arithmetic<2, 0, 2, 0, 0>(table);
  measure_arithmetic<0, 2, 2, 0, 0>(table);
  measure_arithmetic<1, 2, 1, 0, 0>(table);
  measure_arithmetic<2, 0, 0, 2, 0>(table);
  measure_arithmetic<4, 0, 0, 2, 0>(table);
  measure_arithmetic<0, 2, 0, 2, 0>(table);
  measure_arithmetic<0, 0, 2, 2, 0>(table);
  measure_arithmetic<2, 2, 0, 2, 0>(table);
  measure_arithmetic<7, 0, 0, 0, 1>(table);
  measure_arithmetic<14, 0, 0, 0, 1>(table);
  measure_arithmetic<0, 4, 0, 0, 1>(table);

  for (const auto& [even, odd] : {std::pair{0, 0}, {255, 255}, {0, 255}})
    for (const int threads : {32, 1024})
      report(net_clocks([&, even = even, odd = odd] {
               branches<<<multiprocessors, threads>>>(table, even, odd);
             }) / (rounds * unrolled * std::max(1, threads / 128)),
             "clocks of a scheduler", "branch with masks %d %d in %d threads", even, odd, threads);

  measure_beside<none, 4>(table, 1, 32, 1);
  measure_beside<shared_store, 4>(table, 1, 32, 1);
  measure_beside<barrier, 4>(table, 1, 32, 1);
  measure_beside<shuffle, 4>(table, 1, 32, 1);
  measure_beside<constant, 8>(table, 1, 8, 1);
  for (const int stride : {0, 1}) measure_beside<load, 4>(table, 16, 32, stride);
  for (const int stride : {0, 2}) measure_beside<load_2, 4>(table, 16, 32, stride);
  for (const int stride : {0, 4}) measure_beside<load_4, 4>(table, 16, 32, stride);
  for (const int group : {1, 4}) measure_beside<load, 8>(table, 16, group, 1);
  measure_beside<load, 4>(table, 8192, 32, 1);
  measure_beside<load_4, 16>(table, 8192, 32, 4);
  measure_beside<load, 32>(table, 8192, 1, 1);
  measure_beside<load, 8>(table, 8192, 8, 1);
  measure_beside<store, 4>(table, 8192, 32, 1);
  measure_beside<store, 32>(table, 8192, 1, 1);

  measure_fields<int, 1>(table);
  measure_fields<int, 2, 1>(table);
  measure_fields<int, 2>(table);
  measure_fields<int, 3, 1>(table);
  measure_fields<int, 3>(table);
  measure_fields<int, 4>(table);
  measure_fields<int, 8, 1>(table);
  measure_fields<int, 8, 3>(table);
  measure_fields<int, 8>(table);
  measure_fields<int, 32, 1>(table);
  measure_fields<int, 32, 8>(table);
  measure_fields<char, 1>(table);
  measure_fields<char, 3, 1>(table);
  measure_fields<char, 3>(table);
  measure_least<unsigned>(table);
  measure_least<unsigned long long>(table);

  for (const int stride : {4, 8, 16, 24, 32, 64})
    for (const int written : {0, stride * 3 / 4})
      report(net_microseconds(Cache::cold, [&] { update<<<8192, 256>>>(table, stride, written); }),
             "us", "update of 2 Mi records of %d words at word %d", stride, written);
}
