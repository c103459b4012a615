// Held-out set: kernels bound by arithmetic, latency, divergence or tensor cores.
#include <cuda_fp16.h>
#include <mma.h>

#include "problems.cuh"

namespace wmma = nvcuda::wmma;

/// A convolution of nine taps and 64 channels, as products of shifted tiles of bytes.
__global__ void wmma_byte_taps(const signed char* signal, const signed char* taps, int* out) {
  const int time = global_x() / 32 * 16;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, signed char, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, signed char, wmma::col_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, int> c[4];
  for (int t = 0; t < 4; ++t) wmma::fill_fragment(c[t], 0);
  // Each group of 16 channels has its own plane of rows of 32 bytes, of which 16 are used.
  const int rows = gridDim.x * blockDim.x / 2 + 8;
  for (int group = 0; group < 4; ++group)
    for (int tap = 0; tap < 9; ++tap) {
      wmma::load_matrix_sync(a, signal + (group * rows + time + tap) * 32, 32);
      for (int t = 0; t < 4; ++t) {
        wmma::load_matrix_sync(b, taps + ((group * 9 + tap) * 4 + t) * 256, 16);
        wmma::mma_sync(c[t], a, b, c[t]);
      }
    }
  for (int t = 0; t < 4; ++t)
    wmma::store_matrix_sync(out + time * 64 + 16 * t, c[t], 64, wmma::mem_row_major);
}

void run_taps() {
  constexpr int n = 160'000;
  Buffer<signed char> signal(4 * (n + 8) * 32, scramble), taps(9 * 64 * 64, scramble);
  Buffer<int> out(n * 64);
  timed([&] { wmma_byte_taps<<<n / 64, 128>>>(signal, taps, out); });
}

/// A block squares a Markov matrix of 64 states again and again, in shared memory.
__global__ void wmma_markov_squares(const half* in, half* out, int squarings) {
  __shared__ __align__(32) half m[2][64][72];
  const int row = threadIdx.x / 32 * 16;
  for (int j = threadIdx.x; j < 4096; j += 128) m[0][j / 64][j % 64] = in[blockIdx.x * 4096 + j];
  __syncthreads();
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a[4];
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, half> c;
  for (int s = 0; s < squarings; ++s) {
    for (int k = 0; k < 4; ++k) wmma::load_matrix_sync(a[k], &m[s % 2][row][16 * k], 72);
    for (int col = 0; col < 64; col += 16) {
      wmma::fill_fragment(c, half(0.0f));
      for (int k = 0; k < 4; ++k) {
        wmma::load_matrix_sync(b, &m[s % 2][16 * k][col], 72);
        wmma::mma_sync(c, a[k], b, c);
      }
      wmma::store_matrix_sync(&m[1 - s % 2][row][col], c, 72, wmma::mem_row_major);
    }
    __syncthreads();
  }
  for (int j = threadIdx.x; j < 4096; j += 128)
    out[blockIdx.x * 4096 + j] = m[squarings % 2][j / 64][j % 64];
}

void run_markov() {
  constexpr int n = 2600;
  Buffer<half> in(n * 4096,
                  [](size_t i) { return (i % 2 ? uniform(i) : 1 - uniform(i + 1)) / 32; });
  Buffer<half> out(n * 4096);
  timed([&] { wmma_markov_squares<<<n, 128>>>(in, out, 8); });
}

/// The friction of each pipe, by iterating Colebrook's equation in doubles.
__global__ void pipe_friction(const double* reynolds, const double* roughness, double* out,
                              int rounds) {
  const double a = roughness[global_x()] / 3.7, b = 2.51 / reynolds[global_x()];
  double x = 7;
  for (int round = 0; round < rounds; ++round) x = -2 * log10(a + b * x);
  out[global_x()] = 1 / (x * x);
}

