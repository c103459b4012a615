// expect: clean
// Neighbouring shared accesses, which ptxas merges into wider ones where it can prove alignment.
//
// Every kernel runs once, as one block of 8 warps. `one` is 1, which the compiler cannot tell.
#include <cstdio>
#include <initializer_list>

constexpr int threads = 256;

template <int words>
__device__ __forceinline__ void fill(float* cells) {
#pragma unroll 1
  for (int i = threadIdx.x; i < words; i += threads) cells[i] = i;
  __syncthreads();
}

// Each thread sums `count` words of its own row, from word `first` on.
#define ROW_SUM(name, pitch, first, count)                                               \
  extern "C" __global__ void name(float* out, int one) {                                 \
    __shared__ float cells[threads * 40];                                                \
    fill<threads * 40>(cells);                                                           \
    float sum = 0;                                                                       \
    for (int i = 0; i < (count); ++i) sum += cells[threadIdx.x * (pitch) + (first) + i]; \
    out[threadIdx.x] = sum;                                                              \
  }

ROW_SUM(two_of_pitch_2, 2, 0, 2)
ROW_SUM(three_of_pitch_3, 3, 0, 3)
ROW_SUM(three_of_pitch_4, 4, 0, 3)
ROW_SUM(last_three_of_pitch_4, 4, 1, 3)
ROW_SUM(middle_two_of_pitch_4, 4, 1, 2)
ROW_SUM(four_of_pitch_4, 4, 0, 4)
ROW_SUM(six_of_pitch_6, 6, 0, 6)
ROW_SUM(eight_of_pitch_32, 32, 0, 8)
ROW_SUM(eight_of_pitch_32_from_1, 32, 1, 8)
ROW_SUM(eight_of_pitch_33, 33, 0, 8)
ROW_SUM(eight_of_pitch_34, 34, 0, 8)
ROW_SUM(eight_of_pitch_36, 36, 0, 8)
ROW_SUM(eight_of_unknown_pitch, 32 * one - one + 1, 0, 8)
ROW_SUM(eight_of_unknown_multiple_of_4, 4 * one, 0, 8)
ROW_SUM(eight_broadcast, 0, 0, 8)

#define KERNEL(name) extern "C" __global__ void name(float* out, int one)

KERNEL(words_0_and_2) {
  __shared__ float cells[threads * 4];
  fill<threads * 4>(cells);
  out[threadIdx.x] = cells[threadIdx.x * 4] + cells[threadIdx.x * 4 + 2];
}

KERNEL(words_0_and_3) {
  __shared__ float cells[threads * 4];
  fill<threads * 4>(cells);
  out[threadIdx.x] = cells[threadIdx.x * 4] + cells[threadIdx.x * 4 + 3];
}

KERNEL(words_0_1_and_3) {
  __shared__ float cells[threads * 4];
  fill<threads * 4>(cells);
  const float* row = cells + threadIdx.x * 4;
  out[threadIdx.x] = row[0] + row[1] + row[3];
}

KERNEL(volatile_words) {
  __shared__ float cells[threads * 4];
  fill<threads * 4>(cells);
  const volatile float* row = cells + threadIdx.x * 4;
  out[threadIdx.x] = row[0] + row[1] + row[2] + row[3];
}

KERNEL(after_an_odd_array) {
  __shared__ float first[3];
  __shared__ float cells[threads * 4];
  fill<3>(first);
  fill<threads * 4>(cells);
  const float* row = cells + threadIdx.x * 4;
  out[threadIdx.x] = first[one] + row[0] + row[1] + row[2] + row[3];
}

KERNEL(dynamic_array) {
  extern __shared__ float dynamic[];
  fill<threads * 4>(dynamic);
  const float* row = dynamic + threadIdx.x * 4;
  out[threadIdx.x] = row[0] + row[1] + row[2] + row[3];
}

KERNEL(loop_of_unknown_length) {
  __shared__ float cells[threads * 32];
  fill<threads * 32>(cells);
  float sum = 0;
  for (int i = 0; i < 30 * one; ++i) sum += cells[threadIdx.x * 32 + i];
  out[threadIdx.x] = sum;
}

KERNEL(store_between_loads) {
  __shared__ float cells[threads * 8];
  fill<threads * 8>(cells);
  float* row = cells + threadIdx.x * 8;
  const float before = row[0] + row[1];
  row[4 + one] = before;
  out[threadIdx.x] = before + row[2] + row[3];
}

KERNEL(global_store_between_loads) {
  __shared__ float cells[threads * 4];
  fill<threads * 4>(cells);
  for (int i = 0; i < 4; ++i) out[i * threads + threadIdx.x] = cells[threadIdx.x * 4 + i];
}

KERNEL(update_in_place) {
  __shared__ float cells[threads * 4];
  fill<threads * 4>(cells);
  for (int i = 0; i < 4; ++i) cells[threadIdx.x * 4 + i] += one;
  __syncthreads();
  out[threadIdx.x] = cells[threadIdx.x];
}

