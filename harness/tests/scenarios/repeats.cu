// Launches that repeat. The simulator may skip one only where nobody could tell.
#include "scenario.cuh"

constexpr int repeats = 6;

/// Long enough to be worth skipping.
__global__ void add_up(const int* in, int* out) {
  int sum = 1;
  for (int i = 0; i < 1024; ++i) sum += in[i];
  out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

__global__ void step_on(int* values) {
  for (int i = 0; i < 1024; ++i) ++values[blockIdx.x * blockDim.x + threadIdx.x];
}

int last_of(const int* values) {
  int value = 0;
  cudaMemcpy(&value, values + 1023, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

// expect: clean
HOST_SCENARIO(inputs_that_change_between_launches) {
  for (int i = 0; i < 3 * repeats; ++i) {
    const int input = i / repeats;
    cudaMemcpy(zeros + 1000, &input, sizeof input, cudaMemcpyHostToDevice);
    add_up<<<4, 256>>>(zeros, unset);
    assert(last_of(unset) == 1 + input);
  }
}

// expect: clean
HOST_SCENARIO(outputs_that_are_cleared_between_launches) {
  for (int i = 0; i < repeats; ++i) {
    cudaMemset(unset, 0, cells * sizeof(int));
    add_up<<<4, 256>>>(zeros, unset);
    assert(last_of(unset) == 1);
  }
}

// expect: clean
HOST_SCENARIO(launch_that_reads_what_it_wrote) {
  for (int i = 0; i < repeats; ++i) step_on<<<4, 256>>>(zeros);
  assert(last_of(zeros) == repeats * 1024);
}

// expect: clean
HOST_SCENARIO(managed_memory_that_the_host_changes) {
  int* values = nullptr;
  cudaMallocManaged(&values, 2048 * sizeof(int));
  for (int i = 0; i < 1024; ++i) values[i] = 0;
  for (int i = 0; i < 3 * repeats; ++i) {
    values[7] = i / repeats;
    values[2047] = -1;
    add_up<<<4, 256>>>(values, values + 1024);
    cudaDeviceSynchronize();
    assert(values[2047] == 1 + i / repeats);
  }
}

// expect: race.streams
HOST_SCENARIO(repeat_in_another_stream) {
  cudaStream_t first = nullptr, second = nullptr;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  for (int i = 0; i < repeats; ++i) add_up<<<4, 256, 0, first>>>(zeros, unset);
  cudaStreamSynchronize(first);
  add_up<<<4, 256, 0, second>>>(zeros, unset);
  if (!faulty) cudaStreamSynchronize(second);
  cudaMemsetAsync(zeros, 0, sizeof(int), first);  // <- here
}

int main(int, char** argv) { return run_scenario(argv[1], argv[2]); }
