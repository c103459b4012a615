// Development set: tensor cores, tiles in shared memory and registers, and local memory.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include "problems.cuh"

using namespace nvcuda::wmma;

/// A warp makes 32 by 32 of A B' in halves, straight from global memory.
__global__ void wmma_quads_direct(const half* a, const half* b, float* c, int n, int depth) {
  const int row = global_y() * 32, col = global_x() / 32 * 32;
  fragment<matrix_a, 16, 16, 16, half, row_major> left[2];
  fragment<matrix_b, 16, 16, 16, half, col_major> right[2];
  fragment<accumulator, 16, 16, 16, float> sums[4];
  for (auto& sum : sums) fill_fragment(sum, 0);
  for (int k = 0; k < depth; k += 16) {
    for (int i = 0; i < 2; ++i) {
      load_matrix_sync(left[i], a + (row + 16 * i) * depth + k, depth);
      load_matrix_sync(right[i], b + (col + 16 * i) * depth + k, depth);
    }
    for (int i = 0; i < 4; ++i) mma_sync(sums[i], left[i / 2], right[i % 2], sums[i]);
  }
  for (int i = 0; i < 4; ++i)
    store_matrix_sync(c + (row + i / 2 * 16) * n + col + i % 2 * 16, sums[i], n, mem_row_major);
}

void run_quads() {
  constexpr int n = 1280, depth = 784;
  Buffer<half> a(n * depth, uniform), b(n * depth, uniform);
  Buffer<float> c(n * n);
  timed([&] { wmma_quads_direct<<<dim3(n / 64, n / 64), dim3(64, 2)>>>(a, b, c, n, depth); });
}

/// Four warps make 64 by 64 of a product of bfloat16, through padded shared memory.
__global__ void wmma_bfloat_strips(const nv_bfloat16* a, const nv_bfloat16* b, float* c, int n) {
  __shared__ alignas(32) nv_bfloat16 as[64][72], bs[64][72];
  const int row = blockIdx.y * 64, col = blockIdx.x * 64, strip = threadIdx.x / 32 * 16;
  fragment<matrix_a, 16, 16, 16, nv_bfloat16, row_major> left;
  fragment<matrix_b, 16, 16, 16, nv_bfloat16, row_major> right;
  fragment<accumulator, 16, 16, 16, float> sums[4];
  for (auto& sum : sums) fill_fragment(sum, 0);
  for (int base = 0; base < n; base += 64) {
    for (int y = threadIdx.x / 8, x = threadIdx.x % 8 * 8; y < 64; y += 16) {
      *(uint4*)&as[y][x] = *(const uint4*)&a[(row + y) * n + base + x];
      *(uint4*)&bs[y][x] = *(const uint4*)&b[(base + y) * n + col + x];
    }
    __syncthreads();
    for (int k = 0; k < 64; k += 16) {
      load_matrix_sync(left, &as[strip][k], 72);
      for (int j = 0; j < 4; ++j) {
        load_matrix_sync(right, &bs[k][16 * j], 72);
        mma_sync(sums[j], left, right, sums[j]);
      }
    }
    __syncthreads();
  }
  for (int j = 0; j < 4; ++j)
    store_matrix_sync(c + (row + strip) * n + col + 16 * j, sums[j], n, mem_row_major);
}

void run_strips() {
  constexpr int n = 1344;
  Buffer<nv_bfloat16> a(n * n, uniform), b(n * n, uniform);
  Buffer<float> c(n * n);
  timed([&] { wmma_bfloat_strips<<<dim3(n / 64, n / 64), 128>>>(a, b, c, n); });
}

/// A warp multiplies one pair of small matrices, 16 by 64 and 64 by 16, in tf32.
__global__ void wmma_tf32_pairs(const float* a, const float* b, float* c) {
  const int pair = global_x() / 32;
  fragment<matrix_a, 16, 16, 8, precision::tf32, row_major> left;
  fragment<matrix_b, 16, 16, 8, precision::tf32, row_major> right;
  fragment<accumulator, 16, 16, 8, float> sum;
  fill_fragment(sum, 0);
  for (int k = 0; k < 64; k += 8) {
    load_matrix_sync(left, a + pair * 1024 + k, 64);
    load_matrix_sync(right, b + pair * 1024 + k * 16, 16);
    for (float& x : left.x) x = __float_to_tf32(x);
    for (float& x : right.x) x = __float_to_tf32(x);
    mma_sync(sum, left, right, sum);
  }
  store_matrix_sync(c + pair * 256, sum, 16, mem_row_major);
}

