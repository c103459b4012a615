// Lesson 28, tuned: one cooperative launch runs many layers, with a barrier across the grid where
// the solution ends a kernel. While a stage runs, the next one's weights are on their way to L2.

#include <cooperative_groups.h>

#include <algorithm>
#include <cfloat>

#include "exercise.hpp"

constexpr int warp_size = 32;
constexpr int threads = 768;
constexpr int warps = threads / warp_size;
constexpr int max_width = max_heads * head_size;
constexpr int most_slices = 11;    // Blocks that share one head's positions.
constexpr int launch_layers = 24;  // So many fit in a kernel's arguments.
constexpr int norm_elements = (max_width + threads - 1) / threads;

/// Lesson 24's summary of some positions, with their values mixed in.
struct Summary {
  float largest, sum, mixed[head_size];
};

__device__ float warp_sum(float value) {
  for (int step = warp_size / 2; step > 0; step /= 2)
    value += __shfl_xor_sync(0xffffffff, value, step);
  return value;
}

/// Calls must alternate between turns 0 and 1, so that one barrier is enough for each.
__device__ float block_sum(float value, int turn) {
  __shared__ float cells[2][warps];
  const int lane = threadIdx.x % warp_size;
  value = warp_sum(value);
  if (lane == 0) cells[turn][threadIdx.x / warp_size] = value;
  __syncthreads();
  return warp_sum(lane < warps ? cells[turn][lane] : 0.0f);
}

/// The whole grid asks L2 to fetch these bytes, and does not wait.
__device__ void prefetch(const void* start, int bytes) {
  constexpr int line = 128;
  for (int at = (threadIdx.x * gridDim.x + blockIdx.x) * line; at < bytes;
       at += gridDim.x * threads * line)
    asm volatile("prefetch.global.L2 [%0];" : : "l"(static_cast<const char*>(start) + at));
}

__device__ void prefetch(Affine affine, int rows, int columns) {
  prefetch(affine.weight, rows * columns * sizeof(Weight));
  prefetch(affine.bias, rows * sizeof(Weight));
}

__device__ float pair_dot(unsigned pair, float first, float second) {
  return __uint_as_float(pair << 16) * first + __uint_as_float(pair & 0xffff0000) * second;
}

/// The grid's warps share the rows. The whole block first calls `stage`, to fill `staged` with x.
template <class Stage, class Finish>
__device__ void multiply(Affine matrix, int rows, int columns, float4* staged, Stage stage,
                         Finish finish) {
  constexpr int batch = 3;  // Loads that a lane has in flight: a whole row of 768.
  const int lane = threadIdx.x % warp_size, octets = columns / 8;
  int row = threadIdx.x / warp_size * gridDim.x + blockIdx.x;
  uint4 next[batch];
  const auto load = [&](int from_row, int first) {
    const auto* weights = reinterpret_cast<const uint4*>(matrix.weight) + from_row * octets;
#pragma unroll
    for (int b = 0; b < batch; ++b) {
      const int i = first + b * warp_size + lane;
      next[b] = from_row < rows && i < octets ? __ldg(weights + i) : uint4{};
    }
  };
  load(row, 0);  // Weights do not depend on x, so they need not wait for it.
  stage(reinterpret_cast<float*>(staged));
  __syncthreads();

  for (; row < rows; row += gridDim.x * warps) {
    const float bias = matrix.bias && lane == 0 ? __bfloat162float(matrix.bias[row]) : 0.0f;
    float sum = 0.0f;
    for (int first = 0; first < octets; first += batch * warp_size) {
      const uint4 now[batch] = {next[0], next[1], next[2]};
      const bool is_last = first + batch * warp_size >= octets;
      load(is_last ? row + gridDim.x * warps : row, is_last ? 0 : first + batch * warp_size);
#pragma unroll
      for (int b = 0; b < batch; ++b) {
        const int i = first + b * warp_size + lane;
        if (i >= octets) break;
        const float4 low = staged[2 * i], high = staged[2 * i + 1];
        sum += pair_dot(now[b].x, low.x, low.y) + pair_dot(now[b].y, low.z, low.w) +
               pair_dot(now[b].z, high.x, high.y) + pair_dot(now[b].w, high.z, high.w);
      }
    }
    sum = warp_sum(sum);
    if (lane == 0) finish(row, sum + bias);
  }
}

/// A stage that copies x.
struct Copied {
  const float* x;
  int size;
  __device__ void operator()(float* staged) const {
    for (int i = threadIdx.x; i < size / 4; i += threads)
      reinterpret_cast<float4*>(staged)[i] = reinterpret_cast<const float4*>(x)[i];
  }
};

