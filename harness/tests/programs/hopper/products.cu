// C = A times B transposed, by wgmma. Each block of a pair has its own rows of A, and loads half of
// each tile of B for both. An argument names a mistake to make.
#include <cuda_fp16.h>

#include "instructions.cuh"

enum Mistake {
  none,
  no_wait,
  early_release,
  early_sums,
  own_block_only,
  other_swizzle,
  misaligned_tile,
  no_wgmma_fence,
  half_the_bytes,
  no_cluster_barrier
};

constexpr int m = 128, n = 16, k = 320, tile_m = 64, tile_k = 64, stages = 2;

struct Stage {
  half a[tile_m * tile_k], b[n * tile_k];
};

__device__ void multiply(float (&d)[8], const half* a, const half* b, int swizzle) {
  asm volatile(
      "wgmma.mma_async.sync.aligned.m64n16k16.f32.f16.f16 {%0, %1, %2, %3, %4, %5, %6, %7},"
      " %8, %9, 1, 1, 1, 0, 0;"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]), "+f"(d[4]), "+f"(d[5]), "+f"(d[6]),
        "+f"(d[7])
      : "l"(describe(a, 16, 1024, swizzle)), "l"(describe(b, 16, 1024, swizzle)));
}

__global__ void __cluster_dims__(2) __launch_bounds__(256, 1)
    product(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b, float* c,
            int mistake) {
  extern __shared__ __align__(1024) char pool[];
  __shared__ std::uint64_t full[stages], empty[stages];
  auto* const ring = reinterpret_cast<Stage*>(pool + 128 * (mistake == misaligned_tile));
  const int rank = static_cast<int>(blockIdx.x % 2), releasers = mistake == own_block_only ? 1 : 2;
  for (int stage = 0; stage < stages && threadIdx.x == 0; ++stage) {
    set_up(&full[stage], 1);
    set_up(&empty[stage], releasers);
  }
  mistake == no_cluster_barrier ? __syncthreads() : sync_cluster();

  if (threadIdx.x >= 128) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    for (int tile = 0; tile < k / tile_k && threadIdx.x == 128; ++tile) {
      const int stage = tile % stages, half_b = rank * n / 2;
      wait(&empty[stage], tile / stages % 2 ^ 1);
      arrive_expecting(&full[stage], sizeof(Stage) - (mistake == half_the_bytes ? n * tile_k : 0));
      // Next line: no_wait early_release other_swizzle misaligned_tile
      load_tile(ring[stage].a, &a, rank * tile_m, tile * tile_k, &full[stage]);
      half* const own = ring[stage].b + half_b * tile_k;
      // Next line: own_block_only
      multicast_tile(own, &b, half_b, tile * tile_k, &full[stage], 0b11);
    }
  } else {
    const auto release = [&](int tile) {
      if (threadIdx.x < releasers) arrive(&empty[tile % stages], rank ^ threadIdx.x);
    };
    float d[8] = {};
    for (int tile = 0; tile < k / tile_k; ++tile) {
      const Stage& stage = ring[tile % stages];
      const int swizzle = mistake == other_swizzle ? 2 : 1;
      if (mistake != no_wait) wait(&full[tile % stages], tile / stages % 2);
      if (mistake != no_wgmma_fence) fence_products();
      for (int at = 0; at < tile_k; at += 16)
        // Next line: no_wait early_release early_sums own_block_only
        // Next line: other_swizzle no_wgmma_fence
        multiply(d, stage.a + at, stage.b + at, swizzle);
      commit_products();
      if (mistake == early_release) release(tile);
      wait_for_products<1>();
      if (mistake != early_release && tile > 0) release(tile - 1);
    }
    if (mistake != early_sums) wait_for_products<0>();
    const int row = static_cast<int>(rank * tile_m + threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4);
    for (int i = 0; i < 8; ++i)
      // Next line: early_sums
      c[(row + i / 2 % 2 * 8) * n + i / 4 * 8 + threadIdx.x % 4 * 2 + i % 2] = d[i];
  }
  sync_cluster();  // The neighbour may still arrive here.
}

int main(int argc, char** argv) {
  const int mistake =
      chosen_mistake(argc, argv,
                     {"no_wait", "early_release", "early_sums", "own_block_only", "other_swizzle",
                      "misaligned_tile", "no_wgmma_fence", "half_the_bytes", "no_cluster_barrier"});
  half *a = managed<half>(m * k), *b = managed<half>(n * k);
  float* c = managed<float>(m * n);
  for (int i = 0; i < m * k; ++i) a[i] = i * 7 % 11 - 5;
  for (int i = 0; i < n * k; ++i) b[i] = i * 5 % 13 - 6;
  const auto map = [](half* matrix, int rows, int box_rows) {
    return map_of(matrix, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, rows, k, box_rows, tile_k,
                  CU_TENSOR_MAP_SWIZZLE_128B);
  };
  product<<<2, 256, stages * sizeof(Stage) + 128>>>(map(a, m, tile_m), map(b, n, n / 2), c,
                                                    mistake);
  cudaDeviceSynchronize();
  int wrong = 0;
  for (int i = 0; i < m * n; ++i) {
    float sum = 0;
    for (int at = 0; at < k; ++at) sum += float(a[i / n * k + at]) * float(b[i % n * k + at]);
    wrong += c[i] != sum;
  }
  return verdict(wrong);
}
