// Development set: kernels that mostly wait for atomics.
#include "problems.cuh"

/// Like `timed`, for work that must find its table empty. The clearing is not timed.
template <class Work>
void timed_from_zeros(void* table, size_t bytes, Work work) {
  timed(work, [&] { require(cudaMemset(table, 0, bytes)); });
}

/// Every thread takes a number from one counter and keeps it.
__global__ void draw_tickets(unsigned* counter, unsigned* tickets) {
  tickets[global_x()] = atomicAdd(counter, 1);
}

void run_tickets() {
  constexpr int n = 1'792'000;
  Buffer<unsigned> counter(1), tickets(n);
  timed([&] { draw_tickets<<<n / 256, 256>>>(counter, tickets); });
}

/// Every thread adds to one float.
__global__ void total_kinetic_energy(const float4* bodies, float* total) {
  const float4 b = bodies[global_x()];
  atomicAdd(total, 0.5f * b.w * (b.x * b.x + b.y * b.y + b.z * b.z));
}

void run_energy() {
  constexpr int n = 44'800;
  Buffer<float4> bodies(n, [](size_t i) {
    return float4{uniform(i), uniform(i + n), uniform(i + 2 * n), 2};
  });
  Buffer<float> total(1);
  timed([&] { total_kinetic_energy<<<n / 128, 128>>>(bodies, total); });
}

