// A captured graph allocates its own scratch memory, and one kernel's argument is changed later.
#include <cstdio>

constexpr int n = 32;

__global__ void fill(int* scratch, int value) { scratch[threadIdx.x] = value; }
__global__ void add(const int* scratch, int* sums) { sums[threadIdx.x] += scratch[threadIdx.x]; }

int main() {
  int *scratch, *sums;
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaMalloc(&sums, n * sizeof(int));
  cudaMemset(sums, 0, n * sizeof(int));

  cudaGraph_t graph;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMallocAsync(&scratch, n * sizeof(int), stream);
  fill<<<1, n, 0, stream>>>(scratch, 1);
  add<<<1, n, 0, stream>>>(scratch, sums);
  cudaFreeAsync(scratch, stream);
  cudaStreamEndCapture(stream, &graph);

  cudaGraphExec_t executable;
  cudaGraphInstantiate(&executable, graph);
  for (int launch = 0; launch < 3; ++launch) cudaGraphLaunch(executable, stream);

  cudaGraphNode_t nodes[4];
  size_t count = 4;
  cudaKernelNodeParams filling;
  cudaGraphGetNodes(graph, nodes, &count);
  cudaGraphKernelNodeGetParams(nodes[1], &filling);
  int larger = 10 * *static_cast<int*>(filling.kernelParams[1]);
  void* arguments[] = {filling.kernelParams[0], &larger};
  filling.kernelParams = arguments;
  cudaGraphExecKernelNodeSetParams(executable, nodes[1], &filling);
  cudaGraphLaunch(executable, stream);

  int last = 0;
  cudaMemcpy(&last, sums + n - 1, sizeof last, cudaMemcpyDeviceToHost);
  puts(last == 13 ? "ok" : "wrong");
}
