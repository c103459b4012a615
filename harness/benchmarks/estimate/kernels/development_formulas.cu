// Development set: formulas and small simulations, which mostly compute.
#include <cuda_bf16.h>
#include <mma.h>

#include "problems.cuh"

__global__ void price_options(const float* spot, const float* years, float* calls) {
  const float s = 50 + 100 * spot[global_x()], t = 0.1f + years[global_x()];
  const float spread = 0.3f * sqrtf(t), d = (logf(s / 100) + 0.065f * t) / spread;
  calls[global_x()] = s * normcdff(d) - 100 * expf(-0.02f * t) * normcdff(d - spread);
}

void run_options() {
  constexpr int n = 1 << 22;
  Buffer<float> spot(n, uniform), years(n, uniform), calls(n);
  timed([&] { price_options<<<n / 256, 256>>>(spot, years, calls); });
}

__global__ void nearest_centre(const float* points, const float* centres, int n, int k, int* best) {
  float own[8], least = 1e30f;
  for (int d = 0; d < 8; ++d) own[d] = points[d * n + global_x()];
  int found = 0;
  for (int c = 0; c < k; ++c) {
    float sum = 0;
    for (int d = 0; d < 8; ++d)
      sum += (own[d] - centres[c * 8 + d]) * (own[d] - centres[c * 8 + d]);
    if (sum < least) least = sum, found = c;
  }
  best[global_x()] = found;
}

void run_centres() {
  constexpr int n = 1 << 18, k = 100;
  Buffer<float> points(8 * n, uniform), centres(8 * k, uniform);
  Buffer<int> best(n);
  timed([&] { nearest_centre<<<n / 256, 256>>>(points, centres, n, k, best); });
}

__global__ void encipher(uint2* words, int rounds) {
  uint2 v = words[global_x()];
  for (unsigned round = 0, key = 0; round < rounds; ++round) {
    key += 0x61c88647;
    v.x += ((v.y << 5) ^ (v.y >> 3)) + (v.y ^ key);
    v.y += ((v.x << 7) ^ (v.x >> 9)) + (v.x ^ key);
  }
  words[global_x()] = v;
}

void run_cipher() {
  Buffer<uint2> words(1 << 20);
  timed([&] { encipher<<<4096, 256>>>(words, 64); });
}

__global__ void common_divisors(const unsigned* x, unsigned* out) {
  unsigned a = x[2 * global_x()], b = x[2 * global_x() + 1];
  while (b != 0) {
    const unsigned rest = a % b;
    a = b, b = rest;
  }
  out[global_x()] = a;
}

void run_divisors() {
  Buffer<unsigned> x(1 << 22, scramble), out(1 << 21);
  timed([&] { common_divisors<<<1 << 13, 256>>>(x, out); });
}

__global__ void lorenz(double* ends, int steps) {
  double x = 1 + 1e-3 * global_x(), y = 1, z = 1;
  for (int i = 0; i < steps; ++i) {
    const double dx = 10 * (y - x), dy = x * (28 - z) - y, dz = x * y - 2.667 * z;
    x += 1e-3 * dx, y += 1e-3 * dy, z += 1e-3 * dz;
  }
  ends[global_x()] = x;
}

