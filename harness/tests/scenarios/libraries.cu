// The toolkit's headers, many of whose functions are inlined even in an unoptimised build.

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_fp16.h>
#include <mma.h>

#include <algorithm>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/semaphore>

#include "scenario.cuh"

namespace cg = cooperative_groups;

// expect: barrier-divergence.skipped
SCENARIO(block_sync_in_a_branch, 1, 64) {
  const cg::thread_block block = cg::this_thread_block();
  if (t < 32 || !faulty) block.sync();  // <- here
  zeros[t] = 1;
}

// expect: warp-mask.absent-lane
SCENARIO(tile_shuffle_after_members_left, 1, 64) {
  const auto tile = cg::tiled_partition<32>(cg::this_thread_block());
  if (t >= 40 && faulty) return;
  int sum = t;
  for (int step = 16; step > 0; step /= 2) sum += tile.shfl_down(sum, step);  // <- here
  if (tile.thread_rank() == 0) atomicAdd(zeros, sum);
}

// expect: clean
SCENARIO(tile_of_several_warps, 2, 256) {
  const auto tile = cg::tiled_partition<128>(cg::this_thread_block());
  assert(cg::reduce(tile, 1, cg::plus<int>()) == 128);
  assert(cg::inclusive_scan(tile, 1) == t % 128 + 1);
  assert(tile.shfl(t, 5) == t / 128 * 128 + 5);
}

// expect: race.cub-storage
SCENARIO(cub_storage_used_again, 1, 128) {
  using Reduce = cub::BlockReduce<int, 128>;
  __shared__ Reduce::TempStorage storage;
  const int ones = Reduce(storage).Sum(1);  // <- here
  if (!faulty) __syncthreads();
  const int twos = Reduce(storage).Sum(2);
  if (t == 0) assert(ones == 128 && twos == 256);
}

// expect: clean
SCENARIO(cub_ignores_threads_past_the_count, 1, 100) {
  using Reduce = cub::BlockReduce<float, 100>;
  __shared__ Reduce::TempStorage storage;
  float value;
  if (t < 70) value = 1;
  const float sum = Reduce(storage).Sum(value, 70);
  if (t == 0) assert(sum == 70);
}

// expect: uninitialized.memory
SCENARIO(cub_maximum_of_an_unset_item, 1, 64) {
  using Reduce = cub::BlockReduce<int, 64>;
  __shared__ Reduce::TempStorage storage;
  const auto larger = [](int a, int b) { return a > b ? a : b; };
  int item[1];
  if (t < 50) item[0] = t;
  const int best = Reduce(storage).Reduce(item[0], larger, faulty ? 64 : 50);  // <- here
  if (t == 0) *unset = best;
}

// expect: uninitialized.memory
SCENARIO(cub_scans_a_partial_tile, 1, 64) {
  using Scan = cub::BlockScan<int, 64>;
  __shared__ Scan::TempStorage storage;
  int items[2];
  for (int i = 0; i < 2 && 2 * t + i < 99; ++i) items[i] = 1;
  Scan(storage).InclusiveSum(items, items);  // <- here
  for (int i = 0; i < 2 && 2 * t + i < 99 + faulty; ++i) unset[2 * t + i] = items[i];
}

// expect: misaligned.matrix-stride
SCENARIO(fragment_from_rows_padded_by_two, 1, 32) {
  using namespace nvcuda::wmma;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0.0f);
  auto* out = reinterpret_cast<float*>(unset);
  store_matrix_sync(out, sum, faulty ? 18 : 20, mem_row_major);  // <- here
}

// expect: misaligned.matrix-start
SCENARIO(fragment_from_half_a_row_in, 1, 32) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  load_matrix_sync(a, reinterpret_cast<half*>(zeros) + (faulty ? 8 : 16), 40);  // <- here
}

// expect: warp-mask.operands-differ
SCENARIO(fragment_for_each_thread, 1, 64) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  load_matrix_sync(a, reinterpret_cast<half*>(zeros) + 16 * (faulty ? t : t / 32), 32);  // <- here
}

// expect: uninitialized.memory
SCENARIO(half_sum_never_cleared, 1, 32) {
  half sum;
  if (!faulty) sum = 0.0f;
  for (int i = 0; i < 4; ++i) sum += half(zeros[i]);  // <- here
  unset[t] = __half2int_rn(sum);
}

// expect: uninitialized.memory
SCENARIO(maximum_with_no_start, 1, 32) {
  int best;
  if (!faulty) best = 0;
  best = std::max(best, zeros[t]);  // <- here
  unset[t] = best;
}

