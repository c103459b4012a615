// Development set: kernels that compute much from little data.
#include "problems.cuh"

#include <cuda_fp16.h>
#include <mma.h>

/// Which cube root of 1 Newton's method finds from each pixel, and how soon.
__global__ void newton_basins(uchar2* image, int n) {
  float x = 4 * (global_x() + 0.5f) / n - 2, y = 4 * (global_y() + 0.5f) / n - 2;
  int step = 0;
  for (; step < 40; ++step) {
    const float a = x * x - y * y, b = 2 * x * y, size = 3 * (a * a + b * b) + 1e-12f;
    const float dx = a / size - x / 3, dy = -b / size - y / 3;
    x += dx;
    y += dy;
    if (dx * dx + dy * dy < 1e-8f) break;
  }
  image[global_y() * n + global_x()] = make_uchar2(x > 0 ? 0 : y > 0 ? 1 : 2, step);
}

void run_basins() {
  constexpr int n = 1280;
  Buffer<uchar2> image(n * n);
  timed([&] { newton_basins<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(image, n); });
}

__global__ void simpson_rule(int intervals, double width, double* parts) {
  double sum = 0;
  for (int i = global_x(); i <= intervals; i += gridDim.x * blockDim.x) {
    const double x = i * width, weight = i == 0 || i == intervals ? 1 : i % 2 ? 4 : 2;
    sum += weight * log(1 + x) * cos(3 * x) / sqrt(1 + x * x);
  }
  parts[global_x()] = sum * width / 3;
}

void run_simpson() {
  constexpr int intervals = 2'500'000;
  Buffer<double> parts(200 * 256);
  timed([&] { simpson_rule<<<200, 256>>>(intervals, 10.0 / intervals, parts); });
}

/// A block prices an American put on a binomial tree.
__global__ void american_puts(const float* strikes, int steps, float* prices) {
  __shared__ float value[2][256];
  const int t = threadIdx.x;
  const float strike = strikes[blockIdx.x];
  float spot = 100 * expf(0.02f * (2 * t - steps));
  value[steps % 2][t] = fmaxf(strike - spot, 0);
  for (int level = steps - 1; level >= 0; --level) {
    __syncthreads();
    if (t > level) continue;
    const float* later = value[(level + 1) % 2];
    spot *= 1.0202013f;
    value[level % 2][t] = fmaxf(0.4999f * (later[t] + later[t + 1]), strike - spot);
  }
  if (t == 0) prices[blockIdx.x] = value[0][0];
}

void run_puts() {
  constexpr int n = 300;
  Buffer<float> strikes(n, [](size_t i) { return 80 + 40 * uniform(i); }), prices(n);
  timed([&] { american_puts<<<n, 256>>>(strikes, 255, prices); });
}

__constant__ float4 balls[40];

__global__ void shade_balls(uchar4* image, int width, int height) {
  const float u = (global_x() - width / 2.0f) / width, v = (global_y() - height / 2.0f) / width;
  const float w = rsqrtf(u * u + v * v + 1);
  float nearest = 1e9f, light = 0.1f;
  for (int i = 0; i < 40; ++i) {
    const float4 c = balls[i];
    const float along = w * (u * c.x + v * c.y + c.z);
    const float gap = along * along + c.w * c.w - c.x * c.x - c.y * c.y - c.z * c.z;
    if (gap <= 0) continue;
    const float t = along - sqrtf(gap);
    if (t >= nearest) continue;
    nearest = t;
    light = __saturatef((c.z - t * w) / c.w);
  }
  const int level = 255 * powf(light, 0.4545f);
  image[global_y() * width + global_x()] = make_uchar4(level, level / 2, level / 3, 255);
}

void run_balls() {
  constexpr int w = 1024, h = 768;
  float4 host[40];
  for (int i = 0; i < 40; ++i)
    host[i] = {10 * uniform(i) - 5, 8 * uniform(i + 40) - 4, 9 + 5 * uniform(i + 80), 0.7f};
  require(cudaMemcpyToSymbol(balls, host, sizeof host));
  Buffer<uchar4> image(w * h);
  timed([&] { shade_balls<<<dim3(w / 16, h / 16), dim3(16, 16)>>>(image, w, h); });
}

__device__ float lattice_value(int x, int y) { return scramble(x + 7919 * y) * 0x1p-32f; }

