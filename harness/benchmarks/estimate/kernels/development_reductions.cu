// Development set: kernels of shared memory, atomics, reductions, scans and local arrays.
#include "problems.cuh"

/// Each ballot adds one to its party in its district; two parties get most of them.
__global__ void count_ballots(const uchar2* ballots, int* counts) {
  const uchar2 ballot = ballots[global_x()];
  atomicAdd(&counts[ballot.x * 8 + ballot.y], 1);
}

void run_ballots() {
  constexpr int n = 409'600, districts = 40;
  Buffer<uchar2> ballots(n, [](size_t i) {
    return make_uchar2(scramble(~i) % districts, scramble(i) % (i % 4 ? 2 : 8));
  });
  Buffer<int> counts(districts * 8);
  timed([&] { count_ballots<<<n / 256, 256>>>(ballots, counts); });
}

/// Each warp adds the five sums of a straight-line fit to the same five doubles.
__global__ void regression_moments(const float2* points, double* sums) {
  const float2 p = points[global_x()];
  float terms[5] = {p.x, p.y, p.x * p.x, p.x * p.y, p.y * p.y};
  for (int j = 0; j < 5; ++j) {
    for (int gap = 16; gap; gap /= 2) terms[j] += __shfl_down_sync(~0u, terms[j], gap);
    if (threadIdx.x % 32 == 0) atomicAdd(&sums[j], double(terms[j]));
  }
}

void run_moments() {
  constexpr int n = 640'000;
  Buffer<float2> points(n, [](size_t i) { return float2{uniform(i), uniform(~i)}; });
  Buffer<double> sums(5);
  timed([&] { regression_moments<<<n / 256, 256>>>(points, sums); });
}

/// The longest rising subsequence of each series, with the piles of patience in a local array.
__global__ void patience_piles(const float* series, int n, int length, int* out) {
  float tops[96];
  int piles = 0;
  for (int t = 0; t < length; ++t) {
    const float value = series[t * n + global_x()];
    int low = 0, high = piles;
    while (low < high) {
      const int middle = (low + high) / 2;
      if (tops[middle] < value)
        low = middle + 1;
      else
        high = middle;
    }
    tops[low] = value;
    piles = max(piles, low + 1);
  }
  out[global_x()] = piles;
}

void run_patience() {
  constexpr int n = 89'600, length = 96;
  Buffer<float> series(n * length, uniform);
  Buffer<int> out(n);
  timed([&] { patience_piles<<<n / 128, 128>>>(series, n, length, out); });
}

/// The chance that most of a jury agrees, with the distribution of votes in a local array.
__global__ void jury_majorities(const float* leanings, int n, int jurors, float* out) {
  float chance[64];
  chance[0] = 1;
  for (int j = 0; j < jurors; ++j) {
    const float p = leanings[j * n + global_x()];
    chance[j + 1] = 0;
    for (int k = j + 1; k > 0; --k) chance[k] = chance[k] * (1 - p) + chance[k - 1] * p;
    chance[0] *= 1 - p;
  }
  float sum = 0;
  for (int k = jurors / 2 + 1; k <= jurors; ++k) sum += chance[k];
  out[global_x()] = sum;
}

void run_juries() {
  constexpr int n = 64'000, jurors = 45;
  Buffer<float> leanings(n * jurors, uniform), out(n);
  timed([&] { jury_majorities<<<n / 256, 256>>>(leanings, n, jurors, out); });
}

/// Fills each gap with the last reading before it, by a scan of Hillis and Steele.
__global__ void fill_forward(const int* readings, int* filled) {
  __shared__ int last[2][512];
  const int t = threadIdx.x;
  int side = 0;
  last[0][t] = readings[global_x()];
  __syncthreads();
  for (int gap = 1; gap < 512; gap *= 2, side ^= 1) {
    const int own = last[side][t];
    last[side ^ 1][t] = own == 0 && t >= gap ? last[side][t - gap] : own;
    __syncthreads();
  }
  filled[global_x()] = last[side][t];
}

void run_fill() {
  constexpr int n = 4'096'000;
  Buffer<int> readings(n, [](size_t i) { return uniform(i) < 0.2f ? 1 + i % 999 : 0; }), filled(n);
  timed([&] { fill_forward<<<n / 512, 512>>>(readings, filled); });
}

/// A block takes Stockham's Fourier transform of 512 points in shared memory.
__global__ void stockham_frames(const float2* in, float2* out) {
  __shared__ float2 data[2][512];
  const int t = threadIdx.x, first = blockIdx.x * 512 + t;
  int side = 0;
  data[0][t] = in[first], data[0][t + 256] = in[first + 256];
  __syncthreads();
  for (int span = 1; span < 512; span *= 2, side ^= 1) {
    const int k = t & (span - 1);
    float s, c;
    __sincosf(-3.14159265f / span * k, &s, &c);
    const float2 a = data[side][t], b = data[side][t + 256];
    const float x = b.x * c - b.y * s, y = b.x * s + b.y * c;
    data[side ^ 1][2 * t - k] = {a.x + x, a.y + y};
    data[side ^ 1][2 * t - k + span] = {a.x - x, a.y - y};
    __syncthreads();
  }
  out[first] = data[side][t], out[first + 256] = data[side][t + 256];
}

