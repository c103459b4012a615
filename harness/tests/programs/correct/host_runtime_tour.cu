// expect: clean
// Symbols, mapped and managed memory, stream-ordered allocation, a forked capture that is updated,
// and errors that are provoked and handled.
#include <cassert>
#include <cstdio>

__constant__ int factors[2];
__device__ int launches = 10;
__managed__ int total = 100;

__global__ void scale(const int* in, int* out, int which) {
  out[threadIdx.x] = factors[which] * in[threadIdx.x];
  if (threadIdx.x == 0) atomicAdd(&launches, 1);
}

__global__ void add_up(const int* values) { atomicAdd(&total, values[threadIdx.x]); }

cudaGraph_t capture(cudaStream_t main, const int* in, int* out, int which) {
  cudaStream_t side;
  cudaEvent_t fork, joined;
  cudaGraph_t graph;
  cudaStreamCreate(&side);
  cudaEventCreate(&fork);
  cudaEventCreate(&joined);
  cudaStreamBeginCapture(main, cudaStreamCaptureModeGlobal);
  cudaEventRecord(fork, main);
  cudaStreamWaitEvent(side, fork);
  scale<<<1, 4, 0, main>>>(in, out, which);
  scale<<<1, 4, 0, side>>>(in + 4, out + 4, which);
  cudaEventRecord(joined, side);
  cudaStreamWaitEvent(main, joined);
  add_up<<<1, 8, 0, main>>>(out);
  cudaStreamEndCapture(main, &graph);
  return graph;
}

int main() {
  int *in, *mapped, *out;
  assert(cudaMalloc(&out, size_t{1} << 50) == cudaErrorMemoryAllocation);
  assert(cudaGetLastError() == cudaErrorMemoryAllocation);

  const int two = 2, three = 3;
  cudaMemcpyToSymbol(factors, &two, sizeof two);
  cudaMemcpyToSymbol(factors, &three, sizeof three, sizeof two);
  cudaDeviceSynchronize();  // The stream below does not wait for these.
  cudaHostAlloc(&in, 9 * sizeof(int), cudaHostAllocMapped);
  cudaHostGetDevicePointer(&mapped, in, 0);
  for (int i = 0; i < 8; ++i) in[i] = i;

  cudaStream_t stream;
  cudaGraphExec_t graph;
  cudaGraphExecUpdateResultInfo update;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaMallocAsync(&out, 8 * sizeof(int), stream);
  cudaGraphInstantiate(&graph, capture(stream, mapped, out, 0));
  cudaGraphLaunch(graph, stream);
  in[8] = in[7];  // The kernels only read in[7], and never touch in[8].
  cudaGraphExecUpdate(graph, capture(stream, mapped, out, 1), &update);
  cudaGraphLaunch(graph, stream);

  const cudaLaunchConfig_t config{1, 2, 0, stream};
  cudaLaunchKernelEx(&config, add_up, out);
  void* arguments[] = {&out};
  cudaLaunchCooperativeKernel(add_up, 1, 2, arguments, 0, stream);
  cudaFreeAsync(out, stream);
  while (cudaStreamQuery(stream) == cudaErrorNotReady) continue;
  assert(total == 100 + 2 * 28 + 3 * 28 + 3 + 3);

  int count = 0;
  cudaMemcpyFromSymbol(&count, launches, sizeof count);
  assert(count == 14 && cudaGetLastError() == cudaSuccess);
  cudaDeviceReset();
  cudaMemcpyFromSymbol(&count, launches, sizeof count);
  assert(count == 10);
  std::puts("ok");
}