// expect: uninitialized.memory
SCENARIO(accumulator_fragment_never_filled, 1, 32) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, row_major> b;
  fragment<accumulator, 16, 16, 16, float> sum;
  load_matrix_sync(a, reinterpret_cast<half*>(zeros), 16);
  load_matrix_sync(b, reinterpret_cast<half*>(zeros), 16);
  if (!faulty) fill_fragment(sum, 0.0f);
  mma_sync(sum, a, b, sum);  // <- here
  store_matrix_sync(reinterpret_cast<float*>(unset), sum, 16, mem_row_major);
}

// expect: uninitialized.memory
SCENARIO(tile_reduces_a_lane_with_no_value, 1, 32) {
  const auto tile = cg::tiled_partition<32>(cg::this_thread_block());
  float value;
  if (t < 20 || !faulty) value = 1;
  const float sum = cg::reduce(tile, value, cg::plus<float>());  // <- here
  if (t == 0) *unset = static_cast<int>(sum);
}

// expect: clean
SCENARIO(large_tile_runs_collectives_in_a_row, 1, 128) {
  const auto tile = cg::tiled_partition<64>(cg::this_thread_block());
  const int any = tile.any(t == 70), all = tile.all(t < 70), chosen = tile.shfl(t, 40);
  const int sum = cg::reduce(tile, 1, cg::plus<int>());
  assert(any == t / 64 && all != any && chosen == t / 64 * 64 + 40 && sum == 64);
}

// expect: race.block
SCENARIO(one_thread_of_each_tile_adds, 1, 64) {
  const auto tile = cg::tiled_partition<32>(cg::this_thread_block());
  cg::invoke_one(tile, [&] { zeros[faulty ? 0 : t] += 1; });  // <- here
}

// expect: uninitialized.memory
SCENARIO(pair_with_an_unset_half, 1, 32) {
  half2 pair;
  pair.x = half(zeros[t]);
  const half2 result = __hfma2(pair, pair, __hmul2(pair, __float2half2_rn(2)));  // <- here
  unset[t] = __half2int_rn(faulty ? result.y : result.x);
}

// expect: uninitialized.memory
SCENARIO(pair_rounded_from_an_unset_float, 1, 32) {
  const float beyond = reinterpret_cast<float*>(unset)[32 + t];  // <- here
  const half2 pair = __floats2half2_rn(1, beyond);
  unset[t] = __half2int_rn(faulty ? pair.y : pair.x);
}

using Flag = cuda::atomic_ref<int, cuda::thread_scope_device>;

// expect: race.unfenced
SCENARIO(relaxed_wait_with_no_fence, 2, 1) {
  const Flag flag(zeros[0]);
  if (blockIdx.x == 0) {
    zeros[1] = 42;
    flag.store(1, cuda::memory_order_release);
    return;
  }
  while (flag.load(cuda::memory_order_relaxed) == 0) __nanosleep(20);
  if (!faulty) cuda::atomic_thread_fence(cuda::memory_order_acquire, cuda::thread_scope_device);
  unset[0] = zeros[1];  // <- here
}

// expect: race.unfenced
SCENARIO(relaxed_wait_for_a_whole_block, 2, 64) {
  const Flag flag(zeros[0]);
  if (blockIdx.x == 0) zeros[1 + t] = t;
  __syncthreads();
  if (blockIdx.x == 0 && t == 0) flag.store(1, cuda::memory_order_release);
  if (blockIdx.x == 0) return;
  while (t == 0 && flag.load(cuda::memory_order_relaxed) == 0) __nanosleep(20);
  __syncthreads();
  if (!faulty) __threadfence();
  unset[t] = zeros[1 + t];  // <- here
}

// expect: hang.endless-loop
SCENARIO(barrier_that_counts_one_too_many, 1, 32) {
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (t == 0) init(&barrier, 32 + faulty);
  __syncthreads();
  barrier.arrive_and_wait();  // <- here
}

// expect: clean
SCENARIO(wait_that_times_out, 1, 1) {
  auto* taken = new (unset) cuda::binary_semaphore<cuda::thread_scope_device>(0);
  assert(!taken->try_acquire_for(cuda::std::chrono::hours(1)));
}

// expect: uninitialized.memory
SCENARIO(activation_of_spare_cells, 1, 32) {
  __shared__ float tile[32];
  if (t < 16) tile[t] = 1;
  const float activated = tanhf(tile[t]) + logf(tile[t]);  // <- here
  if (t < 16 + faulty) unset[t] = static_cast<int>(activated);
}

// expect: uninitialized.memory
SCENARIO(logarithm_that_would_be_a_constant, 1, 1) {
  const double beyond = reinterpret_cast<double*>(faulty ? unset : zeros)[0];  // <- here
  unset[2] = log(beyond) < 0;
}

int main(int, char** argv) { return run_scenario(argv[1], argv[2]); }
