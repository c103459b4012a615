// What kernels share with the host and with other streams.
#include <algorithm>
#include <array>
#include <atomic>
#include <thread>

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

cudaStream_t side_stream() {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}

// expect: race.host-reads-in-flight
__global__ void publish(int* data, int* flag) {
  *data = 42;
  __threadfence_system();
  *flag = 1;
}
HOST_SCENARIO(flag_that_the_host_does_not_poll) {
  int* cells = managed_ints(2);
  cells[1] = 0;
  publish<<<1, 1>>>(cells, cells + 1);
  const volatile int* seen = cells;
  while (!faulty && seen[1] == 0) continue;
  assert(seen[0] == 42);  // <- here
}

// expect: race.host-reads-in-flight
HOST_SCENARIO(host_function_raises_a_flag) {
  static std::atomic<bool> done;
  int* total = managed_ints(1);
  *total = 0;
  count_threads<<<1, 32>>>(total, false);
  cudaLaunchHostFunc(
      nullptr, [](void*) { done = true; }, nullptr);
  while (!faulty && !done) std::this_thread::yield();
  assert(*total == 32);  // <- here
}

// expect: race.host-reads-in-flight
HOST_SCENARIO(host_function_in_another_stream) {
  cudaStream_t own = side_stream(), other = side_stream();
  int* total = managed_ints(1);
  *total = 0;
  count_threads<<<1, 32, 0, own>>>(total, false);
  const auto look = [](void* cell) { assert(*static_cast<int*>(cell) == 32); };  // <- here
  cudaLaunchHostFunc(faulty ? other : own, look, total);
  cudaStreamSynchronize(own);
  cudaStreamSynchronize(other);
}

void launch_once(cudaGraph_t graph) {
  cudaGraphExec_t ready = nullptr;
  cudaGraphInstantiate(&ready, graph, 0);
  cudaGraphLaunch(ready, nullptr);
  cudaDeviceSynchronize();
}

// expect: race.graph-edge
HOST_SCENARIO(graph_without_an_edge) {
  cudaGraph_t graph = nullptr;
  cudaGraphCreate(&graph, 0);
  cudaGraphNode_t first = nullptr, second = nullptr;
  const cudaMemcpyKind kind = cudaMemcpyDeviceToDevice;
  cudaGraphAddMemcpyNode1D(&first, graph, nullptr, 0, unset, zeros, 4, kind);  // <- here
  cudaGraphAddMemcpyNode1D(&second, graph, &first, faulty ? 0 : 1, unset + 1, unset, 4, kind);
  launch_once(graph);
}

// expect: use-after-free.graph-local
[[gnu::noinline]] void add_upload(cudaGraph_t graph, int* to, const int* from) {
  const std::array<int, 128> own{};
  cudaGraphNode_t node = nullptr;
  const int* source = from != nullptr ? from : own.data();
  cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, to, source, 4, cudaMemcpyDefault);  // <- here
}

HOST_SCENARIO(graph_outlives_its_source) {
  cudaGraph_t graph = nullptr;
  cudaGraphCreate(&graph, 0);
  const int value = 1;
  add_upload(graph, unset, faulty ? nullptr : &value);
  launch_once(graph);
}

// expect: api-misuse.fill-nothing
HOST_SCENARIO(fill_with_swapped_arguments) {
  cudaMemset(unset, faulty ? 1024 : 0, faulty ? 0 : 1024);  // <- here
}

template <class T>
__global__ void reverse(const T* in, T* out) {
  out[threadIdx.x] = in[blockDim.x - 1 - threadIdx.x];
}

// expect: uninitialized.download
HOST_SCENARIO(reversal_of_a_short_upload) {
  int values[64] = {};
  cudaMemcpy(unset, values, faulty ? 64 : sizeof values, cudaMemcpyHostToDevice);
  reverse<<<1, 64>>>(unset, zeros);
  cudaMemcpy(values, zeros, sizeof values, cudaMemcpyDeviceToHost);  // <- here
}

struct Record {
  char tag;
  double value;
};

// expect: clean
HOST_SCENARIO(reversal_of_padded_records) {
  Record records[64];
  auto* in = reinterpret_cast<Record*>(unset);
  cudaMemset2D(&in->tag, sizeof(Record), 0, sizeof(char), 64);
  cudaMemset2D(&in->value, sizeof(Record), 0, sizeof(double), 64);
  reverse<<<1, 64>>>(in, reinterpret_cast<Record*>(zeros));
  cudaMemcpy(records, zeros, sizeof records, cudaMemcpyDeviceToHost);
}

// expect: race.before-allocation
HOST_SCENARIO(pool_memory_in_another_stream) {
  cudaStream_t own = side_stream();
  int* cell = nullptr;
  cudaMallocAsync(&cell, sizeof(int), own);  // <- here
  copy_cell<<<1, 1, 0, faulty ? side_stream() : own>>>(zeros, cell);
  cudaDeviceSynchronize();
  cudaFree(cell);
}

// expect: race.staged-upload
HOST_SCENARIO(upload_and_a_stream_that_does_not_block) {
  cudaStream_t blocking = nullptr;
  cudaStreamCreate(&blocking);
  const int value = 1;
  cudaMemcpy(zeros, &value, sizeof value, cudaMemcpyHostToDevice);  // <- here
  copy_cell<<<1, 1, 0, faulty ? side_stream() : blocking>>>(zeros, unset);
}

// expect: api-misuse.fill-read-as-words
__global__ void copy_byte(const char* from, int* to) { *to = *from == 1; }
HOST_SCENARIO(ints_filled_with_one) {
  for (const int pattern : {-1, 0xff, 0x7f7f7f7f, 0x3f}) {
    cudaMemset(zeros, pattern, cells * sizeof(int));
    copy_cell<<<1, 1>>>(zeros, unset);
  }
  cudaMemset(zeros, 1, cells * sizeof(int));  // <- here
  copy_byte<<<1, 1>>>(reinterpret_cast<char*>(zeros), unset);
  if (faulty) copy_cell<<<1, 1>>>(zeros, unset);
}

// expect: api-misuse.copy-without-device
HOST_SCENARIO(allocation_without_an_ampersand) {
  int *elsewhere[2] = {}, *cell = reinterpret_cast<int*>(elsewhere), value = 1;
  cudaMalloc(faulty ? reinterpret_cast<int**>(cell) : &cell, sizeof value);
  cudaMemcpy(cell, &value, sizeof value, cudaMemcpyHostToDevice);  // <- here
}

// expect: out-of-bounds.stack-variable
void download(int* to, const int* from, int count) {
  cudaMemcpy(to, from, count * sizeof(int), cudaMemcpyDeviceToHost);  // <- here
}
HOST_SCENARIO(download_through_a_helper) {
  struct {
    int head[2], tail[6];
  } whole;
  std::array<int, 64> spare{};
  download(whole.head, zeros, 8);  // A struct is one variable.
  download(&whole.tail[2], zeros, faulty ? 5 : 4);
  download(spare.data(), zeros, 64);
}

// expect: device-pointer.shadow-filled
__constant__ int filter[3];
__global__ void apply_filter(int* out) { *out = filter[1]; }
HOST_SCENARIO(constants_set_by_memcpy) {
  const int taps[] = {1, 2, 1};
  std::copy_n(taps, 3, filter);
  if (!faulty) cudaMemcpyToSymbol(filter, taps, sizeof taps);
  apply_filter<<<1, 1>>>(unset);  // <- here
}

int main(int, char** argv) { return run_scenario(argv[1], argv[2]); }
