// Lesson 28, tuned: one launch runs many layers, with no barrier across the grid. A stage loads its
// weights, and then waits for its input to appear in a mailbox that is written only once.
//
// A block has a warp for each head, and a warp has four teams of eight lanes. Each lane of a team
// holds eight of the warp's 64 columns, so a vector goes from its mailbox straight to registers.

#include <algorithm>
#include <cfloat>

#include "exercise.hpp"

constexpr int warp_size = 32, team_size = 8, teams = warp_size / team_size;
constexpr unsigned all_lanes = 0xffffffff;
constexpr int max_width = max_heads * head_size;
constexpr int launch_layers = 24;   // So many fit in a kernel's arguments.
constexpr int head_slices = teams;  // Blocks that share one head's positions.

__device__ int own_warp() { return threadIdx.x / warp_size; }
__device__ int own_team() { return threadIdx.x % warp_size / team_size; }
__device__ int own_member() { return threadIdx.x % team_size; }
__device__ int own_eight() { return own_warp() * team_size + own_member(); }
__device__ bool in_any_lane(bool holds) { return __any_sync(all_lanes, holds); }

struct alignas(16) Eight {
  float at[8];
};

/// Weights 8 i to 8 i + 7.
__device__ uint4 load_eight(const Weight* weights, unsigned i) {
  return __ldg(reinterpret_cast<const uint4*>(weights) + i);
}

__device__ Eight widen(uint4 bits) {
  const auto low = [](unsigned pair) { return __uint_as_float(pair << 16); };
  const auto high = [](unsigned pair) { return __uint_as_float(pair & 0xffff0000); };
  return {low(bits.x), high(bits.x), low(bits.y), high(bits.y),
          low(bits.z), high(bits.z), low(bits.w), high(bits.w)};
}

__device__ float dot(const Eight& a, const Eight& b) {
  float sum = a.at[0] * b.at[0];
  for (int i = 1; i < 8; ++i) sum += a.at[i] * b.at[i];
  return sum;
}

/// Over `lanes` lanes that lie `apart`.
template <int lanes, int apart = 1>
__device__ float lane_sum(float value) {
#pragma unroll
  for (int step = 1; step < lanes; step *= 2)
    value += __shfl_xor_sync(all_lanes, value, step * apart);
  return value;
}

/// Lesson 24's summary of some positions, with their values mixed in.
struct alignas(32) Summary {
  float mixed[head_size], largest, sum;
};

/// All that one layer's stages tell each other. Every bit starts as 1, which makes a NaN that no
/// arithmetic gives. So each float shows by itself that it has arrived, and needs no fence.
struct alignas(128) Mailboxes {
  float x[max_width], qkv[3 * max_width], attended_x[max_width], hidden[4 * max_width];
  Summary summaries[max_heads * head_slices];
};
__device__ Mailboxes mail[max_layers + 1];
constexpr unsigned empty = 0xffffffff;

/// Where a mailbox keeps element i. Of each 64, the first four of every lane come before the last
/// four of any, so that each of a team's two loads takes whole sectors.
__device__ int slot(int i) { return (i & ~60) | (i & 56) / 2 | (i & 4) * 8; }

__device__ void send(float* to, float value) {
  asm volatile("st.relaxed.gpu.global.f32 [%0], %1;" ::"l"(to), "f"(value) : "memory");
}

/// This lane's eight of the 64 floats at `to`.
__device__ void send_eight(float* to, const Eight& eight) {
#pragma unroll
  for (int i = 0; i < 8; i += 4)
    asm volatile("st.relaxed.gpu.global.v4.f32 [%0], {%1, %2, %3, %4};" ::"l"(
                     to + slot(8 * own_member() + i)),
                 "f"(eight.at[i]), "f"(eight.at[i + 1]), "f"(eight.at[i + 2]), "f"(eight.at[i + 3])
                 : "memory");
}

/// What is in a mailbox now, whether it has arrived or not.
__device__ float peek(const float* from) {
  float value;
  asm volatile("ld.relaxed.gpu.global.f32 %0, [%1];" : "=f"(value) : "l"(from) : "memory");
  return value;
}

