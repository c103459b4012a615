// Held-out set: kernels that mostly move data.
#include <cuda_bf16.h>

#include "problems.cuh"

/// Rounds master weights to bfloat16, a pair at a time.
__global__ void narrow_weights(const float2* in, __nv_bfloat162* out, int n) {
  for (int i = global_x(); i < n; i += gridDim.x * blockDim.x)
    out[i] = __float22bfloat162_rn(in[i]);
}

void run_narrow() {
  constexpr int n = 11'000'000;
  Buffer<float2> in(n, [](size_t i) { return float2{uniform(i), uniform(~i)}; });
  Buffer<__nv_bfloat162> out(n);
  timed([&] { narrow_weights<<<2112, 256>>>(in, out, n); });
}

/// Draws from a large distribution by Walker's aliases, with one or two random reads.
__global__ void alias_draws(const float* thresholds, const int* aliases, unsigned size, int* out) {
  const unsigned random = scramble(global_x()), column = __umulhi(random, size);
  const float coin = (scramble(random + 1) >> 8) * 0x1p-24f;
  out[global_x()] = coin < thresholds[column] ? column : aliases[column];
}

void run_alias() {
  constexpr int n = 3'072'000, size = 6'000'000;
  Buffer<float> thresholds(size, uniform);
  Buffer<int> aliases(size, [](size_t i) { return scramble(~i) % size; }), out(n);
  timed([&] { alias_draws<<<n / 256, 256>>>(thresholds, aliases, size, out); });
}

/// Each child takes its 40 genes from two random parents, with eight threads for a child.
__global__ void cross_parents(const float* population, const int2* parents, float* children) {
  const int child = global_x() / 8, cut = scramble(child) % 40;
  const int2 pair = parents[child];
  for (int gene = threadIdx.x % 8; gene < 40; gene += 8)
    children[child * 40 + gene] = population[(gene < cut ? pair.x : pair.y) * 40 + gene];
}

void run_cross() {
  constexpr int n = 400'000;
  Buffer<float> population(n * 40, uniform), children(n * 40);
  Buffer<int2> parents(
      n, [](size_t i) { return make_int2(scramble(2 * i + n) % n, scramble(2 * i + n + 1) % n); });
  timed([&] { cross_parents<<<n * 8 / 256, 256>>>(population, parents, children); });
}

/// A step of Lax and Friedrichs for linear shallow water, on structures of three floats.
__global__ void shallow_water_step(const float3* now, float3* next, int w, int h) {
  const int x = global_x(), y = global_y(), i = y * w + x;
  if (x == 0 || y == 0 || x >= w - 1 || y >= h - 1) return;
  const float3 l = now[i - 1], r = now[i + 1], u = now[i - w], d = now[i + w];
  next[i] = {0.25f * (l.x + r.x + u.x + d.x) - 0.1f * (r.y - l.y + d.z - u.z),
             0.25f * (l.y + r.y + u.y + d.y) - 0.1f * (r.x - l.x),
             0.25f * (l.z + r.z + u.z + d.z) - 0.1f * (d.x - u.x)};
}

void run_water() {
  constexpr int w = 2400, h = 1600;
  Buffer<float3> now(w * h, [](size_t i) { return float3{uniform(i), 0, 0}; }), next(w * h);
  timed([&] { shallow_water_step<<<dim3(w / 32, h / 8), dim3(32, 8)>>>(now, next, w, h); });
}

/// Rebuilds a lost disk of an array as the parity of the other seven.
__global__ void rebuild_disk(const ulonglong2* disks, ulonglong2* lost, int n) {
  ulonglong2 parity{};
  for (int disk = 0; disk < 7; ++disk) {
    const ulonglong2 word = disks[disk * n + global_x()];
    parity.x ^= word.x, parity.y ^= word.y;
  }
  lost[global_x()] = parity;
}

void run_disk() {
  constexpr int n = 1 << 20;
  Buffer<ulonglong2> disks(7 * n, [](size_t i) { return ulonglong2{scramble(i), i}; }), lost(n);
  timed([&] { rebuild_disk<<<n / 128, 128>>>(disks, lost, n); });
}

/// Packs the faces at both ends of the contiguous axis of each of many boxes.
__global__ void pack_side_faces(const double* boxes, double* left, double* right, int side) {
  left[global_x()] = boxes[global_x() * side + 1];
  right[global_x()] = boxes[global_x() * side + side - 2];
}

void run_faces() {
  constexpr int side = 24, rows = 1500 * side * side;
  Buffer<double> boxes(rows * side), left(rows), right(rows);
  timed([&] { pack_side_faces<<<rows / 256, 256>>>(boxes, left, right, side); });
}

/// Sets the one hot entry of each row of a table that is already clear.
__global__ void mark_one_hot(const unsigned char* labels, unsigned char* table, int classes) {
  table[global_x() * classes + labels[global_x()]] = 1;
}

void run_hot() {
  constexpr int n = 1'536'000, classes = 100;
  Buffer<unsigned char> labels(n, [](size_t i) { return scramble(i) % classes; });
  Buffer<unsigned char> table(n * classes);
  timed([&] { mark_one_hot<<<n / 512, 512>>>(labels, table, classes); });
}

/// The Kronecker product of two small matrices, which is nearly all writing.
__global__ void kronecker_table(const float* a, const float* b, float* out) {
  const int x = global_x(), y = global_y();
  out[y * 3072 + x] = a[y / 48 * 64 + x / 48] * b[y % 48 * 48 + x % 48];
}