void run_pairs() {
  constexpr int pairs = 10'000;
  Buffer<float> a(pairs * 1024, uniform), b(pairs * 1024, uniform), c(pairs * 256);
  timed([&] { wmma_tf32_pairs<<<pairs / 4, 128>>>(a, b, c); });
}

/// Multiplies the same fragments over and over into two sums, all in registers.
__global__ void wmma_register_loop(const half* tiles, int rounds, float* c) {
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, col_major> right[2];
  fragment<accumulator, 16, 16, 16, float> sums[2];
  load_matrix_sync(left, tiles, 16);
  for (int j = 0; j < 2; ++j) {
    load_matrix_sync(right[j], tiles + 256 * (j + 1), 16);
    fill_fragment(sums[j], 0);
  }
  for (int round = 0; round < rounds; ++round)
    for (int j = 0; j < 2; ++j) mma_sync(sums[j], left, right[j], sums[j]);
  for (int j = 0; j < 2; ++j)
    store_matrix_sync(c + global_x() / 32 * 512 + 256 * j, sums[j], 16, mem_row_major);
}

void run_loop() {
  constexpr int warps = 264 * 4;
  Buffer<half> tiles(3 * 256, uniform);
  Buffer<float> c(warps * 512);
  timed([&] { wmma_register_loop<<<warps / 4, 128>>>(tiles, 1100, c); });
}

__device__ inline void load_matrices(unsigned (&r)[4], const half* row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
               : "r"(unsigned(__cvta_generic_to_shared(row)))
               : "memory");
}

__device__ inline void multiply_add(float4& c, const unsigned (&a)[4], unsigned b0, unsigned b1) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(c.x), "+f"(c.y), "+f"(c.z), "+f"(c.w)
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

/// A B' by ldmatrix and mma.sync, from two buffers that cp.async fills in turn.
__global__ void mma_double_buffered(const half* a, const half* b, float* c, int n, int depth) {
  __shared__ alignas(16) half as[2][64][40], bs[2][64][40];
  const int row = blockIdx.y * 64, col = blockIdx.x * 64;
  const int lane = threadIdx.x % 32, strip = threadIdx.x / 32 * 16;
  const auto fetch = [&](int tile) {
    for (int y = threadIdx.x / 4, x = threadIdx.x % 4 * 8; y < 64 && tile < depth / 32; y += 32) {
      __pipeline_memcpy_async(&as[tile % 2][y][x], &a[(row + y) * depth + tile * 32 + x], 16);
      __pipeline_memcpy_async(&bs[tile % 2][y][x], &b[(col + y) * depth + tile * 32 + x], 16);
    }
    __pipeline_commit();
  };
  float4 sums[8] = {};
  fetch(0);
  for (int tile = 0; tile < depth / 32; ++tile) {
    fetch(tile + 1);
    __pipeline_wait_prior(1);
    __syncthreads();
    for (int k = 0; k < 32; k += 16) {
      unsigned left[4], right[4];
      load_matrices(left, &as[tile % 2][strip + lane % 16][k + lane / 16 * 8]);
      for (int j = 0; j < 4; ++j) {
        load_matrices(right, &bs[tile % 2][16 * j + lane % 16][k + lane / 16 * 8]);
        multiply_add(sums[2 * j], left, right[0], right[2]);
        multiply_add(sums[2 * j + 1], left, right[1], right[3]);
      }
    }
    __syncthreads();
  }
  float* corner = c + (row + strip + lane / 4) * n + col + lane % 4 * 2;
  for (int j = 0; j < 8; ++j) {
    *(float2*)&corner[8 * j] = {sums[j].x, sums[j].y};
    *(float2*)&corner[8 * n + 8 * j] = {sums[j].z, sums[j].w};
  }
}

void run_buffered() {
  constexpr int n = 1536, depth = 1024;
  Buffer<half> a(n * depth, uniform), b(n * depth, uniform);
  Buffer<float> c(n * n);
  timed([&] { mma_double_buffered<<<dim3(n / 64, n / 64), 128>>>(a, b, c, n, depth); });
}

