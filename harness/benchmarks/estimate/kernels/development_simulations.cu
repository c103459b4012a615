// Development set: kernels bound by arithmetic, latency, divergence or tensor cores.
#include <cuda_fp16.h>
#include <mma.h>

#include "problems.cuh"

namespace wmma = nvcuda::wmma;

/// Q K' for each head of 64 features, with a tile of 32 by 32 for each warp.
__global__ void wmma_head_scores(const half* q, const half* k, float* scores, int n) {
  const int warp = threadIdx.x / 32, row = blockIdx.z * n + blockIdx.y * 64 + warp / 2 * 32;
  const int col = blockIdx.x * 64 + warp % 2 * 32;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a[2];
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> b[2];
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> c[4];
  for (int t = 0; t < 4; ++t) wmma::fill_fragment(c[t], 0);
  for (int d = 0; d < 64; d += 16) {
    for (int t = 0; t < 2; ++t) {
      wmma::load_matrix_sync(a[t], q + (row + 16 * t) * 64 + d, 64);
      wmma::load_matrix_sync(b[t], k + (blockIdx.z * n + col + 16 * t) * 64 + d, 64);
    }
    for (int t = 0; t < 4; ++t) wmma::mma_sync(c[t], a[t / 2], b[t % 2], c[t]);
  }
  for (int t = 0; t < 4; ++t)
    wmma::store_matrix_sync(scores + (row + t / 2 * 16) * n + col + t % 2 * 16, c[t], n,
                            wmma::mem_row_major);
}

void run_scores() {
  constexpr int heads = 60, n = 512;
  Buffer<half> q(heads * n * 64, uniform), k(heads * n * 64, uniform);
  Buffer<float> scores(heads * n * n);
  timed([&] { wmma_head_scores<<<dim3(n / 64, n / 64, heads), 128>>>(q, k, scores, n); });
}

__device__ unsigned rectified_pair(float low, float high) {
  const __half2_raw pair = __floats2half2_rn(fmaxf(low, 0), fmaxf(high, 0));
  return pair.x | unsigned(pair.y) << 16;
}

/// A warp takes 16 samples through tied layers of 32 units, all in registers.
__global__ void mma_tied_perceptron(const float2* in, const uint2* weights, unsigned* out,
                                    int layers) {
  const int lane = threadIdx.x % 32, first = global_x() / 32 * 256 + lane;
  unsigned x[8];
  uint2 w[8];
  for (int t = 0; t < 8; ++t) {
    x[t] = rectified_pair(in[first + 32 * t].x, in[first + 32 * t].y);
    w[t] = weights[32 * t + lane];
  }
  for (int layer = 0; layer < layers; ++layer) {
    float c[4][4] = {};
#pragma unroll
    for (int t = 0; t < 8; ++t) {
      float* d = c[t % 4];
      const unsigned* a = x + t / 4 * 4;
      asm volatile(
          "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
          "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
          : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
          : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(w[t].x), "r"(w[t].y));
    }
    for (int t = 0; t < 8; ++t) x[t] = rectified_pair(c[t / 2][t % 2 * 2], c[t / 2][t % 2 * 2 + 1]);
  }
  for (int t = 0; t < 8; ++t) out[first + 32 * t] = x[t];
}

void run_perceptron() {
  constexpr int warps = 6400;
  Buffer<float2> in(warps * 256, [](size_t i) { return float2{uniform(i), uniform(~i)}; });
  Buffer<half> weights(32 * 32, [](size_t i) { return uniform(i) / 16; });
  Buffer<unsigned> out(warps * 256);
  const auto* fragments = reinterpret_cast<const uint2*>(static_cast<half*>(weights));
  timed([&] { mma_tied_perceptron<<<warps / 4, 128>>>(in, fragments, out, 64); });
}

__device__ double2 times(double2 a, double2 b) {
  return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}

/// All four complex roots of a monic quartic, by the method of Durand and Kerner.
__global__ void quartic_roots(const double* coefficients, double2* roots, int n, int rounds) {
  double2 z[4] = {{1, 0}, {0.4, 0.9}, {-0.65, 0.72}, {-0.908, -0.297}};
  double c[4];
  for (int j = 0; j < 4; ++j) c[j] = coefficients[j * n + global_x()];
  for (int round = 0; round < rounds; ++round)
#pragma unroll
    for (int r = 0; r < 4; ++r) {
      double2 p{1, 0}, q{1, 0};
      for (int j = 0; j < 4; ++j) {
        p = times(p, z[r]), p.x += c[j];
        if (j != r) q = times(q, {z[r].x - z[j].x, z[r].y - z[j].y});
      }
      const double scale = 1 / (q.x * q.x + q.y * q.y + 1e-30);
      const double2 step = times(p, {q.x * scale, -q.y * scale});
      z[r].x -= step.x, z[r].y -= step.y;
    }
  for (int j = 0; j < 4; ++j) roots[j * n + global_x()] = z[j];
}

