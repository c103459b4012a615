// Held-out set: kernels of shared memory, atomics, reductions, scans and local arrays.
#include "problems.cuh"

/// Each payment moves money between two of a few hundred banks.
__global__ void settle_payments(const ushort2* banks, const float* amounts, float* balances) {
  const ushort2 pair = banks[global_x()];
  atomicAdd(&balances[pair.x], -amounts[global_x()]);
  atomicAdd(&balances[pair.y], amounts[global_x()]);
}

void run_payments() {
  constexpr int n = 307'200, count = 600;
  Buffer<ushort2> banks(n, [](size_t i) {
    return make_ushort2(int(count * uniform(i) * uniform(i + n)), scramble(~i) % count);
  });
  Buffer<float> amounts(n, uniform), balances(count);
  timed([&] { settle_payments<<<n / 256, 256>>>(banks, amounts, balances); });
}

/// Points set their bits in a coarse map of voxels, and most fall on the same few floors.
__global__ void occupy_voxels(const float4* points, unsigned* map) {
  const float4 p = points[global_x()];
  const int x = p.x * 64, y = p.y * 64, z = p.z * 32;
  atomicOr(&map[(z * 64 + y) * 2 + x / 32], 1u << x % 32);
}

void run_voxels() {
  constexpr int n = 1'024'000;
  Buffer<float4> points(n, [](size_t i) {
    return float4{uniform(i), uniform(~i), powf(uniform(i + n), 4), 0};
  });
  Buffer<unsigned> map(32 * 64 * 2);
  timed([&] { occupy_voxels<<<n / 512, 512>>>(points, map); });
}

/// For each day, how many days the price has been no higher, with a stack in a local array.
__global__ void stock_spans(const float* prices, int n, int days, unsigned char* spans) {
  float highs[120];
  int when[120], top = 0;
  for (int day = 0; day < days; ++day) {
    const float price = prices[day * n + global_x()];
    while (top > 0 && highs[top - 1] <= price) --top;
    spans[day * n + global_x()] = top ? day - when[top - 1] : day + 1;
    highs[top] = price, when[top++] = day;
  }
}

void run_spans() {
  constexpr int n = 64'000, days = 120;
  Buffer<float> prices(n * days, [](size_t i) { return uniform(i) - 0.01f * int(i / n); });
  Buffer<unsigned char> spans(n * days);
  timed([&] { stock_spans<<<n / 128, 128>>>(prices, n, days, spans); });
}

/// Schedules each key of RC4 in a local array of bytes, and gives the first byte of its stream.
__global__ void rc4_schedules(const unsigned long long* keys, unsigned char* out) {
  const unsigned long long key = keys[global_x()];
  unsigned char s[256], j = 0;
  for (int i = 0; i < 256; ++i) s[i] = i;
  for (int i = 0; i < 256; ++i) {
    const unsigned char old = s[i];
    j += old + (key >> i % 8 * 8);
    s[i] = s[j], s[j] = old;
  }
  out[global_x()] = s[(s[1] + s[s[1]]) % 256];
}

void run_rc4() {
  constexpr int n = 76'800;
  Buffer<unsigned long long> keys(n, [](size_t i) { return scramble(i) * 0x9e3779b97f4a7c15ull; });
  Buffer<unsigned char> out(n);
  timed([&] { rc4_schedules<<<n / 128, 128>>>(keys, out); });
}

/// A block solves a tridiagonal system of 256 unknowns by parallel cyclic reduction.
__global__ void cyclic_reduction(const float4* equations, float* solutions) {
  __shared__ float4 rows[256];
  const int t = threadIdx.x;
  float4 own = equations[global_x()];
  for (int gap = 1; gap < 256; gap *= 2) {
    rows[t] = own;
    __syncthreads();
    const float4 none{0, 1, 0, 0}, up = t >= gap ? rows[t - gap] : none;
    const float4 down = t + gap < 256 ? rows[t + gap] : none;
    const float p = __fdividef(own.x, up.y), q = __fdividef(own.z, down.y);
    own = {-p * up.x, own.y - p * up.z - q * down.x, -q * down.z, own.w - p * up.w - q * down.w};
    __syncthreads();
  }
  solutions[global_x()] = own.w / own.y;
}

