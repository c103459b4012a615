// What kernels share with the host and with other streams.
#include "scenario.cuh"

int* managed_ints(int count) {
  int* memory = nullptr;
  cudaMallocManaged(&memory, count * sizeof(int));
  return memory;
}

__global__ void double_evens(int* values) { values[2 * threadIdx.x] *= 2; }

// expect: race.host-writes-in-flight
HOST_SCENARIO(host_works_between_a_kernels_cells) {
  int* values = managed_ints(64);
  for (int i = 0; i < 64; ++i) values[i] = i;
  double_evens<<<1, 32>>>(values);
  for (int i = faulty ? 10 : 1; i < 64; i += 2) values[i] = -1;  // <- here
  cudaDeviceSynchronize();
  assert(values[8] == 16 && values[9] == (faulty ? 9 : -1));
}

__global__ void count_threads(int* total, bool system_wide) {
  system_wide ? atomicAdd_system(total, 1) : atomicAdd(total, 1);
}

// expect: race.host-writes-in-flight
HOST_SCENARIO(host_and_kernel_share_a_counter) {
  int* total = managed_ints(1);
  *total = 0;
  count_threads<<<1, 32>>>(total, !faulty);  // <- here
  __sync_fetch_and_add(total, 10);
  cudaDeviceSynchronize();
  assert(*total == 42);
}

// expect: uninitialized.memory
HOST_SCENARIO(managed_page_that_nothing_wrote) {
  constexpr int far = 1 << 20;
  int* totals = managed_ints(2 * far);  // <- here
  totals[0] = 0;
  count_threads<<<1, 32>>>(totals, false);
  cudaDeviceSynchronize();
  if (!faulty) totals[far] = 0;
  count_threads<<<1, 32>>>(totals + far, false);
}

// expect: hang.endless-loop
__global__ void wait_for(const volatile int* flag) {
  while (*flag == 0) continue;  // <- here
}
HOST_SCENARIO(flag_that_nothing_raises) {
  int* flag = managed_ints(1);
  *flag = !faulty;
  wait_for<<<1, 1>>>(flag);
  if (faulty) count_threads<<<1, 32>>>(unset, false);  // Never starts, so it has no finding.
}

// expect: unsupported.stall
HOST_SCENARIO(flag_that_the_host_raises_later) {
  int* flag = managed_ints(1);
  *flag = !faulty;
  wait_for<<<1, 1>>>(flag);
  *flag = 1;  // <- here
}

// expect: unsupported.stall
HOST_SCENARIO(flag_that_another_stream_raises_later) {
  cudaStream_t waiter, raiser;
  cudaStreamCreate(&waiter);
  cudaStreamCreate(&raiser);
  if (!faulty) count_threads<<<1, 1, 0, raiser>>>(zeros, false);
  wait_for<<<1, 1, 0, waiter>>>(zeros);
  if (faulty) count_threads<<<1, 1, 0, raiser>>>(zeros, false);  // <- here
}

__global__ void copy_cell(const int* from, int* to) { *to = *from; }

// expect: race.streams
HOST_SCENARIO(third_stream_that_reads) {
  cudaStream_t streams[3];
  for (int i = 0; i < 3; ++i) {
    cudaStreamCreate(&streams[i]);
    copy_cell<<<1, 1, 0, streams[i]>>>(zeros, unset + i);
  }
  cudaStreamSynchronize(streams[0]);
  if (!faulty) cudaStreamSynchronize(streams[1]);
  cudaMemsetAsync(zeros, 1, sizeof(int), streams[2]);  // <- here
}

int main(int, char** argv) { return run_scenario(argv[1], argv[2]); }
