// Development set: tallies, tables, and the work of a block in shared memory.
#include "problems.cuh"

__global__ void push_ranks(const int2* edges, const float* ranks, float* next) {
  const int2 edge = edges[global_x()];
  atomicAdd(&next[edge.y], 0.85f * ranks[edge.x]);
}

/// A few vertices get most of the edges.
void run_ranks() {
  constexpr int vertices = 200'000, n = 1 << 22;
  Buffer<int2> edges(n, [](size_t i) {
    const float u = uniform(i);
    return int2{int(i / 21), int(u * u * u * vertices)};
  });
  Buffer<float> ranks(vertices, uniform), next(vertices);
  timed([&] { push_ranks<<<n / 256, 256>>>(edges, ranks, next); });
}

__global__ void add_to_centres(const float* points, const unsigned* labels, float* sums,
                               int* sizes) {
  const int label = labels[global_x()] % 20;
  for (int d = 0; d < 3; ++d) atomicAdd(&sums[3 * label + d], points[3 * global_x() + d]);
  atomicAdd(&sizes[label], 1);
}

void run_centres() {
  constexpr int n = 1 << 19;
  Buffer<float> points(3 * n, uniform), sums(60);
  Buffer<unsigned> labels(n, scramble);
  Buffer<int> sizes(20);
  timed([&] { add_to_centres<<<n / 256, 256>>>(points, labels, sums, sizes); });
}

__global__ void insert_keys(const unsigned* keys, unsigned* table, unsigned mask) {
  const unsigned key = keys[global_x()] | 1;
  for (unsigned slot = key >> 3 & mask; atomicCAS(&table[slot], 0, key) != 0;)
    slot = (slot + 1) & mask;
}

void run_table() {
  constexpr int n = 1 << 21;
  Buffer<unsigned> keys(n, scramble), table(2 * n);
  timed([&] {
    cudaMemsetAsync(table, 0, 2 * n * sizeof(unsigned));
    insert_keys<<<n / 256, 256>>>(keys, table, 2 * n - 1);
  });
}

__global__ void count_letters(const unsigned char* text, int n, int* counts) {
  __shared__ int own[26 * 26];
  for (int i = threadIdx.x; i < 26 * 26; i += blockDim.x) own[i] = 0;
  __syncthreads();
  for (int i = global_x(); i + 1 < n; i += gridDim.x * blockDim.x)
    atomicAdd(&own[text[i] * 26 + text[i + 1]], 1);
  __syncthreads();
  for (int i = threadIdx.x; i < 26 * 26; i += blockDim.x) atomicAdd(&counts[i], own[i]);
}

void run_letters() {
  constexpr int n = 1 << 24;
  Buffer<unsigned char> text(n, [](size_t i) { return 26 * uniform(i) * uniform(~i); });
  Buffer<int> counts(26 * 26);
  timed([&] { count_letters<<<528, 512>>>(text, n, counts); });
}

__global__ void normalise_rows(const float* in, float* out, int cols) {
  __shared__ float part[256];
  const float* row = in + blockIdx.x * cols;
  float sum = 0;
  for (int j = threadIdx.x; j < cols; j += 256) sum += row[j] * row[j];
  part[threadIdx.x] = sum;
  for (int s = 128; s > 0; s /= 2) {
    __syncthreads();
    if (threadIdx.x < s) part[threadIdx.x] += part[threadIdx.x + s];
  }
  __syncthreads();
  const float scale = rsqrtf(part[0] / cols + 1e-5f);
  for (int j = threadIdx.x; j < cols; j += 256) out[blockIdx.x * cols + j] = row[j] * scale;
}

void run_rows() {
  constexpr int rows = 8192, cols = 1280;
  Buffer<float> in(rows * cols), out(rows * cols);
  timed([&] { normalise_rows<<<rows, 256>>>(in, out, cols); });
}

/// The butterflies of a transform of 512 points.
__global__ void butterflies(const float2* in, float2* out) {
  __shared__ float2 x[512];
  const int t = threadIdx.x;
  for (int i = t; i < 512; i += 256) x[__brev(i) >> 23] = in[blockIdx.x * 512 + i];
  for (int half = 1; half < 512; half *= 2) {
    __syncthreads();
    const int k = t & (half - 1), i = 2 * (t - k) + k;
    float s, c;
    __sincosf(-3.14159265f * k / half, &s, &c);
    const float2 a = x[i], b = x[i + half], w{c * b.x - s * b.y, c * b.y + s * b.x};
    x[i] = {a.x + w.x, a.y + w.y};
    x[i + half] = {a.x - w.x, a.y - w.y};
  }
  __syncthreads();
  for (int i = t; i < 512; i += 256) out[blockIdx.x * 512 + i] = x[i];
}

