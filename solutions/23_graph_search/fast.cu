// Lesson 23, tuned: a level takes as long as its chain of dependent loads, so this shortens the
// chain. Several lanes share a vertex, and a block keeps the vertices that it finds for itself.

#include <algorithm>

#include "exercise.hpp"

constexpr int block_size = 512;
constexpr int lanes_per_vertex = 4;
constexpr int teams = block_size / lanes_per_vertex;
constexpr int deal_every = 32;  // At these levels no block keeps any, which evens out the work.
constexpr int ahead = 16;       // Ints from the one in use to the one that is prefetched.
constexpr int most_vertices = 1 << 22;

/// The vertices that no block kept, each as its first edge and the one after its last.
__device__ int2 pool[most_vertices];
/// Of the pool: for this level, the next, and the one after that, which is being cleared.
__device__ int pool_sizes[3];

/// Levels fill the pool from its two ends in turn. No vertex is in both, so they never meet.
__device__ int2& pooled(int level, int i) { return pool[level % 2 ? most_vertices - 1 - i : i]; }

/// Asks for the line to be brought into the L2 cache, and does not wait for it.
__device__ void prefetch(const int* address) { asm volatile("prefetch.L2 [%0];" ::"l"(address)); }

/// A barrier for the grid, in two halves, so that a block can work between them. The count starts
/// at zero and only rises: each block adds one for each level.
__device__ unsigned arrivals;
constexpr int messenger = block_size - 1;  // The thread that is least likely to have a vertex.

__device__ void arrive() {
  __syncthreads();  // The messenger's release covers what the whole block has written.
  if (threadIdx.x == messenger)
    asm volatile("red.release.gpu.add.u32 [%0], 1;" ::"l"(&arrivals) : "memory");
}

__device__ void wait_for_grid(int level) {
  for (unsigned seen = 0; threadIdx.x == messenger && seen < (level + 1) * gridDim.x;)
    asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(seen) : "l"(&arrivals) : "memory");
  __syncthreads();  // What the messenger has acquired, the whole block may now read.
}

/// levels: all unreached.
__global__ void __launch_bounds__(block_size, 1)
    search_kernel(Graph graph, int source, int* levels) {
  __shared__ int2 kept[teams];  // A vertex for each team, as in the pool.
  __shared__ int kept_sizes[2];
  const bool is_first = blockIdx.x == 0 && threadIdx.x == 0;
  const int team = threadIdx.x / lanes_per_vertex, lane = threadIdx.x % lanes_per_vertex;

  if (threadIdx.x == 0) kept_sizes[0] = 0;
  if (is_first) {
    levels[source] = 0;
    pooled(0, 0) = {graph.starts[source], graph.starts[source + 1]};
    pool_sizes[0] = 1;
    pool_sizes[1] = 0;
  }

  for (int level = 0;; ++level) {
    const int next = level + 1;
    const auto visit = [&](int target) {
      // The target's range is asked for before we know that we need it, so the two waits overlap.
      const int2 onward{__ldg(graph.starts + target), __ldg(graph.starts + target + 1)};
      const bool is_ours = atomicCAS(&levels[target], unreached, next) == unreached;
      if (onward.x == onward.y || !is_ours) return;
      prefetch(graph.targets + onward.x);
      // Where neighbours have nearby numbers, the coming levels will want what lies just beyond.
      prefetch(graph.targets + min(onward.x + 2 * ahead, graph.edges - 1));
      prefetch(graph.starts + min(target + ahead, graph.vertices));
      prefetch(levels + min(target + ahead, graph.vertices - 1));
      const int slot = next % deal_every == 0 ? teams : atomicAdd(&kept_sizes[next % 2], 1);
      if (slot < teams)
        kept[slot] = onward;
      else
        pooled(next, atomicAdd(&pool_sizes[next % 3], 1)) = onward;
    };
    const auto follow = [&](int first, int end) {
      for (int e = first + lane; e < end; e += lanes_per_vertex) visit(__ldg(graph.targets + e));
    };

    arrive();  // The block's own share of the frontier is complete.
    const int2 own = team < kept_sizes[level % 2] ? kept[team] : int2{};
    if (threadIdx.x == 0) kept_sizes[next % 2] = 0;
    const bool has_edge = own.x + lane < own.y;
    const int target = has_edge ? __ldg(graph.targets + own.x + lane) : 0;  // Only claims wait.
    wait_for_grid(level);  // Every claim for this level is made, and the pool is complete.

    const int pool_size = pool_sizes[level % 3];
    if (is_first) pool_sizes[(level + 2) % 3] = 0;
    if (has_edge) visit(target);
    follow(own.x + lanes_per_vertex, own.y);
    if (level % deal_every == 0 && pool_size == 0) return;
    for (int i = team * gridDim.x + blockIdx.x; i < pool_size; i += teams * gridDim.x) {
      const int2 edges = pooled(level, i);
      follow(edges.x, edges.y);
    }
  }
}

void breadth_first(Graph graph, int source, int* levels) {
  int sms = 0;
  cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
  // Fewer blocks meet sooner, so a small graph gets only as many as it can keep busy.
  const int blocks = std::min((graph.vertices + graph.edges) / (32 * block_size) + 1, sms);
  cudaMemsetAsync(levels, 0xff, graph.vertices * sizeof(int));
  void* count = nullptr;
  cudaGetSymbolAddress(&count, arrivals);
  cudaMemsetAsync(count, 0, sizeof arrivals);
  // Blocks wait for each other, so all must run at once. A cooperative launch promises that.
  void* arguments[] = {&graph, &source, &levels};
  cudaLaunchCooperativeKernel(search_kernel, blocks, block_size, arguments);
}