void run_stockham() {
  constexpr int frames = 7000;
  Buffer<float2> in(frames * 512,
                    [](size_t i) {
                      return float2{uniform(i), 0};
                    }),
      out(frames * 512);
  timed([&] { stockham_frames<<<frames, 256>>>(in, out); });
}

/// Stages rows of 48 floats, of which each thread then filters its own, with bank conflicts.
__global__ void damp_staged_rows(const float* in, float* out) {
  __shared__ float rows[128 * 48];
  const int first = blockIdx.x * 128 * 48;
  for (int j = threadIdx.x; j < 128 * 48; j += 128) rows[j] = in[first + j];
  __syncthreads();
  float level = 0;
#pragma unroll 1
  for (int j = threadIdx.x * 48; j < threadIdx.x * 48 + 48; ++j)
    rows[j] = level = 0.8f * level + 0.2f * rows[j];
  __syncthreads();
  for (int j = threadIdx.x; j < 128 * 48; j += 128) out[first + j] = rows[j];
}

void run_damp() {
  constexpr int blocks = 1500, n = blocks * 128 * 48;
  Buffer<float> in(n, uniform), out(n);
  timed([&] { damp_staged_rows<<<blocks, 128>>>(in, out); });
}

/// A block counts the pairs of neighbouring grey levels of its tile in shared memory.
__global__ void texture_cooccurrence(const unsigned char* image, int width, int* tables) {
  __shared__ int table[256];
  const int t = threadIdx.y * 32 + threadIdx.x;
  table[t] = 0;
  __syncthreads();
  for (int y = threadIdx.y; y < 64; y += 8)
    for (int x = threadIdx.x; x < 63; x += 32) {
      const unsigned char* p = image + (blockIdx.y * 64 + y) * width + blockIdx.x * 64 + x;
      atomicAdd(&table[p[0] / 16 * 16 + p[1] / 16], 1);
    }
  __syncthreads();
  tables[(blockIdx.y * gridDim.x + blockIdx.x) * 256 + t] = table[t];
}

void run_texture() {
  constexpr int w = 4608, h = 3456;
  Buffer<unsigned char> image(w * h,
                              [](size_t i) { return (i % w + i / w) / 40 + scramble(i) % 48; });
  Buffer<int> tables(w * h / 16);
  timed([&] { texture_cooccurrence<<<dim3(w / 64, h / 64), dim3(32, 8)>>>(image, w, tables); });
}

/// One block for each of a few channels finds where its loudest sample is.
__global__ void loudest_samples(const float* channels, int length, int* places) {
  __shared__ float peak[512];
  __shared__ int place[512];
  const int t = threadIdx.x;
  float best = -1;
  int at = 0;
  for (int j = t; j < length; j += 512)
    if (const float v = fabsf(channels[blockIdx.x * length + j]); v > best) best = v, at = j;
  peak[t] = best, place[t] = at;
  for (int gap = 256; gap; gap /= 2) {
    __syncthreads();
    if (t < gap && peak[t + gap] > peak[t]) peak[t] = peak[t + gap], place[t] = place[t + gap];
  }
  if (t == 0) places[blockIdx.x] = place[0];
}

void run_loudest() {
  constexpr int count = 32, length = 220'500;
  Buffer<float> channels(count * length, uniform);
  Buffer<int> places(count);
  timed([&] { loudest_samples<<<count, 512>>>(channels, length, places); });
}

/// Eight steps of reaction and diffusion on a tile whose valid part shrinks with each.
__global__ void fused_reaction_steps(const float* in, float* out, int pitch) {
  __shared__ float u[2][64][64];
  const int x = threadIdx.x, corner = blockIdx.y * 48 * pitch + blockIdx.x * 48;
  for (int y = threadIdx.y; y < 64; y += 4) u[0][y][x] = in[corner + y * pitch + x];
  __syncthreads();
  for (int step = 1; step <= 8; ++step) {
    const auto& v = u[(step - 1) % 2];
    if (x >= step && x < 64 - step)
      for (int y = step + threadIdx.y; y < 64 - step; y += 4)
        u[step % 2][y][x] = 0.2f * (v[y - 1][x] + v[y + 1][x] + v[y][x - 1] + v[y][x + 1]) +
                            v[y][x] * (0.3f - 0.1f * v[y][x]);
    __syncthreads();
  }
  if (x >= 8 && x < 56)
    for (int y = 8 + threadIdx.y; y < 56; y += 4) out[corner + y * pitch + x] = u[0][y][x];
}