void run_quartics() {
  constexpr int n = 128'000;
  Buffer<double> coefficients(4 * n, uniform);
  Buffer<double2> roots(4 * n);
  timed([&] { quartic_roots<<<n / 128, 128>>>(coefficients, roots, n, 18); });
}

__device__ unsigned turned(unsigned x, int bits) { return x << bits | x >> (32 - bits); }

/// The 80 rounds of SHA-1 on one header, with each thread's own nonce.
__global__ void sha1_nonces(const unsigned* header, unsigned* digests) {
  unsigned w[16], a = 0x67452301, b = 0xefcdab89, c = 0x98badcfe, d = 0x10325476, e = 0xc3d2e1f0;
  for (int j = 0; j < 16; ++j) w[j] = j ? header[j] : global_x();
#pragma unroll
  for (int t = 0; t < 80; ++t) {
    if (t >= 16)
      w[t % 16] = turned(w[(t - 3) % 16] ^ w[(t - 8) % 16] ^ w[(t - 14) % 16] ^ w[t % 16], 1);
    const unsigned f = t < 20   ? ((b & c) | (~b & d)) + 0x5a827999
                       : t < 40 ? (b ^ c ^ d) + 0x6ed9eba1
                       : t < 60 ? ((b & c) | (b & d) | (c & d)) + 0x8f1bbcdc
                                : (b ^ c ^ d) + 0xca62c1d6;
    const unsigned next = turned(a, 5) + f + e + w[t % 16];
    e = d, d = c, c = turned(b, 30), b = a, a = next;
  }
  digests[global_x()] = a + 0x67452301;
}

void run_nonces() {
  constexpr int n = 1'024'000;
  Buffer<unsigned> header(16, scramble), digests(n);
  timed([&] { sha1_nonces<<<n / 256, 256>>>(header, digests); });
}

/// The magnetic field of a wire on a plane, summed over the wire's segments.
__global__ void coil_field(const float4* wire, int segments, float3* field, int side) {
  const float x = global_x() / float(side), y = global_y() / float(side);
  float3 b{};
  for (int s = 0; s < segments; ++s) {
    const float4 p = wire[s], q = wire[s + 1];
    const float rx = x - p.x, ry = y - p.y, rz = -1 - p.z;
    const float lx = q.x - p.x, ly = q.y - p.y, lz = q.z - p.z;
    const float r = rsqrtf(rx * rx + ry * ry + rz * rz), weight = p.w * r * r * r;
    b.x += weight * (ly * rz - lz * ry);
    b.y += weight * (lz * rx - lx * rz);
    b.z += weight * (lx * ry - ly * rx);
  }
  field[global_y() * side + global_x()] = b;
}

void run_coil() {
  constexpr int side = 256, segments = 400;
  Buffer<float4> wire(segments + 1, [](int s) {
    return float4{cosf(0.2f * s), sinf(0.2f * s), 0.01f * s, 1};
  });
  Buffer<float3> field(side * side);
  timed([&] { coil_field<<<dim3(16, 16), dim3(16, 16)>>>(wire, segments, field, side); });
}

__device__ float draw(unsigned& state) {
  state = state * 1664525u + 1013904223u;
  return ((state >> 9) + 0.5f) * 0x1p-23f;
}

/// Sums Poisson variates, each drawn by multiplying uniforms until they fall below a limit.
__global__ void poisson_arrivals(const float* rates, int* totals, int hours) {
  unsigned state = scramble(global_x());
  const float limit = expf(-rates[global_x()]);
  int total = 0;
  for (int hour = 0; hour < hours; ++hour) {
    float product = draw(state);
    for (int k = 0; k < 100 && product > limit; ++k, ++total) product *= draw(state);
  }
  totals[global_x()] = total;
}

void run_poisson() {
  constexpr int n = 115'200;
  Buffer<float> rates(n, [](size_t i) { return 1 + 11 * uniform(i); });
  Buffer<int> totals(n);
  timed([&] { poisson_arrivals<<<n / 192, 192>>>(rates, totals, 24); });
}