__global__ void noise_terrain(float* heights, int n, int octaves) {
  float x = global_x() / 200.0f, y = global_y() / 200.0f, sum = 0, weight = 0.5f;
  for (int k = 0; k < octaves; ++k, x *= 2, y *= 2, weight /= 2) {
    const int i = floorf(x), j = floorf(y);
    const float a = x - i, b = y - j, s = a * a * (3 - 2 * a), t = b * b * (3 - 2 * b);
    const float low = (1 - s) * lattice_value(i, j) + s * lattice_value(i + 1, j);
    const float high = (1 - s) * lattice_value(i, j + 1) + s * lattice_value(i + 1, j + 1);
    sum += weight * (low + t * (high - low));
  }
  heights[global_y() * n + global_x()] = sum;
}

void run_terrain() {
  constexpr int n = 960;
  Buffer<float> heights(n * n);
  timed([&] { noise_terrain<<<dim3(n / 32, n / 8), dim3(32, 8)>>>(heights, n, 7); });
}

__global__ void airport_distances(const float2* towns, const float2* airports, int count,
                                  float* out) {
  const float2 p = towns[global_x()];
  float best = 1e9f;
  for (int i = 0; i < count; ++i) {
    const float2 q = airports[i];
    const float a = sinf((p.x - q.x) / 2), b = sinf((p.y - q.y) / 2);
    const float h = fminf(a * a + cosf(p.x) * cosf(q.x) * b * b, 1);
    best = fminf(best, 12742 * asinf(sqrtf(h)));
  }
  out[global_x()] = best;
}

void run_airports() {
  constexpr int n = 10'240, count = 180;
  Buffer<float2> places(n + count, [](size_t i) {
    return float2{3 * uniform(2 * i) - 1.5f, 6 * uniform(2 * i + 1) - 3};
  });
  Buffer<float> out(n);
  timed([&] { airport_distances<<<n / 128, 128>>>(places, places + n, count, out); });
}

/// The nearest of `count` descriptors of 256 bits.
__global__ void hamming_matches(const uint4* queries, const uint4* known, int count, int* out) {
  const uint4 a = queries[2 * global_x()], b = queries[2 * global_x() + 1];
  int best = 257, where = 0;
  for (int i = 0; i < count; ++i) {
    const uint4 c = known[2 * i], d = known[2 * i + 1];
    const int bits = __popc(a.x ^ c.x) + __popc(a.y ^ c.y) + __popc(a.z ^ c.z) + __popc(a.w ^ c.w) +
                     __popc(b.x ^ d.x) + __popc(b.y ^ d.y) + __popc(b.z ^ d.z) + __popc(b.w ^ d.w);
    if (bits < best) best = bits, where = i;
  }
  out[global_x()] = where;
}

void run_hamming() {
  constexpr int n = 40'960, count = 200;
  Buffer<uint4> bits(2 * (n + count), [](size_t i) {
    return uint4{scramble(4 * i), scramble(4 * i + 1), scramble(4 * i + 2), scramble(4 * i + 3)};
  });
  Buffer<int> out(n);
  timed([&] { hamming_matches<<<n / 256, 256>>>(bits, bits + 2 * n, count, out); });
}

/// Schoolbook products of numbers of 512 bits.
__global__ void long_products(const unsigned* a, const unsigned* b, unsigned* out, int n) {
  unsigned x[16], product[32] = {};
#pragma unroll
  for (int j = 0; j < 16; ++j) x[j] = a[j * n + global_x()];
#pragma unroll
  for (int i = 0; i < 16; ++i) {
    const unsigned long long y = b[i * n + global_x()];
    unsigned long long carry = 0;
#pragma unroll
    for (int j = 0; j < 16; ++j) {
      carry += y * x[j] + product[i + j];
      product[i + j] = carry;
      carry >>= 32;
    }
    product[i + 16] = carry;
  }
#pragma unroll
  for (int j = 0; j < 32; ++j) out[j * n + global_x()] = product[j];
}

void run_long_products() {
  constexpr int n = 256'000;
  Buffer<unsigned> in(32 * n, scramble), out(32 * n);
  timed([&] { long_products<<<n / 128, 128>>>(in, in + 16 * n, out, n); });
}

/// A tiled product with bounds checks, in which a thread makes four rows of one column.
__global__ void ragged_product(const double* a, const double* b, double* c, int n) {
  __shared__ double left[32][32], right[32][32];
  const int x = threadIdx.x, col = global_x(), top = blockIdx.y * 32;
  double sums[4] = {};
  for (int base = 0; base < n; base += 32) {
    for (int y = threadIdx.y; y < 32; y += 8) {
      left[y][x] = top + y < n && base + x < n ? a[(top + y) * n + base + x] : 0;
      right[y][x] = base + y < n && col < n ? b[(base + y) * n + col] : 0;
    }
    __syncthreads();
    for (int k = 0; k < 32; ++k)
      for (int r = 0; r < 4; ++r) sums[r] += left[threadIdx.y + 8 * r][k] * right[k][x];
    __syncthreads();
  }
  for (int r = 0; r < 4; ++r)
    if (const int row = top + threadIdx.y + 8 * r; row < n && col < n) c[row * n + col] = sums[r];
}

