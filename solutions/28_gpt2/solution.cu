// Lesson 28: four kernels make GPT-2. The matrix kernel is told what to do with each result, which
// saves a launch for every activation, residual and write to the cache.

#include <cfloat>

#include "exercise.hpp"

constexpr int warp_size = 32;
constexpr int block_size = 256;
constexpr int block_warps = block_size / warp_size;

struct Add {
  __device__ float operator()(float a, float b) const { return a + b; }
};

struct Larger {
  __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

template <class Combine>
__device__ float over_warp(float value, Combine combine) {
  for (int step = warp_size / 2; step > 0; step /= 2)
    value = combine(value, __shfl_xor_sync(0xffffffff, value, step));
  return value;
}

/// The result reaches every thread, and all of them must call it.
template <class Combine>
__device__ float over_block(float value, Combine combine) {
  __shared__ float of_warp[block_warps];
  value = over_warp(value, combine);
  if (threadIdx.x % warp_size == 0) of_warp[threadIdx.x / warp_size] = value;
  __syncthreads();  // Every warp's result is in place.
  value = of_warp[0];
  for (int warp = 1; warp < block_warps; ++warp) value = combine(value, of_warp[warp]);
  __syncthreads();  // All have read them before the next call overwrites them.
  return value;
}

// What a matrix product can do with the result of a row.

struct Store {
  float* y;
  __device__ void operator()(int row, float value) const { y[row] = value; }
};

struct AddTo {
  float* y;
  __device__ void operator()(int row, float value) const { y[row] += value; }
};

struct StoreGelu {
  float* y;
  __device__ void operator()(int row, float a) const {
    y[row] = 0.5f * a * (1.0f + tanhf(0.7978845608f * (a + 0.044715f * a * a * a)));
  }
};

/// The first `width` rows are the query. The rest are this position's row of the cache.
struct StoreQkv {
  float *query, *key_and_value;
  int width;
  __device__ void operator()(int row, float value) const {
    (row < width ? query[row] : key_and_value[row - width]) = value;
  }
};

/// Two weights times two elements of x. A bfloat16 is the upper half of a float: no bits change.
__device__ float pair_dot(unsigned pair, float first, float second) {
  return __uint_as_float(pair << 16) * first + __uint_as_float(pair & 0xffff0000) * second;
}

/// A warp for each row; a lane takes eight columns at a time.
template <class Finish>
__global__ void linear_kernel(Affine matrix, const float* x, int rows, int columns, Finish finish) {
  const int row = blockIdx.x * block_warps + threadIdx.x / warp_size;
  const int lane = threadIdx.x % warp_size;
  if (row >= rows) return;
  const auto* weights = reinterpret_cast<const uint4*>(matrix.weight + row * columns);
  const auto* quads = reinterpret_cast<const float4*>(x);

  float sum = 0.0f;
  for (int i = lane; i < columns / 8; i += warp_size) {
    const uint4 w = weights[i];
    const float4 a = quads[2 * i], b = quads[2 * i + 1];
    sum += pair_dot(w.x, a.x, a.y) + pair_dot(w.y, a.z, a.w) + pair_dot(w.z, b.x, b.y) +
           pair_dot(w.w, b.z, b.w);
  }
  sum = over_warp(sum, Add{});
  if (lane == 0) finish(row, matrix.bias ? sum + __bfloat162float(matrix.bias[row]) : sum);
}

template <class Finish>
void multiply(Affine matrix, const float* x, int rows, int columns, Finish finish) {
  const int blocks = (rows + block_warps - 1) / block_warps;
  linear_kernel<<<blocks, block_size>>>(matrix, x, rows, columns, finish);
}

void linear(Affine matrix, const float* x, float* y, int rows, int columns) {
  multiply(matrix, x, rows, columns, Store{y});
}

/// A block for each head.
__global__ void attend_kernel(const float* query, const float* cache, float* out, int width,
                              int length) {
  __shared__ float weights[max_length], mixed[block_warps][head_size];
  const int t = threadIdx.x, warp = t / warp_size, lane = t % warp_size;
  const int head = blockIdx.x * head_size;
  const float *keys = cache + head, *values = keys + width;

  // A warp scores one position at a time, two elements to a lane.
  const float low = query[head + lane] / 8, high = query[head + lane + warp_size] / 8;
  float largest = -FLT_MAX;
  for (int j = warp; j < length; j += block_warps) {
    const float* key = keys + j * 2 * width;
    const float score = over_warp(low * key[lane] + high * key[lane + warp_size], Add{});
    if (lane == 0) weights[j] = score;
    largest = fmaxf(largest, score);
  }
  largest = over_block(largest, Larger{});  // Its barrier also puts the scores in place,

  float sum = 0.0f;
  for (int j = t; j < length; j += block_size) {
    weights[j] = expf(weights[j] - largest);
    sum += weights[j];
  }
  sum = over_block(sum, Add{});  // and this one's the weights.

  for (int d = lane; d < head_size; d += warp_size) {
    float part = 0.0f;
    for (int j = warp; j < length; j += block_warps) part += weights[j] * values[j * 2 * width + d];
    mixed[warp][d] = part;
  }
  __syncthreads();  // Every warp's part is in place.
  if (t >= head_size) return;
  float total = 0.0f;
  for (const auto& part : mixed) total += part[t];
  out[head + t] = total / sum;
}

void attend(const float* query, const float* cache, float* out, int heads, int length) {
  attend_kernel<<<heads, block_size>>>(query, cache, out, heads * head_size, length);
}

/// One block.
__global__ void norm_kernel(Affine norm, const float* x, float* y, int width) {
  float sum = 0.0f, squares = 0.0f;
  for (int i = threadIdx.x; i < width; i += block_size) sum += x[i];
  const float mean = over_block(sum, Add{}) / width;
  for (int i = threadIdx.x; i < width; i += block_size) squares += (x[i] - mean) * (x[i] - mean);
  const float scale = rsqrtf(over_block(squares, Add{}) / width + epsilon);
  for (int i = threadIdx.x; i < width; i += block_size)
    y[i] =
        (x[i] - mean) * scale * __bfloat162float(norm.weight[i]) + __bfloat162float(norm.bias[i]);
}

/// A thread for each element.
__global__ void embed_kernel(const Weight* token, const Weight* position, float* x) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  x[i] = __bfloat162float(token[i]) + __bfloat162float(position[i]);
}