/// A stage that normalises x. Every block does so for itself, which is cheaper than a barrier.
struct Normalised {
  Affine norm;
  const float* x;
  int width;
  __device__ void operator()(float* staged) const {
    float held[norm_elements] = {}, weight[norm_elements] = {}, bias[norm_elements] = {};
    const auto for_own = [&](auto visit) {
#pragma unroll
      for (int n = 0; n < norm_elements; ++n)
        if (const int i = n * threads + threadIdx.x; i < width) visit(n, i);
    };
    float sum = 0.0f, squares = 0.0f;
    for_own([&](int n, int i) {
      held[n] = x[i];
      weight[n] = __bfloat162float(norm.weight[i]);
      bias[n] = __bfloat162float(norm.bias[i]);
      sum += held[n];
    });
    const float mean = block_sum(sum, 0) / width;
    for_own([&](int n, int) { squares += (held[n] - mean) * (held[n] - mean); });
    const float scale = rsqrtf(block_sum(squares, 1) / width + epsilon);
    for_own([&](int n, int i) { staged[i] = (held[n] - mean) * scale * weight[n] + bias[n]; });
  }
};

struct Merged {
  float largest = -FLT_MAX, sum = 0.0f, mixed = 0.0f;
};

/// Element d of `count` summaries together.
template <int most>
__device__ Merged merge(const Summary* summaries, int count, int d) {
  Merged parts[most], all;
#pragma unroll
  for (int i = 0; i < most; ++i)
    if (i < count) parts[i] = {summaries[i].largest, summaries[i].sum, summaries[i].mixed[d]};
#pragma unroll
  for (const Merged& part : parts) all.largest = fmaxf(all.largest, part.largest);
#pragma unroll
  for (const Merged& part : parts) {
    const float shrink = __expf(part.largest - all.largest);
    all.sum += shrink * part.sum;
    all.mixed += shrink * part.mixed;
  }
  return all;
}

/// A block summarises one of the `slices` of a head's positions. Thread d < head_size gets element
/// d.
__device__ Merged summarise(const float* query, const float* cache, int width, int length, int head,
                            int slice, int slices) {
  __shared__ Summary of_warp[warps];
  const int warp = threadIdx.x / warp_size, d = threadIdx.x % warp_size * 2;
  const auto pair = [&](const float* vector) {
    return *reinterpret_cast<const float2*>(vector + head * head_size + d);
  };
  const float2 q = pair(query);
  float largest = -FLT_MAX, sum = 0.0f, low = 0.0f, high = 0.0f;
  for (int j = warp * slices + slice; j < length; j += 2 * warps * slices) {
    const bool has_second = j + warps * slices < length;
    const float* first = cache + j * 2 * width;
    const float* second = has_second ? first + warps * slices * 2 * width : first;
    const float2 k0 = pair(first), v0 = pair(first + width);
    const float2 k1 = pair(second), v1 = pair(second + width);
    const float s0 = warp_sum(q.x * k0.x + q.y * k0.y) / 8;
    const float s1 = warp_sum(q.x * k1.x + q.y * k1.y) / 8;
    const float raised = fmaxf(largest, fmaxf(s0, s1)), shrink = __expf(largest - raised);
    const float w0 = __expf(s0 - raised), w1 = has_second ? __expf(s1 - raised) : 0.0f;
    largest = raised;
    sum = sum * shrink + w0 + w1;
    low = low * shrink + w0 * v0.x + w1 * v1.x;
    high = high * shrink + w0 * v0.y + w1 * v1.y;
  }
  if (d == 0) {
    of_warp[warp].largest = largest;
    of_warp[warp].sum = sum;
  }
  of_warp[warp].mixed[d] = low;
  of_warp[warp].mixed[d + 1] = high;
  __syncthreads();  // Every warp's summary is in place.
  if (threadIdx.x >= head_size) return {};

  Merged all;
  for (const Summary& part : of_warp) all.largest = fmaxf(all.largest, part.largest);
  for (const Summary& part : of_warp) {
    const float shrink = __expf(part.largest - all.largest);
    all.sum += shrink * part.sum;
    all.mixed += shrink * part.mixed[threadIdx.x];
  }
  return all;
}

__global__ void __launch_bounds__(threads)
    linear_kernel(Affine matrix, const float* x, float* y, int rows, int columns) {
  __shared__ float4 staged[max_width];
  multiply(matrix, rows, columns, staged, Copied{x, columns},
           [&](int row, float value) { y[row] = value; });
}

void linear(Affine matrix, const float* x, float* y, int rows, int columns) {
  linear_kernel<<<(rows + warps - 1) / warps, threads>>>(matrix, x, y, rows, columns);
}

__global__ void __launch_bounds__(threads)
    attend_kernel(const float* query, const float* cache, float* out, int width, int length) {
  const Merged all = summarise(query, cache, width, length, blockIdx.x, 0, 1);
  if (threadIdx.x < head_size) out[blockIdx.x * head_size + threadIdx.x] = all.mixed / all.sum;
}

