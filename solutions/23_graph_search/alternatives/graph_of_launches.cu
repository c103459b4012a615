// No cooperative launch: a launch for each level, which finds its frontier's size on the device.
// The host replays a CUDA graph of 18 of them, and only then asks whether to go on.

#include <algorithm>

#include "exercise.hpp"

constexpr int block_size = 256, most_blocks = 64;
constexpr int rounds_per_graph = 6;

/// Three take turns: one is read, one is filled, and one is emptied.
struct Frontier {
  int* vertices;
  int* size;
  int* level;
};

__global__ void start_kernel(Frontier first, int source, int* levels) {
  levels[source] = 0;
  first.vertices[0] = source;
  *first.size = 1;
}

__global__ void expand_kernel(Graph graph, Frontier now, Frontier next, Frontier idle,
                              int* levels) {
  const int thread = blockIdx.x * block_size + threadIdx.x, level = *now.level + 1;
  if (thread == 0) {
    *idle.size = 0;
    *next.level = level;
  }
  for (int i = thread; i < *now.size; i += gridDim.x * block_size) {
    const int v = now.vertices[i];
    for (int e = graph.starts[v]; e < graph.starts[v + 1]; ++e)
      if (atomicCAS(&levels[graph.targets[e]], unreached, level) == unreached)
        next.vertices[atomicAdd(next.size, 1)] = graph.targets[e];
  }
}

void breadth_first(Graph graph, int source, int* levels) {
  Frontier frontiers[3];
  for (Frontier& frontier : frontiers) {
    cudaMalloc(&frontier.vertices, graph.vertices * sizeof(int));
    cudaMalloc(&frontier.size, 2 * sizeof(int));
    cudaMemset(frontier.size, 0, 2 * sizeof(int));
    frontier.level = frontier.size + 1;
  }
  cudaMemset(levels, 0xff, graph.vertices * sizeof(int));
  start_kernel<<<1, 1>>>(frontiers[0], source, levels);

  const int blocks = std::min((graph.vertices + block_size - 1) / block_size, most_blocks);
  cudaStream_t stream = nullptr;
  cudaGraph_t recording = nullptr;
  cudaGraphExec_t replay = nullptr;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  for (int i = 0; i < 3 * rounds_per_graph; ++i)
    expand_kernel<<<blocks, block_size, 0, stream>>>(
        graph, frontiers[i % 3], frontiers[(i + 1) % 3], frontiers[(i + 2) % 3], levels);
  cudaStreamEndCapture(stream, &recording);
  cudaGraphInstantiate(&replay, recording, 0);

  for (int size = 1; size > 0;) {
    cudaGraphLaunch(replay, nullptr);
    cudaMemcpy(&size, frontiers[0].size, sizeof(int), cudaMemcpyDeviceToHost);
  }

  cudaGraphExecDestroy(replay);
  cudaGraphDestroy(recording);
  cudaStreamDestroy(stream);
  for (const Frontier& frontier : frontiers) {
    cudaFree(frontier.vertices);
    cudaFree(frontier.size);
  }
}
