// Development set: the staples of courses and textbooks.
#include <cuda_fp16.h>

#include "problems.cuh"

/// A different place for each `i`, among 2 to the power of `bits`.
inline unsigned shuffled(unsigned i, int bits) {
  const unsigned mask = (1u << bits) - 1;
  for (int round = 0; round < 3; ++round) {
    i = (i * 0x9e3779b1u + 1) & mask;
    i ^= i >> bits / 2;
  }
  return i;
}

/// Codes of 16 bits pick halves from a table of 32 KB, which fits L1.
__global__ void decode_half_codebook(const unsigned short* codes, const half* book, half* out) {
  out[global_x()] = book[codes[global_x()]];
}

void run_codebook() {
  constexpr int n = 10'240'000, size = 16'384;
  Buffer<unsigned short> codes(n, [](size_t i) { return scramble(i) % size; });
  Buffer<half> book(size, uniform), out(n);
  timed([&] { decode_half_codebook<<<n / 512, 512>>>(codes, book, out); });
}

/// Gathers doubles from a table of 10 MB, which fits L2.
__global__ void price_order_lines(const int2* lines, const double* prices, double* costs) {
  const int2 line = lines[global_x()];
  costs[global_x()] = prices[line.x] * line.y;
}

void run_prices() {
  constexpr int n = 3'840'000, size = 1'250'000;
  Buffer<int2> lines(n, [](size_t i) { return make_int2(scramble(i) % size, 1 + i % 9); });
  Buffer<double> prices(size, uniform), costs(n);
  timed([&] { price_order_lines<<<n / 256, 256>>>(lines, prices, costs); });
}

/// A thread averages eight random draws from a table of 160 MB, which fits no cache.
__global__ void bootstrap_means(const float* population, unsigned size, float* means) {
  float sum = 0;
  for (int draw = 0; draw < 8; ++draw) sum += population[scramble(8 * global_x() + draw) % size];
  means[global_x()] = sum / 8;
}

void run_bootstrap() {
  constexpr int n = 384'000, size = 40'000'000;
  Buffer<float> population(size, uniform), means(n);
  timed([&] { bootstrap_means<<<n / 256, 256>>>(population, size, means); });
}

/// Scatters to every place of a table of 8 MB.
__global__ void invert_shuffle(const unsigned* order, unsigned* inverse) {
  inverse[order[global_x()]] = global_x();
}

void run_invert() {
  constexpr int bits = 21, n = 1 << bits;
  Buffer<unsigned> order(n, [](size_t i) { return shuffled(i, bits); }), inverse(n);
  timed([&] { invert_shuffle<<<n / 256, 256>>>(order, inverse); });
}

/// Scatters records of 16 bytes to one place in seven of a table of 128 MB.
__global__ void patch_records(const unsigned* places, const float4* patches, float4* records) {
  records[places[global_x()]] = patches[global_x()];
}

void run_patch() {
  constexpr int bits = 23, n = 1'216'000;
  Buffer<unsigned> places(n, [](size_t i) { return shuffled(i, bits); });
  Buffer<float4> patches(n,
                         [](size_t i) {
                           return float4{uniform(i), 1, 2, 3};
                         }),
      records(1 << bits);
  timed([&] { patch_records<<<n / 128, 128>>>(places, patches, records); });
}

/// Reads every twelfth float and writes every third.
__global__ void copy_with_strides(const float* from, int from_step, float* to, int to_step) {
  to[global_x() * to_step] = from[global_x() * from_step];
}

void run_strides() {
  constexpr int n = 2'304'000;
  Buffer<float> from(12 * n, uniform), to(3 * n);
  timed([&] { copy_with_strides<<<n / 256, 256>>>(from, 12, to, 3); });
}

/// Copies byte by byte between two addresses that are aligned to nothing.
__global__ void copy_misaligned_bytes(const unsigned char* from, unsigned char* to, int n) {
  for (int i = global_x(); i < n; i += gridDim.x * blockDim.x) to[i] = from[i];
}

void run_misaligned() {
  constexpr int n = 25'000'000;
  Buffer<unsigned char> from(n + 5, scramble), to(n + 19);
  timed([&] { copy_misaligned_bytes<<<2112, 256>>>(from + 5, to + 19, n); });
}