void attend(const float* query, const float* cache, float* out, int heads, int length) {
  attend_kernel<<<heads, threads>>>(query, cache, out, heads * head_size, length);
}

/// One launch's share of a step.
struct Stretch {
  const Weight *token, *place;  // Null unless it is the first.
  float* logits;                // Null unless it is the last.
  const Weight* tokens;
  Affine final_norm;
  float* scratch;
  int layers, heads, vocabulary, position;
  Layer layer[launch_layers];
};

__global__ void __launch_bounds__(threads) step_kernel(const __grid_constant__ Stretch s) {
  __shared__ float4 staged[max_width];
  const auto grid = cooperative_groups::this_grid();
  const int width = s.heads * head_size, t = threadIdx.x, length = s.position + 1;
  const int slices = min(most_slices, max(static_cast<int>(gridDim.x) / s.heads, 1));
  float *const x = s.scratch, *const query = x + width, *const hidden = x + 2 * width;
  auto* const summaries = reinterpret_cast<Summary*>(x + 6 * width);
  const auto add_to_x = [&](int row, float value) { atomicAdd(&x[row], value); };  // No waiting.

  prefetch(s.layer[0].attention_norm, width, 1);
  prefetch(s.layer[0].qkv, 3 * width, width);
  for (int i = grid.thread_rank(); s.token && i < width; i += grid.size())
    x[i] = __bfloat162float(s.token[i]) + __bfloat162float(s.place[i]);
  grid.sync();

  for (int number = 0; number < s.layers; ++number) {
    const Layer& layer = s.layer[number];
    float* const newest = layer.cache + s.position * 2 * width;
    multiply(
        layer.qkv, 3 * width, width, staged, Normalised{layer.attention_norm, x, width},
        [&](int row, float value) { (row < width ? query[row] : newest[row - width]) = value; });
    prefetch(layer.cache, s.position * 2 * width * sizeof(float));
    prefetch(layer.project, width, width);
    grid.sync();

    for (int task = blockIdx.x; task < s.heads * slices; task += gridDim.x) {
      const Merged all =
          summarise(query, layer.cache, width, length, task / slices, task % slices, slices);
      if (t < head_size) summaries[task].mixed[t] = all.mixed;
      if (t == 0) {
        summaries[task].largest = all.largest;
        summaries[task].sum = all.sum;
      }
      __syncthreads();  // The warps' summaries have been read.
    }
    prefetch(layer.mlp_norm, width, 1);
    prefetch(layer.expand, 4 * width, width);
    grid.sync();

    const auto merged_heads = [&](float* attended) {
      for (int i = t; i < width; i += threads) {
        const Merged all =
            merge<most_slices>(summaries + i / head_size * slices, slices, i % head_size);
        attended[i] = all.mixed / all.sum;
      }
    };
    multiply(layer.project, width, width, staged, merged_heads, add_to_x);
    prefetch(layer.contract, width, 4 * width);
    grid.sync();

    multiply(layer.expand, 4 * width, width, staged, Normalised{layer.mlp_norm, x, width},
             [&](int row, float a) {
               hidden[row] = 0.5f * a * (1.0f + tanhf(0.7978845608f * (a + 0.044715f * a * a * a)));
             });
    if (number + 1 < s.layers) {
      prefetch(s.layer[number + 1].attention_norm, width, 1);
      prefetch(s.layer[number + 1].qkv, 3 * width, width);
    }
    grid.sync();

    multiply(layer.contract, width, 4 * width, staged, Copied{hidden, 4 * width}, add_to_x);
    grid.sync();
  }
  if (s.logits)
    multiply({s.tokens, nullptr}, s.vocabulary, width, staged, Normalised{s.final_norm, x, width},
             [&](int row, float value) { s.logits[row] = value; });
}

void gpt2_step(const Gpt2& model, int token, int position, float* logits) {
  int multiprocessors = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  // A small model has too few rows for them all, and fewer blocks meet sooner.
  const int blocks = std::min(multiprocessors, model.heads * model.heads);

  Stretch stretch = {model.tokens + token * model.width, model.positions + position * model.width};
  stretch.tokens = model.tokens;
  stretch.final_norm = model.final_norm;
  stretch.scratch = model.scratch;
  stretch.heads = model.heads;
  stretch.vocabulary = model.vocabulary;
  stretch.position = position;
  for (int first = 0; first < model.layers; first += launch_layers) {
    stretch.layers = std::min(launch_layers, model.layers - first);
    std::copy_n(model.layer + first, stretch.layers, stretch.layer);
    if (first + stretch.layers == model.layers) stretch.logits = logits;
    void* arguments[] = {&stretch};
    cudaLaunchCooperativeKernel(step_kernel, blocks, threads, arguments);
    stretch.token = stretch.place = nullptr;
  }
}
