// Development set: kernels that train and run models.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

#include "problems.cuh"

inline float centred(size_t i) { return uniform(i) - 0.5f; }

__device__ float warp_sum(float value) {
  for (int gap = 16; gap > 0; gap /= 2) value += __shfl_xor_sync(~0u, value, gap);
  return value;
}

__global__ void adam_step(const float* gradients, float* mean, float* square, float* weights,
                          int step) {
  const int i = global_x();
  const float g = gradients[i];
  const float m = mean[i] = 0.9f * mean[i] + 0.1f * g;
  const float v = square[i] = 0.999f * square[i] + 0.001f * g * g;
  weights[i] -= 1e-3f * m / (1 - powf(0.9f, step)) / (sqrtf(v / (1 - powf(0.999f, step))) + 1e-8f);
}

void run_adam() {
  constexpr int n = 3 << 20;
  Buffer<float> gradients(n, centred), mean(n), square(n), weights(n, centred);
  timed([&] { adam_step<<<n / 256, 256>>>(gradients, mean, square, weights, 10); });
}

__global__ void rotary_positions(const __nv_bfloat162* in, __nv_bfloat162* out) {
  const int i = (blockIdx.x * gridDim.y + blockIdx.y) * 32 + threadIdx.x;
  float s, c;
  sincosf(blockIdx.x * exp2f(-0.415f * threadIdx.x), &s, &c);
  const float2 x = __bfloat1622float2(in[i]);
  out[i] = __floats2bfloat162_rn(c * x.x - s * x.y, s * x.x + c * x.y);
}

void run_rotary() {
  constexpr int tokens = 4096, heads = 24, n = tokens * heads * 32;
  Buffer<__nv_bfloat162> out(n),
      in(n, [](size_t i) { return __floats2bfloat162_rn(centred(i), centred(~i)); });
  timed([&] { rotary_positions<<<dim3(tokens, heads), 32>>>(in, out); });
}

/// One query for each head; each of eight warps takes a share of the cached tokens.
__global__ void decode_attention(const half2* queries, const half2* keys, const half2* values,
                                 int tokens, float2* parts, float* logs) {
  const int lane = threadIdx.x % 32;
  const half2 query = queries[blockIdx.x * 32 + lane];
  float most = -1e30f, total = 0;
  float2 sum{};
  for (int t = threadIdx.x / 32; t < tokens; t += 8) {
    const int i = (blockIdx.x * tokens + t) * 32 + lane;
    const float2 product = __half22float2(query * keys[i]), value = __half22float2(values[i]);
    const float score = warp_sum(product.x + product.y) / 8, next = fmaxf(most, score);
    const float fade = __expf(most - next), weight = __expf(score - next);
    sum = {sum.x * fade + weight * value.x, sum.y * fade + weight * value.y};
    total = total * fade + weight;
    most = next;
  }
  parts[global_x()] = {sum.x / total, sum.y / total};
  if (lane == 0) logs[global_x() / 32] = most + logf(total);
}

void run_decode() {
  constexpr int heads = 192, tokens = 1024, n = heads * tokens * 32;
  const auto pair = [](size_t i) { return __floats2half2_rn(centred(i), centred(~i)); };
  Buffer<half2> queries(heads * 32, pair), keys(n, pair), values(n, pair);
  Buffer<float2> parts(heads * 256);
  Buffer<float> logs(heads * 8);
  timed([&] { decode_attention<<<heads, 256>>>(queries, keys, values, tokens, parts, logs); });
}

__global__ void four_bit_layer(const unsigned* weights, const float* scales, const float4* x,
                               int words, float* y) {
  const int row = global_x() / 32;
  float sum = 0;
  for (int j = threadIdx.x % 32; j < words; j += 32) {
    const unsigned word = weights[row * words + j];
    const float4 a = x[2 * j], b = x[2 * j + 1];
    const float inputs[] = {a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w};
    float part = 0;
    for (int k = 0; k < 8; ++k) part += (int(word >> 4 * k & 15) - 8) * inputs[k];
    sum += part * scales[(row * words + j) / 16];
  }
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) y[row] = sum;
}

void run_four_bits() {
  constexpr int rows = 11008, words = 512;
  Buffer<unsigned> weights(rows * words, scramble);
  Buffer<float> scales(rows * words / 16, uniform), y(rows);
  Buffer<float4> x(2 * words, [](size_t i) { return float4{centred(i), 1, centred(~i), -1}; });
  timed([&] { four_bit_layer<<<rows / 4, 128>>>(weights, scales, x, words, y); });
}

