// Development set: graphs, dynamic programming, sorting, parsing and voting.
#include "problems.cuh"

/// A step of breadth-first search: each unvisited vertex looks for a neighbour in the frontier.
__global__ void frontier_step(const int* neighbours, int degree, const int* levels, int level,
                              int* queue, int* size) {
  const int v = global_x();
  if (levels[v] >= 0) return;
  for (int e = v * degree; e < (v + 1) * degree; ++e)
    if (levels[neighbours[e]] == level) {
      queue[atomicAdd(size, 1)] = v;
      return;
    }
}

void run_frontier() {
  constexpr int n = 1 << 20, degree = 10;
  Buffer<int> neighbours(n * degree, [](size_t i) { return scramble(i) % n; }), queue(n), size(1);
  Buffer<int> levels(n, [](size_t i) {
    const float u = uniform(~i);
    return u < 0.02f ? 3 : u < 0.1f ? 4 : -1;
  });
  timed([&] {
    cudaMemsetAsync(size, 0, sizeof(int));
    frontier_step<<<n / 256, 256>>>(neighbours, degree, levels, 4, queue, size);
  });
}

/// For each edge, the size of the intersection of two sorted lists of neighbours.
__global__ void common_neighbours(const int* lists, int degree, int* counts) {
  const int *a = lists + global_x() / degree * degree, *b = lists + lists[global_x()] * degree;
  int count = 0;
  for (int i = 0, j = 0; i < degree && j < degree;) {
    if (a[i] < b[j]) {
      ++i;
    } else if (a[i] > b[j]) {
      ++j;
    } else {
      ++count, ++i, ++j;
    }
  }
  counts[global_x()] = count;
}

void run_neighbours() {
  constexpr int degree = 20, band = 1024, vertices = degree * band, n = vertices * degree;
  Buffer<int> lists(n, [](size_t i) { return i % degree * band + scramble(i) % band; }), counts(n);
  timed([&] { common_neighbours<<<n / 256, 256>>>(lists, degree, counts); });
}

/// A round of Floyd and Warshall's method that writes only the paths that get shorter.
__global__ void shorter_paths(const int* in, int* out, int* via, int n, int k) {
  const int i = global_y(), j = global_x();
  const int through = in[i * n + k] + in[k * n + j];
  if (through < in[i * n + j]) {
    out[i * n + j] = through;
    via[i * n + j] = k;
  }
}

void run_paths() {
  constexpr int n = 2560;
  const auto length = [](size_t i) { return 1 + scramble(i) % 1000; };
  Buffer<int> in(n * n, length), out(n * n, length), via(n * n);
  timed([&] { shorter_paths<<<dim3(n / 32, n / 16), dim3(32, 16)>>>(in, out, via, n, 777); });
}

/// A block to a knapsack, with two rows of the table in shared memory.
__global__ void knapsacks(const int2* items, int count, int* out) {
  constexpr int room = 2000;
  __shared__ int best[2][room + 1];
  for (int w = threadIdx.x; w <= room; w += blockDim.x) best[0][w] = 0;
  __syncthreads();
  for (int i = 0; i < count; ++i) {
    const int2 item = items[blockIdx.x * count + i];
    const int* last = best[i & 1];
    for (int w = threadIdx.x; w <= room; w += blockDim.x)
      best[~i & 1][w] = w < item.x ? last[w] : max(last[w], last[w - item.x] + item.y);
    __syncthreads();
  }
  if (threadIdx.x == 0) out[blockIdx.x] = best[count & 1][room];
}

void run_knapsacks() {
  constexpr int n = 80, count = 150;
  Buffer<int2> items(n * count,
                     [](size_t i) { return make_int2(1 + scramble(i) % 120, scramble(~i) % 500); });
  Buffer<int> out(n);
  timed([&] { knapsacks<<<n, 512>>>(items, count, out); });
}

/// A bitonic network over the lanes of each warp.
__global__ void sort_lanes(const unsigned* in, unsigned* out) {
  const int lane = threadIdx.x % 32;
  unsigned key = in[global_x()];
#pragma unroll
  for (int run = 2; run <= 32; run *= 2)
#pragma unroll
    for (int gap = run / 2; gap > 0; gap /= 2) {
      const unsigned other = __shfl_xor_sync(~0u, key, gap);
      key = !(lane & run) == !(lane & gap) ? min(key, other) : max(key, other);
    }
  out[global_x()] = key;
}

