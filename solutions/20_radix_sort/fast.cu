// Lesson 20, tuned: four passes of 8 bits. One kernel counts for all four, and each pass is then a
// single sweep, in which a tile finds its places by lesson 18's look-back.

#include <algorithm>
#include <utility>

#include "exercise.hpp"

constexpr int warp_size = 32;
constexpr unsigned all_lanes = 0xffffffff;
constexpr int digit_bits = 8, digits = 1 << digit_bits, passes = 32 / digit_bits;
constexpr int block_size = 256;
constexpr int keys_per_thread = 36;
constexpr int blocks_per_sm = 3;
constexpr int notices_at_once = 4;
constexpr int warps = block_size / warp_size;
constexpr int count_threads = 1024, count_columns = 8;

/// A notice is a count, and in its top two bits what that covers. Zero means "not yet".
constexpr unsigned own_tile = 1U << 30, all_so_far = 2U << 30, count_bits = own_tile - 1;

/// What a pass keeps in global memory, besides a notice for each tile and digit. It starts at zero.
struct Pass {
  unsigned totals[digits];
  unsigned tickets;
};

__device__ void post(unsigned* place, unsigned notice) {
  asm volatile("st.relaxed.gpu.u32 [%0], %1;" ::"l"(place), "r"(notice) : "memory");
}

__device__ unsigned peek(const unsigned* place) {
  unsigned notice = 0;
  asm volatile("ld.relaxed.gpu.u32 %0, [%1];" : "=r"(notice) : "l"(place) : "memory");
  return notice;
}

/// column: one digit's notices, which lie `digits` apart. Adds up those of the earlier tiles.
__device__ unsigned look_back(const unsigned* column, int tile) {
  unsigned before = 0;
  for (int other = tile - 1;; other -= notices_at_once) {
    unsigned notices[notices_at_once];
#pragma unroll
    for (int j = 0; j < notices_at_once; ++j)
      notices[j] = other >= j ? peek(&column[(other - j) * digits]) : all_so_far;
#pragma unroll
    for (int j = 0; j < notices_at_once; ++j) {
      while (notices[j] == 0) notices[j] = peek(&column[(other - j) * digits]);
      before += notices[j] & count_bits;
      if (notices[j] >= all_so_far) return before;
    }
  }
}

__device__ unsigned digit_of(unsigned key, int pass) { return __byte_perm(key, 0, 0x4440 + pass); }

/// The lanes that have this lane's digit. Eight ballots are quicker than __match_any_sync.
__device__ unsigned peers_of(unsigned digit) {
  unsigned peers = all_lanes;
#pragma unroll
  for (int bit = 0; bit < digit_bits; ++bit) {
    // A ballot on the bit, inverted if ours is clear. Written in C++, it takes more instructions.
    unsigned same = 0;
    asm volatile(
        "{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0;"
        "  vote.sync.ballot.b32 %0, set, 0xffffffff; @!set not.b32 %0, %0; }"
        : "=r"(same)
        : "r"(digit), "r"(1U << bit));
    peers &= same;
  }
  return peers;
}

/// The sum of `value` over the threads below this one. The whole block must call it, once.
__device__ unsigned sum_below(unsigned value) {
  __shared__ unsigned warp_totals[warp_size];
  const int lane = threadIdx.x % warp_size, warp = threadIdx.x / warp_size;
  unsigned sum = value;
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const unsigned below = __shfl_up_sync(all_lanes, sum, distance);
    if (lane >= distance) sum += below;
  }
  if (lane == warp_size - 1) warp_totals[warp] = sum;
  __syncthreads();  // Each warp reads the totals of those before it.
  for (int earlier = 0; earlier < warp; ++earlier) sum += warp_totals[earlier];
  return sum - value;
}

/// Moving keys changes no digit's total, so one look at them serves every pass.
__global__ void __launch_bounds__(count_threads)
    count_kernel(const unsigned* keys, Pass* all, int n) {
  __shared__ unsigned counts[passes * digits][count_columns];
  const int t = threadIdx.x, quads = n / 4;
  static_assert(count_threads == passes * digits);
  const auto count = [&](unsigned key) {
#pragma unroll
    for (int pass = 0; pass < passes; ++pass)
      atomicAdd(&counts[pass * digits + digit_of(key, pass)][t % count_columns], 1);
  };

  for (unsigned& cell : counts[t]) cell = 0;
  __syncthreads();  // The counts are cleared.
  for (int i = blockIdx.x * count_threads + t; i < quads; i += gridDim.x * count_threads) {
    const uint4 quad = __ldg(reinterpret_cast<const uint4*>(keys) + i);
    count(quad.x);
    count(quad.y);
    count(quad.z);
    count(quad.w);
  }
  if (blockIdx.x == 0 && 4 * quads + t < n) count(keys[4 * quads + t]);
  __syncthreads();  // The counts are complete.
  unsigned sum = 0;
  for (const unsigned cell : counts[t]) sum += cell;
  atomicAdd(&all[t / digits].totals[t % digits], sum);
}

/// Turns each total into the first place of that digit. A block for each pass.
__global__ void starts_kernel(Pass* all) {
  unsigned& total = all[blockIdx.x].totals[threadIdx.x];
  total = sum_below(total);
}