void run_lorenz() {
  Buffer<double> ends(10'240);
  timed([&] { lorenz<<<40, 256>>>(ends, 4000); });
}

__global__ void convolution_layer(const float* in, const float* filters, float* out, int channels,
                                  int side) {
  const int x = global_x(), y = global_y(), padded = side + 2;
  float sum = 0;
  for (int c = 0; c < channels; ++c)
    for (int i = 0; i < 3; ++i)
      for (int j = 0; j < 3; ++j)
        sum += in[(c * padded + y + i) * padded + x + j] *
               filters[(blockIdx.z * channels + c) * 9 + i * 3 + j];
  out[(blockIdx.z * side + y) * side + x] = fmaxf(sum, 0);
}

void run_layer() {
  constexpr int channels = 32, side = 96, filters = 48;
  Buffer<float> in(channels * 98 * 98, uniform), weights(filters * channels * 9, uniform);
  Buffer<float> out(filters * side * side);
  timed([&] {
    convolution_layer<<<dim3(6, 6, filters), dim3(16, 16)>>>(in, weights, out, channels, side);
  });
}

/// A warp makes 32 x 32 of the product.
__global__ void products_bfloat16(const nv_bfloat16* a, const nv_bfloat16* b, float* c, int n) {
  using namespace nvcuda::wmma;
  const int row = global_y() * 32, col = global_x() / 32 * 32;
  fragment<accumulator, 16, 16, 16, float> sums[4];
  for (auto& sum : sums) fill_fragment(sum, 0);
  for (int k = 0; k < n; k += 16) {
    fragment<matrix_a, 16, 16, 16, nv_bfloat16, row_major> left[2];
    fragment<matrix_b, 16, 16, 16, nv_bfloat16, row_major> right[2];
    for (int i = 0; i < 2; ++i) {
      load_matrix_sync(left[i], a + (row + 16 * i) * n + k, n);
      load_matrix_sync(right[i], b + k * n + col + 16 * i, n);
    }
    for (int i = 0; i < 4; ++i) mma_sync(sums[i], left[i / 2], right[i % 2], sums[i]);
  }
  for (int i = 0; i < 4; ++i)
    store_matrix_sync(c + (row + i / 2 * 16) * n + col + i % 2 * 16, sums[i], n, mem_row_major);
}

void run_bfloat16() {
  constexpr int n = 1024;
  Buffer<nv_bfloat16> a(n * n, uniform), b(n * n, uniform);
  Buffer<float> c(n * n);
  timed([&] { products_bfloat16<<<dim3(n / 64, n / 64), dim3(64, 2)>>>(a, b, c, n); });
}

/// Each thread meets only the points after its own.
__global__ void close_pairs(const float2* points, int n, int* counts) {
  const float2 own = points[global_x()];
  int count = 0;
  for (int j = global_x() + 1; j < n; ++j) {
    const float dx = points[j].x - own.x, dy = points[j].y - own.y;
    count += dx * dx + dy * dy < 0.01f;
  }
  counts[global_x()] = count;
}

void run_pairs() {
  constexpr int n = 8192;
  Buffer<float2> points(n, [](size_t i) { return float2{uniform(i), uniform(~i)}; });
  Buffer<int> counts(n);
  timed([&] { close_pairs<<<n / 128, 128>>>(points, n, counts); });
}

__global__ void march_rays(float* depths, int n) {
  const float dx = 2.0f * global_x() / n - 1, dy = 2.0f * global_y() / n - 1;
  const float scale = rsqrtf(dx * dx + dy * dy + 1);
  float t = 0;
  for (int step = 0; step < 200 && t < 20; ++step) {
    const float x = t * scale * dx, y = t * scale * dy, z = t * scale - 3;
    const float distance = fminf(sqrtf(x * x + y * y + z * z) - 1, y + 1 + 0.1f * __sinf(3 * x));
    if (distance < 1e-3f) break;
    t += distance;
  }
  depths[global_y() * n + global_x()] = t;
}

void run_rays() {
  constexpr int n = 1024;
  Buffer<float> depths(n * n);
  timed([&] { march_rays<<<dim3(n / 8, n / 8), dim3(8, 8)>>>(depths, n); });
}

__global__ void potentials(const float4* charges, int count, float* out, int n) {
  __shared__ float4 staged[256];
  float sum = 0;
  for (int first = 0; first < count; first += 256) {
    staged[threadIdx.y * 16 + threadIdx.x] = charges[first + threadIdx.y * 16 + threadIdx.x];
    __syncthreads();
    for (const float4& charge : staged) {
      const float dx = charge.x - global_x(), dy = charge.y - global_y();
      sum += charge.w * rsqrtf(dx * dx + dy * dy + charge.z);
    }
    __syncthreads();
  }
  out[global_y() * n + global_x()] = sum;
}

/// Too large to simulate whole, as is the next.
void run_potentials() {
  constexpr int n = 2048, count = 8192;
  Buffer<float4> charges(count, [](size_t i) { return float4{uniform(i), uniform(~i), 1, 1}; });
  Buffer<float> out(n * n);
  timed([&] { potentials<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(charges, count, out, n); });
}

__global__ void lower_distances(const float* x, float* out, int n, int dims) {
  const int i = global_y(), j = global_x();
  if (j > i) return;
  float sum = 0;
  for (int d = 0; d < dims; ++d) sum += fabsf(x[d * n + i] - x[d * n + j]);
  out[i * n + j] = sum;
}

void run_distances() {
  constexpr int n = 8192, dims = 2048;
  Buffer<float> x(n * dims), out(n * n);
  timed([&] { lower_distances<<<dim3(n / 32, n / 8), dim3(32, 8)>>>(x, out, n, dims); });
}

__constant__ double chebyshev_terms[96];

__global__ void clenshaw_series(const double* x, int terms, double* y) {
  const double at = x[global_x()];
  double last = 0, before = 0;
  for (int k = terms - 1; k > 0; --k) {
    const double next = 2 * at * last - before + chebyshev_terms[k];
    before = last;
    last = next;
  }
  y[global_x()] = at * last - before + chebyshev_terms[0];
}

void run_clenshaw() {
  constexpr int n = 1 << 20;
  double host[96];
  for (int k = 0; k < 96; ++k) host[k] = uniform(k) / (1 + k * k);
  require(cudaMemcpyToSymbol(chebyshev_terms, host, sizeof host));
  Buffer<double> x(n, uniform), y(n);
  timed([&] { clenshaw_series<<<n / 256, 256>>>(x, 96, y); });
}

int main(int argc, char** argv) {
  return run_problems(argc, argv,
                      {{"clenshaw_series", run_clenshaw},
                       {"option_prices", run_options},
                       {"nearest_centre", run_centres},
                       {"cipher", run_cipher},
                       {"common_divisors", run_divisors},
                       {"lorenz", run_lorenz},
                       {"convolution_layer", run_layer},
                       {"wmma_bfloat16", run_bfloat16},
                       {"close_pairs", run_pairs},
                       {"ray_marching", run_rays},
                       {"potentials_sampled", run_potentials},
                       {"distances_sampled", run_distances}});
}
