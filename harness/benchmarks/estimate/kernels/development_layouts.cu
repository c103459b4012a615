// Development set: kernels that move, repack and filter data in various layouts.
#include "problems.cuh"

__device__ signed char to_byte(float x) { return max(-127, min(127, __float2int_rn(x))); }

__global__ void quantise_vectors(const float4* __restrict__ in, char4* __restrict__ out, int n,
                                 float scale) {
  for (int i = global_x(); i < n; i += gridDim.x * blockDim.x) {
    const float4 v = in[i];
    out[i] = make_char4(to_byte(v.x * scale), to_byte(v.y * scale), to_byte(v.z * scale),
                        to_byte(v.w * scale));
  }
}

void run_quantise() {
  constexpr int n = 6'000'000;
  Buffer<float4> in(n, [](size_t i) { return float4{uniform(i), -uniform(~i), 0.5f, -0.25f}; });
  Buffer<char4> out(n);
  timed([&] { quantise_vectors<<<2048, 256>>>(in, out, n, 127); });
}

/// Byte by byte, between rows of odd lengths.
__global__ void crop_bytes(const unsigned char* in, int pitch, unsigned char* out, int width) {
  const int x = global_x(), y = blockIdx.y;
  if (x < width) out[y * width + x] = in[(y + 11) * pitch + x + 37];
}

void run_crop() {
  constexpr int pitch = 5003, width = 4501, height = 2800;
  Buffer<unsigned char> in(pitch * (height + 11), scramble), out(width * height);
  timed([&] { crop_bytes<<<dim3(blocks_for(width, 256), height), 256>>>(in, pitch, out, width); });
}

/// From NCHW to NHWC, with the indices found by division.
__global__ void channels_last(const float* in, float* out, int n, int channels, int height,
                              int width) {
  const int i = global_x();
  if (i >= n) return;
  const int c = i % channels, x = i / channels % width, y = i / (channels * width) % height;
  const int image = i / (channels * width * height);
  out[i] = in[((image * channels + c) * height + y) * width + x];
}

void run_channels() {
  constexpr int channels = 48, side = 56, n = 24 * channels * side * side;
  Buffer<float> in(n, uniform), out(n);
  timed([&] { channels_last<<<blocks_for(n, 256), 256>>>(in, out, n, channels, side, side); });
}

__global__ void resize_bilinear(const uchar4* in, int in_width, uchar4* out, int width,
                                float step) {
  const float x = global_x() * step, y = global_y() * step;
  const float u = x - floorf(x), v = y - floorf(y);
  const uchar4* p = in + int(y) * in_width + int(x);
  const uchar4 a = p[0], b = p[1], c = p[in_width], d = p[in_width + 1];
  const auto mix = [&](float p00, float p01, float p10, float p11) -> unsigned char {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): a pixel is never negative.
    return (1 - v) * (p00 + u * (p01 - p00)) + v * (p10 + u * (p11 - p10)) + 0.5f;
  };
  out[global_y() * width + global_x()] = {mix(a.x, b.x, c.x, d.x), mix(a.y, b.y, c.y, d.y),
                                          mix(a.z, b.z, c.z, d.z), mix(a.w, b.w, c.w, d.w)};
}

void run_resize() {
  constexpr int in_width = 3840, in_height = 2160, width = 2560, height = 1440;
  Buffer<uchar4> in(in_width * in_height, [](size_t i) {
    return make_uchar4(scramble(i), scramble(i) >> 8, scramble(i) >> 16, 255);
  });
  Buffer<uchar4> out(width * height);
  const dim3 grid(width / 32, height / 8), block(32, 8);
  timed([&] { resize_bilinear<<<grid, block>>>(in, in_width, out, width, 1.5f); });
}

/// Reads two fields of each wide record and writes a third.
__global__ void order_totals(float* records, int fields, int n) {
  if (global_x() >= n) return;
  float* record = records + size_t(global_x()) * fields;
  record[19] = record[2] * record[3];
}

