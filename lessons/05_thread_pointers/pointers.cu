// Predict what this prints, then run it:
//   kata run lessons/05_thread_pointers/pointers.cu
//   kata run lessons/05_thread_pointers/pointers.cu -- shared
#include <cstdio>
#include <cstring>

__device__ void show(const int* pointer, const int* start) {
  printf("thread %u points at element %d, which holds %d\n", threadIdx.x, int(pointer - start),
         *pointer);
}

__global__ void advance_argument(const int* data) {
  const int* const start = data;
  data += threadIdx.x;
  __syncthreads();  // Every thread has moved its pointer before any looks.
  show(data, start);
}

__global__ void advance_shared(const int* data) {
  __shared__ const int* cursor;
  if (threadIdx.x == 0) cursor = data;
  __syncthreads();  // The cursor is set before anyone moves it.
  cursor += threadIdx.x;
  __syncthreads();  // Every thread has moved the cursor before any looks.
  show(cursor, data);
}

int main(int argc, char** argv) {
  const int values[] = {10, 11, 12, 13, 14, 15, 16, 17};
  int* data = nullptr;
  cudaMalloc(&data, sizeof values);
  cudaMemcpy(data, values, sizeof values, cudaMemcpyHostToDevice);

  const int* const before = data;
  if (argc > 1 && std::strcmp(argv[1], "shared") == 0)
    advance_shared<<<1, 4>>>(data);
  else
    advance_argument<<<1, 4>>>(data);
  const cudaError_t status = cudaDeviceSynchronize();
  std::printf("the host's pointer moved by %d\n", int(data - before));

  cudaFree(data);
  return status == cudaSuccess ? 0 : 1;
}