/// notices: tiles x digits. Thread d looks after digit d, and each warp after a run of keys.
template <int per_thread, bool has_values>
__global__ void __launch_bounds__(block_size, blocks_per_sm)
    sweep_kernel(Pairs from, Pairs to, Pass* state, unsigned* notices, int n, int pass) {
  constexpr int tile_size = block_size * per_thread;
  __shared__ unsigned sorted[has_values ? 2 : 1][tile_size];
  __shared__ unsigned ranks[warps][digits], shifts[digits];
  __shared__ int ticket;
  const int t = threadIdx.x, lane = t % warp_size, warp = t / warp_size;

  if (t == 0) ticket = atomicAdd(&state->tickets, 1);
  for (int digit = lane; digit < digits; digit += warp_size) ranks[warp][digit] = 0;
  __syncthreads();  // The whole block needs the ticket, and the counts are cleared.
  const int tile = ticket, size = n - tile * tile_size;
  const int first = tile * tile_size + warp * warp_size * per_thread + lane;

  unsigned keys[per_thread];
#pragma unroll
  for (int j = 0; j < per_thread; ++j)
    keys[j] = j * warp_size < n - first ? __ldcs(from.keys + first + j * warp_size) : 0xffffffff;
    // Not digit_of: the compiler would keep all its results for later, and run out of registers.
#pragma unroll
  for (const unsigned key : keys) atomicAdd(&ranks[warp][(key >> digit_bits * pass) % digits], 1);
  __syncthreads();  // Every warp has counted.

  // Post the counts now: by the time this tile has ranked its keys, its neighbours have too.
  unsigned count = 0;
  if (t < digits) {
    for (int w = 0; w < warps; ++w) count += ranks[w][t];
    post(&notices[tile * digits + t], own_tile | count);
  }
  const unsigned start = sum_below(count);
  if (t < digits) {
    unsigned rank = start;
    for (int w = 0; w < warps; ++w) {
      const unsigned of_warp = ranks[w][t];
      ranks[w][t] = rank;
      rank += of_warp;
    }
  }
  __syncthreads();  // Each count has become the rank of that warp's first key with that digit.

#pragma unroll
  for (int j = 0; j < per_thread; ++j) {
    const unsigned digit = digit_of(keys[j], pass), peers = peers_of(digit);
    const int last_peer = 31 - __clz(peers), lower_peers = __popc(peers & ((1U << lane) - 1));
    unsigned rank = 0;
    if (lane == last_peer) rank = atomicAdd(&ranks[warp][digit], lower_peers + 1);
    rank = __shfl_sync(all_lanes, rank, last_peer) + lower_peers;
    sorted[0][rank] = keys[j];
    if constexpr (has_values)
      if (j * warp_size < n - first) sorted[1][rank] = from.values[first + j * warp_size];
  }

  if (t < digits) {
    const unsigned before = look_back(notices + t, tile);
    post(&notices[tile * digits + t], all_so_far | (before + count));
    shifts[t] = state->totals[t] + before - start;
  }
  __syncthreads();  // The tile is sorted, and each digit knows how far its keys move.

#pragma unroll
  for (int j = 0; j < per_thread; ++j) {
    const int rank = j * block_size + t;
    const unsigned key = sorted[0][rank], place = rank + shifts[digit_of(key, pass)];
    if (rank < size) to.keys[place] = key;
    if constexpr (has_values)
      if (rank < size) to.values[place] = sorted[1][rank];
  }
}

/// Like cudaMallocAsync, but memory that is freed stays in the pool, ready for the next call.
void* allocate_from_pool(size_t bytes) {
  cudaMemPool_t pool = nullptr;
  unsigned long long keep = ~0ULL;
  cudaDeviceGetDefaultMemPool(&pool, 0);
  cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep);
  void* memory = nullptr;
  cudaMallocAsync(&memory, bytes, nullptr);
  return memory;
}

template <int per_thread, bool has_values>
void sort_with(Pairs data, Pairs spare, int n) {
  const int tiles = (n - 1) / (block_size * per_thread) + 1;
  const size_t bytes = passes * (sizeof(unsigned) * digits * tiles + sizeof(Pass));
  auto* notices = static_cast<unsigned*>(allocate_from_pool(bytes));
  auto* all = reinterpret_cast<Pass*>(&notices[passes * digits * tiles]);
  cudaMemsetAsync(notices, 0, bytes);

  int sms = 0;
  cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
  count_kernel<<<std::min(tiles, 2 * sms), count_threads>>>(data.keys, all, n);
  starts_kernel<<<passes, digits>>>(all);
  for (int pass = 0; pass < passes; ++pass) {
    sweep_kernel<per_thread, has_values>
        <<<tiles, block_size>>>(data, spare, all + pass, &notices[pass * digits * tiles], n, pass);
    std::swap(data, spare);
  }
  cudaFreeAsync(notices, nullptr);
}

void radix_sort(Pairs data, Pairs spare, int n) {
  if (data.values == nullptr)
    sort_with<keys_per_thread, false>(data, spare, n);
  else
    sort_with<keys_per_thread / 2, true>(data, spare, n);
}