struct Sprite {
  float x, y, vx, vy, angle, spin;
  int age;
  short frame, layer;
  unsigned colour;
};

/// Updates five fields of each struct of 36 bytes.
__global__ void advance_sprites(Sprite* sprites, float dt) {
  Sprite& sprite = sprites[global_x()];
  sprite.x += sprite.vx * dt;
  sprite.y += sprite.vy * dt;
  sprite.angle += sprite.spin * dt;
  sprite.frame = ++sprite.age / 4 % 8;
}

void run_sprites() {
  constexpr int n = 1'664'000;
  Buffer<Sprite> sprites(n,
                         [](size_t i) { return Sprite{0, 0, uniform(i), 1, 0, 0.5f, 0, 0, 1, 0}; });
  timed([&] { advance_sprites<<<n / 256, 256>>>(sprites, 0.016f); });
}

/// A stencil of seven points in doubles: a thread marches along z, with its column in registers.
__global__ void marching_laplacian(const double* in, double* out, int n, int depth) {
  const int x = global_x(), y = global_y(), plane = n * n;
  if (x == 0 || y == 0 || x == n - 1 || y == n - 1) return;
  int i = plane + y * n + x;
  double below = in[i - plane], here = in[i];
  for (int z = 1; z < depth - 1; ++z, i += plane) {
    const double above = in[i + plane];
    out[i] = below + above + in[i - 1] + in[i + 1] + in[i - n] + in[i + n] - 6 * here;
    below = here;
    here = above;
  }
}

void run_marching() {
  constexpr int n = 352, depth = 64;
  Buffer<double> in(n * n * depth, uniform), out(n * n * depth);
  timed([&] { marching_laplacian<<<dim3(n / 32, n / 4), dim3(32, 4)>>>(in, out, n, depth); });
}

/// A stencil of nine points, from a tile with a halo in shared memory.
__global__ void nine_points_halo(const float* in, float* out, int n) {
  __shared__ float tile[18][34];
  const int x = threadIdx.x + 1, y = threadIdx.y + 1;
  for (int i = threadIdx.y * 32 + threadIdx.x; i < 18 * 34; i += 512)
    tile[i / 34][i % 34] = in[(blockIdx.y * 16 + i / 34) * (n + 2) + blockIdx.x * 32 + i % 34];
  __syncthreads();
  const float sides = tile[y][x - 1] + tile[y][x + 1] + tile[y - 1][x] + tile[y + 1][x];
  const float corners =
      tile[y - 1][x - 1] + tile[y - 1][x + 1] + tile[y + 1][x - 1] + tile[y + 1][x + 1];
  out[global_y() * n + global_x()] = (4 * sides + corners - 20 * tile[y][x]) / 6;
}

void run_halo() {
  constexpr int n = 2240;
  Buffer<float> in((n + 2) * (n + 2), uniform), out(n * n);
  timed([&] { nine_points_halo<<<dim3(n / 32, n / 16), dim3(32, 16)>>>(in, out, n); });
}

/// The textbook's second reduction: a strided index, with no divergence but with bank conflicts.
__global__ void minimum_strided_index(const int* in, int* minima) {
  __shared__ int values[256];
  values[threadIdx.x] = in[global_x()];
  for (int step = 1; step < blockDim.x; step *= 2) {
    __syncthreads();
    const int i = 2 * step * threadIdx.x;
    if (i < blockDim.x) values[i] = min(values[i], values[i + step]);
  }
  if (threadIdx.x == 0) minima[blockIdx.x] = values[0];
}

void run_minimum() {
  constexpr int n = 3'584'000;
  Buffer<int> in(n, scramble), minima(n / 256);
  timed([&] { minimum_strided_index<<<n / 256, 256>>>(in, minima); });
}

/// The textbook's fifth reduction: it adds as it loads, and the last warp needs no barrier.
__global__ void sum_last_warp_unrolled(const float* in, float* totals) {
  __shared__ float sums[256];
  const int t = threadIdx.x, i = blockIdx.x * 512 + t;
  sums[t] = in[i] + in[i + 256];
  __syncthreads();
  for (int span = 128; span > 32; span /= 2) {
    if (t < span) sums[t] += sums[t + span];
    __syncthreads();
  }
  if (t >= 32) return;
  float sum = sums[t] + sums[t + 32];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (t == 0) totals[blockIdx.x] = sum;
}

