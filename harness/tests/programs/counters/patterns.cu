// expect: clean
// One memory access pattern per kernel, for comparing counted conflicts and sectors with hardware.
//
// Every kernel runs once, as one block of 8 warps, and ends with one coalesced 4-byte global store.
//   shared_*: one shared store, a barrier, one shared load, and no global load. The store and the
//             load have the same pattern, so read the op_st and op_ld counters separately. The
//             broadcast kernels are the exception: only one or two threads store.
//   global_*: one global load (three for the struct) and no shared memory.
// Strides and offsets count elements. `flip` makes each warp load what its neighbour warp stored.
#include <cstdio>
#include <vector>

constexpr int THREADS = 256;

struct Point {
  float x, y, z;
};

// Converts an int to each element type and back, using every component of the element.
template <typename T>
__device__ __forceinline__ T pack(int v) {
  return (T)v;
}
template <>
__device__ __forceinline__ float4 pack<float4>(int v) {
  return make_float4(v, v + 1, v + 2, v + 3);
}
template <typename T>
__device__ __forceinline__ float unpack(T v) {
  return (float)v;
}
__device__ __forceinline__ float unpack(float4 v) { return v.x + v.y + v.z + v.w; }
__device__ __forceinline__ float unpack(Point p) { return p.x + p.y + p.z; }

#define SHARED_STRIDED(name, T, max_stride)                           \
  extern "C" __global__ void name(float* out, int stride, int flip) { \
    __shared__ T s[THREADS * (max_stride)];                           \
    int t = threadIdx.x;                                              \
    s[t * stride] = pack<T>(t);                                       \
    __syncthreads();                                                  \
    out[t] = unpack(s[(t ^ flip) * stride]);                          \
  }

SHARED_STRIDED(shared_word_stride_1, float, 1)
SHARED_STRIDED(shared_word_stride_2, float, 2)
SHARED_STRIDED(shared_word_stride_4, float, 4)
SHARED_STRIDED(shared_word_stride_8, float, 8)
SHARED_STRIDED(shared_word_stride_32, float, 32)
SHARED_STRIDED(shared_word_stride_33, float, 33)
SHARED_STRIDED(shared_double_stride_1, double, 1)
SHARED_STRIDED(shared_double_stride_2, double, 2)
SHARED_STRIDED(shared_float4_stride_1, float4, 1)
SHARED_STRIDED(shared_float4_stride_2, float4, 2)
SHARED_STRIDED(shared_byte_stride_1, unsigned char, 1)

// Launched with stride 0: the compiler cannot tell that all lanes load one address.
#define SHARED_BROADCAST(name, T)                           \
  extern "C" __global__ void name(float* out, int stride) { \
    __shared__ T s[THREADS];                                \
    int t = threadIdx.x;                                    \
    if (t == 0) s[t * stride] = pack<T>(stride + 7);        \
    __syncthreads();                                        \
    out[t] = unpack(s[t * stride]);                         \
  }

SHARED_BROADCAST(shared_word_broadcast, float)
SHARED_BROADCAST(shared_float4_broadcast, float4)

// Even lanes load word 0 and odd lanes load word `gap`; threads 0 and 1 store them.
#define SHARED_TWO_ADDRESSES(name)                       \
  extern "C" __global__ void name(float* out, int gap) { \
    __shared__ float s[64];                              \
    int t = threadIdx.x;                                 \
    if (t < 2) s[t * gap] = t + 7;                       \
    __syncthreads();                                     \
    out[t] = s[(t & 1) * gap];                           \
  }

SHARED_TWO_ADDRESSES(shared_two_address_broadcast_two_banks)
SHARED_TWO_ADDRESSES(shared_two_address_broadcast_same_bank)

// 32x8 block: warp y walks down column y of the tile.
#define SHARED_TILE_COLUMN(name, width)                   \
  extern "C" __global__ void name(float* out, int flip) { \
    __shared__ float tile[32][width];                     \
    int x = threadIdx.x, y = threadIdx.y;                 \
    tile[x][y] = y * 32 + x;                              \
    __syncthreads();                                      \
    out[y * 32 + x] = tile[x][y ^ flip];                  \
  }

SHARED_TILE_COLUMN(shared_tile_32x32_column, 32)
SHARED_TILE_COLUMN(shared_tile_32x33_column, 33)

