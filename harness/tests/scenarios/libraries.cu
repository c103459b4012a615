// Cooperative groups and CUB, whose functions are inlined even in an unoptimised build.

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <cub/block/block_reduce.cuh>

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

// expect: race.block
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

int main(int, char** argv) { return run_scenario(argv[1], argv[2]); }