/// Each warp makes 32 x 32 outputs, with TF32 products.
__global__ void dense_relu_tf32(const float* x, const float* w, float* y, int inputs, int outputs) {
  using namespace nvcuda::wmma;
  const int row = global_y() * 32, col = blockIdx.x * 32;
  fragment<matrix_a, 16, 16, 8, precision::tf32, row_major> a[2];
  fragment<matrix_b, 16, 16, 8, precision::tf32, col_major> b[2];
  fragment<accumulator, 16, 16, 8, float> c[4];
  for (auto& tile : c) fill_fragment(tile, 0);
  for (int k = 0; k < inputs; k += 8) {
    for (int i = 0; i < 2; ++i) {
      load_matrix_sync(a[i], x + (row + 16 * i) * inputs + k, inputs);
      load_matrix_sync(b[i], w + (col + 16 * i) * inputs + k, inputs);
      for (float& value : a[i].x) value = __float_to_tf32(value);
      for (float& value : b[i].x) value = __float_to_tf32(value);
    }
    for (int i = 0; i < 4; ++i) mma_sync(c[i], a[i / 2], b[i % 2], c[i]);
  }
  for (int i = 0; i < 4; ++i) {
    for (float& value : c[i].x) value = fmaxf(value, 0);
    float* corner = y + (row + i / 2 * 16) * outputs + col + i % 2 * 16;
    store_matrix_sync(corner, c[i], outputs, mem_row_major);
  }
}

void run_dense() {
  constexpr int batch = 2048, inputs = 512, outputs = 768;
  Buffer<float> x(batch * inputs, centred), w(outputs * inputs, centred), y(batch * outputs);
  const dim3 grid(outputs / 32, batch / 128);
  timed([&] { dense_relu_tf32<<<grid, dim3(32, 4)>>>(x, w, y, inputs, outputs); });
}

/// The best score of each 64-half query against all documents; a warp has 16 queries.
__global__ void best_matches_mma(const unsigned* queries, const unsigned* documents, int count,
                                 float* best) {
  const int group = threadIdx.x % 32 / 4, part = threadIdx.x % 4;
  const int row = global_x() / 32 * 16 + group;
  unsigned a[4][4];
  for (int k = 0; k < 4; ++k)
    for (int i = 0; i < 4; ++i)
      a[k][i] = queries[(row + i % 2 * 8) * 32 + 8 * k + i / 2 * 4 + part];
  float upper = -1e30f, lower = -1e30f;
  for (int d = group; d < count; d += 8) {
    float c[4] = {};
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      const unsigned* b = documents + d * 32 + 8 * k + part;
      asm volatile(
          "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
          "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
          : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
          : "r"(a[k][0]), "r"(a[k][1]), "r"(a[k][2]), "r"(a[k][3]), "r"(b[0]), "r"(b[4]));
    }
    upper = fmaxf(upper, fmaxf(c[0], c[1]));
    lower = fmaxf(lower, fmaxf(c[2], c[3]));
  }
  for (int gap = 1; gap < 4; gap *= 2) {
    upper = fmaxf(upper, __shfl_xor_sync(~0u, upper, gap));
    lower = fmaxf(lower, __shfl_xor_sync(~0u, lower, gap));
  }
  if (part < 2) best[row + 8 * part] = part ? lower : upper;
}

void run_matches() {
  constexpr int n = 16384, count = 1024;
  const auto halves = [](size_t i) { return (scramble(i) & 0x83ff83ff) | 0x38003800; };
  Buffer<unsigned> queries(n * 32, halves), documents(count * 32, halves);
  Buffer<float> best(n);
  timed([&] { best_matches_mma<<<n / 64, 128>>>(queries, documents, count, best); });
}

__global__ void token_gradients(const int* tokens, const float* gradients, float* table) {
  atomicAdd(&table[tokens[blockIdx.x] * blockDim.x + threadIdx.x], gradients[global_x()]);
}

void run_tokens() {
  constexpr int n = 24'000, width = 384, words = 30'000;
  Buffer<int> tokens(n, [](size_t i) { return int(pow(words, uniform(i))) - 1; });
  Buffer<float> gradients(n * width, centred), table(words * width);
  timed([&] { token_gradients<<<n, width>>>(tokens, gradients, table); });
}

__global__ void elman_network(const float* inputs, const float* weights, int steps, float* out) {
  __shared__ float w[64][65], state[64];
  const int t = threadIdx.x;
  for (int row = 0; row < 64; ++row) w[row][t] = 0.2f * weights[row * 64 + t];
  state[t] = 0;
  for (int s = 0; s < steps; ++s) {
    __syncthreads();
    const int i = (s * gridDim.x + blockIdx.x) * 64 + t;
    float sum = inputs[i];
    for (int k = 0; k < 64; ++k) sum += w[t][k] * state[k];
    __syncthreads();
    out[i] = state[t] = tanhf(sum);
  }
}

