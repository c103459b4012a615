// Development set: kernels with too little in flight, or with work that is unevenly shared.
#include "problems.cuh"

/// The successor of `i` on one cycle through all of `size` places, a power of two.
inline unsigned successor(size_t i, unsigned size) { return (i * 1664525 + 1013904223) % size; }

/// One thread follows links through 4 MB.
__global__ void lone_walker(const unsigned* next, int hops, unsigned* end) {
  unsigned at = 0;
  for (int hop = 0; hop < hops; ++hop) at = next[at];
  *end = at;
}

void run_walker() {
  constexpr int n = 1 << 20;
  Buffer<unsigned> next(n, [](size_t i) { return successor(i, n); }), end(1);
  timed([&] { lone_walker<<<1, 1>>>(next, 560, end); });
}

/// A few warps follow links through 128 MB, each lane its own.
__global__ void distant_trails(const uint2* nodes, unsigned size, int hops, unsigned* lengths) {
  unsigned at = scramble(global_x()) % size, length = 0;
  for (int hop = 0; hop < hops; ++hop) {
    const uint2 node = nodes[at];
    at = node.x;
    length += node.y;
  }
  lengths[global_x()] = length;
}

void run_trails() {
  constexpr int n = 1 << 24, blocks = 80;
  Buffer<uint2> nodes(n, [](size_t i) { return uint2{successor(i, n), scramble(i) % 100}; });
  Buffer<unsigned> lengths(blocks * 64);
  timed([&] { distant_trails<<<blocks, 64>>>(nodes, n, 240, lengths); });
}

/// One warp a block applies a permutation in shared memory again and again.
__global__ void permutation_powers(const unsigned* permutation, int power, unsigned* images) {
  __shared__ unsigned next[1024];
  for (int i = threadIdx.x; i < 1024; i += 32) next[i] = permutation[i];
  __syncthreads();
  unsigned at = global_x();
  for (int step = 0; step < power; ++step) at = next[at];
  images[global_x()] = at;
}

void run_powers() {
  Buffer<unsigned> permutation(1024, [](size_t i) { return successor(i, 1024); }), images(1024);
  timed([&] { permutation_powers<<<32, 32>>>(permutation, 3500, images); });
}

/// A chain of dependent sines, exponentials and logarithms in a few blocks.
__global__ void transcendental_fixed_points(const float* starts, int steps, float* points) {
  float x = starts[global_x()];
  for (int step = 0; step < steps; ++step) x = logf(2 + sinf(x) * expf(-x));
  points[global_x()] = x;
}

void run_points() {
  constexpr int n = 20 * 96;
  Buffer<float> starts(n, uniform), points(n);
  timed([&] { transcendental_fixed_points<<<20, 96>>>(starts, 700, points); });
}

/// A chain of integer remainders, each by a new divisor.
__global__ void josephus_survivors(unsigned people, unsigned* survivors) {
  const unsigned skip = global_x() + 2;
  unsigned place = 0;
  for (unsigned size = 2; size <= people; ++size) place = (place + skip) % size;
  survivors[global_x()] = place;
}

void run_josephus() {
  Buffer<unsigned> survivors(48 * 64);
  timed([&] { josephus_survivors<<<48, 64>>>(4000, survivors); });
}

/// A chain of divisions of doubles: Lambert's fraction for the hyperbolic tangent.
__global__ void continued_fractions(const double* arguments, int terms, double* values) {
  const double x = arguments[global_x()];
  double tail = 2 * terms + 1;
  for (int k = terms; k > 0; --k) tail = 2 * k - 1 + x * x / tail;
  values[global_x()] = x / tail;
}

void run_fractions() {
  constexpr int n = 100 * 128;
  Buffer<double> arguments(n, [](size_t i) { return 1 + 50 * uniform(i); }), values(n);
  timed([&] { continued_fractions<<<100, 128>>>(arguments, 900, values); });
}

