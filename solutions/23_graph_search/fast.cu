// Lesson 23, tuned: a level takes as long as its chain of dependent loads, so this shortens the
// chain. Several lanes share a vertex, and the queue holds ranges of edges, ready to follow.

#include <cooperative_groups.h>

#include <algorithm>

#include "exercise.hpp"

constexpr int block_size = 128;
constexpr int lanes_per_vertex = 4;
constexpr int most_vertices = 1 << 22;

/// The first edge, and the one after the last, of each vertex that has been reached.
__device__ int2 queue[most_vertices];
/// Of this level, the next, and the one after that, which is being cleared.
__device__ int sizes[3];

/// Asks for the line to be brought into the L2 cache, and does not wait for it.
__device__ void prefetch(const int* address) { asm volatile("prefetch.L2 [%0];" ::"l"(address)); }

/// levels: all unreached.
__global__ void __launch_bounds__(block_size) search_kernel(Graph graph, int source, int* levels) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  const int thread = blockIdx.x * block_size + threadIdx.x;
  const int team = thread / lanes_per_vertex, teams = gridDim.x * block_size / lanes_per_vertex;

  if (thread == 0) {
    levels[source] = 0;
    queue[0] = {graph.starts[source], graph.starts[source + 1]};
    sizes[1] = 0;
  }
  grid.sync();  // The first frontier is in place.

  for (int level = 1, begin = 0, end = 1; begin < end; ++level) {
    int* size = &sizes[level % 3];
    if (thread == 0) sizes[(level + 1) % 3] = 0;
    for (int i = begin + team; i < end; i += teams) {
      const int2 edges = queue[i];
      for (int e = edges.x + thread % lanes_per_vertex; e < edges.y; e += lanes_per_vertex) {
        // The target's range is asked for before we know that we need it, so the two waits overlap.
        const int target = __ldg(graph.targets + e);
        const int2 onward{__ldg(graph.starts + target), __ldg(graph.starts + target + 1)};
        const bool is_ours = atomicCAS(&levels[target], unreached, level) == unreached;
        if (onward.x == onward.y || !is_ours) continue;
        prefetch(graph.targets + onward.x);
        queue[end + atomicAdd(size, 1)] = onward;
      }
    }
    grid.sync();  // The next frontier is complete, and so is its size.
    begin = end;
    end += *size;
  }
}

void breadth_first(Graph graph, int source, int* levels) {
  int sms = 0;
  cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
  const int blocks = std::min((graph.vertices + block_size - 1) / block_size, sms);
  cudaMemsetAsync(levels, 0xff, graph.vertices * sizeof(int));
  void* arguments[] = {&graph, &source, &levels};
  cudaLaunchCooperativeKernel(search_kernel, blocks, block_size, arguments);
}