void run_elman() {
  constexpr int batch = 32, steps = 200, n = batch * steps * 64;
  Buffer<float> inputs(n, centred), weights(64 * 64, centred), out(n);
  timed([&] { elman_network<<<batch, 64>>>(inputs, weights, steps, out); });
}

__global__ void cross_entropy(const float* logits, const unsigned* labels, int classes,
                              float* loss) {
  const float* row = logits + global_x() * classes;
  float most = row[0], sum = 0;
  for (int c = 1; c < classes; ++c) most = fmaxf(most, row[c]);
  for (int c = 0; c < classes; ++c) sum += expf(row[c] - most);
  atomicAdd(loss, most + logf(sum) - row[labels[global_x()] % classes]);
}

void run_entropy() {
  constexpr int n = 1 << 15, classes = 201;
  Buffer<float> logits(n * classes, centred), loss(1);
  Buffer<unsigned> labels(n, scramble);
  timed([&] { cross_entropy<<<n / 128, 128>>>(logits, labels, classes, loss); });
}

__global__ void unfold_patches(const float* in, float* columns, int side) {
  const int i = global_x(), x = i % side, y = i / side % side, channel = i / (side * side);
  for (int k = 0; k < 9; ++k) {
    const int u = x + k % 3 - 1, v = y + k / 3 - 1;
    const bool inside = u >= 0 && u < side && v >= 0 && v < side;
    columns[((channel * 9 + k) * side + y) * side + x] =
        inside ? in[(channel * side + v) * side + u] : 0;
  }
}

void run_unfold() {
  constexpr int side = 55, n = 512 * side * side;
  Buffer<float> in(n, uniform), columns(9 * n);
  timed([&] { unfold_patches<<<n / 512, 512>>>(in, columns, side); });
}

/// Gaussian similarities, 4 x 4 for each thread.
__global__ void radial_similarities(const float* points, int n, int features, float* out) {
  __shared__ float a[16][64], b[16][64];
  const int t = threadIdx.x, x = t % 16, y = t / 16;
  float sums[4][4] = {};
  for (int start = 0; start < features; start += 16) {
    for (int k = t / 64; k < 16; k += 4) {
      a[k][t % 64] = points[(start + k) * n + blockIdx.y * 64 + t % 64];
      b[k][t % 64] = points[(start + k) * n + blockIdx.x * 64 + t % 64];
    }
    __syncthreads();
    for (int k = 0; k < 16; ++k)
      for (int i = 0; i < 4; ++i)
        for (int j = 0; j < 4; ++j) {
          const float d = a[k][4 * y + i] - b[k][4 * x + j];
          sums[i][j] += d * d;
        }
    __syncthreads();
  }
  for (int i = 0; i < 4; ++i)
    for (int j = 0; j < 4; ++j)
      out[(blockIdx.y * 64 + 4 * y + i) * n + blockIdx.x * 64 + 4 * x + j] = expf(-sums[i][j]);
}

void run_radial() {
  constexpr int n = 1920, features = 64;
  Buffer<float> points(n * features, uniform), out(n * n);
  timed([&] { radial_similarities<<<dim3(n / 64, n / 64), 256>>>(points, n, features, out); });
}

/// Picks the four best experts of each token.
__global__ void route_experts(const half* gates, int experts, int* chosen, int* loads) {
  __shared__ int own[64];
  if (threadIdx.x < 64) own[threadIdx.x] = 0;
  __syncthreads();
  float scores[64];
  for (int e = 0; e < experts; ++e) scores[e] = gates[e * gridDim.x * blockDim.x + global_x()];
  for (int k = 0; k < 4; ++k) {
    int best = 0;
    for (int e = 1; e < experts; ++e)
      if (scores[e] > scores[best]) best = e;
    scores[best] = -1;
    chosen[4 * global_x() + k] = best;
    atomicAdd(&own[best], 1);
  }
  __syncthreads();
  if (threadIdx.x < experts) atomicAdd(&loads[threadIdx.x], own[threadIdx.x]);
}

void run_experts() {
  constexpr int n = 1 << 17, experts = 48;
  Buffer<half> gates(n * experts, uniform);
  Buffer<int> chosen(4 * n), loads(experts);
  timed([&] { route_experts<<<n / 256, 256>>>(gates, experts, chosen, loads); });
}

int main(int argc, char** argv) {
  return run_problems(argc, argv,
                      {{"adam_step", run_adam},
                       {"rotary_positions", run_rotary},
                       {"decode_attention", run_decode},
                       {"four_bit_layer", run_four_bits},
                       {"dense_relu_tf32", run_dense},
                       {"best_matches_mma", run_matches},
                       {"token_gradients", run_tokens},
                       {"elman_network", run_elman},
                       {"cross_entropy", run_entropy},
                       {"unfold_patches", run_unfold},
                       {"radial_similarities", run_radial},
                       {"route_experts", run_experts}});
}