void run_unrolled() {
  constexpr int n = 15'360'000;
  Buffer<float> in(n, uniform), totals(n / 512);
  timed([&] { sum_last_warp_unrolled<<<n / 512, 256>>>(in, totals); });
}

__constant__ float lens[7][7];

/// A convolution of 7 by 7 over a padded image, with its weights in constant memory.
__global__ void lens_blur_constant(const float* in, float* out, int w) {
  const int x = global_x(), y = global_y();
  float sum = 0;
  for (int j = 0; j < 7; ++j)
    for (int i = 0; i < 7; ++i) sum += lens[j][i] * in[(y + j) * (w + 6) + x + i];
  out[y * w + x] = sum;
}

void run_lens() {
  constexpr int w = 2560, h = 1440;
  float weights[49];
  for (int i = 0; i < 49; ++i) weights[i] = uniform(i) / 25;
  require(cudaMemcpyToSymbol(lens, weights, sizeof weights));
  Buffer<float> in((w + 6) * (h + 6), uniform), out(w * h);
  timed([&] { lens_blur_constant<<<dim3(w / 32, h / 8), dim3(32, 8)>>>(in, out, w); });
}

/// A warp takes the softmax of a row of halves, in three passes.
__global__ void softmax_half_rows(const half* in, half* out, int cols) {
  const int start = global_x() / 32 * cols, first = start + threadIdx.x % 32, end = start + cols;
  float top = -INFINITY, sum = 0;
  for (int i = first; i < end; i += 32) top = fmaxf(top, __half2float(in[i]));
  for (int step = 16; step > 0; step /= 2) top = fmaxf(top, __shfl_xor_sync(~0u, top, step));
  for (int i = first; i < end; i += 32) sum += expf(__half2float(in[i]) - top);
  for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
  const float scale = 1 / sum;
  for (int i = first; i < end; i += 32) out[i] = expf(__half2float(in[i]) - top) * scale;
}

void run_softmax() {
  constexpr int rows = 12'000, cols = 1000;
  Buffer<half> in(rows * cols, [](size_t i) { return 8 * uniform(i); }), out(rows * cols);
  timed([&] { softmax_half_rows<<<rows / 4, 128>>>(in, out, cols); });
}

/// Eight lanes share a row of a CSR matrix of doubles, with 4 to 51 entries in a wide band.
__global__ void csr_eight_lanes(const int* starts, const int* columns, const double* values,
                                const double* x, double* y) {
  const int row = global_x() / 8, lane = threadIdx.x % 8;
  double sum = 0;
  for (int i = starts[row] + lane; i < starts[row + 1]; i += 8) sum += values[i] * x[columns[i]];
  for (int step = 4; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step, 8);
  if (lane == 0) y[row] = sum;
}

void run_csr() {
  constexpr int rows = 240'000;
  std::vector<int> offsets{0}, places;
  for (int row = 0; row < rows; ++row) {
    for (int k = 0, count = 4 + scramble(row) % 48; k < count; ++k)
      places.push_back((row + 100 * k + scramble(places.size()) % 100) % rows);
    offsets.push_back(places.size());
  }
  Buffer<int> starts(rows + 1, [&](size_t i) { return offsets[i]; });
  Buffer<int> columns(places.size(), [&](size_t i) { return places[i]; });
  Buffer<double> values(places.size(), uniform), x(rows, uniform), y(rows);
  timed([&] { csr_eight_lanes<<<rows / 32, 256>>>(starts, columns, values, x, y); });
}

int main(int argc, char** argv) {
  return run_problems(argc, argv,
                      {{"decode_half_codebook", run_codebook},
                       {"price_order_lines", run_prices},
                       {"bootstrap_means", run_bootstrap},
                       {"invert_shuffle", run_invert},
                       {"patch_records", run_patch},
                       {"copy_with_strides", run_strides},
                       {"copy_misaligned_bytes", run_misaligned},
                       {"advance_sprites", run_sprites},
                       {"marching_laplacian", run_marching},
                       {"nine_points_halo", run_halo},
                       {"minimum_strided_index", run_minimum},
                       {"sum_last_warp_unrolled", run_unrolled},
                       {"lens_blur_constant", run_lens},
                       {"softmax_half_rows", run_softmax},
                       {"csr_eight_lanes", run_csr}});
}
