// Development set: arithmetic in several precisions, with and without tensor cores.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include "problems.cuh"

namespace cg = cooperative_groups;

__global__ void dot_doubles(const double* x, const double* y, int n, double* total) {
  double sum = 0;
  for (int i = global_x(); i < n; i += gridDim.x * blockDim.x) sum += x[i] * y[i];
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  sum = cg::reduce(warp, sum, cg::plus<double>());
  if (warp.thread_rank() == 0) atomicAdd(total, sum);
}

void run_dot() {
  constexpr int n = 5'000'000;
  Buffer<double> x(n, uniform), y(n, uniform), total(1);
  timed([&] {
    cudaMemsetAsync(total, 0, sizeof(double));
    dot_doubles<<<1024, 256>>>(x, y, n, total);
  });
}

/// x * sigmoid(x) * up, two halves at a time.
__global__ void swiglu_halves(const half2* gate, const half2* up, half2* out) {
  const int i = global_x();
  const half2 x = gate[i];
  out[i] = x * h2rcp(__float2half2_rn(1) + h2exp(-x)) * up[i];
}

void run_swiglu() {
  constexpr int n = 1024 * 5504;
  const auto pair = [](size_t i) { return __floats2half2_rn(4 * uniform(i) - 2, uniform(~i)); };
  Buffer<half2> gate(n, pair), up(n, pair), out(n);
  timed([&] { swiglu_halves<<<n / 512, 512>>>(gate, up, out); });
}

/// A times B transposed, four bytes to a word. A warp makes 16 by 32 results.
__global__ void mma_bytes(const unsigned* a, const unsigned* b, int* c, int n, int words) {
  const int group = threadIdx.x / 4, member = threadIdx.x % 4;
  const int row = global_y() * 16 + group, left = blockIdx.x * 32;
  int sums[4][4] = {};
  for (int k = member; k < words; k += 8) {
    const unsigned *top = a + row * words + k, *bottom = top + 8 * words;
    const unsigned a0 = top[0], a1 = bottom[0], a2 = top[4], a3 = bottom[4];
#pragma unroll
    for (int t = 0; t < 4; ++t) {
      const unsigned* column = b + (left + 8 * t + group) * words + k;
      asm volatile(
          "mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 "
          "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
          : "+r"(sums[t][0]), "+r"(sums[t][1]), "+r"(sums[t][2]), "+r"(sums[t][3])
          : "r"(a0), "r"(a1), "r"(a2), "r"(a3), "r"(column[0]), "r"(column[4]));
    }
  }
  for (int t = 0; t < 4; ++t)
    for (int i = 0; i < 4; ++i)
      c[(row + i / 2 * 8) * n + left + 8 * t + 2 * member + i % 2] = sums[t][i];
}

void run_mma_bytes() {
  constexpr int n = 1536, words = 256;
  Buffer<unsigned> a(n * words, scramble), b(n * words, scramble);
  Buffer<int> c(n * n);
  timed([&] { mma_bytes<<<dim3(n / 32, n / 64), dim3(32, 4)>>>(a, b, c, n, words); });
}

/// A transposed times B, in two cp.async stages, with 4 by 4 results to a thread.
__global__ void pipelined_product(const float* a, const float* b, float* c, int n, int depth) {
  __shared__ __align__(16) float as[2][16][64], bs[2][16][64];
  const int x = threadIdx.x * 4, y = threadIdx.y;
  const auto fetch = [&](int step) {
    const int from = (step * 16 + y) * n + x;
    __pipeline_memcpy_async(&as[step & 1][y][x], a + from + blockIdx.y * 64, 16);
    __pipeline_memcpy_async(&bs[step & 1][y][x], b + from + blockIdx.x * 64, 16);
  };
  float sums[4][4] = {};
  fetch(0);
  __pipeline_commit();
  for (int step = 0; step < depth / 16; ++step) {
    if (step + 1 < depth / 16) fetch(step + 1);
    __pipeline_commit();
    __pipeline_wait_prior(1);
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 16; ++k)
      for (int i = 0; i < 4; ++i)
        for (int j = 0; j < 4; ++j)
          sums[i][j] += as[step & 1][k][4 * y + i] * bs[step & 1][k][x + j];
    __syncthreads();
  }
  for (int i = 0; i < 4; ++i)
    for (int j = 0; j < 4; ++j) c[(4 * global_y() + i) * n + 4 * global_x() + j] = sums[i][j];
}