void run_ragged() {
  constexpr int n = 530;
  Buffer<double> a(n * n, uniform), b(n * n, uniform), c(n * n);
  const dim3 grid(blocks_for(n, 32), blocks_for(n, 32));
  timed([&] { ragged_product<<<grid, dim3(32, 8)>>>(a, b, c, n); });
}

/// The left matrix has `kept` tiles of 16 by 16 in each row of tiles. A warp makes 16 by 32.
__global__ void block_sparse_wmma(const half* tiles, const int* columns, int kept, const half* b,
                                  float* c, int n) {
  using namespace nvcuda::wmma;
  const int col = global_x() / 32 * 32;
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, row_major> right;
  fragment<accumulator, 16, 16, 16, float> sums[2];
  for (auto& sum : sums) fill_fragment(sum, 0.0f);
  for (int k = blockIdx.y * kept; k < (blockIdx.y + 1) * kept; ++k) {
    load_matrix_sync(left, tiles + 256 * k, 16);
    for (int j = 0; j < 2; ++j) {
      load_matrix_sync(right, b + 16 * columns[k] * n + col + 16 * j, n);
      mma_sync(sums[j], left, right, sums[j]);
    }
  }
  for (int j = 0; j < 2; ++j)
    store_matrix_sync(c + 16 * blockIdx.y * n + col + 16 * j, sums[j], n, mem_row_major);
}

void run_block_sparse() {
  constexpr int m = 3072, n = 1024, kept = 24;
  const auto value = [](size_t i) { return __float2half(uniform(i) - 0.5f); };
  Buffer<half> tiles(m * kept * 16, value), b(m * n, value);
  Buffer<int> columns(m / 16 * kept, [](size_t i) { return i % kept * 8 + scramble(i) % 8; });
  Buffer<float> c(m * n);
  timed([&] { block_sparse_wmma<<<dim3(n / 128, m / 16), 128>>>(tiles, columns, kept, b, c, n); });
}

__global__ void city_block_table(const float* points, int features, float* table, int n) {
  float sum = 0;
  for (int k = 0; k < features; ++k)
    sum += fabsf(points[global_y() * features + k] - points[global_x() * features + k]);
  table[global_y() * n + global_x()] = sum;
}

void run_city_blocks() {
  constexpr int n = 800, features = 60;
  Buffer<float> points(n * features, uniform), table(n * n);
  const dim3 grid(n / 16, n / 16);
  timed([&] { city_block_table<<<grid, dim3(16, 16)>>>(points, features, table, n); });
}

__global__ void direct_fourier(const float* signal, float2* spectrum, int n) {
  float2 sum{0, 0};
  for (int t = 0; t < n; ++t) {
    float s, c;
    sincosf(-6.2831853f * (global_x() * t % n) / n, &s, &c);
    sum.x += signal[t] * c;
    sum.y += signal[t] * s;
  }
  spectrum[global_x()] = sum;
}

void run_fourier() {
  constexpr int n = 1280;
  Buffer<float> signal(n, uniform);
  Buffer<float2> spectrum(n);
  timed([&] { direct_fourier<<<n / 256, 256>>>(signal, spectrum, n); });
}

/// In how many of the bases from 3 to `last_base` a number is a palindrome.
__global__ void palindrome_bases(unsigned long long first, int last_base, int* counts) {
  const unsigned long long number = first + 1'000'003ull * global_x();
  int count = 0;
  for (int base = 3; base <= last_base; ++base) {
    unsigned long long reversed = 0;
    for (auto rest = number; rest > 0; rest /= base) reversed = reversed * base + rest % base;
    count += reversed == number;
  }
  counts[global_x()] = count;
}

void run_palindromes() {
  constexpr int n = 51'200;
  Buffer<int> counts(n);
  timed([&] { palindrome_bases<<<n / 256, 256>>>(1'000'000'000'000, 10, counts); });
}

int main(int argc, char** argv) {
  return run_problems(argc, argv,
                      {{"newton_basins", run_basins},
                       {"simpson_rule", run_simpson},
                       {"american_puts", run_puts},
                       {"shade_balls", run_balls},
                       {"noise_terrain", run_terrain},
                       {"airport_distances", run_airports},
                       {"hamming_matches", run_hamming},
                       {"long_products", run_long_products},
                       {"ragged_product", run_ragged},
                       {"block_sparse_wmma", run_block_sparse},
                       {"city_block_table", run_city_blocks},
                       {"direct_fourier", run_fourier},
                       {"palindrome_bases", run_palindromes}});
}