/// A Kalman filter of position and speed for each of a few targets.
__global__ void kalman_tracks(const float* __restrict__ seen, float* __restrict__ smoothed, int n,
                              int steps) {
  float x = 0, v = 0, pxx = 1, pxv = 0, pvv = 1;
  for (int t = 0; t < steps; ++t) {
    x += v, pxx += 2 * pxv + pvv + 0.01f, pxv += pvv, pvv += 0.01f;
    const float kx = pxx / (pxx + 0.5f), kv = pxv / (pxx + 0.5f);
    const float error = seen[t * n + global_x()] - x;
    x += kx * error, v += kv * error;
    pvv -= kv * pxv, pxv -= kx * pxv, pxx -= kx * pxx;
    smoothed[t * n + global_x()] = x;
  }
}

void run_kalman() {
  constexpr int n = 1280, steps = 600;
  Buffer<float> seen(n * steps, uniform), smoothed(n * steps);
  timed([&] { kalman_tracks<<<n / 64, 64>>>(seen, smoothed, n, steps); });
}

__device__ float3 cross(float3 a, float3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
__device__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

/// The nearest triangle along each ray, by the test of Moller and Trumbore.
__global__ void triangle_hits(const float3* triangles, int count, float* depths, int side) {
  const float3 ray{global_x() / float(side), global_y() / float(side), 1};
  float nearest = 1e30f;
  for (int t = 0; t < count; ++t) {
    const float3 eye = triangles[3 * t], e1 = triangles[3 * t + 1], e2 = triangles[3 * t + 2];
    const float3 p = cross(ray, e2);
    const float inverse = 1 / dot(e1, p), u = dot(eye, p) * inverse;
    if (u < 0 || u > 1) continue;
    const float3 q = cross(eye, e1);
    const float v = dot(ray, q) * inverse;
    if (v >= 0 && u + v <= 1) nearest = fminf(nearest, dot(e2, q) * inverse);
  }
  depths[global_y() * side + global_x()] = nearest;
}

void run_triangles() {
  constexpr int side = 320, count = 128;
  Buffer<float3> triangles(3 * count, [](size_t i) {
    const float x = uniform(3 * i), y = uniform(3 * i + 1), z = uniform(3 * i + 2);
    return i % 3 ? float3{x - 0.5f, y - 0.5f, z - 0.5f} : float3{-2 * x, -2 * y, -2 - z};
  });
  Buffer<float> depths(side * side);
  timed([&] { triangle_hits<<<dim3(40, 40), dim3(8, 8)>>>(triangles, count, depths, side); });
}

/// The sum of each number's divisors by trial, so that later blocks have more to do.
__global__ void aliquot_sums(unsigned* sums) {
  const unsigned n = global_x() + 2;
  unsigned sum = 1;
  for (unsigned d = 2; d * d <= n; ++d)
    if (n % d == 0) sum += d * d == n ? d : d + n / d;
  sums[global_x()] = sum;
}

void run_aliquot() {
  constexpr int n = 102'400;
  Buffer<unsigned> sums(n);
  timed([&] { aliquot_sums<<<n / 256, 256>>>(sums); });
}

/// Euler steps of Morris and Lecar's neuron, in a little more than one wave of blocks.
__global__ void __launch_bounds__(1024)
    spiking_cells(const float* currents, float2* out, int steps) {
  const float current = 120 * currents[global_x()];
  float v = -40, w = 0.05f;
  for (int t = 0; t < steps; ++t) {
    const float calcium = 0.5f + 0.5f * tanhf((v + 1.2f) * 0.0556f), u = (v - 2) * 0.0333f;
    v += 0.025f * (current - 2 * (v + 60) - 4.4f * calcium * (v - 120) - 8 * w * (v + 84));
    w += 0.02f * (0.5f + 0.5f * tanhf(u) - w) * coshf(0.5f * u);
  }
  out[global_x()] = {v, w};
}

void run_cells() {
  constexpr int n = 290 * 1024;
  Buffer<float> currents(n, uniform);
  Buffer<float2> out(n);
  timed([&] { spiking_cells<<<n / 1024, 1024>>>(currents, out, 32); });
}

/// Two orbits of Henon's map for each thread, in packed halves.
__global__ void henon_half_pairs(const half2* starts, half2* means, int steps) {
  const half2 a = __float2half2_rn(-1.2f), b = __float2half2_rn(0.3f), one = __float2half2_rn(1);
  half2 x = starts[global_x()], y = __float2half2_rn(0), sum = y;
  for (int t = 0; t < steps; ++t) {
    const half2 next = __hfma2(a * x, x, one + y);
    y = b * x, x = next, sum += x;
  }
  means[global_x()] = sum * __float2half2_rn(1.0f / steps);
}

void run_henon() {
  constexpr int n = 512'000;
  Buffer<half2> starts(n, [](size_t i) { return half2(uniform(i) / 2, uniform(~i) / 2); }),
      means(n);
  timed([&] { henon_half_pairs<<<n / 512, 512>>>(starts, means, 300); });
}

/// Counts the edges of a polygon that a ray from each point crosses.
__global__ void inside_polygon(const float2* points, const float2* corners, int count, bool* out) {
  const float2 p = points[global_x()];
  bool inside = false;
  for (int i = 0, j = count - 1; i < count; j = i++) {
    const float2 a = corners[i], b = corners[j];
    if ((a.y > p.y) != (b.y > p.y) && p.x < (b.x - a.x) * (p.y - a.y) / (b.y - a.y) + a.x)
      inside = !inside;
  }
  out[global_x()] = inside;
}

void run_polygon() {
  constexpr int n = 76'800, count = 300;
  Buffer<float2> points(n, [](size_t i) { return float2{uniform(2 * i), uniform(2 * i + 1)}; });
  Buffer<float2> corners(count, [](int i) {
    const float radius = 0.35f + 0.15f * uniform(i), angle = 6.2832f * i / count;
    return float2{0.5f + radius * cosf(angle), 0.5f + radius * sinf(angle)};
  });
  Buffer<bool> out(n);
  timed([&] { inside_polygon<<<n / 128, 128>>>(points, corners, count, out); });
}

/// The eigenvalues of symmetric matrices of 3 by 3, by Jacobi's rotations.
__global__ void principal_stresses(const float* tensors, float* values, int n, int sweeps) {
  float d[3], off[3];
  for (int j = 0; j < 3; ++j)
    d[j] = tensors[j * n + global_x()], off[j] = tensors[(j + 3) * n + global_x()];
  for (int sweep = 0; sweep < sweeps; ++sweep)
#pragma unroll
    for (int r = 0; r < 3; ++r) {
      const int p = (r + 1) % 3, q = (r + 2) % 3;
      if (fabsf(off[r]) < 1e-7f) continue;
      const float theta = (d[q] - d[p]) / (2 * off[r]);
      const float t = copysignf(1, theta) / (fabsf(theta) + sqrtf(theta * theta + 1));
      const float c = rsqrtf(t * t + 1), s = t * c, old = off[q];
      d[p] -= t * off[r], d[q] += t * off[r], off[r] = 0;
      off[q] = c * old - s * off[p], off[p] = s * old + c * off[p];
    }
  for (int j = 0; j < 3; ++j) values[j * n + global_x()] = d[j];
}

void run_stresses() {
  constexpr int n = 768'000;
  Buffer<float> tensors(6 * n, uniform), values(3 * n);
  timed([&] { principal_stresses<<<n / 256, 256>>>(tensors, values, n, 5); });
}

/// The 64-bit cyclic redundancy check of each sector, one bit at a time.
__global__ void crc_bit_by_bit(const unsigned* words, unsigned long long* checks, int n, int size) {
  unsigned long long crc = ~0ull;
  for (int j = 0; j < size; ++j) {
    crc ^= words[j * n + global_x()];
    for (int bit = 0; bit < 32; ++bit) crc = crc >> 1 ^ (crc & 1 ? 0xc96c5795d7870f42ull : 0);
  }
  checks[global_x()] = ~crc;
}

void run_crc() {
  constexpr int n = 16'384, size = 128;
  Buffer<unsigned> words(n * size, scramble);
  Buffer<unsigned long long> checks(n);
  timed([&] { crc_bit_by_bit<<<n / 32, 32>>>(words, checks, n, size); });
}

int main(int argc, char** argv) {
  return run_problems(argc, argv,
                      {{"wmma_head_scores", run_scores},
                       {"mma_tied_perceptron", run_perceptron},
                       {"quartic_roots", run_quartics},
                       {"sha1_nonces", run_nonces},
                       {"coil_field", run_coil},
                       {"poisson_arrivals", run_poisson},
                       {"kalman_tracks", run_kalman},
                       {"triangle_hits", run_triangles},
                       {"aliquot_sums", run_aliquot},
                       {"spiking_cells", run_cells},
                       {"henon_half_pairs", run_henon},
                       {"inside_polygon", run_polygon},
                       {"principal_stresses", run_stresses},
                       {"crc_bit_by_bit", run_crc}});
}
