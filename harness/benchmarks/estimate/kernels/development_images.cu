// Development set: kernels that work on pictures and video.
#include <cuda_fp16.h>

#include "problems.cuh"

using Byte = unsigned char;

__global__ void add_exposures(const uint4* a, const uint4* b, uint4* out, int n) {
  for (int i = global_x(); i < n; i += gridDim.x * blockDim.x) {
    const uint4 p = a[i], q = b[i];
    out[i] = {__vaddus4(p.x, q.x), __vaddus4(p.y, q.y), __vaddus4(p.z, q.z), __vaddus4(p.w, q.w)};
  }
}

void run_exposures() {
  constexpr int n = 3840 * 2160 / 4;
  const auto pixels = [](size_t i) { return uint4{scramble(i), scramble(~i), 7, unsigned(i)}; };
  Buffer<uint4> a(n, pixels), b(n, pixels), out(n);
  timed([&] { add_exposures<<<1024, 256>>>(a, b, out, n); });
}

__device__ Byte clamp_byte(int value) { return min(max(value, 0), 255); }

__global__ void nv12_to_rgb(const Byte* luma, const Byte* chroma, Byte* rgb, int width) {
  const int x = global_x(), y = global_y(), i = y * width + x, j = y / 2 * width + (x & ~1);
  const int l = 298 * (luma[i] - 16) + 128, u = chroma[j] - 128, v = chroma[j + 1] - 128;
  rgb[3 * i] = clamp_byte((l + 409 * v) >> 8);
  rgb[3 * i + 1] = clamp_byte((l - 100 * u - 208 * v) >> 8);
  rgb[3 * i + 2] = clamp_byte((l + 516 * u) >> 8);
}

void run_nv12() {
  constexpr int w = 3840, h = 2160;
  Buffer<Byte> luma(w * h, scramble), chroma(w * h / 2, scramble), rgb(3 * w * h);
  timed([&] { nv12_to_rgb<<<dim3(w / 32, h / 8), dim3(32, 8)>>>(luma, chroma, rgb, w); });
}

__constant__ float cosines[8][8];

__global__ void jpeg_cosines(const Byte* in, short* out, int width) {
  __shared__ float tile[8][8], across[8][8];
  const int x = threadIdx.x, y = threadIdx.y, i = global_y() * width + global_x();
  tile[y][x] = in[i] - 128;
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 8; ++k) sum += cosines[x][k] * tile[y][k];
  across[y][x] = sum;
  __syncthreads();
  sum = 0;
  for (int k = 0; k < 8; ++k) sum += cosines[y][k] * across[k][x];
  out[i] = __float2int_rn(sum / (8 + 3 * (x + y)));
}

void run_jpeg() {
  constexpr int w = 1280, h = 720;
  float table[64];
  for (int i = 0; i < 64; ++i) table[i] = 0.5f * cosf((2 * (i % 8) + 1) * int(i / 8) * 0.19635f);
  require(cudaMemcpyToSymbol(cosines, table, sizeof table));
  Buffer<Byte> in(w * h, scramble);
  Buffer<short> out(w * h);
  timed([&] { jpeg_cosines<<<dim3(w / 8, h / 8), dim3(8, 8)>>>(in, out, w); });
}

/// A block tries 16 x 16 shifts of one macroblock.
__global__ void motion_search(const Byte* now, const Byte* before, int pitch, unsigned* best) {
  const int corner = blockIdx.y * 16 * pitch + blockIdx.x * 16;
  const int shift = threadIdx.x / 16 * pitch + threadIdx.x % 16;
  unsigned cost = 0;
  for (int y = 0; y < 16; ++y)
    for (int x = 0; x < 16; ++x)
      cost += abs(now[corner + y * pitch + x] - before[corner + shift + y * pitch + x]);
  const unsigned least = __reduce_min_sync(~0u, cost << 8 | threadIdx.x);
  if (threadIdx.x % 32 == 0) atomicMin(&best[blockIdx.y * gridDim.x + blockIdx.x], least);
}

void run_motion() {
  constexpr int w = 640, h = 368, size = (w + 16) * (h + 16);
  Buffer<Byte> now(size, scramble), before(size, [](size_t i) { return scramble(i + 3); });
  Buffer<unsigned> best(w * h / 256, [](size_t) { return ~0u; });
  timed([&] { motion_search<<<dim3(w / 16, h / 16), 256>>>(now, before, w + 16, best); });
}

/// The threads of a warp run down a column.
__global__ void erode_by_columns(const unsigned short* in, unsigned short* out, int w, int h) {
  const int y = global_x(), x = global_y();
  if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1) return;
  int least = 65535;
  for (int dy = -1; dy <= 1; ++dy)
    for (int dx = -1; dx <= 1; ++dx) least = min(least, in[(y + dy) * w + x + dx]);
  out[y * w + x] = least;
}

void run_erode() {
  constexpr int w = 2001, h = 1499;
  Buffer<unsigned short> in(w * h, scramble), out(w * h);
  const dim3 grid(blocks_for(h, 32), blocks_for(w, 8));
  timed([&] { erode_by_columns<<<grid, dim3(32, 8)>>>(in, out, w, h); });
}

__global__ void seam_costs(const float* energy, float* cost, int h) {
  const int x = threadIdx.x, w = blockDim.x, first = blockIdx.x * w * h;
  cost[first + x] = energy[first + x];
  for (int y = 1; y < h; ++y) {
    __syncthreads();
    const float* above = cost + first + (y - 1) * w;
    const float least = fminf(above[x], fminf(above[max(x - 1, 0)], above[min(x + 1, w - 1)]));
    cost[first + y * w + x] = energy[first + y * w + x] + least;
  }
}