void run_reaction() {
  constexpr int tiles = 31, pitch = tiles * 48 + 16;
  Buffer<float> in(pitch * pitch, uniform), out(pitch * pitch);
  timed([&] { fused_reaction_steps<<<dim3(tiles, tiles), dim3(64, 4)>>>(in, out, pitch); });
}

/// The autocorrelation of each frame of speech, with a lag for each thread.
__global__ void pitch_lags(const float* speech, float* out) {
  __shared__ float frame[640];
  for (int j = threadIdx.x; j < 640; j += 160) frame[j] = speech[blockIdx.x * 320 + j];
  __syncthreads();
  float sum = 0;
  for (int j = 0; j < 480; ++j) sum += frame[j] * frame[j + threadIdx.x];
  out[global_x()] = sum;
}

void run_pitch() {
  constexpr int frames = 2800;
  Buffer<float> speech((frames + 1) * 320, uniform), out(frames * 160);
  timed([&] { pitch_lags<<<frames, 160>>>(speech, out); });
}

/// A warp follows the depth of nesting through a document, with a scan by shuffles.
__global__ void bracket_depths(const char* text, int length, short* depths) {
  const int lane = threadIdx.x % 32, first = global_x() / 32 * length;
  int carry = 0;
  for (int j = first + lane; j < first + length; j += 32) {
    int depth = (text[j] == '(') - (text[j] == ')');
    for (int gap = 1; gap < 32; gap *= 2)
      if (const int before = __shfl_up_sync(~0u, depth, gap); lane >= gap) depth += before;
    depths[j] = carry + depth;
    carry += __shfl_sync(~0u, depth, 31);
  }
}

void run_brackets() {
  constexpr int documents = 3000, length = 4096;
  Buffer<char> text(documents * length, [](size_t i) { return "()abc d,"[scramble(i) % 8]; });
  Buffer<short> depths(documents * length);
  timed([&] { bracket_depths<<<documents / 4, 128>>>(text, length, depths); });
}

/// The cheapest order of each chain of 48 matrix products, a diagonal of the table at a time.
__global__ void matrix_chain_orders(const int* sizes, int* cheapest) {
  constexpr int n = 48;
  __shared__ int cost[n][n], size[n + 1];
  const int i = threadIdx.x;
  if (i <= n) size[i] = sizes[blockIdx.x * (n + 1) + i];
  if (i < n) cost[i][i] = 0;
  __syncthreads();
  for (int span = 1; span < n; ++span) {
    if (const int j = i + span; j < n) {
      int best = 1 << 30;
      for (int k = i; k < j; ++k)
        best = min(best, cost[i][k] + cost[k + 1][j] + size[i] * size[k + 1] * size[j + 1]);
      cost[i][j] = best;
    }
    __syncthreads();
  }
  if (i == 0) cheapest[blockIdx.x] = cost[0][n - 1];
}

void run_chains() {
  constexpr int n = 1100;
  Buffer<int> sizes(n * 49, [](size_t i) { return 2 + scramble(i) % 90; }), cheapest(n);
  timed([&] { matrix_chain_orders<<<n, 64>>>(sizes, cheapest); });
}

/// Four rounds of a substitution and a mixing, by random reads of a table in shared memory.
__global__ void table_hash_rounds(const uint2* keys, const unsigned* tables, uint2* out, int n) {
  __shared__ unsigned table[4][256];
  for (int j = 0; j < 4; ++j) table[j][threadIdx.x] = tables[j * 256 + threadIdx.x];
  __syncthreads();
  for (int i = global_x(); i < n; i += gridDim.x * 256) {
    uint2 v = keys[i];
    for (int round = 0; round < 4; ++round) {
      const unsigned f = table[0][v.x & 255] + table[1][v.x >> 8 & 255];
      v = {v.y ^ ((f ^ table[2][v.x >> 16 & 255]) + table[3][v.x >> 24]), v.x};
    }
    out[i] = v;
  }
}

void run_rounds() {
  constexpr int n = 5'000'000;
  Buffer<uint2> keys(n, [](size_t i) { return uint2{scramble(i), scramble(~i)}; }), out(n);
  Buffer<unsigned> tables(1024, scramble);
  timed([&] { table_hash_rounds<<<792, 256>>>(keys, tables, out, n); });
}

int main(int argc, char** argv) {
  return run_problems(argc, argv,
                      {{"count_ballots", run_ballots},
                       {"regression_moments", run_moments},
                       {"patience_piles", run_patience},
                       {"jury_majorities", run_juries},
                       {"fill_forward", run_fill},
                       {"stockham_frames", run_stockham},
                       {"damp_staged_rows", run_damp},
                       {"texture_cooccurrence", run_texture},
                       {"loudest_samples", run_loudest},
                       {"fused_reaction_steps", run_reaction},
                       {"pitch_lags", run_pitch},
                       {"bracket_depths", run_brackets},
                       {"matrix_chain_orders", run_chains},
                       {"table_hash_rounds", run_rounds}});
}
