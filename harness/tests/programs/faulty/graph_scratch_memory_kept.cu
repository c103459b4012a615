// expect: uninitialized
// A graph's memory keeps its address from launch to launch, but not its contents.
__global__ void count(int* scratch, int* launches) {
  if (*launches == 0) *scratch = 0;
  *launches = ++*scratch;  // <- here
}

int main() {
  int *scratch, *launches;
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaMalloc(&launches, sizeof(int));
  cudaMemset(launches, 0, sizeof(int));

  cudaGraph_t graph;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMallocAsync(&scratch, sizeof(int), stream);
  count<<<1, 1, 0, stream>>>(scratch, launches);
  cudaFreeAsync(scratch, stream);
  cudaStreamEndCapture(stream, &graph);

  cudaGraphExec_t executable;
  cudaGraphInstantiate(&executable, graph);
  cudaGraphLaunch(executable, stream);
  cudaGraphLaunch(executable, stream);
  cudaStreamSynchronize(stream);
}