__device__ Eight peek_eight(const float* from) {
  Eight got;
#pragma unroll
  for (int i = 0; i < 8; i += 4)
    asm volatile("ld.relaxed.gpu.global.v4.f32 {%0, %1, %2, %3}, [%4];"
                 : "=f"(got.at[i]), "=f"(got.at[i + 1]), "=f"(got.at[i + 2]), "=f"(got.at[i + 3])
                 : "l"(from + slot(8 * own_member() + i))
                 : "memory");
  return got;
}

__device__ bool is_missing(float value) { return __float_as_uint(value) == empty; }

__device__ bool is_missing(const Eight& eight) {
  unsigned highest = 0;
  for (const float value : eight.at) highest = max(highest, __float_as_uint(value));
  return highest == empty;
}

/// Asks L2 for the 128 bytes of this number, if they are among the first `bytes`. Does not wait.
__device__ void prefetch(const void* start, unsigned bytes, unsigned number = threadIdx.x) {
  if (number * 128 < bytes)
    asm volatile("prefetch.global.L2 [%0];" ::"l"(static_cast<const char*>(start) + number * 128));
}

/// Each member of a team brings eight sums, and member i leaves with the team's total of sum i.
/// At every step a lane hands over one half of what it has, and keeps the other.
__device__ float trade_sums(Eight sums) {
#pragma unroll
  for (int half = 4; half > 0; half /= 2)
#pragma unroll
    for (int i = 0; i < half; ++i) {
      const bool is_upper = threadIdx.x & half;
      const float low = sums.at[i], high = sums.at[i + half];
      const float kept = is_upper ? high : low, given = is_upper ? low : high;
      sums.at[i] = kept + __shfl_xor_sync(all_lanes, given, half);
    }
  return sums.at[0];
}