extern "C" __global__ void shared_tile_xor_swizzle_column(float* out, int flip) {
  __shared__ float tile[32][32];
  int x = threadIdx.x, y = threadIdx.y;
  tile[x][y ^ x] = y * 32 + x;
  __syncthreads();
  out[y * 32 + x] = tile[x][(y ^ flip) ^ x];
}

#define GLOBAL_LOAD(name, T)                                                         \
  extern "C" __global__ void name(float* out, const T* in, int stride, int offset) { \
    int t = threadIdx.x;                                                             \
    out[t] = unpack(in[t * stride + offset]);                                        \
  }

GLOBAL_LOAD(global_word_stride_1, float)
GLOBAL_LOAD(global_word_stride_2, float)
GLOBAL_LOAD(global_word_stride_32, float)
GLOBAL_LOAD(global_word_offset_1, float)
GLOBAL_LOAD(global_float4_stride_1, float4)
GLOBAL_LOAD(global_struct_3_floats, Point)

static int failures = 0;

template <typename F>
static void verify(const char* name, const float* out, F expected) {
  float got[THREADS];
  cudaError_t err = cudaGetLastError();
  if (err == cudaSuccess) err = cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost);
  if (err != cudaSuccess) {
    printf("%s: %s\n", name, cudaGetErrorString(err));
    failures++;
    return;
  }
  for (int t = 0; t < THREADS; t++) {
    if (got[t] != (float)expected(t)) {
      printf("%s: thread %d produced %g, expected %d\n", name, t, got[t], expected(t));
      failures++;
      return;
    }
  }
}

// `want` is what thread t must produce. Each kernel writes a fresh, zeroed output.
#define RUN(kernel, block, want, ...)                 \
  do {                                                \
    cudaMemset(out, 0, THREADS * sizeof(float));      \
    kernel<<<1, block>>>(out, __VA_ARGS__);           \
    verify(#kernel, out, [](int t) { return want; }); \
  } while (0)

int main() {
  std::vector<float> ramp(THREADS * 32);
  for (size_t i = 0; i < ramp.size(); i++) ramp[i] = (float)i;
  float *in, *out;
  cudaMalloc(&in, ramp.size() * sizeof(float));
  cudaMalloc(&out, THREADS * sizeof(float));
  cudaMemcpy(in, ramp.data(), ramp.size() * sizeof(float), cudaMemcpyHostToDevice);
  const dim3 line(THREADS), tile(32, 8);

  RUN(shared_word_stride_1, line, t ^ 32, 1, 32);
  RUN(shared_word_stride_2, line, t ^ 32, 2, 32);
  RUN(shared_word_stride_4, line, t ^ 32, 4, 32);
  RUN(shared_word_stride_8, line, t ^ 32, 8, 32);
  RUN(shared_word_stride_32, line, t ^ 32, 32, 32);
  RUN(shared_word_stride_33, line, t ^ 32, 33, 32);
  RUN(shared_word_broadcast, line, 7, 0);
  RUN(shared_two_address_broadcast_two_banks, line, 7 + t % 2, 1);
  RUN(shared_two_address_broadcast_same_bank, line, 7 + t % 2, 32);
  RUN(shared_tile_xor_swizzle_column, tile, t ^ 32, 1);
  RUN(shared_tile_32x32_column, tile, t ^ 32, 1);
  RUN(shared_tile_32x33_column, tile, t ^ 32, 1);
  RUN(shared_double_stride_1, line, t ^ 32, 1, 32);
  RUN(shared_double_stride_2, line, t ^ 32, 2, 32);
  RUN(shared_float4_stride_1, line, 4 * (t ^ 32) + 6, 1, 32);
  RUN(shared_float4_stride_2, line, 4 * (t ^ 32) + 6, 2, 32);
  RUN(shared_float4_broadcast, line, 4 * 7 + 6, 0);
  RUN(shared_byte_stride_1, line, t ^ 32, 1, 32);

  RUN(global_word_stride_1, line, t, in, 1, 0);
  RUN(global_word_stride_2, line, 2 * t, in, 2, 0);
  RUN(global_word_stride_32, line, 32 * t, in, 32, 0);
  RUN(global_word_offset_1, line, t + 1, in, 1, 1);
  RUN(global_float4_stride_1, line, 16 * t + 6, (const float4*)in, 1, 0);
  RUN(global_struct_3_floats, line, 9 * t + 3, (const Point*)in, 1, 0);

  cudaFree(in);
  cudaFree(out);
  if (failures) return 1;
  printf("ok\n");
  return 0;
}