void run_pipelined() {
  constexpr int n = 1280, depth = 384;
  Buffer<float> a(depth * n, uniform), b(depth * n, uniform), c(n * n);
  timed([&] { pipelined_product<<<dim3(n / 64, n / 64), dim3(16, 16)>>>(a, b, c, n, depth); });
}

/// A warp to a query, heads of 64, and a running softmax.
__global__ void causal_attention(const float2* q, const float2* k, const float2* v, float2* out,
                                 int length) {
  const int query = global_y(), head = blockIdx.z * length * 32 + threadIdx.x;
  const float2 own = q[head + query * 32];
  float top = -1e30f, total = 0;
  float2 sum{0, 0};
  for (int j = 0; j <= query; ++j) {
    const float2 key = k[head + j * 32], value = v[head + j * 32];
    float score = 0.125f * (own.x * key.x + own.y * key.y);
    for (int gap = 16; gap > 0; gap /= 2) score += __shfl_xor_sync(~0u, score, gap);
    const float next = fmaxf(top, score), fade = __expf(top - next), weight = __expf(score - next);
    total = total * fade + weight;
    sum = {sum.x * fade + weight * value.x, sum.y * fade + weight * value.y};
    top = next;
  }
  out[head + query * 32] = {sum.x / total, sum.y / total};
}

void run_attention() {
  constexpr int heads = 12, length = 192, n = heads * length * 32;
  const auto pair = [](size_t i) { return float2{uniform(i) - 0.5f, uniform(~i) - 0.5f}; };
  Buffer<float2> q(n, pair), k(n, pair), v(n, pair), out(n);
  const dim3 grid(1, length / 4, heads);
  timed([&] { causal_attention<<<grid, dim3(32, 4)>>>(q, k, v, out, length); });
}

/// Newton's method for Kepler's equation.
__global__ void kepler_orbits(const double* mean, const double* eccentricity, double* out) {
  const double m = mean[global_x()], e = eccentricity[global_x()];
  double angle = e < 0.8 ? m : 3.141592653589793;
  for (int i = 0; i < 20; ++i) {
    const double step = (angle - e * sin(angle) - m) / (1 - e * cos(angle));
    angle -= step;
    if (fabs(step) < 1e-12) break;
  }
  out[global_x()] = angle;
}

void run_kepler() {
  constexpr int n = 1 << 19;
  Buffer<double> mean(n, [](size_t i) { return 6.28 * uniform(i); }), out(n);
  Buffer<double> eccentricity(n, [](size_t i) { return 0.95 * uniform(~i); });
  timed([&] { kepler_orbits<<<n / 128, 128>>>(mean, eccentricity, out); });
}

__global__ void modular_powers(const unsigned* exponents, const unsigned* moduli, unsigned* out) {
  const unsigned long long modulus = moduli[global_x()];
  unsigned long long base = global_x() + 2, result = 1;
  for (unsigned e = exponents[global_x()]; e != 0; e >>= 1) {
    if (e & 1) result = result * base % modulus;
    base = base * base % modulus;
  }
  out[global_x()] = result;
}

void run_powers() {
  constexpr int n = 96'000;
  Buffer<unsigned> exponents(n, scramble), out(n);
  Buffer<unsigned> moduli(n, [](size_t i) { return scramble(~i) | 0x40000001u; });
  timed([&] { modular_powers<<<n / 256, 256>>>(exponents, moduli, out); });
}

__constant__ float cubics[24][4];

/// Each value picks its own piece from constant memory.
__global__ void spline_values(const float* in, float* out) {
  const float x = in[global_x()] * 24;
  const int piece = min(int(x), 23);
  const float t = x - piece, *c = cubics[piece];
  out[global_x()] = ((c[3] * t + c[2]) * t + c[1]) * t + c[0];
}

void run_spline() {
  constexpr int n = 1 << 21;
  float host[24 * 4];
  for (int i = 0; i < 24 * 4; ++i) host[i] = uniform(i);
  require(cudaMemcpyToSymbol(cubics, host, sizeof host));
  Buffer<float> in(n, uniform), out(n);
  timed([&] { spline_values<<<n / 256, 256>>>(in, out); });
}

