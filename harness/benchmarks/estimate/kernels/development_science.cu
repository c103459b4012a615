// Development set: kernels from physics, chemistry and numerical analysis.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <mma.h>

#include "problems.cuh"

namespace cg = cooperative_groups;

/// The curl of a field whose three components lie one after another.
__global__ void field_curl(const float* e, float* h, int n) {
  const int x = global_x(), y = global_y(), z = blockIdx.z, size = n * n * n;
  if (x >= n - 1 || y >= n - 1 || z >= n - 1) return;
  const int i = (z * n + y) * n + x;
  const float *ex = e, *ey = e + size, *ez = e + 2 * size;
  h[i] = ez[i + n] - ez[i] - ey[i + n * n] + ey[i];
  h[size + i] = ex[i + n * n] - ex[i] - ez[i + 1] + ez[i];
  h[2 * size + i] = ey[i + 1] - ey[i] - ex[i + n] + ex[i];
}

void run_curl() {
  constexpr int n = 150;
  Buffer<float> e(3 * n * n * n, uniform), h(3 * n * n * n);
  const dim3 grid(blocks_for(n, 32), blocks_for(n, 8), n);
  timed([&] { field_curl<<<grid, dim3(32, 8)>>>(e, h, n); });
}

__global__ void lennard_jones(const float4* atoms, const int* near, int n, int each, float4* out) {
  const int i = global_x();
  const float4 a = atoms[i];
  float4 force{};
  for (int k = 0; k < each; ++k) {
    const float4 b = atoms[near[k * n + i]];
    const float x = a.x - b.x, y = a.y - b.y, z = a.z - b.z, r2 = x * x + y * y + z * z + 0.01f;
    if (r2 > 0.6f) continue;
    const float s2 = 1 / r2, s6 = s2 * s2 * s2, f = 24 * s2 * s6 * (2 * s6 - 1);
    force = {force.x + f * x, force.y + f * y, force.z + f * z, force.w + 4 * s6 * (s6 - 1)};
  }
  out[i] = force;
}

void run_atoms() {
  constexpr int n = 1 << 17, each = 48;
  Buffer<float4> out(n), atoms(n, [](size_t i) {
    return float4{uniform(3 * i), uniform(3 * i + 1), uniform(3 * i + 2), 0};
  });
  Buffer<int> near(n * each, [](size_t i) { return (i + 1 + scramble(i) % 2000) % n; });
  timed([&] { lennard_jones<<<n / 128, 128>>>(atoms, near, n, each, out); });
}

/// Updates the black squares of a chessboard of spins.
__global__ void ising_sweep(const signed char* in, signed char* out, int n, float beta) {
  const int y = global_y(), x = 2 * global_x() + (y & 1), i = y * n + x;
  const int around = in[y * n + (x + 1) % n] + in[y * n + (x + n - 1) % n] +
                     in[(y + 1) % n * n + x] + in[(y + n - 1) % n * n + x];
  const int change = 2 * in[i] * around;
  const bool flip = change <= 0 || scramble(i) * 0x1p-32f < expf(-beta * change);
  out[i] = flip ? -in[i] : in[i];
}

void run_ising() {
  constexpr int n = 2560;
  Buffer<signed char> in(n * n, [](size_t i) { return uniform(i) < 0.5f ? 1 : -1; }), out(n * n);
  timed([&] { ising_sweep<<<dim3(n / 32, n / 16), dim3(16, 16)>>>(in, out, n, 0.44f); });
}

__global__ void planck_integral(int steps, double width, double* total) {
  double sum = 0;
  for (int i = global_x(); i < steps; i += gridDim.x * blockDim.x) {
    const double x = (i + 0.5) * width;
    sum += x * x * x / expm1(x);
  }
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  sum = cg::reduce(warp, sum, cg::plus<double>());
  if (warp.thread_rank() == 0) atomicAdd(total, sum * width);
}