/// Adds up a cell for each of `most` warps. The cells of warps that the block lacks hold zero.
template <int most>
__device__ float add_cells(const float* cells, int stride = 1) {
  float sums[4] = {};  // Four short chains of additions end sooner than one long one.
#pragma unroll
  for (int warp = 0; warp < most; ++warp) sums[warp % 4] += cells[warp * stride];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/// A lane's share of a summary. One position is a summary too: its value, its score, and 1.
struct Part {
  Eight mixed = {};
  float largest = -FLT_MAX, sum = 0.0f;

  /// Each team brings its own parts. All get the same `largest`, so `pool` has only to add.
  template <int count>
  __device__ void absorb(const Part (&parts)[count]) {
    float raised = largest;
    for (const Part& part : parts) raised = fmaxf(raised, part.largest);
#pragma unroll
    for (int apart = team_size; apart < warp_size; apart *= 2)
      raised = fmaxf(raised, __shfl_xor_sync(all_lanes, raised, apart));
    scale(__expf(largest - raised));
    largest = raised;
#pragma unroll
    for (const Part& part : parts) {
      const float shrink = __expf(part.largest - raised);
      sum += shrink * part.sum;
      for (int i = 0; i < 8; ++i) mixed.at[i] += shrink * part.mixed.at[i];
    }
  }

  __device__ void scale(float factor) {
    sum *= factor;
    for (float& value : mixed.at) value *= factor;
  }

  /// Every team gets the summary of all that the warp has absorbed.
  __device__ void pool() {
    sum = lane_sum<teams, team_size>(sum);
    for (float& value : mixed.at) value = lane_sum<teams, team_size>(value);
  }

  __device__ Eight result() {
    scale(__fdividef(1.0f, sum));
    return mixed;
  }
};

/// Up to `most` warps summarise one of the `slices` of a head's positions, and the first has the
/// result. `cache` points to the head's first key, and has `past` positions, of which a team loads
/// `batch` at once. `fetch` gets the query and, if asked, the newest key and value.
template <int most, int batch, class Fetch>
__device__ Part summarise(const float* cache, int width, int past, int slice, int slices,
                          Fetch fetch) {
  __shared__ Eight mixed[most][team_size];
  __shared__ float largest[most], sum[most];
  const int warps = blockDim.x / warp_size, stride = slices * warps * teams;
  // Counted back from the newest position, which so falls to the first team of all.
  const int own = (own_warp() * slices + slice) * teams + own_team();
  Eight query, keys[batch];
  Part parts[batch], all;
#pragma unroll 1
  for (int first = 0; first <= past; first += batch * stride) {
#pragma unroll
    for (int n = 0; n < batch; ++n) {  // The past need not wait for the query.
      keys[n] = parts[n].mixed = {};
      if (const int j = past - (first + n * stride + own); j >= 0 && j < past) {
        const auto* key = reinterpret_cast<const Eight*>(cache + j * 2 * width) + own_member();
        keys[n] = key[0], parts[n].mixed = key[width / 8];
      }
    }
    if (first == 0) fetch(query, own == 0, keys[0], parts[0].mixed);
#pragma unroll
    for (int n = 0; n < batch; ++n) {
      const float score = lane_sum<team_size>(dot(query, keys[n])) / 8;
      parts[n].largest = first + n * stride + own <= past ? score : -INFINITY;
      parts[n].sum = 1.0f;
    }
    all.absorb(parts);
  }
  all.pool();
  if (own_team() == 0) mixed[own_warp()][own_member()] = all.mixed;
  if (threadIdx.x % warp_size == 0) largest[own_warp()] = all.largest, sum[own_warp()] = all.sum;
  __syncthreads();  // Every warp's summary is in place.
  if (own_warp() > 0) return {};

  Part merged;
#pragma unroll 1
  for (int first = 0; first < most; first += batch * teams) {
#pragma unroll
    for (int n = 0; n < batch; ++n) {
      const int warp = first + n * teams + own_team();
      parts[n] = warp < warps ? Part{mixed[warp][own_member()], largest[warp], sum[warp]} : Part{};
    }
    merged.absorb(parts);
  }
  merged.pool();
  return merged;
}

// Parts 1 and 2 are not timed.
constexpr int plain_warps = 8;

/// A warp for each row.
__global__ void linear_kernel(Affine matrix, const Eight* x, float* y, int rows, int columns) {
  const int row = blockIdx.x * plain_warps + own_warp(), lane = threadIdx.x % warp_size;
  if (row >= rows) return;
  float sum = 0.0f;
  for (int i = lane; i < columns / 8; i += warp_size)
    sum += dot(widen(load_eight(matrix.weight + row * columns, i)), x[i]);
  sum = lane_sum<warp_size>(sum);
  if (lane == 0) y[row] = sum + (matrix.bias ? __bfloat162float(matrix.bias[row]) : 0.0f);
}

void linear(Affine matrix, const float* x, float* y, int rows, int columns) {
  linear_kernel<<<(rows + plain_warps - 1) / plain_warps, plain_warps * warp_size>>>(
      matrix, reinterpret_cast<const Eight*>(x), y, rows, columns);
}

/// A block for each head.
__global__ void attend_kernel(const float* query, const float* cache, float* out, int past) {
  const int width = gridDim.x * head_size, head = blockIdx.x * head_size;
  const int at = head + 8 * own_member();
  const auto fetch = [&](Eight& own_query, bool wants_newest, Eight& key, Eight& value) {
    const auto* newest = reinterpret_cast<const Eight*>(cache + 2 * past * width + at);
    own_query = *reinterpret_cast<const Eight*>(query + at);
    if (wants_newest) key = newest[0], value = newest[width / 8];
  };
  Part all = summarise<plain_warps, 2>(cache + head, width, past, 0, 1, fetch);
  if (threadIdx.x < team_size) *reinterpret_cast<Eight*>(out + at) = all.result();
}

void attend(const float* query, const float* cache, float* out, int heads, int length) {
  attend_kernel<<<heads, plain_warps * warp_size>>>(query, cache, out, length - 1);
}

/// One launch's share of a step.
struct Stretch {
  const Weight* tokens;
  Affine final_norm;
  int vocabulary, position, first_layer, layers;
  const Weight *token, *place;  // Null unless it is the first.
  float* logits;                // Null unless it is the last.
  Layer layer[launch_layers];
};

enum class Kind { qkv, project, expand, contract, logits };

/// One product. A line is `width` weights: a row, or for `contract` a quarter of one.
struct alignas(16) Stage {
  Kind kind;
  unsigned lines;
  Affine matrix, norm;
  float *from, *to, *residual, *cache;
};

/// Four for each layer, and then the logits. One loop runs them all, which keeps the code short.
__device__ void list_stages(const Stretch& s, unsigned width, Stage* stages) {
  for (int number = own_warp(); number < s.layers; number += blockDim.x / warp_size) {
    const Layer& it = s.layer[number];
    Mailboxes* const box = mail + s.first_layer + number;
    float *x = box->x, *qkv = box->qkv, *attended_x = box->attended_x, *hidden = box->hidden;
    Stage* const four = stages + 4 * number;
    four[0] = {Kind::qkv, 3 * width, it.qkv, it.attention_norm, x, qkv, nullptr, it.cache};
    four[1] = {Kind::project, width, it.project, {}, qkv, attended_x, x, it.cache};
    four[2] = {Kind::expand, 4 * width, it.expand, it.mlp_norm, attended_x, hidden};
    four[3] = {Kind::contract, 4 * width, it.contract, {}, hidden, box[1].x, attended_x};
  }
  const unsigned rows = s.logits ? s.vocabulary : 0, last = 4 * s.layers;
  float* const x = mail[s.first_layer + s.layers].x;
  if (own_warp() == 0) stages[last] = {Kind::logits, rows, {s.tokens}, s.final_norm, x, s.logits};
}

/// The block waits for a head's query, and sends the summary of one slice of its positions.
template <int most, int batch>
__device__ void attend_slice(const Stage& stage, int task, int width, int past, Summary& to) {
  const int head = task / head_slices * head_size;
  const auto fetch = [&](Eight& query, bool wants_newest, Eight& key, Eight& value) {
    const float* from = stage.from + head;
    for (bool waits = true; in_any_lane(waits);) {
      query = peek_eight(from);
      if (wants_newest) key = peek_eight(from + width), value = peek_eight(from + 2 * width);
      waits = is_missing(query) || (wants_newest && (is_missing(key) || is_missing(value)));
    }
  };
  const Part all = summarise<most, batch>(stage.cache + head, width, past, task % head_slices,
                                          head_slices, fetch);
  if (threadIdx.x < team_size) send_eight(to.mixed, all.mixed);
  if (threadIdx.x == 0) send(&to.largest, all.largest), send(&to.sum, all.sum);
  __syncthreads();  // The next task overwrites the warps' summaries.
}

/// The warp waits for the summaries of its head, one for each team, and merges them.
__device__ Eight merge_slices(const Summary* summaries) {
  const Summary& own = summaries[own_warp() * head_slices + own_team()];
  Part part, all;
  do part = {peek_eight(own.mixed), peek(&own.largest), peek(&own.sum)};
  while (in_any_lane(is_missing(part.mixed) | is_missing(part.largest) | is_missing(part.sum)));
  all.absorb({part});
  all.pool();
  return all.result();
}

/// The warp waits for its columns of the input. For `contract`, each team has its own quarter.
template <int most>
__device__ Eight receive(const Stage& stage, int width, float per_column,
                         float (&cells)[2][warp_size]) {
  const bool has_norm = stage.kind != Kind::contract;
  const uint4 weight = has_norm ? load_eight(stage.norm.weight, own_eight()) : uint4{};
  const uint4 bias = has_norm ? load_eight(stage.norm.bias, own_eight()) : uint4{};
  const float* from = stage.from + (has_norm ? 0 : own_team() * width) + own_warp() * head_size;
  Eight x;
  do x = peek_eight(from);
  while (in_any_lane(is_missing(x)));
  if (!has_norm) return x;

  // Every block normalises x for itself, which saves a stage.
  const auto average = [&](float value, int turn) {
    value = lane_sum<team_size>(value);
    if (threadIdx.x % warp_size == 0) cells[turn][own_warp()] = value;
    __syncthreads();  // Every warp's sum is in place, and the other turn's have been read.
    return add_cells<most>(cells[turn]) * per_column;
  };
  const float mean = average(dot(x, {1, 1, 1, 1, 1, 1, 1, 1}), 0);
  for (float& value : x.at) value -= mean;
  const float scale = rsqrtf(average(dot(x, x), 1) + epsilon);
  const Eight w = widen(weight), b = widen(bias);
  for (int i = 0; i < 8; ++i) x.at[i] = x.at[i] * w.at[i] * scale + b.at[i];
  return x;
}

/// (1 + tanh(u)) / 2 is 1 / (1 + exp(-2u)).
__device__ float gelu(float a) {
  return __fdividef(a, 1.0f + __expf(-2 * 0.7978845608f * (a + 0.044715f * a * a * a)));
}

/// Launch with a warp for each head, up to `most`. In one pass a block takes `share` lines: each
/// team multiplies its columns of `batch` of them, and lane i of the first warp finishes line i.
template <int most, int threads = warp_size* most>
__global__ void __launch_bounds__(threads, 1) step_kernel(const __grid_constant__ Stretch s) {
  // A team's loads in flight, of lines and of positions. Large blocks lack the registers for many.
  constexpr int batch = most <= 16 ? team_size : 2, positions = most <= 16 ? 3 : 1;
  constexpr int share = batch * teams, passes_ahead = 2;
  __shared__ Stage stages[4 * launch_layers + 1];
  __shared__ __align__(16) float norm_cells[2][warp_size], line_cells[most][warp_size];
  const unsigned t = threadIdx.x, heads = blockDim.x / warp_size, width = heads * head_size;
  const unsigned first_top = blockIdx.x * share, stride = gridDim.x * share, pitch = width / 8;
  const bool is_last_block = blockIdx.x == gridDim.x - 1;  // It has the fewest lines.
  const int last = 4 * s.layers;
  const float per_column = 1.0f / width;

  if (s.token && is_last_block)
    for (int i = t; i < width; i += blockDim.x)
      send(mail[0].x + slot(i), __bfloat162float(s.token[i]) + __bfloat162float(s.place[i]));
  if (t % warp_size == 0) list_stages(s, width, stages);
  if (t < warp_size) norm_cells[0][t] = norm_cells[1][t] = 0.0f;
  for (int warp = own_warp(); warp < most; warp += heads) line_cells[warp][t % warp_size] = 0.0f;
  __syncthreads();  // The list and the zeros are in place.

  // All that the block's next pass needs, except x. It is loaded a pass ahead, even across stages.
  uint4 held[batch];
  Weight next_bias = {};
  float next_residual = 0.0f;
  const auto load = [&](const Stage& stage, unsigned top) {
    if (top >= stage.lines) return;
    const auto line = [&](unsigned i) { return min(top + i, stage.lines - 1); };
#pragma unroll
    for (int n = 0; n < batch; ++n)
      held[n] = load_eight(stage.matrix.weight, line(n * teams + own_team()) * pitch + own_eight());
    if (own_warp() > 0) return;
    const unsigned row = stage.kind == Kind::contract ? line(t) / 4 : line(t);
    next_bias = stage.matrix.bias ? __ldg(stage.matrix.bias + row) : Weight{};
    next_residual = stage.residual ? peek(stage.residual + slot(row)) : 0.0f;
  };
  const auto prefetch_pass = [&](const Stage& stage, unsigned top) {
    const unsigned end = min(top + share, stage.lines);
    prefetch(stage.matrix.weight, end * width * sizeof(Weight), top * heads + t);
  };
  const auto prefetch_stage = [&](const Stage& stage) {
#pragma unroll
    for (int pass = 0; pass < passes_ahead; ++pass) prefetch_pass(stage, first_top + pass * stride);
    if (stage.kind == Kind::project)
      prefetch(stage.cache, s.position * 2 * width * sizeof(float), blockIdx.x * blockDim.x + t);
    if (!is_last_block || stage.kind == Kind::logits) return;
    const int rows = stage.kind == Kind::contract ? width : stage.lines;
    const int norm_bytes = stage.norm.weight ? width * sizeof(Weight) : 0;
    prefetch(stage.norm.weight, norm_bytes), prefetch(stage.norm.bias, norm_bytes);
    prefetch(stage.matrix.bias, rows * sizeof(Weight)), prefetch(stage.to, rows * sizeof(float));
  };

  load(stages[0], first_top);
#pragma unroll 1
  for (int number = 0; number <= last; ++number) {
    const Stage &stage = stages[number], &next = stages[min(number + 1, last)];
    const Kind kind = stage.kind;
    const unsigned lines = stage.lines;
    Summary* const summaries = mail[s.first_layer + number / 4].summaries;
    if (number < last) prefetch_stage(next);
    if (kind == Kind::project)  // Attention goes to the last blocks, and lines to the first.
      for (int task = gridDim.x - 1 - blockIdx.x; task < heads * head_slices; task += gridDim.x)
        attend_slice<most, positions>(stage, task, width, s.position, summaries[task]);
    if (first_top >= lines) {
      if (number < last) load(next, first_top);
      continue;
    }

    const Eight x = kind == Kind::project ? merge_slices(summaries)
                                          : receive<most>(stage, width, per_column, norm_cells);
#pragma unroll 1
    for (unsigned top = first_top; top < lines; top += stride) {
      Eight sums = {};
#pragma unroll
      for (int n = 0; n < batch; ++n) sums.at[n] = dot(widen(held[n]), x);
      const Weight bias = next_bias;
      float residual = next_residual;
      const bool stays = top + stride < lines;
      if (stays || number < last) load(stays ? stage : next, stays ? top + stride : first_top);
      if (stays) prefetch_pass(stage, top + passes_ahead * stride);
      line_cells[own_warp()][own_member() * teams + own_team()] = trade_sums(sums);
      __syncthreads();  // The first warp adds up what every warp found.
      if (own_warp() == 0) {
        float sum = add_cells<most>(&line_cells[0][t], warp_size);
        if (kind == Kind::contract) sum = lane_sum<4>(sum);
        const int row = kind == Kind::contract ? (top + t) / 4 : top + t;
        if (t < share && top + t < lines && (kind != Kind::contract || t % 4 == 0)) {
          while (is_missing(residual)) residual = peek(stage.residual + slot(row));
          sum += __bfloat162float(bias) + residual;
          send(stage.to + (kind == Kind::logits ? row : slot(row)),
               kind == Kind::expand ? gelu(sum) : sum);
          if (kind == Kind::qkv && row >= width)
            stage.cache[s.position * 2 * width + row - width] = sum;
        }
      }
      __syncthreads();  // The cells have been read, and no warp polls ahead of the sends.
    }
  }
}

void gpt2_step(const Gpt2& model, int token, int position, float* logits) {
  int multiprocessors = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  // A small model cannot keep them all busy: a block for each head, and for each 2^17 weights.
  const int weights = (12 * model.width * model.layers + model.vocabulary) * model.width;
  const int blocks = std::min(multiprocessors, model.heads + (weights >> 17));
  void* mailboxes = nullptr;
  cudaGetSymbolAddress(&mailboxes, mail);
  cudaMemsetAsync(mailboxes, 0xff, (model.layers + 1) * sizeof(Mailboxes));

  Stretch stretch = {model.tokens, model.final_norm, model.vocabulary, position};
  stretch.token = model.tokens + token * model.width;
  stretch.place = model.positions + position * model.width;
  const auto kernel = model.heads <= 12   ? step_kernel<12>
                      : model.heads <= 16 ? step_kernel<16>
                                          : step_kernel<max_heads>;
  for (int first = 0; first < model.layers; first += launch_layers) {
    stretch.first_layer = first;
    stretch.layers = std::min(launch_layers, model.layers - first);
    std::copy_n(model.layer + first, stretch.layers, stretch.layer);
    if (first + stretch.layers == model.layers) stretch.logits = logits;
    // Blocks wait for each other, so all must run at once. A cooperative launch promises that.
    void* arguments[] = {&stretch};
    cudaLaunchCooperativeKernel(kernel, blocks, model.heads * warp_size, arguments);
    stretch.token = stretch.place = nullptr;
  }
}