void gpt2_step(const Gpt2& model, int token, int position, float* logits) {
  const int width = model.width;
  float* const x = model.scratch;
  float *const normed = x + width, *const query = x + 2 * width, *const attended = x + 3 * width;
  float* const hidden = x + 4 * width;

  const Weight* place = model.positions + position * width;
  embed_kernel<<<model.heads, head_size>>>(model.tokens + token * width, place, x);
  for (int i = 0; i < model.layers; ++i) {
    const Layer& layer = model.layer[i];
    float* const newest = layer.cache + position * 2 * width;
    norm_kernel<<<1, block_size>>>(layer.attention_norm, x, normed, width);
    multiply(layer.qkv, normed, 3 * width, width, StoreQkv{query, newest, width});
    attend(query, layer.cache, attended, model.heads, position + 1);
    multiply(layer.project, attended, width, width, AddTo{x});

    norm_kernel<<<1, block_size>>>(layer.mlp_norm, x, normed, width);
    multiply(layer.expand, normed, 4 * width, width, StoreGelu{hidden});
    multiply(layer.contract, hidden, width, 4 * width, AddTo{x});
  }
  norm_kernel<<<1, block_size>>>(model.final_norm, x, normed, width);
  linear({model.tokens, nullptr}, normed, logits, model.vocabulary, width);
}