void run_pipes() {
  constexpr int n = 614'400;
  Buffer<double> reynolds(n, [](size_t i) { return 4e3 + 1e6 * uniform(i); });
  Buffer<double> roughness(n, [](size_t i) { return 0.01 * uniform(~i); }), out(n);
  timed([&] { pipe_friction<<<n / 256, 256>>>(reynolds, roughness, out, 10); });
}

/// Normal variates from ten rounds of Philox and the transform of Box and Muller.
__global__ void philox_normals(float4* out, unsigned seed) {
  uint4 c{unsigned(global_x()), 0, 0, 0};
  for (unsigned round = 0; round < 10; ++round)
    c = {__umulhi(0xcd9e8d57, c.z) ^ c.y ^ (seed + round * 0x9e3779b9), 0xcd9e8d57 * c.z,
         __umulhi(0xd2511f53, c.x) ^ c.w ^ (round * 0xbb67ae85), 0xd2511f53 * c.x};
  const float r = sqrtf(-2 * logf(((c.x >> 9) + 0.5f) * 0x1p-23f));
  const float s = sqrtf(-2 * logf(((c.z >> 9) + 0.5f) * 0x1p-23f));
  const float u = c.y * 0x1p-31f, v = c.w * 0x1p-31f;
  out[global_x()] = {r * sinpif(u), r * cospif(u), s * sinpif(v), s * cospif(v)};
}

void run_philox() {
  constexpr int n = 2'816'000;
  Buffer<float4> out(n);
  timed([&] { philox_normals<<<n / 256, 256>>>(out, 2024); });
}

/// A Gaussian estimate of density, at four places for each thread.
__global__ void parzen_density(const float* samples, int count, float4* out, float spacing) {
  const float x = 4 * global_x() * spacing;
  float sums[4] = {};
  for (int s = 0; s < count; ++s)
    for (int j = 0; j < 4; ++j) {
      const float d = x + j * spacing - samples[s];
      sums[j] += __expf(-50 * d * d);
    }
  out[global_x()] = {sums[0], sums[1], sums[2], sums[3]};
}

void run_parzen() {
  constexpr int n = 50'688, count = 400;
  Buffer<float> samples(count, uniform);
  Buffer<float4> out(n);
  timed([&] { parzen_density<<<n / 128, 128>>>(samples, count, out, 0.25f / n); });
}

/// Flies each shell through the air until it lands, which takes the steep ones far longer.
__global__ void shell_ranges(const float* elevations, float* ranges) {
  const float angle = elevations[global_x()];
  float x = 0, y = 0, vx = 300 * cosf(angle), vy = 300 * sinf(angle);
  for (int step = 0; step < 2000 && y >= 0; ++step) {
    const float drag = 2e-5f * sqrtf(vx * vx + vy * vy) * __expf(y * -1.2e-4f);
    vx -= drag * vx, vy -= drag * vy + 0.981f;
    x += 0.1f * vx, y += 0.1f * vy;
  }
  ranges[global_x()] = x;
}

void run_shells() {
  constexpr int n = 64'000;
  Buffer<float> elevations(n, [](size_t i) { return 0.02f + 1.4f * i / n * uniform(i); }),
      ranges(n);
  timed([&] { shell_ranges<<<n / 128, 128>>>(elevations, ranges); });
}

/// Stretches each of a few keys by a long chain of TEA's rounds.
__global__ void tea_chains(const uint4* keys, uint2* out, int rounds) {
  const uint4 k = keys[global_x()];
  unsigned a = 0, b = 0, sum = 0;
  for (int round = 0; round < rounds; ++round) {
    sum += 0x9e3779b9;
    a += ((b << 4) + k.x) ^ (b + sum) ^ ((b >> 5) + k.y);
    b += ((a << 4) + k.z) ^ (a + sum) ^ ((a >> 5) + k.w);
  }
  out[global_x()] = {a, b};
}

void run_tea() {
  constexpr int n = 45 * 96;
  Buffer<uint4> keys(n, [](unsigned i) { return uint4{scramble(i), scramble(~i), i, 7}; });
  Buffer<uint2> out(n);
  timed([&] { tea_chains<<<n / 96, 96>>>(keys, out, 6400); });
}