void run_cyclic() {
  constexpr int systems = 6000, n = systems * 256;
  Buffer<float4> equations(n, [](size_t i) { return float4{-1, 2.01f, -1, uniform(i)}; });
  Buffer<float> solutions(n);
  timed([&] { cyclic_reduction<<<systems, 256>>>(equations, solutions); });
}

/// Walsh's transform of 1024 doubles, whose first stages have bank conflicts.
__global__ void walsh_spectra(const double* in, double* out) {
  __shared__ double data[1024];
  const int t = threadIdx.x, first = blockIdx.x * 1024;
  data[t] = in[first + t], data[t + 512] = in[first + t + 512];
  for (int span = 1; span < 1024; span *= 2) {
    __syncthreads();
    const int i = 2 * t - (t & (span - 1));
    const double a = data[i], b = data[i + span];
    data[i] = a + b, data[i + span] = a - b;
  }
  __syncthreads();
  out[first + t] = data[t], out[first + t + 512] = data[t + 512];
}

void run_walsh() {
  constexpr int blocks = 4500;
  Buffer<double> in(blocks * 1024, uniform), out(blocks * 1024);
  timed([&] { walsh_spectra<<<blocks, 512>>>(in, out); });
}

/// Each block squeezes the spaces out of its piece of text, by ballots and a scan of warps.
__global__ void squeeze_spaces(const char* text, char* out, int* lengths) {
  __shared__ int counts[8];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  const char letter = text[global_x()];
  const unsigned kept = __ballot_sync(~0u, letter != ' ');
  if (lane == 0) counts[warp] = __popc(kept);
  __syncthreads();
  int place = __popc(kept & ((1u << lane) - 1));
  for (int w = 0; w < warp; ++w) place += counts[w];
  if (letter != ' ') out[blockIdx.x * 256 + place++] = letter;
  if (threadIdx.x == 255) lengths[blockIdx.x] = place;
}

void run_squeeze() {
  constexpr int n = 7'680'000;
  Buffer<char> text(n, [](size_t i) { return uniform(i) < 0.18f ? ' ' : 'a' + i % 26; }), out(n);
  Buffer<int> lengths(n / 256);
  timed([&] { squeeze_spaces<<<n / 256, 256>>>(text, out, lengths); });
}

/// Divides each row by its root mean square, keeping the row in registers meanwhile.
__global__ void rms_scale_rows(const float4* in, float4* out) {
  __shared__ float partial[8];
  float4 v[3];
  float sum = 0;
  for (int j = 0; j < 3; ++j) {
    v[j] = in[blockIdx.x * 768 + j * 256 + threadIdx.x];
    sum += v[j].x * v[j].x + v[j].y * v[j].y + v[j].z * v[j].z + v[j].w * v[j].w;
  }
  for (int gap = 16; gap; gap /= 2) sum += __shfl_xor_sync(~0u, sum, gap);
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = sum;
  __syncthreads();
  sum = 0;
  for (int w = 0; w < 8; ++w) sum += partial[w];
  const float s = rsqrtf(sum / 3072 + 1e-6f);
  for (int j = 0; j < 3; ++j)
    out[blockIdx.x * 768 + j * 256 + threadIdx.x] = {s * v[j].x, s * v[j].y, s * v[j].z,
                                                     s * v[j].w};
}

void run_rms() {
  constexpr int rows = 4000, n = rows * 768;
  Buffer<float4> in(n, [](size_t i) { return float4{uniform(i), uniform(~i), 0.5f, -1}; }), out(n);
  timed([&] { rms_scale_rows<<<rows, 256>>>(in, out); });
}