/// A thread keeps 4 by 4 doubles of A' B, fed by a cp.async pipeline of three stages.
__global__ void dgemm_three_stages(const double* a, const double* b, double* c, int n, int depth) {
  __shared__ alignas(16) double as[3][8][64], bs[3][8][64];
  const int row = blockIdx.y * 64, col = blockIdx.x * 64, tx = threadIdx.x % 16,
            ty = threadIdx.x / 16;
  const auto fetch = [&](int tile) {
    if (const int k = threadIdx.x / 32, x = threadIdx.x % 32 * 2; tile < depth / 8) {
      __pipeline_memcpy_async(&as[tile % 3][k][x], &a[(tile * 8 + k) * n + row + x], 16);
      __pipeline_memcpy_async(&bs[tile % 3][k][x], &b[(tile * 8 + k) * n + col + x], 16);
    }
    __pipeline_commit();
  };
  double sums[16] = {};
  fetch(0);
  fetch(1);
  for (int tile = 0; tile < depth / 8; ++tile) {
    __pipeline_wait_prior(1);
    __syncthreads();
    fetch(tile + 2);
    for (int k = 0; k < 8; ++k)
      for (int i = 0; i < 16; ++i)
        sums[i] += as[tile % 3][k][ty + i / 4 * 16] * bs[tile % 3][k][tx + i % 4 * 16];
  }
  for (int i = 0; i < 16; ++i) c[(row + ty + i / 4 * 16) * n + col + tx + i % 4 * 16] = sums[i];
}

void run_stages() {
  constexpr int n = 1024, depth = 384;
  Buffer<double> a(depth * n, uniform), b(depth * n, uniform), c(n * n);
  timed([&] { dgemm_three_stages<<<dim3(n / 64, n / 64), 256>>>(a, b, c, n, depth); });
}

/// A thread keeps 8 by 8 floats of a block's 128 by 128.
__global__ void sgemm_eight_by_eight(const float* a, const float* b, float* c, int n, int depth) {
  __shared__ float as[128][8], bs[8][128];
  const int row = blockIdx.y * 128, col = blockIdx.x * 128, tx = threadIdx.x % 16,
            ty = threadIdx.x / 16;
  float sums[8][8] = {};
  for (int base = 0; base < depth; base += 8) {
    for (int part = 0, i = threadIdx.x; part < 4; ++part, i += 256) {
      as[i / 8][i % 8] = a[(row + i / 8) * depth + base + i % 8];
      bs[i / 128][i % 128] = b[(base + i / 128) * n + col + i % 128];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 8; ++k)
      for (int i = 0; i < 8; ++i)
        for (int j = 0; j < 8; ++j) sums[i][j] += as[ty + 16 * i][k] * bs[k][tx + 16 * j];
    __syncthreads();
  }
  for (int i = 0; i < 8; ++i)
    for (int j = 0; j < 8; ++j) c[(row + ty + 16 * i) * n + col + tx + 16 * j] = sums[i][j];
}

void run_eights() {
  constexpr int n = 1408, depth = 288;
  Buffer<float> a(n * depth, uniform), b(depth * n, uniform), c(n * n);
  timed([&] { sgemm_eight_by_eight<<<dim3(n / 128, n / 128), 256>>>(a, b, c, n, depth); });
}

template <class T>
__device__ void product_entry(const T* a, const T* b, T* c, int row, int col, int n, int depth) {
  T sum = 0;
  for (int k = 0; k < depth; ++k) sum += a[row * depth + k] * b[k * n + col];
  c[row * n + col] = sum;
}

/// The naive product with lanes along a column, so that nothing is coalesced.
__global__ void sgemm_lanes_down(const float* a, const float* b, float* c, int n, int depth) {
  product_entry(a, b, c, global_x(), global_y(), n, depth);
}

void run_down() {
  constexpr int n = 384, depth = 300;
  Buffer<float> a(n * depth, uniform), b(depth * n, uniform), c(n * n);
  timed([&] { sgemm_lanes_down<<<dim3(n / 32, n / 8), dim3(32, 8)>>>(a, b, c, n, depth); });
}

/// The naive product of doubles, with a small result and long sums.
__global__ void dgemm_deep_naive(const double* a, const double* b, double* c, int n, int depth) {
  product_entry(a, b, c, global_y(), global_x(), n, depth);
}

void run_deep() {
  constexpr int n = 208, depth = 2000;
  Buffer<double> a(n * depth, uniform), b(depth * n, uniform), c(n * n);
  timed([&] { dgemm_deep_naive<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(a, b, c, n, depth); });
}