/// Each thread sums one of five laws of wear, chosen by its part's material.
__global__ void wear_by_material(const int* materials, const float* loads, float* out, int cycles) {
  const int material = materials[global_x()];
  const float load = 1 + loads[global_x()];
  float wear = 0.1f;
  for (int cycle = 0; cycle < cycles; ++cycle) switch (material) {
      case 0:
        wear += 0.01f * powf(load + wear, 1.3f);
        break;
      case 1:
        wear += 0.01f * log1pf(load * wear);
        break;
      case 2:
        wear += 0.01f * erff(load - wear);
        break;
      case 3:
        wear += 0.01f * atanf(load / wear);
        break;
      default:
        wear += 0.01f * cbrtf(load + wear);
    }
  out[global_x()] = wear;
}

void run_wear() {
  constexpr int n = 102'400;
  Buffer<int> materials(n, [](size_t i) { return scramble(i) % 5; });
  Buffer<float> loads(n, uniform), out(n);
  timed([&] { wear_by_material<<<n / 256, 256>>>(materials, loads, out, 24); });
}

/// Counts the pairs of random fingerprints that are alike by Tanimoto's measure.
__global__ void tanimoto_neighbours(const ulonglong2* prints, int known, int* counts) {
  const ulonglong2 own = prints[known + global_x()];
  int count = 0;
  for (int j = 0; j < known; ++j) {
    const ulonglong2 other = prints[j];
    const int both = __popcll(own.x & other.x) + __popcll(own.y & other.y);
    const int either = __popcll(own.x | other.x) + __popcll(own.y | other.y);
    count += 5 * both > 2 * either;
  }
  counts[global_x()] = count;
}

void run_tanimoto() {
  constexpr int n = 81'920, known = 300;
  Buffer<ulonglong2> prints(known + n, [](size_t i) {
    return ulonglong2{scramble(i) * 0x9e3779b97f4a7c15ull, scramble(~i) * 0xc2b2ae3d27d4eb4full};
  });
  Buffer<int> counts(n);
  timed([&] { tanimoto_neighbours<<<n / 256, 256>>>(prints, known, counts); });
}