/// One block scans a long array, a chunk at a time, in the way of Hillis and Steele.
__global__ void one_block_prefix(const int* in, int* out, int n) {
  __shared__ int sums[2][1024];
  const int t = threadIdx.x;
  int carried = 0;
  for (int base = 0; base < n; base += 1024) {
    int side = 0;
    sums[0][t] = in[base + t];
    __syncthreads();
    for (int step = 1; step < 1024; step *= 2, side ^= 1) {
      sums[side ^ 1][t] = sums[side][t] + (t >= step ? sums[side][t - step] : 0);
      __syncthreads();
    }
    out[base + t] = carried + sums[side][t];
    carried += sums[side][1023];
    __syncthreads();
  }
}

void run_prefix() {
  constexpr int n = 160 * 1024;
  Buffer<int> in(n, [](size_t i) { return scramble(i) % 16; }), out(n);
  timed([&] { one_block_prefix<<<1, 1024>>>(in, out, n); });
}

/// One block finds the length of a long vector.
__global__ void one_block_norm(const float* vector, int n, float* norm) {
  __shared__ float sums[512];
  float sum = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) sum += vector[i] * vector[i];
  sums[threadIdx.x] = sum;
  for (int half = 256; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0) *norm = sqrtf(sums[0]);
}

void run_norm() {
  constexpr int n = 400'000;
  Buffer<float> vector(n, uniform), norm(1);
  timed([&] { one_block_norm<<<1, 512>>>(vector, n, norm); });
}

/// A track takes 120 KB of shared memory, so a multiprocessor holds only four warps.
__global__ void echo_whole_tracks(const float* in, float* out, int length, int delay) {
  extern __shared__ float track[];
  const int base = blockIdx.x * length;
  for (int i = threadIdx.x; i < length; i += blockDim.x) track[i] = in[base + i];
  __syncthreads();
  for (int i = threadIdx.x; i < length; i += blockDim.x)
    out[base + i] = track[i] + (i >= delay ? 0.4f * track[i - delay] : 0);
}

