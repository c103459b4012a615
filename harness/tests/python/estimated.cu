// Small kernels that each suffer from one thing, most with a twin that does not.
#include <mma.h>

#include <cstdio>

constexpr int threads = 256, blocks = 132, n = threads * blocks;

__device__ int own() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ unsigned drawn(unsigned i) { return (i * 2654435761u ^ i >> 3) * 2246822519u >> 7; }

__global__ void few_bins(int* bins) { atomicAdd(&bins[drawn(own()) % 8], 1); }  // <- few_bins
__global__ void many_bins(int* bins) { atomicAdd(&bins[own()], 1); }
__global__ void one_total(int* total) { atomicAdd(total, 1); }
__global__ void one_bin(int* bins, int count) { atomicAdd(&bins[own() % count], 1); }

__global__ void add_by_swaps(int* total) {
  for (int seen = *total, expected = ~seen; seen != expected;)
    expected = seen, seen = atomicCAS(total, expected, expected + 1);  // <- add_by_swaps
}
__global__ void claim_slots(int* slots) { atomicCAS(&slots[own()], 0, 1); }
__global__ void look_first(int* bins, int count) {
  int* const bin = &bins[own() % count];
  if (const int value = drawn(own()); *static_cast<volatile int*>(bin) < value)
    atomicMax(bin, value);
}

__global__ void local_array(int* out, int trips) {
  int counts[16] = {};
  for (int i = 0; i < trips; ++i) ++counts[drawn(own() * trips + i) % 16];  // <- local_array
  out[own()] = counts[trips % 16];
}

template <unsigned Words>
__global__ void gather(const int* table, int* out) {
  int sum = 0;
  for (int i = 0; i < 16; ++i) sum += table[drawn(own() * 16 + i) % Words];  // <- gather
  out[own()] = sum;
}

__global__ void chase(const int* next, int* out, int steps) {
  int at = 0;
  for (int i = 0; i < steps; ++i) at = next[at + 64 * i];  // <- chase
  *out = at;
}

__device__ float iterate(int steps) {
  float x = 0.001f * threadIdx.x;
#pragma unroll 4
  for (int i = 0; i < steps; ++i) x = __sinf(x);  // <- iterate
  return x;
}

__global__ void even(float* out, int steps) { out[own()] = iterate(steps); }
__global__ void one_more_block(float* out, int steps) { out[own()] = iterate(steps); }
__global__ void one_lane(float* out, int steps) { out[own()] = iterate(own() % 32 ? 0 : steps); }
__global__ void one_block(float* out, int steps) { out[own()] = iterate(blockIdx.x ? 0 : steps); }

__global__ void products(float* out, int trips) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, col_major> b;
  fragment<accumulator, 16, 16, 16, float> sums;
  fill_fragment(a, 1);
  fill_fragment(b, 1);
  fill_fragment(sums, 0);
  for (int i = 0; i < trips; ++i) mma_sync(sums, a, b, sums);
  out[own()] = sums.x[0];
}

template <class Work>
void print_time(const char* name, Work work) {
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start);
  work();
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);
  float ms = 0;
  cudaEventElapsedTime(&ms, start, stop);
  std::printf("%s %g\n", name, ms);
}

int main(int argc, char**) {
  constexpr int large = 1 << 25;
  int *table = nullptr, *out = nullptr;
  cudaMalloc(&table, large * sizeof(int));
  cudaMalloc(&out, 2 * n * sizeof(int));
  float* const sums = reinterpret_cast<float*>(out);
  if (argc > 1) {
    even<<<blocks * 960, threads>>>(reinterpret_cast<float*>(table), 2000);
    return 0;
  }
  cudaMemset(out, 0, 2 * n * sizeof(int));
  cudaMemset(table, 0, large * sizeof(int));

  print_time("cold", [&] { chase<<<1, 1>>>(table, out, 100); });
  gather<large><<<blocks, threads>>>(table, out);
  gather<1 << 17><<<blocks, threads>>>(table, out);
  gather<1 << 8><<<blocks, threads>>>(table, out);
  print_time("few_bins", [&] { few_bins<<<blocks, threads>>>(out); });
  many_bins<<<blocks, threads>>>(out);
  one_total<<<blocks, threads>>>(out);
  one_bin<<<blocks, threads>>>(out, 1);
  add_by_swaps<<<16, threads>>>(out);
  claim_slots<<<16, threads>>>(table + n);
  look_first<<<256, threads>>>(table, 1);
  local_array<<<blocks, threads>>>(out, 32);
  even<<<blocks, threads>>>(sums, 400);
  one_more_block<<<blocks + 1, threads>>>(sums, 400);
  one_lane<<<blocks, threads>>>(sums, 400);
  one_block<<<blocks, threads>>>(sums, 400);
  products<<<8, threads>>>(sums, 400);

  int* lone = nullptr;
  cudaMalloc(&lone, 1 << 20);
  cudaMemset(lone, 0, 1 << 20);
  print_time("warm", [&] { chase<<<1, 1>>>(lone, out, 100); });
  cudaStream_t streams[2];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  for (const int count : {1, 2})
    print_time(count == 1 ? "one_stream" : "two_streams", [&] {
      for (int i = 0; i < 2; ++i) chase<<<1, 1, 0, streams[i % count]>>>(lone, out + i, 100);
    });
}
