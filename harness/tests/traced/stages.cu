// test_trace.py works out by hand what these kernels do. It finds their lines by their text.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>

#include <cstdlib>
#include <vector>

__device__ float square(float v) {
  const float squared = v * v;
  return squared;
}

__device__ __forceinline__ int twice(int v) { return v + v; }

__global__ void row_sums(const float* in, float* sums, int cols) {
  const int row = threadIdx.x;
  float sum = 0;
  for (int j = 0; j < cols; ++j) {
    sum += in[row * cols + j];
  }
  if (row % 2 == 0) {
    sum = square(sum);
  } else {
    sum = -sum;
  }
  sums[row] = sum;
}

__global__ void mix(const float* sums, float* mixed) {
  __shared__ float tile[2][2];
  const int t = threadIdx.x;
  tile[t / 2][t % 2] = sums[t];
  __syncthreads();  // Each thread reads another's cell.
  float mine = tile[t % 2][t / 2];
  mine += __shfl_xor_sync(0xf, mine, 1);
  if (t < 3) mixed[t] = mine;
}

struct Pair {
  float weight;
  int count;
};

__device__ Pair heavier(Pair pair, float by) { return {pair.weight + by, twice(pair.count)}; }

__device__ Pair pairs[2];

__global__ void kinds(const float4* quads, const int* order, float* total, Pair start) {
  __shared__ float4 staged[2];
  __pipeline_memcpy_async(&staged[threadIdx.x], &quads[threadIdx.x], sizeof(float4));
  __pipeline_commit();
  __pipeline_wait_prior(0);
  const float4 quad = staged[threadIdx.x];
  const float parts[] = {quad.x, quad.y, quad.z, quad.w};
  const __half part = __float2half(parts[order[threadIdx.x]]);
  const Pair pair = heavier(start, __half2float(part));
  pairs[threadIdx.x] = pair;
  atomicAdd(total, pair.weight);
}

__global__ void count_up(unsigned* counted, unsigned n) {
  unsigned count = 0;
  for (unsigned i = 0; i < n; ++i) count += 2;
  counted[threadIdx.x] = count;
}

__global__ void normalise(const float* in, float* shares, float scale) {
  const float grown = in[threadIdx.x] * scale;
  const float share = grown / grown;
  shares[threadIdx.x] = share;
}

template <class T>
T* upload(const std::vector<T>& values) {
  T* memory = nullptr;
  cudaMalloc(&memory, values.size() * sizeof(T));
  cudaMemcpy(memory, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return memory;
}

int main(int argc, char** argv) {
  float* in = upload<float>({1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12});
  float *sums = upload<float>({0, 0, 0, 0}), *copy = upload<float>({0, 0, 0, 0});
  row_sums<<<1, 4>>>(in, sums, 3);
  cudaMemcpy(copy, sums, 4 * sizeof(float), cudaMemcpyDeviceToDevice);
  mix<<<1, 4>>>(copy, upload<float>({0, 0, 0, 0}));

  float* total = upload<float>({1});
  cudaMemset(total, 0, sizeof(float));
  kinds<<<1, 2>>>(reinterpret_cast<float4*>(in), upload<int>({2, 1}), total, {0.5f, 4});

  count_up<<<1, 1>>>(upload<unsigned>({0}), argc > 1 ? std::atoi(argv[1]) : 100);
  normalise<<<1, 4>>>(in, upload<float>({0, 0, 0, 0}), 1e38f);
  cudaDeviceSynchronize();
}