void run_echo() {
  constexpr int tracks = 256, length = 30'720, bytes = length * sizeof(float);
  Buffer<float> in(tracks * length, uniform), out(tracks * length);
  require(
      cudaFuncSetAttribute(echo_whole_tracks, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  timed([&] { echo_whole_tracks<<<tracks, 128, bytes>>>(in, out, length, 4410); });
}

/// Very many blocks of one warp, with next to nothing to do.
__global__ void fahrenheit_tiny_blocks(const float* celsius, float* fahrenheit) {
  fahrenheit[global_x()] = 1.8f * celsius[global_x()] + 32;
}

void run_fahrenheit() {
  constexpr int n = 3'200'000;
  Buffer<float> celsius(n, uniform), fahrenheit(n);
  timed([&] { fahrenheit_tiny_blocks<<<n / 32, 32>>>(celsius, fahrenheit); });
}

/// Neighbouring lanes take six different branches, each with its own loop.
__global__ void growth_laws_by_lane(const float* starts, int steps, float* ends) {
  float x = starts[global_x()];
  switch (threadIdx.x % 6) {
    case 0:
      for (int s = 0; s < steps; ++s) x = 1.001f * x + 0.01f;
      break;
    case 1:
      for (int s = 0; s < steps; ++s) x += 0.1f * x * (1 - x);
      break;
    case 2:
      for (int s = 0; s < steps; ++s) x -= 0.05f * x * __logf(x);
      break;
    case 3:
      for (int s = 0; s < steps; ++s) x += 0.02f * rsqrtf(x);
      break;
    case 4:
      for (int s = 0; s < steps; ++s) x *= __expf(0.3f * (1 - x));
      break;
    default:
      for (int s = 0; s < steps; ++s) x = __fdividef(1.5f * x, 1 + x);
  }
  ends[global_x()] = x;
}

void run_growth() {
  constexpr int n = 264 * 128;
  Buffer<float> starts(n, [](size_t i) { return 0.1f + uniform(i); }), ends(n);
  timed([&] { growth_laws_by_lane<<<n / 128, 128>>>(starts, 500, ends); });
}

/// About one lane in forty hashes fifty times as long as the others.
__global__ void stretch_few_keys(const unsigned* keys, const int* rounds, unsigned* digests) {
  unsigned digest = keys[global_x()];
  for (int round = rounds[global_x()]; round > 0; --round) digest = scramble(digest + round);
  digests[global_x()] = digest;
}

void run_stretch() {
  constexpr int n = 128'000;
  Buffer<unsigned> keys(n, scramble), digests(n);
  Buffer<int> rounds(n, [](size_t i) { return uniform(i) < 0.025f ? 800 : 16; });
  timed([&] { stretch_few_keys<<<n / 256, 256>>>(keys, rounds, digests); });
}

/// In each round fifteen warps wait at a barrier while the first smooths the block's values.
__global__ void wait_for_first_warp(const float* in, int rounds, float* out) {
  __shared__ float values[512], levels[32];
  float x = in[global_x()];
  for (int round = 0; round < rounds; ++round) {
    values[threadIdx.x] = x;
    __syncthreads();
    if (threadIdx.x < 32) {
      float level = 0;
      for (int i = threadIdx.x; i < 512; i += 32) level = sqrtf(0.5f * level * level + values[i]);
      levels[threadIdx.x] = level;
    }
    __syncthreads();
    x = 0.9f * x + 0.1f * levels[threadIdx.x / 16];
  }
  out[global_x()] = x;
}

void run_wait() {
  constexpr int n = 500 * 512;
  Buffer<float> in(n, [](size_t i) { return 0.5f + uniform(i); }), out(n);
  timed([&] { wait_for_first_warp<<<n / 512, 512>>>(in, 60, out); });
}

/// A block sums a file, and one file in 500 is 200 times as long as the others.
__global__ void straggling_files(const unsigned* words, const int* starts, unsigned* sums) {
  unsigned sum = 0;
  for (int i = starts[blockIdx.x] + threadIdx.x; i < starts[blockIdx.x + 1]; i += blockDim.x)
    sum = 31 * sum + words[i];
  sums[global_x()] = sum;
}

void run_files() {
  constexpr int files = 6000;
  const auto start = [](size_t file) { return int(file + file / 500 * 199) * 512; };
  Buffer<int> starts(files + 1, start);
  Buffer<unsigned> words(start(files), scramble), sums(files * 128);
  timed([&] { straggling_files<<<files, 128>>>(words, starts, sums); });
}

/// 140 blocks of 1,024 threads keep the special function units busy: eight are left over.
__global__ void leftover_circle_maps(const float* drives, int steps, float* phases) {
  const float drive = drives[global_x()];
  float phase = 0;
  for (int step = 0; step < steps; ++step) phase += drive - 0.9f * __sinf(phase);
  phases[global_x()] = phase;
}

void run_circles() {
  constexpr int n = 140 * 1024;
  Buffer<float> drives(n, uniform), phases(n);
  timed([&] { leftover_circle_maps<<<n / 1024, 1024>>>(drives, 1200, phases); });
}

int main(int argc, char** argv) {
  return run_problems(argc, argv,
                      {{"lone_walker", run_walker},
                       {"distant_trails", run_trails},
                       {"permutation_powers", run_powers},
                       {"transcendental_fixed_points", run_points},
                       {"josephus_survivors", run_josephus},
                       {"continued_fractions", run_fractions},
                       {"one_block_prefix", run_prefix},
                       {"one_block_norm", run_norm},
                       {"echo_whole_tracks", run_echo},
                       {"fahrenheit_tiny_blocks", run_fahrenheit},
                       {"growth_laws_by_lane", run_growth},
                       {"stretch_few_keys", run_stretch},
                       {"wait_for_first_warp", run_wait},
                       {"straggling_files", run_files},
                       {"leftover_circle_maps", run_circles}});
}