void run_orders() {
  constexpr int fields = 27, n = 1'100'000;
  Buffer<float> records(fields * n, uniform);
  timed([&] { order_totals<<<blocks_for(n, 128), 128>>>(records, fields, n); });
}

/// One step of lattice Boltzmann flow, with nine directions, on a torus.
__global__ void lattice_flow(const float* in, float* out, int width, int height) {
  const int x = global_x(), y = blockIdx.y;
  float f[9], density = 0, ux = 0, uy = 0;
#pragma unroll
  for (int d = 0; d < 9; ++d) {
    const int dx = d % 3 - 1, dy = d / 3 - 1;
    f[d] = in[(d * height + (y - dy + height) % height) * width + (x - dx + width) % width];
    density += f[d];
    ux += dx * f[d];
    uy += dy * f[d];
  }
  ux /= density;
  uy /= density;
#pragma unroll
  for (int d = 0; d < 9; ++d) {
    const int dx = d % 3 - 1, dy = d / 3 - 1;
    const float weight = (dx ? 1.f / 6 : 2.f / 3) * (dy ? 1.f / 6 : 2.f / 3);
    const float along = 3 * (dx * ux + dy * uy);
    const float rest = 1 + along + 0.5f * along * along - 1.5f * (ux * ux + uy * uy);
    out[(d * height + y) * width + x] = f[d] + 1.2f * (weight * density * rest - f[d]);
  }
}

void run_lattice() {
  constexpr int width = 1280, height = 900, n = 9 * width * height;
  Buffer<float> in(n, [](size_t i) { return 0.1f + 0.01f * uniform(i); }), out(n);
  timed([&] { lattice_flow<<<dim3(width / 128, height), 128>>>(in, out, width, height); });
}

/// Puts a zero between neighbouring bits.
__device__ unsigned spread_bits(unsigned x) {
  x = (x | x << 8) & 0x00ff00ff;
  x = (x | x << 4) & 0x0f0f0f0f;
  x = (x | x << 2) & 0x33333333;
  return (x | x << 1) & 0x55555555;
}

__global__ void morton_order(const unsigned short* in, unsigned short* out, int n) {
  out[spread_bits(global_x()) | spread_bits(global_y()) << 1] = in[global_y() * n + global_x()];
}

void run_morton() {
  constexpr int n = 4096;
  Buffer<unsigned short> in(n * n, scramble), out(n * n);
  timed([&] { morton_order<<<dim3(n / 64, n / 4), dim3(64, 4)>>>(in, out, n); });
}

/// Three levels of a Haar transform, each thread on its own unpadded row of shared memory.
__global__ void haar_frames(const float* in, float* out) {
  __shared__ float frames[128][48];
  const int base = blockIdx.x * 128 * 48;
  for (int i = threadIdx.x; i < 128 * 48; i += 128) frames[i / 48][i % 48] = in[base + i];
  __syncthreads();
  float* own = frames[threadIdx.x];
  for (int gap = 1; gap < 8; gap *= 2)
    for (int i = 0; i < 48; i += 2 * gap) {
      const float a = own[i], b = own[i + gap];
      own[i] = 0.70710678f * (a + b);
      own[i + gap] = 0.70710678f * (a - b);
    }
  __syncthreads();
  for (int i = threadIdx.x; i < 128 * 48; i += 128) out[base + i] = frames[i / 48][i % 48];
}

void run_haar() {
  constexpr int blocks = 900, n = blocks * 128 * 48;
  Buffer<float> in(n, uniform), out(n);
  timed([&] { haar_frames<<<blocks, 128>>>(in, out); });
}

/// A block of 4 by 4 threads for each product of two transforms.
__global__ void compose_joints(const float* poses, const int* parents, const float* local,
                               float* out) {
  const float *a = poses + 16 * parents[blockIdx.x], *b = local + 16 * blockIdx.x;
  float sum = 0;
  for (int k = 0; k < 4; ++k) sum += a[4 * threadIdx.y + k] * b[4 * k + threadIdx.x];
  out[16 * blockIdx.x + 4 * threadIdx.y + threadIdx.x] = sum;
}

