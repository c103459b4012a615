// Lesson 23: this search is right, but for each level it asks every vertex, and then the host.
//
// 1. Keep the frontier in a queue, and let one thread claim each new vertex for it.
// 2. Go from level to level without the host.
//
// Budget: each edge is followed about once, few bytes are loaded, and few copies go to the host.
// Check your answer with `kata check 23`; if you are stuck, `kata hint`.

#include "exercise.hpp"

constexpr int block_size = 256;

/// Marks every vertex that an edge from this level leads to.
__global__ void mark_kernel(Graph graph, const int* levels, int* marked, int level) {
  const int v = blockIdx.x * block_size + threadIdx.x;
  // TODO: nearly every thread loads its level only to find that it has nothing to do.
  if (v >= graph.vertices || levels[v] != level) return;
  for (int e = graph.starts[v]; e < graph.starts[v + 1]; ++e) marked[graph.targets[e]] = 1;
}

/// Gives this level to the marked vertices that have none, and sets *found if there are any.
__global__ void settle_kernel(int* levels, const int* marked, int* found, int vertices, int level) {
  const int v = blockIdx.x * block_size + threadIdx.x;
  if (v >= vertices || levels[v] != unreached || marked[v] == 0) return;
  levels[v] = level;
  *found = 1;
}

void breadth_first(Graph graph, int source, int* levels) {
  const size_t bytes = graph.vertices * sizeof(int);
  const int blocks = (graph.vertices + block_size - 1) / block_size;
  int *marked = nullptr, *found = nullptr;
  cudaMalloc(&marked, bytes);
  cudaMalloc(&found, sizeof(int));
  cudaMemset(marked, 0, bytes);
  cudaMemset(levels, 0xff, bytes);  // An int whose bytes are all 0xff is -1: unreached.
  cudaMemset(levels + source, 0, sizeof(int));

  for (int level = 0, goes_on = 1; goes_on != 0; ++level) {
    cudaMemset(found, 0, sizeof(int));
    mark_kernel<<<blocks, block_size>>>(graph, levels, marked, level);
    settle_kernel<<<blocks, block_size>>>(levels, marked, found, graph.vertices, level + 1);
    // TODO: the GPU stands idle while this answer travels, once for every level.
    cudaMemcpy(&goes_on, found, sizeof(int), cudaMemcpyDeviceToHost);
  }
  cudaFree(marked);
  cudaFree(found);
}
