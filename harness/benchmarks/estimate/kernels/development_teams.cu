// Development set: kernels whose threads work together, or keep arrays of their own.
#include "problems.cuh"

/// The bid is in the upper half of the word, and the bidder in the lower.
__global__ void highest_bids(const int* lots, const unsigned* bids, unsigned long long* best) {
  const int i = global_x();
  atomicMax(&best[lots[i]], static_cast<unsigned long long>(bids[i]) << 32 | i);
}

void run_bids() {
  constexpr int n = 1'536'000, count = 3000;
  Buffer<int> lots(n, [](size_t i) { return int(count * uniform(i) * uniform(i + n)); });
  Buffer<unsigned> bids(n, [](size_t i) { return scramble(~i) % 100'000; });
  Buffer<unsigned long long> best(count);
  timed([&] {
    cudaMemsetAsync(best, 0, count * sizeof(unsigned long long));
    highest_bids<<<n / 256, 256>>>(lots, bids, best);
  });
}

__global__ void confusion_matrix(const unsigned char* truth, const unsigned char* guess, int n,
                                 int* counts) {
  __shared__ int own[100];
  if (threadIdx.x < 100) own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = global_x(); i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&own[10 * truth[i] + guess[i]], 1);
  __syncthreads();
  if (threadIdx.x < 100) atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}

/// Classes come in stretches, and nine guesses in ten are right.
void run_confusion() {
  constexpr int n = 12'000'000;
  const auto label = [](size_t i) { return scramble(i / 150) % 10; };
  Buffer<unsigned char> truth(n, label);
  Buffer<unsigned char> guess(n, [&](size_t i) { return label(uniform(i) < 0.9f ? i : 7 * i); });
  Buffer<int> counts(100);
  timed([&] {
    cudaMemsetAsync(counts, 0, 100 * sizeof(int));
    confusion_matrix<<<640, 256>>>(truth, guess, n, counts);
  });
}

/// How far each price lies below the highest before it, by a scan of maxima.
__global__ void drawdowns(const float* prices, float* out) {
  __shared__ float peak[1024];
  const int t = threadIdx.x;
  const float price = peak[t] = prices[global_x()];
  for (int gap = 1; gap < 1024; gap *= 2) {
    __syncthreads();
    const float earlier = t >= gap ? peak[t - gap] : 0;
    __syncthreads();
    peak[t] = fmaxf(peak[t], earlier);
  }
  out[global_x()] = 1 - price / peak[t];
}

void run_drawdowns() {
  constexpr int series = 2200, n = series * 1024;
  Buffer<float> prices(n, [](size_t i) { return 50 + 10 * uniform(i); }), out(n);
  timed([&] { drawdowns<<<series, 1024>>>(prices, out); });
}

__global__ void odd_even_sort(const int* in, int* out) {
  __shared__ int keys[256];
  for (int i = threadIdx.x; i < 256; i += 128) keys[i] = in[blockIdx.x * 256 + i];
  for (int phase = 0; phase < 256; ++phase) {
    __syncthreads();
    const int i = 2 * threadIdx.x + phase % 2;
    if (i + 1 < 256 && keys[i] > keys[i + 1]) {
      const int larger = keys[i];
      keys[i] = keys[i + 1];
      keys[i + 1] = larger;
    }
  }
  __syncthreads();
  for (int i = threadIdx.x; i < 256; i += 128) out[blockIdx.x * 256 + i] = keys[i];
}

void run_odd_even() {
  constexpr int lists = 900;
  Buffer<int> in(lists * 256, scramble), out(lists * 256);
  timed([&] { odd_even_sort<<<lists, 128>>>(in, out); });
}

/// A warp reserves room for all its peaks at once.
__global__ void list_peaks(const float* signal, int* peaks, int* count) {
  const int i = global_x() + 1, lane = threadIdx.x % 32;
  const bool is_peak = signal[i] > 0.97f && signal[i] > signal[i - 1] && signal[i] > signal[i + 1];
  const unsigned found = __ballot_sync(~0u, is_peak);
  int start = 0;
  if (lane == 0 && found) start = atomicAdd(count, __popc(found));
  start = __shfl_sync(~0u, start, 0);
  if (is_peak) peaks[start + __popc(found & ((1u << lane) - 1))] = i;
}

void run_peaks() {
  constexpr int n = 5'120'000;
  Buffer<float> signal(n + 2, uniform);
  Buffer<int> peaks(n / 2), count(1);
  timed([&] {
    cudaMemsetAsync(count, 0, sizeof(int));
    list_peaks<<<n / 256, 256>>>(signal, peaks, count);
  });
}

/// Summed-area tables of tiles of 64 by 64. The tile has no padding.
__global__ void summed_tiles(const int* in, int* out, int n) {
  __shared__ int tile[64][64];
  const int t = threadIdx.x, top = blockIdx.y * 64 * n + global_x();
  for (int y = 0; y < 64; ++y) tile[y][t] = in[top + y * n];
  __syncthreads();
  for (int x = 1; x < 64; ++x) tile[t][x] += tile[t][x - 1];
  __syncthreads();
  for (int y = 0, sum = 0; y < 64; ++y) out[top + y * n] = sum += tile[y][t];
}

void run_summed() {
  constexpr int n = 2560;
  Buffer<int> in(n * n, [](size_t i) { return scramble(i) % 256; }), out(n * n);
  timed([&] { summed_tiles<<<dim3(n / 64, n / 64), 64>>>(in, out, n); });
}

/// A thread packs its own items, each into the first bin with room.
__global__ void first_fit(const float* sizes, int items, int n, int* bins_used) {
  float room[48];
  int used = 0;
  for (int i = 0; i < items; ++i) {
    const float size = sizes[i * n + global_x()];
    int bin = 0;
    while (bin < used && room[bin] < size) ++bin;
    if (bin == used) room[used++] = 1;
    room[bin] -= size;
  }
  bins_used[global_x()] = used;
}

void run_first_fit() {
  constexpr int n = 64'000, items = 48;
  Buffer<float> sizes(n * items, [](size_t i) { return 0.1f + 0.6f * uniform(i); });
  Buffer<int> used(n);
  timed([&] { first_fit<<<n / 128, 128>>>(sizes, items, n, used); });
}

/// Each thread runs its own postfix program: 0 adds, 1 multiplies, and the rest push a number.
__global__ void postfix_programs(const unsigned char* code, int length, float* out) {
  float stack[64];
  int depth = 0;
  for (int i = 0; i < length; ++i) {
    const int op = code[global_x() * length + i];
    if (op > 1 || depth < 2) {
      stack[depth++] = 0.25f * op;
    } else {
      const float right = stack[--depth], left = stack[depth - 1];
      stack[depth - 1] = op == 0 ? left + right : left * right;
    }
  }
  out[global_x()] = stack[depth - 1];
}

void run_postfix() {
  constexpr int n = 179'200, length = 60;
  Buffer<unsigned char> code(n * length, [](size_t i) { return scramble(i) % 5; });
  Buffer<float> out(n);
  timed([&] { postfix_programs<<<n / 256, 256>>>(code, length, out); });
}

/// A histogram of the angles between two catalogues, in bins of a quarter of a degree.
__global__ void galaxy_angles(const float3* first, const float3* second, int* counts) {
  __shared__ float3 others[256];
  __shared__ int own[720];
  for (int i = threadIdx.x; i < 720; i += 256) own[i] = 0;
  others[threadIdx.x] = second[blockIdx.y * 256 + threadIdx.x];
  const float3 p = first[global_x()];
  __syncthreads();
  for (const float3& q : others) {
    const float angle = acosf(fminf(p.x * q.x + p.y * q.y + p.z * q.z, 1));
    atomicAdd(&own[min(int(angle * 229.183f), 719)], 1);
  }
  __syncthreads();
  for (int i = threadIdx.x; i < 720; i += 256)
    if (own[i]) atomicAdd(&counts[i], own[i]);
}

void run_galaxies() {
  constexpr int n = 3072;
  Buffer<float3> sky(2 * n, [](size_t i) {
    const float a = 1.5f * uniform(2 * i), b = 1.5f * uniform(2 * i + 1);
    return float3{cosf(a) * cosf(b), sinf(a) * cosf(b), sinf(b)};
  });
  Buffer<int> counts(720);
  timed([&] {
    cudaMemsetAsync(counts, 0, 720 * sizeof(int));
    galaxy_angles<<<dim3(n / 256, n / 256), 256>>>(sky, sky + n, counts);
  });
}

/// Eight steps of a fire on a tile, of which the middle 16 by 16 cells stay valid.
__global__ void spread_fire(const float* in, float* out, int n) {
  __shared__ float heat[2][32][32];
  const int x = threadIdx.x, y = threadIdx.y, col = blockIdx.x * 16 + x, row = blockIdx.y * 16 + y;
  const int margin = min(min(x, 31 - x), min(y, 31 - y));
  heat[0][y][x] = in[row * (n + 16) + col];
  for (int step = 0; step < 8; ++step) {
    __syncthreads();
    if (margin <= step) continue;
    const auto& h = heat[step % 2];
    const float mean = 0.2f * (h[y][x] + h[y][x - 1] + h[y][x + 1] + h[y - 1][x] + h[y + 1][x]);
    heat[1 - step % 2][y][x] = mean > 0.6f ? mean + 0.1f * (1 - mean) : mean;
  }
  if (margin >= 8) out[(row - 8) * n + col - 8] = heat[0][y][x];
}

void run_fire() {
  constexpr int n = 768;
  Buffer<float> in((n + 16) * (n + 16), uniform), out(n * n);
  timed([&] { spread_fire<<<dim3(n / 16, n / 16), dim3(32, 32)>>>(in, out, n); });
}

/// Each of 256 by 256 cells lists up to 40 of its birds.
__global__ void fill_cells(const float2* birds, int* counts, int* members) {
  const float2 p = birds[global_x()];
  const int cell = int(p.y * 256) * 256 + int(p.x * 256);
  const int slot = atomicAdd(&counts[cell], 1);
  if (slot < 40) members[40 * cell + slot] = global_x();
}

void run_cells() {
  constexpr int n = 1'024'000, cells = 256 * 256;
  Buffer<float2> birds(n, [](size_t i) { return float2{uniform(2 * i), uniform(2 * i + 1)}; });
  Buffer<int> counts(cells), members(40 * cells);
  timed([&] {
    cudaMemsetAsync(counts, 0, cells * sizeof(int));
    fill_cells<<<n / 256, 256>>>(birds, counts, members);
  });
}

/// A block finds the mean and the variance of one channel over a batch.
__global__ void batch_statistics(const float* x, int images, int pixels, float2* out) {
  __shared__ float2 parts[16];
  float sum = 0, squares = 0;
  for (int image = 0; image < images; ++image)
    for (int i = threadIdx.x; i < pixels; i += blockDim.x) {
      const float value = x[(image * gridDim.x + blockIdx.x) * pixels + i];
      sum += value;
      squares += value * value;
    }
  for (int gap = 16; gap > 0; gap /= 2) {
    sum += __shfl_down_sync(~0u, sum, gap);
    squares += __shfl_down_sync(~0u, squares, gap);
  }
  if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = {sum, squares};
  __syncthreads();
  if (threadIdx.x > 0) return;
  for (int w = 1; w < 16; ++w) sum += parts[w].x, squares += parts[w].y;
  const float mean = sum / (images * pixels);
  out[blockIdx.x] = {mean, squares / (images * pixels) - mean * mean};
}

void run_statistics() {
  constexpr int images = 48, channels = 64, pixels = 56 * 56;
  Buffer<float> x(images * channels * pixels, uniform);
  Buffer<float2> out(channels);
  timed([&] { batch_statistics<<<channels, 512>>>(x, images, pixels, out); });
}

__global__ void assemble_loads(const int3* triangles, const double* areas, double* loads) {
  const int3 corners = triangles[global_x()];
  const double share = areas[global_x()] / 3;
  atomicAdd(&loads[corners.x], share);
  atomicAdd(&loads[corners.y], share);
  atomicAdd(&loads[corners.z], share);
}

void run_loads() {
  constexpr int side = 1120, row = side + 1, n = 2 * side * side;
  Buffer<int3> triangles(n, [](int i) {
    const int v = i / 2 / side * row + i / 2 % side;
    return int3{i % 2 ? v + row + 1 : v, v + 1, v + row};
  });
  Buffer<double> areas(n, uniform), loads(row * row);
  timed([&] {
    cudaMemsetAsync(loads, 0, row * row * sizeof(double));
    assemble_loads<<<n / 256, 256>>>(triangles, areas, loads);
  });
}

/// A warp factors a matrix of 32 by 32, with a thread for each row.
__global__ void cholesky_batch(const float* in, float* out) {
  __shared__ float a[32][33];
  const int t = threadIdx.x;
  for (int r = 0; r < 32; ++r) a[r][t] = in[blockIdx.x * 1024 + r * 32 + t];
  __syncthreads();
  for (int k = 0; k < 32; ++k) {
    const float root = sqrtf(a[k][k]);
    __syncthreads();
    if (t >= k) a[t][k] /= root;
    __syncthreads();
    for (int j = k + 1; j <= t; ++j) a[t][j] -= a[t][k] * a[j][k];
    __syncthreads();
  }
  for (int r = 0; r < 32; ++r) out[blockIdx.x * 1024 + r * 32 + t] = t <= r ? a[r][t] : 0;
}

void run_cholesky() {
  constexpr int count = 2000;
  Buffer<float> in(count * 1024, [](size_t i) { return uniform(i) + (i % 1024 % 33 ? 0 : 32); });
  Buffer<float> out(count * 1024);
  timed([&] { cholesky_batch<<<count, 32>>>(in, out); });
}

int main(int argc, char** argv) {
  return run_problems(argc, argv,
                      {{"highest_bids", run_bids},
                       {"confusion_matrix", run_confusion},
                       {"drawdowns", run_drawdowns},
                       {"odd_even_sort", run_odd_even},
                       {"list_peaks", run_peaks},
                       {"summed_tiles", run_summed},
                       {"first_fit", run_first_fit},
                       {"postfix_programs", run_postfix},
                       {"galaxy_angles", run_galaxies},
                       {"spread_fire", run_fire},
                       {"fill_cells", run_cells},
                       {"batch_statistics", run_statistics},
                       {"assemble_loads", run_loads},
                       {"cholesky_batch", run_cholesky}});
}