/// Integrates a gyroscope's turning as a quaternion, in two waves of blocks and a small third.
__global__ void tumble_quaternions(const float4* spins, float4* out, int steps) {
  const float4 w = spins[global_x()];
  float4 q{0, 0, 0, 1};
  for (int step = 0; step < steps; ++step) {
    q = {q.x + q.w * w.x + q.y * w.z - q.z * w.y, q.y + q.w * w.y + q.z * w.x - q.x * w.z,
         q.z + q.w * w.z + q.x * w.y - q.y * w.x, q.w - q.x * w.x - q.y * w.y - q.z * w.z};
    const float scale = 1.5f - 0.5f * (q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
    q = {q.x * scale, q.y * scale, q.z * scale, q.w * scale};
  }
  out[global_x()] = q;
}

void run_tumble() {
  constexpr int n = 560 * 768;
  Buffer<float4> spins(n, [](size_t i) {
    return float4{uniform(i) / 50, uniform(~i) / 50, uniform(i + n) / 50, 0};
  });
  Buffer<float4> out(n);
  timed([&] { tumble_quaternions<<<n / 768, 768>>>(spins, out, 72); });
}

/// Inverts each number modulo a prime, by the extended algorithm of Euclid on 64 bits.
__global__ void euclid_inverses(const long long* numbers, long long prime, long long* out) {
  long long a = prime, b = numbers[global_x()], s = 0, t = 1;
  while (b > 0) {
    const long long quotient = a / b, rest = a - quotient * b, next = s - quotient * t;
    a = b, b = rest, s = t, t = next;
  }
  out[global_x()] = s < 0 ? s + prime : s;
}

void run_inverses() {
  constexpr int n = 128'000;
  Buffer<long long> numbers(n, [](size_t i) { return (i + 1) * 0x9e3779b97f4a7c15ull >> 4; }),
      out(n);
  timed([&] { euclid_inverses<<<n / 128, 128>>>(numbers, (1ll << 61) - 1, out); });
}

/// Points on curves of degree 15, by de Casteljau's triangle in registers.
__global__ void casteljau_curves(const float2* controls, float2* points) {
  const float t = threadIdx.x / (blockDim.x - 1.0f);
  float2 p[16];
  for (int j = 0; j < 16; ++j) p[j] = controls[blockIdx.x * 16 + j];
#pragma unroll
  for (int level = 15; level > 0; --level)
#pragma unroll
    for (int j = 0; j < level; ++j)
      p[j] = {p[j].x + t * (p[j + 1].x - p[j].x), p[j].y + t * (p[j + 1].y - p[j].y)};
  points[global_x()] = p[0];
}

void run_curves() {
  constexpr int curves = 11'000, each = 128;
  Buffer<float2> controls(curves * 16, [](size_t i) { return float2{uniform(i), uniform(~i)}; });
  Buffer<float2> points(curves * each);
  timed([&] { casteljau_curves<<<curves, each>>>(controls, points); });
}

/// Plays random games of noughts and crosses on bitboards, and counts the first player's wins.
__global__ void noughts_playouts(int* wins, int games) {
  unsigned state = scramble(global_x() + 1);
  int won = 0;
  for (int game = 0; game < games; ++game) {
    unsigned mover = 0, other = 0;
    for (int turn = 0; turn < 9; ++turn) {
      state = state * 747796405u + 2891336453u;
      unsigned open = 511 & ~(mover | other);
      for (int skip = __umulhi(state, 9 - turn); skip > 0; --skip) open &= open - 1;
      const unsigned m = mover | (open & -open);
      if ((m & m >> 1 & m >> 2 & 0111) || (m & m >> 3 & m >> 6) || (m & 0421) == 0421 ||
          (m & 0124) == 0124) {
        won += turn % 2 == 0;
        break;
      }
      mover = other, other = m;
    }
  }
  wins[global_x()] = won;
}

void run_noughts() {
  constexpr int n = 131'072;
  Buffer<int> wins(n);
  timed([&] { noughts_playouts<<<n / 256, 256>>>(wins, 10); });
}

/// Runs each voice through a cascade of six second-order filters, and measures what comes out.
__global__ void biquad_cascades(const float* sound, int length, const float* tunings, float* out) {
  float a[6], first[6] = {}, second[6] = {}, energy = 0;
  for (int s = 0; s < 6; ++s) a[s] = tunings[global_x() * 6 + s];
  for (int t = 0; t < length; ++t) {
    float x = sound[t];
    for (int s = 0; s < 6; ++s) {
      const float y = 0.3f * x + first[s];
      first[s] = 0.6f * x + a[s] * y + second[s];
      second[s] = 0.3f * x - 0.4f * y;
      x = y;
    }
    energy += x * x;
  }
  out[global_x()] = energy;
}

void run_biquads() {
  constexpr int n = 8448, length = 2048;
  Buffer<float> sound(length, uniform), tunings(6 * n, uniform), out(n);
  timed([&] { biquad_cascades<<<n / 32, 32>>>(sound, length, tunings, out); });
}

int main(int argc, char** argv) {
  return run_problems(argc, argv,
                      {{"wmma_byte_taps", run_taps},
                       {"wmma_markov_squares", run_markov},
                       {"pipe_friction", run_pipes},
                       {"philox_normals", run_philox},
                       {"parzen_density", run_parzen},
                       {"shell_ranges", run_shells},
                       {"tea_chains", run_tea},
                       {"wear_by_material", run_wear},
                       {"tanimoto_neighbours", run_tanimoto},
                       {"tumble_quaternions", run_tumble},
                       {"euclid_inverses", run_inverses},
                       {"casteljau_curves", run_curves},
                       {"noughts_playouts", run_noughts},
                       {"biquad_cascades", run_biquads}});
}