void run_kronecker() {
  constexpr int n = 64 * 48;
  Buffer<float> a(64 * 64, uniform), b(48 * 48, uniform), out(n * n);
  timed([&] { kronecker_table<<<dim3(n / 128, n / 2), dim3(128, 2)>>>(a, b, out); });
}

/// A level of the undecimated wavelet transform: five by five taps that are 16 pixels apart.
__global__ void holey_wavelet(const float* __restrict__ in, float* __restrict__ out, int pitch) {
  constexpr float weights[5] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};
  const int i = global_y() * pitch + global_x();
  float sum = 0;
  for (int y = 0; y < 5; ++y)
    for (int x = 0; x < 5; ++x) sum += weights[y] * weights[x] * in[i + 16 * (y * pitch + x)];
  out[i] = sum;
}

void run_wavelet() {
  constexpr int n = 2048, pitch = n + 64;
  Buffer<float> in(pitch * pitch, uniform), out(n * pitch);
  timed([&] { holey_wavelet<<<dim3(n / 32, n / 16), dim3(32, 16)>>>(in, out, pitch); });
}

/// Delays and sums the echoes of all the elements of a probe for each pixel.
__global__ void beamform_pixels(const short* echoes, int elements, int length, int* image) {
  const int x = global_x(), depth = global_y();
  int sum = 0;
  for (int e = 0; e < elements; ++e) {
    const int offset = x - 8 * e;
    sum += echoes[e * length + 4 * depth + (offset * offset >> 7)];
  }
  image[depth * gridDim.x * blockDim.x + x] = sum;
}

void run_beamform() {
  constexpr int w = 512, h = 1600, elements = 64, length = 4 * h + 2048;
  Buffer<short> echoes(elements * length, scramble);
  Buffer<int> image(w * h);
  const dim3 grid(w / 32, h / 4);
  timed([&] { beamform_pixels<<<grid, dim3(32, 4)>>>(echoes, elements, length, image); });
}

/// Looks down through a volume until each ray meets bone, which most do early.
__global__ void first_bone_depths(const short* volume, int pixels, int slices, int* depths) {
  int z = 0;
  while (z < slices && volume[z * pixels + global_x()] < 700) ++z;
  depths[global_x()] = z;
}

void run_bone() {
  constexpr int side = 512, pixels = side * side, slices = 240;
  Buffer<short> volume(pixels * slices, [](size_t i) {
    const int x = int(i % side) - 256, y = int(i / side % side) - 256, z = i / pixels;
    return z > 20 + (x * x + y * y) / 400 + int(scramble(i) % 12) ? 1000 : 40;
  });
  Buffer<int> depths(pixels);
  timed([&] { first_bone_depths<<<pixels / 128, 128>>>(volume, pixels, slices, depths); });
}

/// Each of a few blocks swaps the byte order of its own file.
__global__ void swap_file_endianness(const unsigned* in, unsigned* out, int words) {
  const int first = blockIdx.x * words;
  for (int j = threadIdx.x; j < words; j += blockDim.x)
    out[first + j] = __byte_perm(in[first + j], 0, 0x0123);
}

void run_endianness() {
  constexpr int files = 50, words = 100'000;
  Buffer<unsigned> in(files * words, scramble), out(files * words);
  timed([&] { swap_file_endianness<<<files, 512>>>(in, out, words); });
}

/// Exchanges the first and the last axis of a tensor, reading in order.
__global__ void swap_outer_axes(const double* in, double* out, int rows, int planes) {
  const int x = threadIdx.x, y = blockIdx.x, z = blockIdx.y;
  out[(x * rows + y) * planes + z] = in[(z * rows + y) * blockDim.x + x];
}

void run_axes() {
  constexpr int columns = 160, rows = 130, planes = 180, n = columns * rows * planes;
  Buffer<double> in(n, uniform), out(n);
  timed([&] { swap_outer_axes<<<dim3(rows, planes), columns>>>(in, out, rows, planes); });
}

/// Each thread merges two sorted runs of its own, as an early pass of a naive merge sort does.
__global__ void merge_own_runs(const int* in, int* out, int run) {
  const int first = global_x() * 2 * run, middle = first + run, end = middle + run;
  int i = first, j = middle;
  for (int k = first; k < end; ++k)
    out[k] = j == end || (i < middle && in[i] <= in[j]) ? in[i++] : in[j++];
}

void run_merge() {
  constexpr int run = 24, threads = 102'400, n = 2 * run * threads;
  Buffer<int> in(n, [](size_t i) { return i % run * 100 + scramble(i) % 100; }), out(n);
  timed([&] { merge_own_runs<<<threads / 256, 256>>>(in, out, run); });
}

int main(int argc, char** argv) {
  return run_problems(argc, argv,
                      {{"narrow_weights", run_narrow},
                       {"alias_draws", run_alias},
                       {"cross_parents", run_cross},
                       {"shallow_water_step", run_water},
                       {"rebuild_disk", run_disk},
                       {"pack_side_faces", run_faces},
                       {"mark_one_hot", run_hot},
                       {"kronecker_table", run_kronecker},
                       {"holey_wavelet", run_wavelet},
                       {"beamform_pixels", run_beamform},
                       {"first_bone_depths", run_bone},
                       {"swap_file_endianness", run_endianness},
                       {"swap_outer_axes", run_axes},
                       {"merge_own_runs", run_merge}});
}