/// A system to a thread, by elimination and back substitution.
__global__ void tridiagonal_systems(const float* diagonal, const float* right, float* x, int size,
                                    int systems) {
  float upper[128], partial[128], u = 0, p = 0;
  for (int i = 0; i < size; ++i) {
    const float pivot = diagonal[i * systems + global_x()] + u;
    upper[i] = u = -1 / pivot;
    partial[i] = p = (right[i * systems + global_x()] + p) / pivot;
  }
  float next = 0;
  for (int i = size - 1; i >= 0; --i)
    x[i * systems + global_x()] = next = partial[i] - upper[i] * next;
}

void run_tridiagonal() {
  constexpr int size = 96, systems = 40'960, n = size * systems;
  Buffer<float> diagonal(n, [](size_t i) { return 3 + uniform(i); }), right(n, uniform), x(n);
  timed([&] { tridiagonal_systems<<<systems / 128, 128>>>(diagonal, right, x, size, systems); });
}

__global__ void pendulum_swings(const float* start, float* trace, int samples) {
  float angle = start[threadIdx.x], speed = 0;
  for (int s = 0; s < samples; ++s) {
    for (int i = 0; i < 10; ++i) {
      speed -= 0.01f * (9.81f * sinf(angle) + 0.05f * speed);
      angle += 0.01f * speed;
    }
    trace[s * blockDim.x + threadIdx.x] = angle;
  }
}

void run_pendulum() {
  constexpr int n = 64, samples = 200;
  Buffer<float> start(n, uniform), trace(n * samples);
  timed([&] { pendulum_swings<<<1, n>>>(start, trace, samples); });
}

/// X times X transposed for many matrices of 64 rows. A warp makes one tile.
__global__ void gram_matrices(const half* x, float* gram, int cols) {
  using namespace nvcuda::wmma;
  const half* own = x + blockIdx.x * 64 * cols;
  const int row = threadIdx.y / 4 * 16, col = threadIdx.y % 4 * 16;
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, col_major> b;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0);
  for (int k = 0; k < cols; k += 16) {
    load_matrix_sync(a, own + row * cols + k, cols);
    load_matrix_sync(b, own + col * cols + k, cols);
    mma_sync(sum, a, b, sum);
  }
  store_matrix_sync(gram + (blockIdx.x * 64 + row) * 64 + col, sum, 64, mem_row_major);
}

void run_gram() {
  constexpr int batch = 1000, cols = 160;
  Buffer<half> x(batch * 64 * cols, [](size_t i) { return __float2half(uniform(i)); });
  Buffer<float> gram(batch * 64 * 64);
  timed([&] { gram_matrices<<<batch, dim3(32, 16)>>>(x, gram, cols); });
}

/// A maximum of floats by compare-and-swap. A try fails only when another has raised it.
__global__ void farthest_trips(const float4* trips, const unsigned* drivers, int* longest) {
  const float4 t = trips[global_x()];
  const float north = sinf((t.z - t.x) / 2), east = sinf((t.w - t.y) / 2);
  const float h = north * north + cosf(t.x) * cosf(t.z) * east * east;
  const float km = 12742 * asinf(sqrtf(h));
  int* const slot = longest + drivers[global_x()];
  for (int seen = 0; __int_as_float(seen) < km;) {
    const int old = atomicCAS(slot, seen, __float_as_int(km));
    if (old == seen) break;
    seen = old;
  }
}

void run_trips() {
  constexpr int n = 1 << 20, people = 30'000;
  Buffer<float4> trips(n, [](size_t i) {
    return float4{uniform(4 * i), uniform(4 * i + 1), uniform(4 * i + 2), uniform(4 * i + 3)};
  });
  Buffer<unsigned> drivers(n, [](size_t i) { return scramble(~i) % people; });
  Buffer<int> longest(people);
  timed([&] {
    cudaMemsetAsync(longest, 0, people * sizeof(int));
    farthest_trips<<<n / 256, 256>>>(trips, drivers, longest);
  });
}

int main(int argc, char** argv) {
  return run_problems(argc, argv,
                      {{"dot_doubles", run_dot},
                       {"swiglu_halves", run_swiglu},
                       {"mma_bytes", run_mma_bytes},
                       {"pipelined_product", run_pipelined},
                       {"causal_attention", run_attention},
                       {"kepler_orbits", run_kepler},
                       {"modular_powers", run_powers},
                       {"spline_values", run_spline},
                       {"tridiagonal_systems", run_tridiagonal},
                       {"pendulum_swings", run_pendulum},
                       {"gram_matrices", run_gram},
                       {"farthest_trips", run_trips}});
}
