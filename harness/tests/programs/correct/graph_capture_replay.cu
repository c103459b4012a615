// expect: clean
// A captured graph of copies, a memset and two kernels is replayed three times on changing input.
#include <cstdio>

__global__ void accumulate(const int* in, int* state, int n, int weight) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) state[i] += weight * in[i];
}

__global__ void total(const int* state, int* sum, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(sum, state[i]);
}

int main() {
  const int n = 300;
  int *hostIn, *hostSum, *in, *state, *sum;
  cudaMallocHost(&hostIn, n * sizeof(int));
  cudaMallocHost(&hostSum, sizeof(int));
  cudaMalloc(&in, n * sizeof(int));
  cudaMalloc(&state, n * sizeof(int));
  cudaMalloc(&sum, sizeof(int));
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaMemsetAsync(state, 0, n * sizeof(int), stream);

  // Nothing runs during capture, and kernel arguments are frozen at their present values.
  int weight = 3;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMemcpyAsync(in, hostIn, n * sizeof(int), cudaMemcpyHostToDevice, stream);
  cudaMemsetAsync(sum, 0, sizeof(int), stream);
  accumulate<<<3, 128, 0, stream>>>(in, state, n, weight);
  total<<<3, 128, 0, stream>>>(state, sum, n);
  cudaMemcpyAsync(hostSum, sum, sizeof(int), cudaMemcpyDeviceToHost, stream);
  if (cudaStreamEndCapture(stream, &graph) != cudaSuccess ||
      cudaGraphInstantiate(&exec, graph, 0) != cudaSuccess) {
    printf("could not build the graph: %s\n", cudaGetErrorString(cudaGetLastError()));
    return 1;
  }
  cudaGraphDestroy(graph);  // the executable graph stands on its own

  int want = 0;
  for (int round = 0; round < 3; round++) {
    for (int i = 0; i < n; i++) {
      hostIn[i] = (i + 1) * (round + 1) % 31;
      want += weight * hostIn[i];
    }
    cudaGraphLaunch(exec, stream);
    cudaStreamSynchronize(stream);
    if (*hostSum != want) {
      printf("replay %d gave %d, expected %d\n", round, *hostSum, want);
      return 1;
    }
  }
  cudaGraphExecDestroy(exec);
  cudaStreamDestroy(stream);
  cudaFreeHost(hostIn);
  cudaFreeHost(hostSum);
  cudaFree(in);
  cudaFree(state);
  cudaFree(sum);
  printf("ok\n");
  return 0;
}