#define ROW_STORE(name, T, pitch, count)                                          \
  KERNEL(name) {                                                                  \
    __shared__ T cells[threads * (pitch)];                                        \
    for (int i = 0; i < (count); ++i) cells[threadIdx.x * (pitch) + i] = one + i; \
    __syncthreads();                                                              \
    out[threadIdx.x] = cells[(threadIdx.x ^ one) * (pitch)];                      \
  }

ROW_STORE(store_two_of_pitch_2, float, 2, 2)
ROW_STORE(store_three_of_pitch_4, float, 4, 3)
ROW_STORE(store_four_of_pitch_4, float, 4, 4)
ROW_STORE(store_eight_of_pitch_32, float, 32, 8)
ROW_STORE(store_two_doubles, double, 2, 2)
ROW_STORE(store_four_shorts, short, 4, 4)
ROW_STORE(store_four_bytes, char, 4, 4)

#define TYPED_SUM(name, T, count)                                              \
  KERNEL(name) {                                                               \
    __shared__ T cells[threads * (count)];                                     \
    for (int i = 0; i < (count); ++i) cells[i * threads + threadIdx.x] = one;  \
    __syncthreads();                                                           \
    float sum = 0;                                                             \
    for (int i = 0; i < (count); ++i) sum += cells[threadIdx.x * (count) + i]; \
    out[threadIdx.x] = sum;                                                    \
  }

TYPED_SUM(four_doubles, double, 4)
TYPED_SUM(two_shorts, short, 2)
TYPED_SUM(eight_shorts, short, 8)
TYPED_SUM(four_bytes, unsigned char, 4)
TYPED_SUM(sixteen_bytes, unsigned char, 16)

KERNEL(part_of_a_float4) {
  __shared__ float4 cells[threads];
  cells[threadIdx.x] = make_float4(one, 2, 3, 4);
  __syncthreads();
  const float4 cell = cells[threadIdx.x ^ one];
  out[threadIdx.x] = cell.x + cell.y + cell.z;
}

KERNEL(half_of_a_float4) {
  __shared__ float4 cells[threads];
  cells[threadIdx.x] = make_float4(one, 2, 3, 4);
  __syncthreads();
  const float4 cell = cells[threadIdx.x ^ one];
  out[threadIdx.x] = cell.x + cell.y;
}

KERNEL(tile_product) {
  __shared__ float a[16][16], b[16][16];
  const int x = threadIdx.x % 16, y = threadIdx.x / 16;
  a[y][x] = b[y][x] = one;
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < 16; ++i) sum += a[y][i] * b[i][x];
  out[threadIdx.x] = sum;
}

KERNEL(tree_reduction) {
  __shared__ float cells[threads];
  fill<threads>(cells);
  for (int half = threads / 2; half > 0; half /= 2) {
    if (threadIdx.x < half) cells[threadIdx.x] += cells[threadIdx.x + half];
    __syncthreads();
  }
  out[threadIdx.x] = cells[0];
}

KERNEL(interleaved_reduction) {
  __shared__ float cells[threads];
  fill<threads>(cells);
  for (int step = 1; step < threads; step *= 2) {
    const int i = 2 * step * threadIdx.x;
    if (i < threads) cells[i] += cells[i + step];
    __syncthreads();
  }
  out[threadIdx.x] = cells[0];
}

int main() {
  float* out;
  cudaMalloc(&out, 4 * threads * sizeof(float));
  for (auto kernel : {two_of_pitch_2,
                      three_of_pitch_3,
                      three_of_pitch_4,
                      last_three_of_pitch_4,
                      middle_two_of_pitch_4,
                      four_of_pitch_4,
                      six_of_pitch_6,
                      eight_of_pitch_32,
                      eight_of_pitch_32_from_1,
                      eight_of_pitch_33,
                      eight_of_pitch_34,
                      eight_of_pitch_36,
                      eight_of_unknown_pitch,
                      eight_of_unknown_multiple_of_4,
                      eight_broadcast,
                      words_0_and_2,
                      words_0_and_3,
                      words_0_1_and_3,
                      volatile_words,
                      after_an_odd_array,
                      dynamic_array,
                      loop_of_unknown_length,
                      store_between_loads,
                      global_store_between_loads,
                      update_in_place,
                      store_two_of_pitch_2,
                      store_three_of_pitch_4,
                      store_four_of_pitch_4,
                      store_eight_of_pitch_32,
                      store_two_doubles,
                      store_four_shorts,
                      store_four_bytes,
                      four_doubles,
                      two_shorts,
                      eight_shorts,
                      four_bytes,
                      sixteen_bytes,
                      part_of_a_float4,
                      half_of_a_float4,
                      tile_product,
                      tree_reduction,
                      interleaved_reduction})
    kernel<<<1, threads, 4 * threads * sizeof(float)>>>(out, 1);
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  cudaFree(out);
  printf("ok\n");
}
