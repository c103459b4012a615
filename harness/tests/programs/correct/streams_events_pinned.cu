// expect: clean
// Two streams fill halves of one buffer from pinned memory and are joined by an event.
#include <cstdio>

__global__ void square(int* v, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) v[i] *= v[i];
}

__global__ void addHalves(const int* v, int* out, int half) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < half) out[i] = v[i] + v[i + half];
}

int main() {
  const int half = 500, blocks = (half + 127) / 128;
  const size_t bytes = half * sizeof(int);
  int *hostIn, *hostOut, *v, *out;
  cudaMallocHost(&hostIn, 2 * bytes);
  cudaHostAlloc(&hostOut, bytes, cudaHostAllocDefault);
  cudaMalloc(&v, 2 * bytes);
  cudaMalloc(&out, bytes);
  for (int i = 0; i < 2 * half; i++) hostIn[i] = i - 300;

  cudaStream_t stream[2];
  cudaEvent_t start, stop, ready;
  cudaStreamCreate(&stream[0]);
  cudaStreamCreateWithFlags(&stream[1], cudaStreamNonBlocking);
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventCreateWithFlags(&ready, cudaEventDisableTiming);

  cudaEventRecord(start, stream[0]);
  for (int s = 0; s < 2; s++) {
    cudaMemcpyAsync(v + s * half, hostIn + s * half, bytes, cudaMemcpyHostToDevice, stream[s]);
    square<<<blocks, 128, 0, stream[s]>>>(v + s * half, half);
  }
  cudaEventRecord(ready, stream[1]);
  cudaStreamWaitEvent(stream[0], ready, 0);
  addHalves<<<blocks, 128, 0, stream[0]>>>(v, out, half);
  cudaMemcpyAsync(hostOut, out, bytes, cudaMemcpyDeviceToHost, stream[0]);
  cudaEventRecord(stop, stream[0]);
  cudaEventSynchronize(stop);

  float ms = -1.0f;
  if (cudaEventElapsedTime(&ms, start, stop) != cudaSuccess || ms < 0.0f) {
    printf("no elapsed time between the events\n");
    return 1;
  }
  for (int i = 0; i < half; i++) {
    int want = hostIn[i] * hostIn[i] + hostIn[i + half] * hostIn[i + half];
    if (hostOut[i] != want) {
      printf("out[%d] is %d, expected %d\n", i, hostOut[i], want);
      return 1;
    }
  }
  for (cudaEvent_t e : {start, stop, ready}) cudaEventDestroy(e);
  for (cudaStream_t s : stream) cudaStreamDestroy(s);
  cudaFreeHost(hostIn);
  cudaFreeHost(hostOut);
  cudaFree(v);
  cudaFree(out);
  printf("ok\n");
  return 0;
}