/// Filters a block's samples and keeps one in `step`, so lanes read `step` words apart.
template <int step>
__device__ void decimate(const float* in, float* out, int taps) {
  extern __shared__ float samples[];
  for (int i = threadIdx.x; i < 128 * step + taps; i += 128)
    samples[i] = in[blockIdx.x * 128 * step + i];
  __syncthreads();
  float level = 0;
#pragma unroll 1
  for (int k = 0; k < taps; ++k) level = 0.97f * level + samples[threadIdx.x * step + k];
  out[global_x()] = level;
}

/// Bank conflicts of degree 2.
__global__ void decimate_two_way(const float* in, float* out, int taps) {
  decimate<2>(in, out, taps);
}

/// Bank conflicts of degree 8.
__global__ void decimate_eight_way(const float* in, float* out, int taps) {
  decimate<8>(in, out, taps);
}

/// Bank conflicts of degree 16, from a step of 48.
__global__ void decimate_sixteen_way(const float* in, float* out, int taps) {
  decimate<48>(in, out, taps);
}

void run_decimate(void (*kernel)(const float*, float*, int), int step, int blocks, int taps) {
  Buffer<float> in(blocks * 128 * step + taps, uniform), out(blocks * 128);
  timed([&] { kernel<<<blocks, 128, (128 * step + taps) * sizeof(float)>>>(in, out, taps); });
}

void run_two_way() { run_decimate(decimate_two_way, 2, 4000, 200); }
void run_eight_way() { run_decimate(decimate_eight_way, 8, 3000, 128); }
void run_sixteen_way() { run_decimate(decimate_sixteen_way, 48, 900, 500); }

template <int size>
__device__ int fullest_bin(int draws) {
  int bins[size] = {}, most = 0;
  unsigned state = scramble(global_x());
  for (int draw = 0; draw < draws; ++draw) {
    state = state * 1664525 + 1013904223;
    most = max(most, ++bins[__umulhi(state, size)]);
  }
  return most;
}

/// Each thread throws balls into its own 20 bins, in local memory.
__global__ void local_bins_small(int draws, int* most) {
  most[global_x()] = fullest_bin<20>(draws);
}

void run_small_bins() {
  Buffer<int> most(600 * 256);
  timed([&] { local_bins_small<<<600, 256>>>(200, most); });
}

/// Each thread looks for shared birthdays in its own 365 counters, too many for L1.
__global__ void local_birthdays(int draws, int* most) {
  most[global_x()] = fullest_bin<365>(draws);
}

void run_birthdays() {
  Buffer<int> most(400 * 128);
  timed([&] { local_birthdays<<<400, 128>>>(60, most); });
}

/// A ring of 44 cells in each thread, whose launch bounds leave it 32 registers.
__global__ void __launch_bounds__(256, 8)
    spilled_heat_rings(const float* in, float* out, int n, int steps) {
  float cells[44];
#pragma unroll
  for (int i = 0; i < 44; ++i) cells[i] = in[i * n + global_x()];
  for (int step = 0; step < steps; ++step) {
#pragma unroll
    for (int i = 0; i < 44; ++i)
      cells[i] = 0.5f * cells[i] + 0.25f * (cells[(i + 43) % 44] + cells[(i + 1) % 44]);
  }
#pragma unroll
  for (int i = 0; i < 44; ++i) out[i * n + global_x()] = cells[i];
}

void run_rings() {
  constexpr int n = 400 * 256;
  Buffer<float> in(44 * n, uniform), out(44 * n);
  timed([&] { spilled_heat_rings<<<n / 256, 256>>>(in, out, n, 32); });
}

int main(int argc, char** argv) {
  return run_problems(argc, argv,
                      {{"wmma_quads_direct", run_quads},
                       {"wmma_bfloat_strips", run_strips},
                       {"wmma_tf32_pairs", run_pairs},
                       {"wmma_register_loop", run_loop},
                       {"mma_double_buffered", run_buffered},
                       {"dgemm_three_stages", run_stages},
                       {"sgemm_eight_by_eight", run_eights},
                       {"sgemm_lanes_down", run_down},
                       {"dgemm_deep_naive", run_deep},
                       {"decimate_two_way", run_two_way},
                       {"decimate_eight_way", run_eight_way},
                       {"decimate_sixteen_way", run_sixteen_way},
                       {"local_bins_small", run_small_bins},
                       {"local_birthdays", run_birthdays},
                       {"spilled_heat_rings", run_rings}});
}
