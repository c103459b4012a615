// Development set: kernels of a database or a spreadsheet.
#include <cooperative_groups.h>
#include <cooperative_groups/scan.h>

#include "problems.cuh"

namespace cg = cooperative_groups;
using Wide = unsigned long long;

__global__ void where_bitmap(const int* dates, const short* amounts, const char* flags,
                             unsigned* bits) {
  const int i = global_x();
  const bool wanted = dates[i] < 400 && amounts[i] > 10 && flags[i] == 'R';
  const unsigned word = __ballot_sync(~0u, wanted);
  if (i % 32 == 0) bits[i / 32] = word;
}

void run_where() {
  constexpr int n = 3 << 22;
  Buffer<int> dates(n, [](size_t i) { return scramble(i) % 2500; });
  Buffer<short> amounts(n, [](size_t i) { return scramble(n + i) % 50; });
  Buffer<char> flags(n, [](size_t i) { return "ANR"[scramble(~i) % 3]; });
  Buffer<unsigned> bits(n / 32);
  timed([&] { where_bitmap<<<n / 256, 256>>>(dates, amounts, flags, bits); });
}

struct Invoice {
  long long id, cents;
  char note[80];
  int quantity, tax;
};

__global__ void project_invoices(const Invoice* rows, long long* gross, int n) {
  const int i = global_x();
  if (i < n) gross[i] = rows[i].cents * rows[i].quantity * (100 + rows[i].tax) / 100;
}

void run_invoices() {
  constexpr int n = 1'000'000;
  Buffer<Invoice> rows(n, [](size_t i) { return Invoice{1, scramble(i), {}, int(i % 9), 19}; });
  Buffer<long long> gross(n);
  timed([&] { project_invoices<<<blocks_for(n, 256), 256>>>(rows, gross, n); });
}

__global__ void bloom_probe(const Wide* keys, const unsigned* filter, Wide bits, bool* maybe) {
  Wide hash = keys[global_x()];
  bool found = true;
  for (int k = 0; k < 5 && found; ++k) {
    hash = (hash ^ hash >> 31) * 0x9e3779b97f4a7c15ull + k;
    const Wide bit = hash % bits;
    found = filter[bit / 32] >> bit % 32 & 1;
  }
  maybe[global_x()] = found;
}

void run_bloom() {
  constexpr int n = 1 << 21, words = 3'000'017;
  Buffer<Wide> keys(n, scramble);
  Buffer<unsigned> filter(words, scramble);
  Buffer<bool> maybe(n);
  timed([&] { bloom_probe<<<n / 256, 256>>>(keys, filter, 32ull * words, maybe); });
}

__global__ void unpack_column(const unsigned* packed, int bits, const float* dictionary,
                              float* out) {
  const int first = global_x() * bits;
  const unsigned window = __funnelshift_r(packed[first / 32], packed[first / 32 + 1], first);
  out[global_x()] = dictionary[window & ((1 << bits) - 1)];
}

void run_unpack() {
  constexpr int n = 10 << 20, bits = 13;
  Buffer<unsigned> packed(n / 32 * bits + 1, scramble);
  Buffer<float> dictionary(1 << bits, uniform), out(n);
  timed([&] { unpack_column<<<n / 256, 256>>>(packed, bits, dictionary, out); });
}

__global__ void pivot_table(const uchar2* keys, const double* sales, int n, double* cells) {
  __shared__ double own[12 * 8];
  if (threadIdx.x < 96) own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = global_x(); i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&own[keys[i].x * 8 + keys[i].y], sales[i]);
  __syncthreads();
  if (threadIdx.x < 96) atomicAdd(&cells[threadIdx.x], own[threadIdx.x]);
}

void run_pivot() {
  constexpr int n = 3'000'000;
  Buffer<uchar2> keys(n, [](size_t i) { return make_uchar2(scramble(i) % 12, scramble(~i) % 8); });
  Buffer<double> sales(n, uniform), cells(96);
  timed([&] { pivot_table<<<400, 256>>>(keys, sales, n, cells); });
}

/// Each of 256 partitions has room for twice its share.
__global__ void partition_rows(const uint2* rows, int room, int* sizes, uint2* parts) {
  const uint2 row = rows[global_x()];
  const int part = row.x % 256, place = atomicAdd(&sizes[part], 1);
  if (place < room) parts[part * room + place] = row;
}

void run_partition() {
  constexpr int n = 1 << 20;
  Buffer<uint2> rows(n, [](size_t i) { return uint2{scramble(i), unsigned(i)}; }), parts(2 * n);
  Buffer<int> sizes(256);
  timed([&] {
    cudaMemsetAsync(sizes, 0, 256 * sizeof(int));
    partition_rows<<<n / 256, 256>>>(rows, n / 128, sizes, parts);
  });
}

__global__ void rank_in_group(const float* scores, int* ranks) {
  extern __shared__ float group[];
  const float own = group[threadIdx.x] = scores[global_x()];
  __syncthreads();
  int rank = 0;
  for (int j = 0; j < blockDim.x; ++j)
    rank += group[j] > own || (group[j] == own && j < threadIdx.x);
  ranks[global_x()] = rank;
}