void run_joints() {
  constexpr int n = 120'000, count = 5000;
  Buffer<float> poses(16 * count, uniform), local(16 * n, uniform), out(16 * n);
  Buffer<int> parents(n, [](size_t i) { return scramble(i) % count; });
  timed([&] { compose_joints<<<n, dim3(4, 4)>>>(poses, parents, local, out); });
}

/// One block for each channel of interleaved sound.
__global__ void split_audio(const short* in, float* out, int frames) {
  for (int i = threadIdx.x; i < frames; i += blockDim.x)
    out[blockIdx.x * frames + i] = in[i * gridDim.x + blockIdx.x] / 32768.f;
}

void run_audio() {
  constexpr int channels = 6, frames = 240'000;
  Buffer<short> in(channels * frames, scramble);
  Buffer<float> out(channels * frames);
  timed([&] { split_audio<<<channels, 1024>>>(in, out, frames); });
}

/// An edge-preserving blur of 5 by 5 bytes, straight from global memory.
__global__ void bilateral_filter(const unsigned char* in, unsigned char* out, int width,
                                 int height) {
  const int x = global_x(), y = global_y();
  if (x >= width || y >= height) return;
  const float centre = in[y * width + x];
  float sum = 0, total = 0;
  for (int dy = -2; dy <= 2; ++dy)
    for (int dx = -2; dx <= 2; ++dx) {
      const float p = in[min(max(y + dy, 0), height - 1) * width + min(max(x + dx, 0), width - 1)];
      const float weight = expf(-0.2f * (dx * dx + dy * dy) - 0.001f * (p - centre) * (p - centre));
      sum += weight * p;
      total += weight;
    }
  out[y * width + x] = sum / total;
}

void run_bilateral() {
  constexpr int width = 1280, height = 720;
  Buffer<unsigned char> in(width * height, scramble), out(width * height);
  const dim3 grid(width / 16, height / 16), block(16, 16);
  timed([&] { bilateral_filter<<<grid, block>>>(in, out, width, height); });
}

/// Trilinear samples of a volume at scattered points.
__global__ void probe_volume(const float* volume, int side, const float3* points, float* out) {
  const float3 p = points[global_x()];
  const int x = p.x, y = p.y, z = p.z;
  float sum = 0;
  for (int corner = 0; corner < 8; ++corner) {
    const int i = x + (corner & 1), j = y + (corner >> 1 & 1), k = z + (corner >> 2);
    const float weight = (1 - fabsf(p.x - i)) * (1 - fabsf(p.y - j)) * (1 - fabsf(p.z - k));
    sum += weight * volume[(k * side + j) * side + i];
  }
  out[global_x()] = sum;
}

void run_probes() {
  constexpr int side = 150, n = 1 << 20;
  Buffer<float> volume(side * side * side, uniform), out(n);
  Buffer<float3> points(n, [](size_t i) {
    constexpr float span = side - 2;
    return float3{span * uniform(3 * i), span * uniform(3 * i + 1), span * uniform(3 * i + 2)};
  });
  timed([&] { probe_volume<<<n / 256, 256>>>(volume, side, points, out); });
}

int main(int argc, char** argv) {
  return run_problems(argc, argv,
                      {{"quantise_vectors", run_quantise},
                       {"crop_bytes", run_crop},
                       {"channels_last", run_channels},
                       {"resize_bilinear", run_resize},
                       {"order_totals", run_orders},
                       {"lattice_flow", run_lattice},
                       {"morton_order", run_morton},
                       {"haar_frames", run_haar},
                       {"compose_joints", run_joints},
                       {"split_audio", run_audio},
                       {"bilateral_filter", run_bilateral},
                       {"probe_volume", run_probes}});
}