/// A block sieves a segment of the integers in shared memory, with a divisor for each warp.
__global__ void sieve_segments(const int* divisors, int count, int* survivors) {
  constexpr int size = 16'384;
  __shared__ unsigned marks[size / 32];
  marks[threadIdx.x] = 0;
  __syncthreads();
  const int low = (blockIdx.x + 1) * size;
  for (int d = threadIdx.x / 32; d < count; d += 16) {
    const int p = divisors[d];
    for (int j = (p - low % p) % p + threadIdx.x % 32 * p; j < size; j += 32 * p)
      atomicOr(&marks[j / 32], 1u << j % 32);
  }
  __syncthreads();
  const int left = __reduce_add_sync(~0u, __popc(~marks[threadIdx.x]));
  if (threadIdx.x % 32 == 0) survivors[global_x() / 32] = left;
}

void run_sieve() {
  constexpr int segments = 480;
  std::vector<int> primes;
  for (int p = 2; p * p < (segments + 1) * 16'384; ++p)
    if (std::none_of(primes.begin(), primes.end(), [&](int q) { return p % q == 0; }))
      primes.push_back(p);
  Buffer<int> divisors(primes.size(), [&](size_t i) { return primes[i]; }),
      survivors(segments * 16);
  timed([&] { sieve_segments<<<segments, 512>>>(divisors, primes.size(), survivors); });
}

/// A block inverts a matrix of 32 by 32 by the elimination of Gauss and Jordan.
__global__ void gauss_jordan_inverses(const float* in, float* out) {
  __shared__ float a[32][33];
  const int x = threadIdx.x, y = threadIdx.y, i = blockIdx.x * 1024 + y * 32 + x;
  a[y][x] = in[i];
  __syncthreads();
  for (int k = 0; k < 32; ++k) {
    const float scaled = (x == k ? 1 : a[k][x]) / a[k][k];
    const float next = y == k ? scaled : (x == k ? 0 : a[y][x]) - a[y][k] * scaled;
    __syncthreads();
    a[y][x] = next;
    __syncthreads();
  }
  out[i] = a[y][x];
}

void run_jordan() {
  constexpr int n = 600;
  Buffer<float> in(n * 1024, [](size_t i) { return 0.1f + uniform(i) + (i % 1024 % 33 ? 0 : 40); });
  Buffer<float> out(n * 1024);
  timed([&] { gauss_jordan_inverses<<<n, dim3(32, 32)>>>(in, out); });
}

/// Each of a few blocks picks spread-out points of its cloud, with a reduction for each pick.
__global__ void spread_landmarks(const float2* clouds, int picks, int* chosen) {
  __shared__ float2 points[1024];
  __shared__ unsigned best[2][32];
  const int t = threadIdx.x;
  const float2 own = points[t] = clouds[global_x()];
  float nearest = 1e9f;
  int last = 0;
  __syncthreads();
  for (int pick = 0; pick < picks; ++pick) {
    const float dx = own.x - points[last].x, dy = own.y - points[last].y;
    nearest = fminf(nearest, dx * dx + dy * dy);
    const unsigned key = __reduce_max_sync(~0u, (__float_as_uint(nearest) & ~1023u) | t);
    if (t % 32 == 0) best[pick % 2][t / 32] = key;
    __syncthreads();
    last = __reduce_max_sync(~0u, best[pick % 2][t % 32]) & 1023;
    if (t == 0) chosen[blockIdx.x * picks + pick] = last;
  }
}

void run_landmarks() {
  constexpr int count = 16, picks = 384;
  Buffer<float2> clouds(count * 1024, [](size_t i) { return float2{uniform(i), uniform(~i)}; });
  Buffer<int> chosen(count * picks);
  timed([&] { spread_landmarks<<<count, 1024>>>(clouds, picks, chosen); });
}

/// The census of each pixel: which of its 24 neighbours in a shared tile of bytes are darker.
__global__ void census_bits(const unsigned char* image, int pitch, unsigned* out) {
  __shared__ unsigned char tile[20][36];
  const int x = threadIdx.x, y = threadIdx.y, corner = blockIdx.y * 16 * pitch + blockIdx.x * 32;
  for (int j = y * 32 + x; j < 20 * 36; j += 512)
    tile[j / 36][j % 36] = image[corner + j / 36 * pitch + j % 36];
  __syncthreads();
  unsigned bits = 0;
  for (int dy = 0; dy < 5; ++dy)
    for (int dx = 0; dx < 5; ++dx) bits = bits << 1 | (tile[y + dy][x + dx] < tile[y + 2][x + 2]);
  out[corner + y * pitch + x] = bits;
}

void run_census() {
  constexpr int w = 2560, h = 1440, pitch = w + 32;
  Buffer<unsigned char> image(pitch * (h + 4), scramble);
  Buffer<unsigned> out(pitch * h);
  timed([&] { census_bits<<<dim3(w / 32, h / 16), dim3(32, 16)>>>(image, pitch, out); });
}

/// A block counts the inversions of one list, and the lists are of very different lengths.
__global__ void count_inversions(const int* lists, const int* lengths, int* totals) {
  __shared__ int list[768], total;
  const int length = lengths[blockIdx.x];
  if (threadIdx.x == 0) total = 0;
  for (int j = threadIdx.x; j < length; j += 128) list[j] = lists[blockIdx.x * 768 + j];
  __syncthreads();
  int count = 0;
  for (int i = threadIdx.x; i < length; i += 128)
    for (int j = i + 1; j < length; ++j) count += list[j] < list[i];
  atomicAdd(&total, count);
  __syncthreads();
  if (threadIdx.x == 0) totals[blockIdx.x] = total;
}

void run_inversions() {
  constexpr int n = 1800;
  Buffer<int> lengths(n, [](size_t i) { return 32 + int(736 * powf(uniform(i), 4)); });
  Buffer<int> lists(n * 768, scramble), totals(n);
  timed([&] { count_inversions<<<n, 128>>>(lists, lengths, totals); });
}

/// Each thread tallies its dice in 32 shared counters of its own, which lie side by side.
__global__ void dice_private_rows(int throws, int* out) {
  __shared__ int tallies[64][32];
  int* own = tallies[threadIdx.x];
  for (int j = 0; j < 32; ++j) own[j] = 0;
  unsigned state = scramble(global_x() + 1);
  for (int t = 0; t < throws; ++t) {
    state ^= state << 13, state ^= state >> 17, state ^= state << 5;
    ++own[((state & 0xffff) * 6 >> 16) + ((state >> 16) * 6 >> 16) + 2];
  }
  __syncthreads();
  if (threadIdx.x >= 32) return;
  int sum = 0;
  for (int row = 0; row < 64; ++row) sum += tallies[row][threadIdx.x];
  out[blockIdx.x * 32 + threadIdx.x] = sum;
}

void run_dice() {
  constexpr int blocks = 2000;
  Buffer<int> out(blocks * 32);
  timed([&] { dice_private_rows<<<blocks, 64>>>(250, out); });
}

int main(int argc, char** argv) {
  return run_problems(argc, argv,
                      {{"settle_payments", run_payments},
                       {"occupy_voxels", run_voxels},
                       {"stock_spans", run_spans},
                       {"rc4_schedules", run_rc4},
                       {"cyclic_reduction", run_cyclic},
                       {"walsh_spectra", run_walsh},
                       {"squeeze_spaces", run_squeeze},
                       {"rms_scale_rows", run_rms},
                       {"sieve_segments", run_sieve},
                       {"gauss_jordan_inverses", run_jordan},
                       {"spread_landmarks", run_landmarks},
                       {"census_bits", run_census},
                       {"count_inversions", run_inversions},
                       {"dice_private_rows", run_dice}});
}