void run_ranks() {
  constexpr int groups = 900, size = 300;
  Buffer<float> scores(groups * size, uniform);
  Buffer<int> ranks(groups * size);
  timed([&] { rank_in_group<<<groups, size, size * sizeof(float)>>>(scores, ranks); });
}

/// A warp turns a page of differences back into timestamps.
__global__ void decode_deltas(const unsigned short* deltas, int page, long long* stamps) {
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  long long carried = 0;
  for (int j = warp.thread_rank(); j < page; j += 32) {
    const int i = global_x() / 32 * page + j;
    const long long stamp = carried + cg::inclusive_scan(warp, int(deltas[i]));
    stamps[i] = stamp;
    carried = warp.shfl(stamp, 31);
  }
}

void run_deltas() {
  constexpr int pages = 1200, page = 4096;
  Buffer<unsigned short> deltas(pages * page, scramble);
  Buffer<long long> stamps(pages * page);
  timed([&] { decode_deltas<<<pages / 4, 128>>>(deltas, page, stamps); });
}

__global__ void rates_of_return(const double* flows, int n, int years, double* rates) {
  double rate = 0.02;
  for (int step = 0; step < 20; ++step) {
    double value = -5, slope = 0, discount = 1;
    for (int year = 1; year <= years; ++year) {
      const double flow = flows[(year - 1) * n + global_x()];
      discount /= 1 + rate;
      value += flow * discount;
      slope -= year * flow * discount / (1 + rate);
    }
    rate -= value / slope;
    if (fabs(value) < 1e-9) break;
  }
  rates[global_x()] = rate;
}

void run_rates() {
  constexpr int n = 1 << 15, years = 25;
  Buffer<double> flows(n * years, uniform), rates(n);
  timed([&] { rates_of_return<<<n / 64, 64>>>(flows, n, years, rates); });
}

/// Each thread sorts 32 prices in its own row of shared memory.
__global__ void basket_quartiles(const float* prices, float2* out) {
  __shared__ float rows[64][32];
  for (int i = threadIdx.x; i < 2048; i += 64) rows[i / 32][i % 32] = prices[blockIdx.x * 2048 + i];
  __syncthreads();
  float* row = rows[threadIdx.x];
  for (int i = 1; i < 32; ++i) {
    const float price = row[i];
    int j = i;
    for (; j > 0 && row[j - 1] > price; --j) row[j] = row[j - 1];
    row[j] = price;
  }
  out[global_x()] = {row[8], row[24]};
}

void run_quartiles() {
  constexpr int n = 1 << 16;
  Buffer<float> prices(32 * n, uniform);
  Buffer<float2> out(n);
  timed([&] { basket_quartiles<<<n / 64, 64>>>(prices, out); });
}

/// One block for each column.
__global__ void column_ranges(const int4* table, int quads, int2* ranges) {
  __shared__ int2 parts[32];
  int low = 1 << 30, high = 0;
  for (int i = threadIdx.x; i < quads; i += 1024) {
    const int4 v = table[blockIdx.x * quads + i];
    low = min(low, min(min(v.x, v.y), min(v.z, v.w)));
    high = max(high, max(max(v.x, v.y), max(v.z, v.w)));
  }
  const int2 range{__reduce_min_sync(~0u, low), __reduce_max_sync(~0u, high)};
  if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = range;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  low = __reduce_min_sync(~0u, parts[threadIdx.x].x);
  high = __reduce_max_sync(~0u, parts[threadIdx.x].y);
  if (threadIdx.x == 0) ranges[blockIdx.x] = {low, high};
}

void run_ranges() {
  constexpr int columns = 10, quads = 300'000;
  Buffer<int4> table(columns * quads, [](size_t i) { return int4{int(scramble(i) / 4), 5, 6, 7}; });
  Buffer<int2> ranges(columns);
  timed([&] { column_ranges<<<columns, 1024>>>(table, quads, ranges); });
}

__constant__ int2 tax_bands[24];

__global__ void payroll_tax(const int* wages, int* taxes) {
  const int wage = wages[global_x()];
  int band = 0;
  while (band < 23 && wage >= tax_bands[band + 1].x) ++band;
  taxes[global_x()] = (wage - tax_bands[band].x) * tax_bands[band].y / 100 + 700 * band;
}

void run_payroll() {
  constexpr int n = 1 << 22;
  int2 bands[24];
  for (int i = 0; i < 24; ++i) bands[i] = {5000 * i, 2 * i};
  require(cudaMemcpyToSymbol(tax_bands, bands, sizeof bands));
  Buffer<int> wages(n, [](size_t i) { return 150'000 * uniform(i) * uniform(~i); }), taxes(n);
  timed([&] { payroll_tax<<<n / 256, 256>>>(wages, taxes); });
}

int main(int argc, char** argv) {
  return run_problems(argc, argv,
                      {{"where_bitmap", run_where},
                       {"project_invoices", run_invoices},
                       {"bloom_probe", run_bloom},
                       {"unpack_column", run_unpack},
                       {"pivot_table", run_pivot},
                       {"partition_rows", run_partition},
                       {"rank_in_group", run_ranks},
                       {"decode_deltas", run_deltas},
                       {"rates_of_return", run_rates},
                       {"basket_quartiles", run_quartiles},
                       {"column_ranges", run_ranges},
                       {"payroll_tax", run_payroll}});
}