void run_seams() {
  constexpr int pictures = 3, w = 640, h = 360;
  Buffer<float> energy(pictures * w * h, uniform), cost(pictures * w * h);
  timed([&] { seam_costs<<<pictures, w>>>(energy, cost, h); });
}

/// Equalises the histogram of each 64 x 64 tile of a dark picture.
__global__ void equalise_tiles(const Byte* in, Byte* out, int width) {
  __shared__ int bins[256];
  const int t = threadIdx.x, first = (blockIdx.y * 64 + t / 64) * width + blockIdx.x * 64 + t % 64;
  bins[t] = 0;
  __syncthreads();
  for (int y = 0; y < 64; y += 4) atomicAdd(&bins[in[first + y * width]], 1);
  __syncthreads();
  if (t == 0)
    for (int i = 1; i < 256; ++i) bins[i] += bins[i - 1];
  __syncthreads();
  for (int y = 0; y < 64; y += 4) out[first + y * width] = bins[in[first + y * width]] * 255 / 4096;
}

void run_equalise() {
  constexpr int w = 4096, h = 3072;
  Buffer<Byte> in(w * h, [](size_t i) { return i % w / 100 + scramble(i) % 6; }), out(w * h);
  timed([&] { equalise_tiles<<<dim3(w / 64, h / 64), 256>>>(in, out, w); });
}

__global__ void region_boxes(const int* labels, int width, int4* boxes) {
  const int x = global_x(), y = global_y(), label = labels[y * width + x];
  if (label % 3 == 0) return;
  atomicMin(&boxes[label].x, x);
  atomicMin(&boxes[label].y, y);
  atomicMax(&boxes[label].z, x);
  atomicMax(&boxes[label].w, y);
}

void run_boxes() {
  constexpr int n = 1024;
  Buffer<int> labels(n * n, [](size_t i) { return i / n / 37 * 32 + i % n / 45; });
  Buffer<int4> boxes(1024, [](size_t) { return int4{n, n, 0, 0}; });
  timed([&] { region_boxes<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(labels, n, boxes); });
}

__global__ void tone_map(const half2* in, uchar2* out, float exposure) {
  const half2 x = in[global_x()] * __float2half2_rn(exposure);
  const half2 squeezed = x / (x + __float2half2_rn(1));
  const float2 y = __half22float2(h2exp2(h2log2(squeezed) * __float2half2_rn(1 / 2.2f)));
  out[global_x()] = make_uchar2(255 * y.x, 255 * y.y);
}

void run_tones() {
  constexpr int n = 2560 * 1440 * 2;
  Buffer<half2> in(n, [](size_t i) { return __floats2half2_rn(uniform(i) + 0.01f, 0.5f); });
  Buffer<uchar2> out(n);
  timed([&] { tone_map<<<n / 512, 512>>>(in, out, 4); });
}

__global__ void back_project(const float* sinogram, int angles, int n, float* picture) {
  const float x = int(global_x() - n / 2), y = int(global_y() - n / 2);
  float sum = 0;
  for (int a = 0; a < angles; ++a) {
    const float angle = 3.14159265f * a / angles, at = x * __cosf(angle) + y * __sinf(angle) + n;
    const int bin = int(at);
    const float* ray = sinogram + a * 2 * n + bin;
    sum += ray[0] + (at - bin) * (ray[1] - ray[0]);
  }
  picture[global_y() * n + global_x()] = sum;
}

void run_projection() {
  constexpr int n = 384, angles = 90;
  Buffer<float> sinogram(angles * 2 * n, uniform), picture(n * n);
  const dim3 grid(n / 16, n / 16);
  timed([&] { back_project<<<grid, dim3(16, 16)>>>(sinogram, angles, n, picture); });
}

__global__ void dither_rows(const Byte* in, Byte* out, int width) {
  int error = 0;
  for (int x = 0, i = global_x() * width; x < width; ++x, ++i) {
    const int wanted = in[i] + error, shown = wanted > 127 ? 255 : 0;
    out[i] = shown;
    error = wanted - shown;
  }
}

void run_dither() {
  constexpr int w = 1920, h = 1088;
  Buffer<Byte> in(w * h, scramble), out(w * h);
  timed([&] { dither_rows<<<h / 32, 32>>>(in, out, w); });
}

__global__ void oil_painting(const Byte* in, Byte* out, int n) {
  int counts[16] = {}, sums[16] = {};
  for (int dy = 0; dy < 5; ++dy)
    for (int dx = 0; dx < 5; ++dx) {
      const int value = in[(global_y() + dy) * (n + 4) + global_x() + dx];
      ++counts[value / 16];
      sums[value / 16] += value;
    }
  int best = 0;
  for (int level = 1; level < 16; ++level)
    if (counts[level] > counts[best]) best = level;
  out[global_y() * n + global_x()] = sums[best] / counts[best];
}

void run_painting() {
  constexpr int n = 768;
  Buffer<Byte> in((n + 4) * (n + 4), [](size_t i) { return 90 + scramble(i) % 70; }), out(n * n);
  timed([&] { oil_painting<<<dim3(n / 32, n / 4), dim3(32, 4)>>>(in, out, n); });
}

int main(int argc, char** argv) {
  return run_problems(argc, argv,
                      {{"add_exposures", run_exposures},
                       {"nv12_to_rgb", run_nv12},
                       {"jpeg_cosines", run_jpeg},
                       {"motion_search", run_motion},
                       {"erode_by_columns", run_erode},
                       {"seam_costs", run_seams},
                       {"equalise_tiles", run_equalise},
                       {"region_boxes", run_boxes},
                       {"tone_map", run_tones},
                       {"back_project", run_projection},
                       {"dither_rows", run_dither},
                       {"oil_painting", run_painting}});
}
