// Doubles a ragged matrix through a ring of tiles. A producer warp loads them, two consumer warps
// work, and one of those stores the results. An argument names a mistake to make.
#include "instructions.cuh"

enum Mistake {
  none,
  no_wait,
  stale_parity,
  early_refill,
  no_store_wait,
  no_proxy_fence,
  no_barrier_before_store,
  too_many_bytes,
  too_many_arrivals,
  misaligned_tile,
  unready_barrier,
  no_last_wait
};

constexpr int rows = 52, columns = 40, tile_rows = 8, tile_columns = 32, stages = 3;
constexpr int tile_size = tile_rows * tile_columns, consumers = 64;
constexpr int tiles = (rows + tile_rows - 1) / tile_rows;

__device__ void sync_consumers() { asm volatile("bar.sync 1, %0;" ::"n"(consumers) : "memory"); }

__global__ void twice(const __grid_constant__ CUtensorMap in,
                      const __grid_constant__ CUtensorMap out, int mistake) {
  __shared__ __align__(128) float ring[stages + 1][tile_size], result[tile_size];
  __shared__ std::uint64_t full[stages], empty[stages];
  const int column = blockIdx.x * tile_columns;
  for (int stage = 0; stage < stages && threadIdx.x == 0; ++stage) {
    // Next line: unready_barrier
    set_up(&full[stage], 1);
    // Next line: too_many_arrivals
    set_up(&empty[stage], consumers + (mistake == too_many_arrivals));
  }
  if (mistake != unready_barrier) __syncthreads();

  if (threadIdx.x >= consumers) {
    if (!elected()) return;
    for (int tile = 0; tile < tiles; ++tile) {
      const int stage = tile % stages, bytes = sizeof result + 16 * (mistake == too_many_bytes);
      float* const to = ring[stage] + 4 * (mistake == misaligned_tile);
      // A full barrier says only that the last copy has arrived.
      std::uint64_t* const gate = mistake == early_refill ? &full[stage] : &empty[stage];
      // Next line: too_many_arrivals
      wait(gate, tile / stages % 2 ^ 1);
      // Next line: too_many_bytes
      arrive_expecting(&full[stage], bytes);
      // Next line: no_wait early_refill misaligned_tile
      load_tile(to, &in, tile * tile_rows, column, &full[stage]);
    }
    return;
  }
  for (int tile = 0; tile < tiles; ++tile) {
    const int stage = tile % stages, parity = mistake == stale_parity ? 0 : tile / stages % 2;
    // Next line: too_many_bytes
    if (mistake != no_wait) wait(&full[stage], parity);
    if (threadIdx.x == 0 && mistake != no_store_wait) wait_for_stores<0>();
    sync_consumers();  // The last result has been read.
    for (int i = threadIdx.x; i < tile_size; i += consumers) {
      // Next line: no_wait early_refill
      const float value = ring[stage][i];
      // Next line: no_store_wait no_proxy_fence no_barrier_before_store
      result[i] = 2 * value;
    }
    arrive(&empty[stage]);
    if (mistake != no_proxy_fence) fence_proxies();
    if (mistake != no_barrier_before_store) sync_consumers();
    if (threadIdx.x != 0) continue;
    // Next line: no_store_wait no_proxy_fence no_barrier_before_store no_last_wait
    store_tile(&out, tile * tile_rows, column, result);
  }
  if (threadIdx.x == 0 && mistake != no_last_wait) wait_for_stores<0>();
}

int main(int argc, char** argv) {
  const int mistake =
      chosen_mistake(argc, argv,
                     {"no_wait", "stale_parity", "early_refill", "no_store_wait", "no_proxy_fence",
                      "no_barrier_before_store", "too_many_bytes", "too_many_arrivals",
                      "misaligned_tile", "unready_barrier", "no_last_wait"});
  float *in = managed<float>(rows * columns), *out = managed<float>(rows * columns);
  for (int i = 0; i < rows * columns; ++i) in[i] = static_cast<float>(i);
  const auto map = [](float* matrix) {
    return map_of(matrix, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, rows, columns, tile_rows, tile_columns);
  };
  twice<<<2, consumers + 32>>>(map(in), map(out), mistake);
  cudaDeviceSynchronize();
  int wrong = 0;
  for (int i = 0; i < rows * columns; ++i) wrong += out[i] != 2 * in[i];
  return verdict(wrong);
}