void run_transforms() {
  constexpr int n = 1 << 22;
  Buffer<float2> in(n), out(n);
  timed([&] { butterflies<<<n / 512, 256>>>(in, out); });
}

__global__ void edit_distances(const char* words, const char* wanted, int length, int* out) {
  int row[49];
  for (int j = 0; j <= length; ++j) row[j] = j;
  for (int i = 1; i <= length; ++i) {
    const char letter = words[(i - 1) * gridDim.x * blockDim.x + global_x()];
    int corner = row[0];
    row[0] = i;
    for (int j = 1; j <= length; ++j) {
      const int best = min(min(row[j], row[j - 1]) + 1, corner + (letter != wanted[j - 1]));
      corner = row[j];
      row[j] = best;
    }
  }
  out[global_x()] = row[length];
}

void run_edits() {
  constexpr int n = 1 << 16, length = 32;
  const auto letter = [](size_t i) { return scramble(i) % 4; };
  Buffer<char> words(n * length, letter), wanted(length, letter);
  Buffer<int> out(n);
  timed([&] { edit_distances<<<n / 128, 128>>>(words, wanted, length, out); });
}

__global__ void smallest(const float* x, int each, int kept, float* out) {
  float best[16];
  for (int j = 0; j < kept; ++j) best[j] = 2;
  for (int i = 0; i < each; ++i) {
    const float value = x[i * gridDim.x * blockDim.x + global_x()];
    if (value >= best[kept - 1]) continue;
    int j = kept - 1;
    for (; j > 0 && best[j - 1] > value; --j) best[j] = best[j - 1];
    best[j] = value;
  }
  out[global_x()] = best[kept - 1];
}

void run_smallest() {
  constexpr int n = 1 << 16, each = 64;
  Buffer<float> x(n * each, uniform), out(n);
  timed([&] { smallest<<<n / 128, 128>>>(x, each, 10, out); });
}

__constant__ float bell[9][9];

__global__ void blur_tiles(const float* in, float* out, int n) {
  __shared__ float tile[24][24];
  for (int y = threadIdx.y; y < 24; y += 16)
    for (int x = threadIdx.x; x < 24; x += 16)
      tile[y][x] = in[(blockIdx.y * 16 + y) * (n + 8) + blockIdx.x * 16 + x];
  __syncthreads();
  float sum = 0;
  for (int y = 0; y < 9; ++y)
    for (int x = 0; x < 9; ++x) sum += bell[y][x] * tile[threadIdx.y + y][threadIdx.x + x];
  out[global_y() * n + global_x()] = sum;
}

void run_blur() {
  constexpr int n = 1536;
  Buffer<float> in((n + 8) * (n + 8)), out(n * n);
  timed([&] { blur_tiles<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(in, out, n); });
}

/// Up a tree of sums, and down again.
__global__ void scan_by_tree(const int* in, int* out) {
  __shared__ int sums[512];
  for (int i = threadIdx.x; i < 512; i += 256) sums[i] = in[blockIdx.x * 512 + i];
  for (int gap = 1; gap < 512; gap *= 2) {
    __syncthreads();
    if (const int i = (threadIdx.x + 1) * 2 * gap - 1; i < 512) sums[i] += sums[i - gap];
  }
  for (int gap = 128; gap > 0; gap /= 2) {
    __syncthreads();
    if (const int i = (threadIdx.x + 1) * 2 * gap - 1; i + gap < 512) sums[i + gap] += sums[i];
  }
  __syncthreads();
  for (int i = threadIdx.x; i < 512; i += 256) out[blockIdx.x * 512 + i] = sums[i];
}

void run_scan() {
  constexpr int n = 1 << 22;
  Buffer<int> in(n), out(n);
  timed([&] { scan_by_tree<<<n / 512, 256>>>(in, out); });
}

int main(int argc, char** argv) {
  return run_problems(argc, argv,
                      {{"push_ranks", run_ranks},
                       {"centre_sums", run_centres},
                       {"hash_table", run_table},
                       {"letter_pairs", run_letters},
                       {"normalise_rows", run_rows},
                       {"butterflies", run_transforms},

                       {"edit_distances", run_edits},
                       {"smallest_ten", run_smallest},
                       {"tile_blur", run_blur},
                       {"tree_scan", run_scan}});
}