void run_planck() {
  constexpr int steps = 5'000'000;
  Buffer<double> total(1);
  timed([&] { planck_integral<<<512, 256>>>(steps, 30.0 / steps, total); });
}

__global__ void pivoted_determinants(const float* matrices, int n, float* out) {
  float a[8][8], product = 1;
  for (int r = 0; r < n; ++r)
    for (int c = 0; c < n; ++c) a[r][c] = matrices[(global_x() * n + r) * n + c];
  for (int k = 0; k < n; ++k) {
    int pivot = k;
    for (int r = k + 1; r < n; ++r)
      if (fabsf(a[r][k]) > fabsf(a[pivot][k])) pivot = r;
    for (int c = k; c < n && pivot != k; ++c) {
      const float old = a[k][c];
      a[k][c] = a[pivot][c];
      a[pivot][c] = -old;
    }
    product *= a[k][k];
    for (int r = k + 1; r < n; ++r) {
      const float factor = a[r][k] / a[k][k];
      for (int c = k + 1; c < n; ++c) a[r][c] -= factor * a[k][c];
    }
  }
  out[global_x()] = product;
}

void run_determinants() {
  constexpr int count = 1 << 16, n = 7;
  Buffer<float> matrices(count * n * n, uniform), out(count);
  timed([&] { pivoted_determinants<<<count / 128, 128>>>(matrices, n, out); });
}

__global__ void neutron_slab(float thickness, float2* fates) {
  unsigned state = scramble(global_x() + 1);
  const auto draw = [&] {
    state = state * 1664525u + 1013904223u;
    return ((state >> 8) + 1) * 0x1p-24f;
  };
  float depth = 0, cosine = 1, energy = 1;
  for (int hit = 0; hit < 100; ++hit) {
    depth -= cosine * logf(draw());
    if (depth < 0 || depth > thickness || draw() < 0.04f) break;
    cosine = cospif(draw());
    energy *= 0.75f + 0.25f * cosine;
  }
  fates[global_x()] = {depth, energy};
}

void run_neutrons() {
  constexpr int n = 1 << 18;
  Buffer<float2> fates(n);
  timed([&] { neutron_slab<<<n / 256, 256>>>(8, fates); });
}

__global__ void burgers_rods(const float* in, float* out, int steps) {
  __shared__ float u[2][512];
  const int t = threadIdx.x;
  u[0][t] = in[global_x()];
  for (int s = 0; s < steps; ++s) {
    __syncthreads();
    const float left = u[s & 1][(t + 511) % 512], right = u[s & 1][(t + 1) % 512];
    u[~s & 1][t] = 0.5f * (left + right) - 0.1f * (right * right - left * left);
  }
  out[global_x()] = u[steps & 1][t];
}

void run_rods() {
  Buffer<float> in(6 * 512, uniform), out(6 * 512);
  timed([&] { burgers_rods<<<6, 512>>>(in, out, 1500); });
}

__constant__ float4 unit_cell[160];

__global__ void structure_factors(int atoms, float* brightness) {
  const int i = global_x(), h = i % 48, k = i / 48 % 48, l = i / (48 * 48);
  float real = 0, imaginary = 0;
  for (int a = 0; a < atoms; ++a) {
    const float4 atom = unit_cell[a];
    float s, c;
    sincospif(2 * (h * atom.x + k * atom.y + l * atom.z), &s, &c);
    real += atom.w * c;
    imaginary += atom.w * s;
  }
  brightness[i] = real * real + imaginary * imaginary;
}

void run_crystal() {
  constexpr int n = 48 * 48 * 24;
  float cell[4 * 160];
  for (int i = 0; i < 4 * 160; ++i) cell[i] = uniform(i);
  require(cudaMemcpyToSymbol(unit_cell, cell, sizeof cell));
  Buffer<float> brightness(n);
  timed([&] { structure_factors<<<n / 96, 96>>>(160, brightness); });
}