void run_lanes() {
  constexpr int n = 1 << 22;
  Buffer<unsigned> in(n, scramble), out(n);
  timed([&] { sort_lanes<<<n / 256, 256>>>(in, out); });
}

/// Each thread finds its place in two sorted arrays of n, and merges eight values from there.
__global__ void merge_path(const int* a, const int* b, int n, int* out) {
  const int first = 8 * global_x();
  int low = max(0, first - n), high = min(first, n);
  while (low < high) {
    const int middle = (low + high) / 2;
    if (a[middle] <= b[first - 1 - middle]) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  for (int i = low, j = first - low, k = 0; k < 8; ++k)
    out[first + k] = j >= n || (i < n && a[i] <= b[j]) ? a[i++] : b[j++];
}

void run_merge() {
  constexpr int n = 1 << 21;
  int x = 0, y = 0;
  Buffer<int> a(n, [&](size_t i) { return x += scramble(i) % 16; });
  Buffer<int> b(n, [&](size_t i) { return y += scramble(~i) % 16; }), out(2 * n);
  timed([&] { merge_path<<<2 * n / 8 / 128, 128>>>(a, b, n, out); });
}

/// CRC-32, a thread to a packet, by a table in shared memory.
__global__ void packet_checksums(const unsigned* packets, int words, unsigned* out) {
  __shared__ unsigned table[256];
  unsigned entry = threadIdx.x;
  for (int bit = 0; bit < 8; ++bit) entry = entry >> 1 ^ (entry & 1 ? 0xedb88320u : 0);
  table[threadIdx.x] = entry;
  __syncthreads();
  unsigned crc = ~0u;
  for (int i = 0; i < words; ++i) {
    crc ^= packets[global_x() * words + i];
    for (int byte = 0; byte < 4; ++byte) crc = crc >> 8 ^ table[crc & 255];
  }
  out[global_x()] = ~crc;
}

void run_checksums() {
  constexpr int n = 51'200, words = 125;
  Buffer<unsigned> packets(n * words, scramble), out(n);
  timed([&] { packet_checksums<<<n / 256, 256>>>(packets, words, out); });
}

/// Counts the ways to finish a board whose first five queens the thread's number places.
__global__ void count_queens(int n, int starts, int* total) {
  if (global_x() >= starts) return;
  unsigned columns[16], lefts[16], rights[16], open[16];
  unsigned c = 0, l = 0, r = 0;
  for (int row = 0, code = global_x(); row < 5; ++row, code /= n) {
    const unsigned bit = 1u << code % n;
    if (bit & (c | l | r)) return;
    c |= bit, l = (l | bit) << 1, r = (r | bit) >> 1;
  }
  const unsigned board = (1u << n) - 1;
  columns[5] = c, lefts[5] = l, rights[5] = r, open[5] = board & ~(c | l | r);
  int found = 0;
  for (int row = 5; row >= 5;) {
    if (open[row] == 0) {
      --row;
      continue;
    }
    const unsigned bit = open[row] & -open[row];
    open[row] ^= bit;
    c = columns[row] | bit, l = (lefts[row] | bit) << 1, r = (rights[row] | bit) >> 1;
    if (++row == n) ++found;
    columns[row] = c, lefts[row] = l, rights[row] = r, open[row] = board & ~(c | l | r);
  }
  if (found > 0) atomicAdd(total, found);
}

void run_queens() {
  constexpr int n = 12, starts = n * n * n * n * n;
  Buffer<int> total(1);
  timed([&] {
    cudaMemsetAsync(total, 0, sizeof(int));
    count_queens<<<blocks_for(starts, 64), 64>>>(n, starts, total);
  });
}

/// Adds up the decimal numbers on each line of text.
__global__ void parse_numbers(const char* text, const int* starts, long long* sums) {
  long long sum = 0, value = 0;
  int sign = 1;
  for (int i = starts[global_x()]; i < starts[global_x() + 1]; ++i) {
    const char c = text[i];
    if (c >= '0' && c <= '9') {
      if (value < 1'000'000'000'000) value = 10 * value + (c - '0');
    } else if (c == '-') {
      sign = -1;
    } else if (c == ',') {
      sum += sign * value;
      value = 0, sign = 1;
    }
  }
  sums[global_x()] = sum + sign * value;
}

void run_parse() {
  constexpr int lines = 1 << 17;
  int end = 0;
  Buffer<int> starts(lines + 1, [&](size_t i) { return end += i ? 10 + scramble(i) % 100 : 0; });
  Buffer<char> text(end, [](size_t i) { return "0123456789012,,-"[scramble(i) % 16]; });
  Buffer<long long> sums(lines);
  timed([&] { parse_numbers<<<lines / 128, 128>>>(text, starts, sums); });
}

/// A block to an angle. Its votes for distances meet in shared memory.
__global__ void hough_lines(const short2* points, int n, int* votes) {
  __shared__ int own[2048];
  for (int i = threadIdx.x; i < 2048; i += blockDim.x) own[i] = 0;
  __syncthreads();
  float s, c;
  sincospif(float(blockIdx.x) / gridDim.x, &s, &c);
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    atomicAdd(&own[1024 + __float2int_rn(points[i].x * c + points[i].y * s)], 1);
  __syncthreads();
  for (int i = threadIdx.x; i < 2048; i += blockDim.x) votes[blockIdx.x * 2048 + i] = own[i];
}

/// The points come row by row, as from an edge detector.
void run_hough() {
  constexpr int n = 70'000, angles = 180;
  Buffer<short2> points(n, [](size_t i) { return make_short2(scramble(i) % 700, i / 100); });
  Buffer<int> votes(angles * 2048);
  timed([&] { hough_lines<<<angles, 256>>>(points, n, votes); });
}

/// The nearest point wins each pixel: its nearness and its number share one 64-bit maximum.
__global__ void splat_points(const float4* points, unsigned long long* pixels, int side) {
  const float4 p = points[global_x()];
  const float nearness = 1 / p.z;
  const int x = (p.x * nearness + 0.5f) * side, y = (p.y * nearness + 0.5f) * side;
  if (x < 0 || x >= side || y < 0 || y >= side) return;
  const unsigned long long high = __float_as_uint(nearness);
  atomicMax(&pixels[y * side + x], high << 32 | global_x());
}

void run_splat() {
  constexpr int n = 3 << 20, side = 800;
  Buffer<float4> points(n, [](size_t i) {
    const float depth = 1 + 6 * uniform(3 * i + 2);
    return float4{2 * uniform(3 * i) - 1, 2 * uniform(3 * i + 1) - 1, depth, 1};
  });
  Buffer<unsigned long long> pixels(side * side);
  timed([&] {
    cudaMemsetAsync(pixels, 0, side * side * sizeof(unsigned long long));
    splat_points<<<n / 256, 256>>>(points, pixels, side);
  });
}

__global__ void expand_runs(const int* starts, const int* values, int* out) {
  const int value = values[global_x()], end = starts[global_x() + 1];
  for (int i = starts[global_x()]; i < end; ++i) out[i] = value;
}

/// One run in 500 is long.
void run_expand() {
  constexpr int runs = 1 << 18;
  const auto length = [](size_t i) { return 1 + scramble(~i) % (scramble(i) % 500 ? 16 : 3000); };
  int end = 0;
  Buffer<int> starts(runs + 1, [&](size_t i) { return end += i ? length(i) : 0; });
  Buffer<int> values(runs, scramble), out(end);
  timed([&] { expand_runs<<<runs / 256, 256>>>(starts, values, out); });
}

int main(int argc, char** argv) {
  return run_problems(argc, argv,
                      {{"frontier_step", run_frontier},
                       {"common_neighbours", run_neighbours},
                       {"shorter_paths", run_paths},
                       {"knapsacks", run_knapsacks},
                       {"sort_lanes", run_lanes},
                       {"merge_path", run_merge},
                       {"packet_checksums", run_checksums},
                       {"count_queens", run_queens},
                       {"parse_numbers", run_parse},
                       {"hough_lines", run_hough},
                       {"splat_points", run_splat},
                       {"expand_runs", run_expand}});
}