/// Each warp sums by shuffles, and its first lane adds to one double.
__global__ void warp_squared_errors(const double* seen, const double* expected, double* total) {
  const double error = seen[global_x()] - expected[global_x()];
  double sum = error * error;
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

void run_errors() {
  constexpr int n = 1'024'000;
  Buffer<double> seen(n, uniform), expected(n, [](size_t i) { return uniform(i + n); }), total(1);
  timed([&] { warp_squared_errors<<<n / 512, 512>>>(seen, expected, total); });
}

/// Adds to five neighbouring counters of 64 bits.
__global__ void bytes_per_protocol(const ushort2* packets, unsigned long long* totals) {
  const ushort2 packet = packets[global_x()];
  atomicAdd(&totals[packet.x], (unsigned long long)packet.y);
}

void run_protocols() {
  constexpr int n = 153'600;
  Buffer<ushort2> packets(
      n, [](size_t i) { return make_ushort2(scramble(i) % 5, 64 + scramble(i + n) % 1436); });
  Buffer<unsigned long long> totals(5);
  timed([&] { bytes_per_protocol<<<n / 256, 256>>>(packets, totals); });
}

/// A minimum and a maximum for each of 413 stations.
__global__ void station_extremes(const int2* readings, int* lowest, int* highest) {
  const int2 reading = readings[global_x()];
  atomicMin(&lowest[reading.x], reading.y);
  atomicMax(&highest[reading.x], reading.y);
}

void run_stations() {
  constexpr int n = 512'000, stations = 413;
  Buffer<int2> readings(n, [](size_t i) {
    return make_int2(scramble(i) % stations, int(scramble(i + n) % 900) - 400);
  });
  Buffer<int> lowest(stations), highest(stations);
  timed([&] { station_extremes<<<n / 256, 256>>>(readings, lowest, highest); });
}

/// Counts visits to 200,000 pages whose popularity follows Zipf's law.
__global__ void zipf_page_views(const int* visits, unsigned* views, int n) {
  for (int i = global_x(); i < n; i += gridDim.x * blockDim.x) atomicAdd(&views[visits[i]], 1);
}

void run_views() {
  constexpr int n = 750'000, pages = 200'000;
  Buffer<int> visits(n, [](size_t i) {
    const size_t rank = powf(pages, uniform(i));
    return int(rank * 7919 % pages);
  });
  Buffer<unsigned> views(pages);
  timed([&] { zipf_page_views<<<528, 256>>>(visits, views, n); });
}

struct alignas(128) Arena {
  unsigned long long used;
};

/// Reserves room in one of 96 arenas, each in its own cache line, and keeps the offset.
__global__ void reserve_in_arenas(const unsigned* sizes, Arena* arenas, int count,
                                  unsigned long long* offsets) {
  const int i = global_x();
  offsets[i] = atomicAdd(&arenas[scramble(i) % count].used, (unsigned long long)sizes[i]);
}

void run_arenas() {
  constexpr int n = 1'280'000, count = 96;
  Buffer<unsigned> sizes(n, [](size_t i) { return 16 + scramble(i + n) % 32 * 16; });
  Buffer<Arena> arenas(count);
  Buffer<unsigned long long> offsets(n);
  timed([&] { reserve_in_arenas<<<n / 256, 256>>>(sizes, arenas, count, offsets); });
}

/// Coalesced atomics: thousands of spectra are added into one of 2,048 floats.
__global__ void stack_spectra(const float* spectra, float* stacked, int channels) {
  atomicAdd(&stacked[global_x()], spectra[blockIdx.y * channels + global_x()]);
}

void run_spectra() {
  constexpr int count = 3600, channels = 2048;
  Buffer<float> spectra(count * channels, uniform), stacked(channels);
  timed([&] { stack_spectra<<<dim3(channels / 256, count), 256>>>(spectra, stacked, channels); });
}

/// The maximum of floats by compare-and-swap, for each of 3,000 sensors.
__global__ void peak_loads_cas(const int* sensors, const float* loads, int* peaks) {
  int* peak = &peaks[sensors[global_x()]];
  const float load = loads[global_x()];
  for (int assumed = 0; __int_as_float(assumed) < load;) {
    const int found = atomicCAS(peak, assumed, __float_as_int(load));
    if (found == assumed) break;
    assumed = found;
  }
}

void run_peaks() {
  constexpr int n = 896'000, count = 3000;
  Buffer<int> sensors(n, [](size_t i) { return scramble(i + 2 * n) % count; }), peaks(count);
  Buffer<float> loads(n, uniform);
  timed_from_zeros(peaks, count * sizeof(int),
                   [&] { peak_loads_cas<<<n / 256, 256>>>(sensors, loads, peaks); });
}

/// Multiplies doubles by compare-and-swap, about ten factors into each.
__global__ void compound_factors_cas(const int* funds, const double* factors, double* products) {
  auto* product = reinterpret_cast<unsigned long long*>(&products[funds[global_x()]]);
  const double factor = factors[global_x()];
  unsigned long long found = __double_as_longlong(1.0), assumed;
  do {
    assumed = found;
    found =
        atomicCAS(product, assumed, __double_as_longlong(__longlong_as_double(assumed) * factor));
  } while (found != assumed);
}

void run_factors() {
  constexpr int n = 614'400, count = 60'000;
  Buffer<int> funds(n, [](size_t i) { return scramble(i + 2 * n) % count; });
  Buffer<double> factors(n, [](size_t i) { return 0.99 + 0.02 * uniform(i); });
  Buffer<double> products(count, [](size_t) { return 1.001; });
  timed([&] { compound_factors_cas<<<n / 256, 256>>>(funds, factors, products); });
}

/// Inserts keys of 64 bits by linear probing, until the set is two thirds full.
__global__ void insert_fingerprints(const unsigned long long* keys, unsigned long long* slots,
                                    unsigned size) {
  const unsigned long long key = keys[global_x()];
  const unsigned home = scramble(key >> 32);
  for (unsigned probe = 0; probe < size; ++probe) {
    const unsigned long long found = atomicCAS(&slots[(home + probe) & (size - 1)], 0, key);
    if (found == 0 || found == key) return;
  }
}

void run_fingerprints() {
  constexpr int n = 1'395'200, size = 1 << 21;
  Buffer<unsigned long long> keys(n, [](size_t i) { return size_t(scramble(i)) << 32 | (i + 1); });
  Buffer<unsigned long long> slots(size);
  timed_from_zeros(slots, size * sizeof(unsigned long long),
                   [&] { insert_fingerprints<<<n / 256, 256>>>(keys, slots, size); });
}

/// Sums the quality of each of four bases in shared memory, so that lanes collide.
__global__ void base_qualities_shared(const unsigned char* calls, unsigned* totals, int n) {
  __shared__ unsigned sums[4];
  if (threadIdx.x < 4) sums[threadIdx.x] = 0;
  __syncthreads();
  for (int i = global_x(); i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&sums[calls[i] % 4], calls[i] / 4);
  __syncthreads();
  if (threadIdx.x < 4) atomicAdd(&totals[threadIdx.x], sums[threadIdx.x]);
}

void run_bases() {
  constexpr int n = 20'000'000;
  Buffer<unsigned char> calls(n, scramble);
  Buffer<unsigned> totals(4);
  timed([&] { base_qualities_shared<<<792, 256>>>(calls, totals, n); });
}

/// A weighted histogram of 360 floats in shared memory.
__global__ void wind_rose_shared(const float2* winds, float* rose, int n) {
  __shared__ float bins[360];
  for (int b = threadIdx.x; b < 360; b += blockDim.x) bins[b] = 0;
  __syncthreads();
  for (int i = global_x(); i < n; i += gridDim.x * blockDim.x) {
    const float2 wind = winds[i];
    atomicAdd(&bins[min(int(wind.x), 359)], wind.y);
  }
  __syncthreads();
  for (int b = threadIdx.x; b < 360; b += blockDim.x) atomicAdd(&rose[b], bins[b]);
}

void run_winds() {
  constexpr int n = 5'000'000;
  Buffer<float2> winds(n, [](size_t i) {
    return float2{180 * (uniform(i) + uniform(i + n)), 25 * uniform(i + 2 * n)};
  });
  Buffer<float> rose(360);
  timed([&] { wind_rose_shared<<<396, 256>>>(winds, rose, n); });
}

/// A block queues its hits in shared memory, then reserves room for them all at once.
__global__ void queue_hits_by_block(const float* scores, float least, int* count, int* hits) {
  __shared__ int queue[256], length, start;
  if (threadIdx.x == 0) length = 0;
  __syncthreads();
  if (scores[global_x()] > least) queue[atomicAdd(&length, 1)] = global_x();
  __syncthreads();
  if (threadIdx.x == 0) start = atomicAdd(count, length);
  __syncthreads();
  if (threadIdx.x < length) hits[start + threadIdx.x] = queue[threadIdx.x];
}

void run_hits() {
  constexpr int n = 6'400'000;
  Buffer<float> scores(n, uniform);
  Buffer<int> count(1), hits(n);
  timed_from_zeros(count, sizeof(int),
                   [&] { queue_hits_by_block<<<n / 256, 256>>>(scores, 0.7f, count, hits); });
}

/// Lanes with the same party elect one of them to add their votes.
__global__ void tally_by_peers(const int* votes, unsigned* tallies) {
  const int party = votes[global_x()];
  const unsigned peers = __match_any_sync(~0u, party);
  if (threadIdx.x % 32 == __ffs(peers) - 1) atomicAdd(&tallies[party], __popc(peers));
}

void run_tally() {
  constexpr int n = 2'560'000, parties = 12;
  Buffer<int> votes(n, [](size_t i) { return int(parties * uniform(i) * uniform(i + n)); });
  Buffer<unsigned> tallies(parties);
  timed([&] { tally_by_peers<<<n / 256, 256>>>(votes, tallies); });
}

int main(int argc, char** argv) {
  return run_problems(argc, argv,
                      {{"draw_tickets", run_tickets},
                       {"total_kinetic_energy", run_energy},
                       {"warp_squared_errors", run_errors},
                       {"bytes_per_protocol", run_protocols},
                       {"station_extremes", run_stations},
                       {"zipf_page_views", run_views},
                       {"reserve_in_arenas", run_arenas},
                       {"stack_spectra", run_spectra},
                       {"peak_loads_cas", run_peaks},
                       {"compound_factors_cas", run_factors},
                       {"insert_fingerprints", run_fingerprints},
                       {"base_qualities_shared", run_bases},
                       {"wind_rose_shared", run_winds},
                       {"queue_hits_by_block", run_hits},
                       {"tally_by_peers", run_tally}});
}