__global__ void deposit_charge(const double* places, int cells, double* density) {
  const double x = places[global_x()] * cells;
  const int cell = int(x);
  atomicAdd(&density[cell], cell + 1 - x);
  atomicAdd(&density[cell + 1], x - cell);
}

void run_charge() {
  constexpr int n = 1 << 20, cells = 3000;
  Buffer<double> places(n, [](size_t i) { return 0.5 * uniform(i) + 0.5 * uniform(n + i); });
  Buffer<double> density(cells + 1);
  timed([&] { deposit_charge<<<n / 256, 256>>>(places, cells, density); });
}

__global__ void complex_product(const double2* a, const double2* b, double2* c, int n) {
  __shared__ double2 left[16][16], right[16][16];
  const int x = threadIdx.x, y = threadIdx.y;
  double2 sum{};
  for (int start = 0; start < n; start += 16) {
    left[y][x] = a[global_y() * n + start + x];
    right[y][x] = b[(start + y) * n + global_x()];
    __syncthreads();
    for (int k = 0; k < 16; ++k) {
      const double2 p = left[y][k], q = right[k][x];
      sum.x += p.x * q.x - p.y * q.y;
      sum.y += p.x * q.y + p.y * q.x;
    }
    __syncthreads();
  }
  c[global_y() * n + global_x()] = sum;
}

void run_complex() {
  constexpr int n = 352;
  const auto number = [](size_t i) { return double2{uniform(i), uniform(~i)}; };
  Buffer<double2> a(n * n, number), b(n * n, number), c(n * n);
  timed([&] { complex_product<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(a, b, c, n); });
}

__global__ void hadamard_gate(float2* state, int qubit) {
  const int low = global_x() & ((1 << qubit) - 1), i = 2 * (global_x() - low) + low;
  const float2 a = state[i], b = state[i + (1 << qubit)];
  constexpr float r = 0.70710678f;
  state[i] = {r * (a.x + b.x), r * (a.y + b.y)};
  state[i + (1 << qubit)] = {r * (a.x - b.x), r * (a.y - b.y)};
}

void run_gate() {
  constexpr int n = 1 << 23;
  Buffer<float2> state(n, [](size_t i) { return float2{uniform(i), 0}; });
  timed([&] { hadamard_gate<<<n / 512, 256>>>(state, 1); });
}

/// Each warp applies one 32 x 32 operator to eight elements, on the FP64 tensor cores.
__global__ void spectral_elements(const double* op, const double* in, double* out) {
  using namespace nvcuda::wmma;
  const int first = global_x() / 32 * 256;
  fragment<matrix_a, 8, 8, 4, double, row_major> a;
  fragment<matrix_b, 8, 8, 4, double, col_major> b;
  fragment<accumulator, 8, 8, 4, double> c;
  for (int row = 0; row < 32; row += 8) {
    fill_fragment(c, 0.0);
    for (int k = 0; k < 32; k += 4) {
      load_matrix_sync(a, op + row * 32 + k, 32);
      load_matrix_sync(b, in + first + k, 32);
      mma_sync(c, a, b, c);
    }
    store_matrix_sync(out + first + row, c, 32, mem_col_major);
  }
}

void run_elements() {
  constexpr int n = 1 << 17;
  Buffer<double> op(32 * 32, uniform), in(32 * n, uniform), out(32 * n);
  timed([&] { spectral_elements<<<n / 32, 128>>>(op, in, out); });
}

int main(int argc, char** argv) {
  return run_problems(argc, argv,
                      {{"field_curl", run_curl},
                       {"lennard_jones", run_atoms},
                       {"ising_sweep", run_ising},
                       {"planck_integral", run_planck},
                       {"pivoted_determinants", run_determinants},
                       {"neutron_slab", run_neutrons},
                       {"burgers_rods", run_rods},
                       {"structure_factors", run_crystal},
                       {"deposit_charge", run_charge},
                       {"complex_product", run_complex},
                       {"hadamard_gate", run_gate},
                       {"spectral_elements", run_elements}});
}
