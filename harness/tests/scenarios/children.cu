// Kernels that launch kernels.
#include "scenario.cuh"

__global__ void put(int* cells_to_set, int value) { cells_to_set[threadIdx.x] = value; }

__global__ void add(int* cells_to_raise, int amount) { cells_to_raise[threadIdx.x] += amount; }

__global__ void expect(const int* values, int value) { assert(values[threadIdx.x] == value); }

// expect: race.before-child
SCENARIO(child_reads_what_the_block_wrote, 4, 64) {
  int* own = zeros + 64 * blockIdx.x;
  own[t] = 5;  // <- here
  if (!faulty) __syncthreads();
  if (t == 0) expect<<<1, 64>>>(own, 5);
}

// expect: race.before-child
SCENARIO(child_reads_what_the_warp_wrote, 1, 64) {
  zeros[t] = 5;  // <- here
  __syncwarp();
  if (t == 33) expect<<<1, 32>>>(zeros + (faulty ? 31 : 32), 5);
}

// expect: race.before-child
SCENARIO(child_reads_what_the_grid_wrote, 4, 32) {
  zeros[32 * blockIdx.x + t] = 5;  // <- here
  __syncthreads();
  if (t == 0 && blockIdx.x == 0)
    expect<<<1, 128, 0, faulty ? cudaStreamFireAndForget : cudaStreamTailLaunch>>>(zeros, 5);
}

// expect: race.before-child
SCENARIO(last_block_launches, 8, 1) {
  zeros[blockIdx.x] = 5;  // <- here
  if (!faulty) __threadfence();
  if (atomicAdd(zeros + 100, 1) == 7) expect<<<1, 8>>>(zeros, 5);
}

// expect: race.after-child
SCENARIO(parent_reads_what_its_child_writes, 1, 1) {
  put<<<1, 1>>>(zeros, 7);
  if (faulty)
    unset[0] = zeros[0];  // <- here
  else
    expect<<<1, 1, 0, cudaStreamTailLaunch>>>(zeros, 7);
}

// expect: race.after-child
SCENARIO(parent_reuses_its_childs_input, 1, 32) {
  zeros[t] = 1;
  add<<<1, 1>>>(zeros + t, 1);
  zeros[faulty ? t : 32 + t] = 2;  // <- here
}

__global__ void pass_on(int* values, int value) { expect<<<1, 2>>>(values, value); }

// expect: race.before-child
SCENARIO(grandchild_reads_what_the_block_wrote, 1, 64) {
  if (t % 32 == 0) zeros[t / 32] = 3;  // <- here
  if (!faulty) __syncthreads();
  if (t == 0) pass_on<<<1, 1>>>(zeros, 3);
}

// expect: race.children
SCENARIO(default_stream_is_the_blocks_own, 2, 1) {
  int* own = zeros + (faulty ? 0 : 8 * blockIdx.x);
  add<<<1, 8>>>(own, 1);  // <- here
  add<<<1, 8>>>(own, 1);
  if (!faulty) expect<<<1, 8>>>(own, 2);
}

__global__ void put_later(int* values, int value) {
  put<<<1, 8, 0, cudaStreamFireAndForget>>>(values, value);
}

// expect: race.children
SCENARIO(event_orders_two_streams, 1, 1) {
  cudaStream_t first = nullptr, second = nullptr;
  cudaEvent_t done = nullptr;
  cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  cudaEventCreateWithFlags(&done, cudaEventDisableTiming);
  put_later<<<1, 1, 0, first>>>(zeros, 4);
  cudaEventRecord(done, first);
  if (!faulty) cudaStreamWaitEvent(second, done, 0);
  expect<<<1, 8, 0, second>>>(zeros, 4);  // <- here
  cudaEventDestroy(done);
  cudaStreamDestroy(first);
  cudaStreamDestroy(second);
}

// expect: race.children
SCENARIO(fill_and_copy_from_a_kernel, 1, 1) {
  cudaMemsetAsync(unset, 1, 32, faulty ? cudaStreamFireAndForget : nullptr);  // <- here
  cudaMemcpyAsync(zeros, unset, 32, cudaMemcpyDeviceToDevice);
  expect<<<1, 8>>>(zeros, 0x01010101);
}

__global__ void count_down(int* total, int left) {
  ++*total;
  if (left > 1) count_down<<<1, 1, 0, cudaStreamTailLaunch>>>(total, left - 1);
}

// expect: race.streams
HOST_SCENARIO(host_stream_waits_for_every_descendant) {
  cudaStream_t other = nullptr;
  cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  count_down<<<1, 1>>>(zeros, 300);
  put_later<<<1, 1>>>(zeros + 8, 300);
  expect<<<1, 1>>>(zeros, 300);
  expect<<<1, 8, 0, faulty ? other : nullptr>>>(zeros + 8, 300);  // <- here
}

// expect: invalid-launch.block-size
SCENARIO(bad_launch_is_the_threads_last_error, 1, 2) {
  if (t == 0) put<<<1, faulty ? 2048 : 1024>>>(zeros, 1);  // <- here
  const cudaError_t error = cudaGetLastError();
  assert((error != cudaSuccess) == (faulty && t == 0));
  assert(cudaPeekAtLastError() == cudaSuccess && cudaGetErrorName(error)[0] == 'c');
}

// expect: api-misuse.foreign-handle
SCENARIO(stream_is_used_after_it_is_destroyed, 1, 1) {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  if (faulty) cudaStreamDestroy(stream);
  put<<<1, 1, 0, stream>>>(zeros, 1);  // <- here
}

__global__ void release(int* block) { cudaFree(block); }

// expect: clean
SCENARIO(child_uses_the_parents_allocation, 1, 1) {
  int* block = nullptr;
  cudaMalloc(&block, 8 * sizeof(int));
  put<<<1, 8>>>(block, 1);
  expect<<<1, 8>>>(block, 1);
  release<<<1, 1, 0, cudaStreamTailLaunch>>>(block);
}

struct Mixed {
  char letter;
  double number;
};

template <int Scale>
__global__ void check_arguments(char first, Mixed mixed, short last) {
  extern __shared__ int staged[];
  staged[63] = Scale;
  assert(first == 'a' && mixed.letter == 'b' && mixed.number == 2.5 && last == -Scale);
  assert(gridDim.z == 3 && blockDim.y == 1);
}

// expect: clean
SCENARIO(arguments_and_queries, 1, 1) {
  check_arguments<2><<<dim3(1, 2, 3), 1, 256>>>('a', {'b', 2.5}, -2);
  int device = -1, lanes = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&lanes, cudaDevAttrWarpSize, device);
  cudaFuncAttributes attributes{};
  cudaFuncGetAttributes(&attributes, put);
  assert(device == 0 && lanes == 32 && attributes.maxThreadsPerBlock == 1024);
}

int main(int, char** argv) { return run_scenario(argv[1], argv[2]); }
