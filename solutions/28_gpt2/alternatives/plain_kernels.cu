// No vector loads and no templates: flags tell the matrix kernel what to do, a copy fills the
// cache, and attention keeps a running maximum in place of an array of scores.

#include <cmath>

#include "exercise.hpp"

enum class Then { store, add, gelu };

__device__ float warp_sum(float value) {
  for (int step = 16; step > 0; step /= 2) value += __shfl_xor_sync(~0u, value, step);
  return value;
}

__global__ void matvec(Affine m, const float* x, float* y, int columns, Then then) {
  const size_t row = blockIdx.x;
  float a = 0.0f;
  for (int c = threadIdx.x; c < columns; c += 32)
    a += static_cast<float>(m.weight[row * columns + c]) * x[c];
  a = warp_sum(a);
  if (threadIdx.x != 0) return;
  if (m.bias != nullptr) a += static_cast<float>(m.bias[row]);
  if (then == Then::gelu) a /= 1.0f + __expf(-1.5957691216f * (a + 0.044715f * a * a * a));
  y[row] = then == Then::add ? y[row] + a : a;
}

void linear(Affine matrix, const float* x, float* y, int rows, int columns) {
  matvec<<<rows, 32>>>(matrix, x, y, columns, Then::store);
}

__global__ void one_head(const float* query, const float* cache, float* out, int length) {
  const int width = gridDim.x * head_size, d = blockIdx.x * head_size + threadIdx.x;
  float largest = -INFINITY, sum = 0.0f, low = 0.0f, high = 0.0f;
  for (int j = 0; j < length; ++j, cache += 2 * width) {
    const float score = warp_sum(query[d] * cache[d] + query[d + 32] * cache[d + 32]) / 8;
    const float raised = fmaxf(largest, score);
    const float shrink = expf(largest - raised), weight = expf(score - raised);
    largest = raised;
    sum = sum * shrink + weight;
    low = low * shrink + weight * cache[width + d];
    high = high * shrink + weight * cache[width + d + 32];
  }
  out[d] = low / sum;
  out[d + 32] = high / sum;
}

void attend(const float* query, const float* cache, float* out, int heads, int length) {
  one_head<<<heads, 32>>>(query, cache, out, length);
}

__global__ void normalise(Affine norm, const float* x, float* y, int width) {
  float mean = 0.0f, variance = 0.0f;
  for (int i = threadIdx.x; i < width; i += 32) mean += x[i] / width;
  mean = warp_sum(mean);
  for (int i = threadIdx.x; i < width; i += 32) variance += (x[i] - mean) * (x[i] - mean) / width;
  const float deviation = sqrtf(warp_sum(variance) + epsilon);
  for (int i = threadIdx.x; i < width; i += 32)
    y[i] = (x[i] - mean) / deviation * static_cast<float>(norm.weight[i]) +
           static_cast<float>(norm.bias[i]);
}

__global__ void embed(const Weight* token, const Weight* position, float* x, int width) {
  for (int i = threadIdx.x; i < width; i += blockDim.x)
    x[i] = static_cast<float>(token[i]) + static_cast<float>(position[i]);
}

void gpt2_step(const Gpt2& model, int token, int position, float* logits) {
  const int w = model.width;
  float *x = model.scratch, *a = x + w, *b = a + w;
  embed<<<1, 128>>>(model.tokens + token * w, model.positions + position * w, x, w);
  for (const Layer* layer = model.layer; layer < model.layer + model.layers; ++layer) {
    normalise<<<1, 32>>>(layer->attention_norm, x, a, w);
    linear(layer->qkv, a, b, 3 * w, w);
    cudaMemcpyAsync(layer->cache + position * 2 * w, b + w, 2 * w * sizeof(float),
                    cudaMemcpyDeviceToDevice);
    attend(b, layer->cache, a, model.heads, position + 1);
    matvec<<<w, 32>>>(layer->project, a, x, w, Then::add);
    normalise<<<1, 32>>>(layer->mlp_norm, x, a, w);
    matvec<<<4 * w, 32>>>(layer->expand, a, b, w, Then::gelu);
    matvec<<<w, 32>>>(layer->contract, b, x, 4 * w, Then::add);
  }
  normalise<<<1, 32>>>(model.final_norm, x, a, w);
  linear({model.tokens, nullptr}, a, logits, model.vocabulary, w);
}
