// Lesson 16, tuned: keep the main loop almost nothing but multiply-adds, and keep every
// multiprocessor in it, whatever the shape. README.md explains each step.
//
// Read it in this order: `Tiling` and `Plan` say who computes what; `compute_piece` is the main
// loop; two kernels feed it; and `matmul` chooses among them.

#include <cuda_pipeline.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "exercise.hpp"

__host__ __device__ constexpr int ceil_div(int a, int b) { return (a + b - 1) / b; }

// ---- Who computes what ----

constexpr int patch_n = 8, steps = 8, stages = 3, most_threads = 256;

/// A block computes tile_m x tile_n outputs, and a thread patch_m x patch_n. A small tile has too
/// few patches to occupy a block, so several teams each compute all of it, from their own `steps`
/// values of k in every slice. Which steps start the copies of a and b was chosen by timing.
/// The `spare` columns of a slice spread the copies that transpose a.
template <int rows, int cols, int patch_rows, int team_count, int a_at, int b_at, int spare = 4>
struct Tiling {
  static constexpr int tile_m = rows, tile_n = cols, patch_m = patch_rows;
  static constexpr int teams = team_count, team_size = tile_m / patch_m * (tile_n / patch_n);
  static constexpr int threads = teams * team_size, depth = teams * steps;
  static constexpr int blocks_per_sm = (patch_m > 8 ? 256 : 512) / threads;  // As registers allow.
  static constexpr int lanes_across = std::min(8, tile_n / patch_n), lanes_down = 32 / lanes_across;
  static constexpr int a_step = a_at, b_step = b_at, a_pitch = tile_m + spare;
};

using Packed = Tiling<128, 128, 16, 1, 2, 5, 0>;

/// `depth` rows of each, one for each value of k.
template <typename T>
struct alignas(16) Slice {
  float a[T::depth * T::a_pitch], b[T::depth * T::tile_n];
};

/// The first `whole` tiles get a block each. Each of the `split` tiles after them is cut along k
/// into `pieces`, of `piece_slices` or what is left, with a block for each.
struct Plan {
  int m, k, n, slices, whole, split, pieces, piece_slices;
};

/// A block's work: `slices` slices from `first` on, for the tile at (top, left). Unless `partial`
/// is negative, that is a piece of a split tile, and this is its place in the workspace.
struct Piece {
  int top, left, first, slices, partial;
};

template <typename T>
__device__ Piece find_piece(const Plan& plan) {
  int tile = blockIdx.x, first = 0, slices = plan.slices;
  const int partial = tile - plan.whole, across = ceil_div(plan.n, T::tile_n);
  if (partial >= 0) {
    tile = plan.whole + partial % plan.split;
    first = partial / plan.split * plan.piece_slices;
    slices = min(plan.piece_slices, slices - first);
  }
  return {tile / across * T::tile_m, tile % across * T::tile_n, first, slices, partial};
}

// ---- The main loop ----

/// Reads a thread's values for one step: runs of four, `4 * lanes` apart.
template <int lanes, int count>
__device__ void read_part(float (&part)[count], const float* from) {
#pragma unroll
  for (int i = 0; i < count; i += 4) {
    const float4 run = *reinterpret_cast<const float4*>(from + i * lanes);
    part[i] = run.x, part[i + 1] = run.y, part[i + 2] = run.z, part[i + 3] = run.w;
  }
}

/// Goes back and forth, so that each multiply-add shares an operand with the one before it.
template <int patch_m>
__device__ void add_products(float (&sums)[patch_m][patch_n], const float (&a_part)[patch_m],
                             const float (&b_part)[patch_n]) {
#pragma unroll
  for (int i = 0; i < patch_m; ++i)
#pragma unroll
    for (int turn = 0; turn < patch_n; ++turn) {
      const int j = i % 2 == 0 ? turn : patch_n - 1 - turn;
      sums[i][j] = fmaf(a_part[i], b_part[j], sums[i][j]);
    }
}

__device__ void add_run(float4& sum, float4 run) {
  sum.x += run.x, sum.y += run.y, sum.z += run.z, sum.w += run.w;
}

/// Stores what fits of four elements, from (row, col) on, in a rows x cols matrix.
__device__ void store_run(float4 run, float* matrix, int rows, int cols, int row, int col) {
  if (row >= rows || col >= cols) return;
  float* to = &matrix[row * cols + col];
  if (cols % 4 == 0) {
    *reinterpret_cast<float4*>(to) = run;
  } else {
    to[0] = run.x;
    if (col + 1 < cols) to[1] = run.y;
    if (col + 2 < cols) to[2] = run.z;
    if (col + 3 < cols) to[3] = run.w;
  }
}

/// The same for unaligned rows. The whole warp trades its runs, so that lanes store side by side.
__device__ void store_traded(float4 run, float* matrix, int rows, int cols, int row, int col) {
  __shared__ float4 traded[most_threads];
  const int room = row < rows ? cols - col : 0;
  traded[threadIdx.x] = run;
  __syncwarp();  // Every lane's run is in place.
#pragma unroll
  for (int turn = 0; turn < 4; ++turn) {
    const int owner = threadIdx.x / 32 * 32 + turn * 8 + threadIdx.x % 32 / 4, i = threadIdx.x % 4;
    const int to = __shfl_sync(0xffffffff, row * cols + col, owner) + i;
    if (i < __shfl_sync(0xffffffff, room, owner)) matrix[to] = (&traded[owner].x)[i];
  }
  __syncwarp();  // The next call may overwrite them.
}

/// Adds up the teams' patches, and stores the one whose first element is (top, left) of a
/// rows x cols matrix. `exchange` is shared memory, with room for eight runs of every thread.
template <typename T, bool trades>
__device__ void store_patch(const float (&sums)[T::patch_m][patch_n], float4* exchange,
                            float* matrix, int rows, int cols, int top, int left) {
  constexpr int runs = T::patch_m * 2, batch = 8;  // A row of a patch is two runs of four.
  // A vector store needs four neighbouring registers. Adding zero copies the sums there, and
  // leaves the compiler free to keep them in whichever register banks suit the main loop.
  const auto run = [&](int r) {
    const float* four = &sums[r / 2][r % 2 * 4];
    return float4{four[0] + 0.0f, four[1] + 0.0f, four[2] + 0.0f, four[3] + 0.0f};
  };
  const auto store = [&](int r, float4 values) {
    const int i = r / 2, row = top + i / 4 * (4 * T::lanes_down) + i % 4;
    const int col = left + r % 2 * 4 * T::lanes_across;
    if (trades && cols % 4 != 0) return store_traded(values, matrix, rows, cols, row, col);
    store_run(values, matrix, rows, cols, row, col);
  };

  if constexpr (T::teams == 1) {
#pragma unroll
    for (int r = 0; r < runs; ++r) store(r, run(r));
  } else {
    const int team = threadIdx.x / T::team_size, member = threadIdx.x % T::team_size;
#pragma unroll
    for (int done = 0; done < runs; done += batch) {
      __syncthreads();  // Nobody still uses the slices, or the batch before.
#pragma unroll
      for (int r = 0; r < batch; ++r) exchange[r * T::threads + threadIdx.x] = run(done + r);
      __syncthreads();  // Each team adds up its share of the runs, from every team.
#pragma unroll
      for (int turn = 0; turn < batch; turn += T::teams) {
        const float4* from = &exchange[(turn + team) * T::threads + member];
        float4 total = from[0];
#pragma unroll
        for (int other = 1; other < T::teams; ++other) add_run(total, from[other * T::team_size]);
        store(done + turn + team, total);
      }
    }
  }
}

/// Multiplies the slices that `copy_a` and `copy_b` bring into the ring, one after another. Each is
/// called as (slice, is_first, advance), and then moves that far along k. At the end it stays, and
/// copies the last slice again: that costs less than a test on every copy. A whole tile goes to c,
/// and a piece to its own tile of `partials`.
template <bool trades, typename T, typename CopyA, typename CopyB>
__device__ void compute_piece(Slice<T>* ring, CopyA copy_a, CopyB copy_b, float* c, float* partials,
                              const Plan& plan, const Piece& piece) {
  constexpr int down = T::lanes_down, across = T::lanes_across;
  constexpr int warps_across = T::tile_n / (across * patch_n);
  const int thread = threadIdx.x, team = T::teams > 1 ? thread / T::team_size : 0;
  const int warp = (thread - team * T::team_size) / 32, lane = thread % 32;

  // Lanes L and L ^ 2 share their rows, and lanes L and L ^ 1 their columns.
  const int y =
      warp / warps_across * (down * T::patch_m) + 4 * (lane / (2 * across) * 2 + lane % 2);
  const int x = warp % warps_across * (across * patch_n) + 4 * (lane / 2 % across);
  const int in_a = team * steps * T::a_pitch + y, in_b = team * steps * T::tile_n + x;
  float sums[T::patch_m][patch_n] = {}, a_parts[2][T::patch_m], b_parts[2][patch_n];
  const auto read_step = [&](const auto& slice, int step) {
    read_part<across>(b_parts[step % 2], &slice.b[in_b] + step * T::tile_n);
    read_part<down>(a_parts[step % 2], &slice.a[in_a] + step * T::a_pitch);
  };

#pragma unroll
  for (int s = 0; s < stages - 1; ++s) {
    const int advance = s + 1 < piece.slices ? T::depth : 0;
    copy_a(ring[s], s == 0, advance);
    copy_b(ring[s], s == 0, advance);
    __pipeline_commit();
  }
  __pipeline_wait_prior(stages - 2);
  __syncthreads();  // The first slice has arrived.
  read_step(ring[0], 0);

  // Each step reads the next one's values before it multiplies its own.
#pragma unroll 1
  for (unsigned s = 0; s < piece.slices; ++s) {
    auto& spent = ring[(s + stages - 1) % stages];
    const int advance = s + stages < piece.slices ? T::depth : 0;
#pragma unroll
    for (int step = 0; step < steps; ++step) {
      if (step == T::a_step) copy_a(spent, false, advance);
      if (step == T::b_step) copy_b(spent, false, advance);
      if (step == steps - 1) {
        __pipeline_commit();
        __pipeline_wait_prior(stages - 2);
        __syncthreads();  // The next slice has arrived, and nobody will read this one again.
      }
      read_step(ring[(s + (step + 1) / steps) % stages], (step + 1) % steps);
      add_products(sums, a_parts[step % 2], b_parts[step % 2]);
    }
  }
  __pipeline_wait_prior(0);

  const bool whole = piece.partial < 0;
  float* to = whole ? c : partials + piece.partial * T::tile_m * T::tile_n;
  store_patch<T, trades>(sums, reinterpret_cast<float4*>(ring), to, whole ? plan.m : T::tile_m,
                         whole ? plan.n : T::tile_n, whole ? piece.top + y : y,
                         whole ? piece.left + x : x);
}

/// Adds up split tile blockIdx.y's pieces, always in the same order. A thread takes four floats.
__global__ void add_pieces(const float4* __restrict__ partials, float* __restrict__ c, Plan plan,
                           int tile_m, int tile_n) {
  const int quad = blockIdx.x * blockDim.x + threadIdx.x, tile = plan.whole + blockIdx.y;
  const int across = ceil_div(plan.n, tile_n);
  const int row = tile / across * tile_m + 4 * quad / tile_n;
  const int col = tile % across * tile_n + 4 * quad % tile_n;
  if (row >= plan.m) return;
  float4 total = {};
#pragma unroll 16  // Many loads in flight, since there may be few threads and many pieces.
  for (int piece = 0; piece < plan.pieces; ++piece)
    add_run(total, partials[(piece * plan.split + blockIdx.y) * (tile_m * tile_n / 4) + quad]);
  store_run(total, c, plan.m, plan.n, row, col);
}

// ---- Large products: pack the operands first ----

constexpr int pack_depth = 64;  // The packing kernel turns squares of this side.

/// Rewrites a (m x k) as panels[tile row][k][tile_m], with zeros out to `padded_k` and to a whole
/// tile, so that a slice is one run of memory. Launch with 32 x 8 threads for each square.
__global__ void pack_a(const float* __restrict__ a, float* __restrict__ panels, int m, int k,
                       int padded_k) {
  constexpr int tile_m = Packed::tile_m;
  __shared__ float square[pack_depth][pack_depth + 1];
  const int first = blockIdx.x * pack_depth, top = blockIdx.y * pack_depth;
#pragma unroll
  for (int i = 0; i < pack_depth * pack_depth / 256; ++i) {
    const int r = i / 2 * 8 + threadIdx.y, c = i % 2 * 32 + threadIdx.x;
    square[r][c] = top + r < m && first + c < k ? a[(top + r) * k + first + c] : 0.0f;
  }
  __syncthreads();  // Below, threads read what other warps staged.
  float* to = panels + (top / tile_m * padded_k + first) * tile_m + top % tile_m;
#pragma unroll
  for (int i = 0; i < pack_depth * pack_depth / 256; ++i) {
    const int c = i / 2 * 8 + threadIdx.y, r = i % 2 * 32 + threadIdx.x;
    if (first + c < padded_k) to[c * tile_m + r] = square[r][c];
  }
}

/// Whether b can be copied as it lies: whole slices, 16 bytes at a time.
bool b_fits(int k, int n) { return k % Packed::depth == 0 && n % 4 == 0; }

/// Copies b (k x n) into rows of `pitch` floats, with zeros round it. blockIdx.y is the slice.
__global__ void pad_b(const float* __restrict__ b, float* __restrict__ padded, int k, int n,
                      int pitch) {
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  if (col >= pitch) return;
#pragma unroll
  for (int step = 0; step < Packed::depth; ++step) {
    const int row = blockIdx.y * Packed::depth + step;
    padded[row * pitch + col] = row < k && col < n ? b[row * n + col] : 0.0f;
  }
}

/// b has whole slices, in rows of `pitch` floats, a multiple of 4.
__global__ void __launch_bounds__(Packed::threads, Packed::blocks_per_sm)
    multiply_packed(const float* panels, const float* b, int pitch, float* c, float* partials,
                    Plan plan) {
  constexpr int tile_m = Packed::tile_m, tile_n = Packed::tile_n, depth = Packed::depth;
  constexpr int at_once = 4 * Packed::threads;  // Floats that the block copies with one call.
  __shared__ Slice<Packed> ring[stages];
  const Piece piece = find_piece<Packed>(plan);
  const int thread = threadIdx.x;

  // Columns past the end of b wrap round to its start. Their sums are never used.
  const float* from_a =
      panels + (piece.top * plan.slices + piece.first * tile_m) * depth + 4 * thread;
  const float* from_b = b + (piece.first * depth + 4 * thread / tile_n) * pitch +
                        (piece.left + 4 * thread % tile_n) % pitch;
  const auto copy_a = [&](auto& slice, bool /*is_first*/, int advance) {
#pragma unroll
    for (int at = 0; at < depth * tile_m; at += at_once)
      __pipeline_memcpy_async(slice.a + 4 * thread + at, from_a + at, 16);
    from_a += advance * tile_m;
  };
  const auto copy_b = [&](auto& slice, bool /*is_first*/, int advance) {
#pragma unroll
    for (int row = 0; row < depth; row += at_once / tile_n)
      __pipeline_memcpy_async(slice.b + 4 * thread + row * tile_n, from_b + row * pitch, 16);
    from_b += advance * pitch;
  };
  compute_piece<false>(ring, copy_a, copy_b, c, partials, plan, piece);
}

// ---- All other products: copy the operands as they lie ----

/// Starts to copy `width` floats, or stores zeros instead.
template <int width>
__device__ void fetch(float* to, const float* from, bool zeros) {
  if (zeros)
    for (int i = 0; i < width; ++i) to[i] = 0.0f;
  else
    __pipeline_memcpy_async(to, from, width * sizeof(float));
}

/// As in solution.cu, the short slice comes first. Rows and columns past the edge wrap round:
/// clamped, many lanes would copy from one address, and such copies take turns.
/// n is a multiple of `width`. The first piece has two slices or more, so that the one which it
/// copies again is whole. Launch with shared memory for the ring.
template <typename T, int width>
__global__ void __launch_bounds__(T::threads, T::blocks_per_sm)
    multiply_direct(const float* a, const float* b, float* c, float* partials, Plan plan) {
  extern __shared__ float4 shared[];
  const Piece piece = find_piece<T>(plan);
  const int start = plan.k - (plan.slices - piece.first) * T::depth;

  // A warp takes 8 floats, one sector, from each of 4 rows of a.
  constexpr int a_rows = T::threads / 8, b_rows = T::threads * width / T::tile_n;
  const int thread = threadIdx.x, a_row = thread / 8, a_col = thread % 8;
  const int b_row = thread * width / T::tile_n, b_col = thread * width % T::tile_n;
  const int in_a = a_col * T::a_pitch + a_row, in_b = thread * width;
  const float* from_a[T::tile_m / a_rows];
#pragma unroll
  for (int i = 0; i < T::tile_m / a_rows; ++i)
    from_a[i] = a + ((piece.top + a_row + i * a_rows) % plan.m * plan.k + start + a_col);
  const float* from_b = b + ((start + b_row) * plan.n + (piece.left + b_col) % plan.n);

  const auto copy_a = [&](auto& slice, bool is_first, int advance) {
#pragma unroll
    for (int i = 0; i < T::tile_m / a_rows; ++i) {
#pragma unroll
      for (int col = 0; col < T::depth; col += 8)
        fetch<1>(&slice.a[in_a] + col * T::a_pitch + i * a_rows, from_a[i] + col,
                 is_first && start + a_col + col < 0);
      from_a[i] += advance;
    }
  };
  const auto copy_b = [&](auto& slice, bool is_first, int advance) {
#pragma unroll
    for (int row = 0; row < T::depth; row += b_rows)
      fetch<width>(&slice.b[in_b] + row * T::tile_n, from_b + row * plan.n,
                   is_first && start + b_row + row < 0);
    from_b += advance * plan.n;
  };
  auto* ring = reinterpret_cast<Slice<T>*>(shared);
  compute_piece<width == 1>(ring, copy_a, copy_b, c, partials, plan, piece);
}

// ---- The host chooses ----

/// A tiling as the host sees it, with the kernel that uses it: none, if the operands are packed.
struct Method {
  int tile_m, tile_n, depth, threads, blocks_per_sm, ring_bytes;
  double pace;  // The share of the FP32 peak that the main loop reaches on an H100.
  void (*direct)(const float*, const float*, float*, float*, Plan);
};

/// b is copied 16 bytes at a time if its rows are aligned, and otherwise 4.
template <typename T>
Method describe(int n, double aligned_pace, double unaligned_pace) {
  constexpr int ring_bytes = stages * sizeof(Slice<T>);
  const auto kernel = n % 4 == 0 ? multiply_direct<T, 4> : multiply_direct<T, 1>;
  const double pace = n % 4 == 0 ? aligned_pace : unaligned_pace;
  return {T::tile_m, T::tile_n, T::depth, T::threads, T::blocks_per_sm, ring_bytes, pace, kernel};
}

/// A smaller tile copies more for each multiply-add, and so is slower, but there are more of them.
auto methods(int n) {
  using P = Packed;
  return std::array{
      Method{P::tile_m, P::tile_n, P::depth, P::threads, P::blocks_per_sm, 0, 0.84, nullptr},
      describe<Tiling<128, 128, 16, 2, 4, 6>>(n, 0.82, 0.80),
      describe<Tiling<128, 128, 16, 1, 5, 3>>(n, 0.80, 0.77),
      describe<Tiling<64, 128, 16, 4, 1, 5>>(n, 0.81, 0.75),
      describe<Tiling<48, 128, 12, 2, 2, 6>>(n, 0.79, 0.72),
      describe<Tiling<96, 64, 12, 4, 6, 2>>(n, 0.74, 0.73),
      describe<Tiling<64, 64, 16, 8, 1, 6>>(n, 0.75, 0.72),
      describe<Tiling<64, 64, 8, 2, 4, 2>>(n, 0.73, 0.70),
      describe<Tiling<32, 128, 8, 4, 2, 5>>(n, 0.78, 0.71),
      describe<Tiling<32, 64, 8, 8, 6, 1>>(n, 0.72, 0.62),
      describe<Tiling<64, 32, 8, 8, 6, 2>>(n, 0.64, 0.62),
      describe<Tiling<32, 32, 4, 8, 4, 2>>(n, 0.55, 0.55),
  };
}

// What else takes time, in clocks, roughly as on an H100.
constexpr double start_clocks = 3200, store_clocks = 0.4;  // For a wave, and each float of a tile.
constexpr double launch_clocks = 13000;                    // For one more kernel.
constexpr double pack_clocks = 0.004;                      // For each float that is packed.
constexpr double piece_clocks = 120, add_clocks = 0.001;   // For a piece, and each float added.

struct Choice {
  Method method = {};
  Plan plan = {};
  double clocks = INFINITY;
};

/// The best way to cut up a product with this method, and about how long it would take.
Choice plan_with(const Method& method, int m, int k, int n, int sms) {
  const int tile_size = method.tile_m * method.tile_n, slices = ceil_div(k, method.depth);
  const int tiles = ceil_div(m, method.tile_m) * ceil_div(n, method.tile_n);
  const int slots = sms * method.blocks_per_sm, full_waves = tiles / slots, last = tiles % slots;
  // At its peak, a multiprocessor does 128 multiply-adds a clock. Its blocks share them, and with
  // room for more it is a little slower. Only a first wave is spread evenly.
  const double slice_clocks = tile_size * method.depth / (128 * method.pace);
  const auto wave_clocks = [&](int blocks, int length) {
    const double full = method.blocks_per_sm, idle = 12.0 / method.threads;
    const double sharing = full_waves > 0 ? full : std::min(ceil_div(blocks, sms) + idle, full);
    return start_clocks + tile_size * store_clocks + sharing * length * slice_clocks;
  };

  double before = full_waves * wave_clocks(slots, slices);  // All but the last wave.
  if (!method.direct) before += launch_clocks + pack_clocks * m * k;
  if (!method.direct && !b_fits(k, n)) before += launch_clocks + pack_clocks * k * n;
  if (!method.direct && n % 4 != 0) before += pack_clocks * m * n;  // Its stores do not trade.
  Choice best = {method, {m, k, n, slices, tiles, 0, 0, 0}, before};
  if (last == 0) return best;
  best.clocks += wave_clocks(last, slices);

  const auto try_pieces_of = [&](int length) {
    length = std::max(length, 2);  // As multiply_direct needs.
    const int pieces = ceil_div(slices, length);
    const double adding = launch_clocks + pieces * (piece_clocks + add_clocks * last * tile_size);
    const double clocks = before + wave_clocks(last * pieces, length) + adding;
    if (clocks < best.clocks)
      best = {method, {m, k, n, slices, tiles - last, last, pieces, length}, clocks};
  };
  // Cut each tile of the last wave into as many equal pieces as can all run at once, or fewer.
  for (int room = slots; room >= last; room -= sms) try_pieces_of(ceil_div(slices, room / last));
  // Or shorten those, and leave the ends to the spare slots, which take `turns` ends each. But not
  // with small patches, where that was measured to do more harm than good.
  const int equal = slots / last, spare = slots % last;
  if (spare > 0 && method.blocks_per_sm * method.threads == most_threads) {
    const int turns = ceil_div(last, spare);
    const double starts = (turns - 1) * wave_clocks(0, 0) / (method.blocks_per_sm * slice_clocks);
    try_pieces_of(std::ceil((turns * slices + starts) / (turns * equal + 1)));  // All end together.
  }
  return best;
}

Choice choose(int m, int k, int n, int device) {
  int sms = 0, shared_bytes = 0;
  cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, device);
  cudaDeviceGetAttribute(&shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
  shared_bytes -= most_threads * sizeof(float4);  // For store_traded.
  Choice best;
  for (const Method& method : methods(n)) {
    if (method.direct && (k <= method.depth || method.ring_bytes > shared_bytes)) continue;
    const Choice choice = plan_with(method, m, k, n, sms);
    if (choice.clocks < best.clocks) best = choice;
  }
  return best;
}

void matmul(const float* a, const float* b, float* c, int m, int k, int n) {
  int device = 0;
  cudaGetDevice(&device);
  const auto [method, plan, clocks] = choose(m, k, n, device);
  const int tile_size = method.tile_m * method.tile_n, threads = method.threads;
  const int partial_tiles = plan.split * plan.pieces, blocks = plan.whole + partial_tiles;
  const bool pads = !method.direct && !b_fits(k, n);
  const int padded_m = ceil_div(m, method.tile_m) * method.tile_m;
  const int padded_k = plan.slices * method.depth, pitch = pads ? ceil_div(n, 32) * 32 : n;

  // The workspace holds the pieces' tiles, the panels of a and the padded b, if they are needed.
  const size_t partials_size = partial_tiles * tile_size;
  const size_t a_size = method.direct ? 0 : padded_m * padded_k;
  const size_t floats = partials_size + a_size + (pads ? padded_k * pitch : 0);
  float* partials = nullptr;
  if (floats > 0) {
    cudaMemPool_t pool = nullptr;
    std::uint64_t keep = UINT64_MAX;  // The pool keeps what is freed, so only the first call pays.
    cudaDeviceGetDefaultMemPool(&pool, device);
    cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep);
    // As after a failed launch, cudaGetLastError then says why nothing was done.
    if (cudaMallocAsync(&partials, floats * sizeof(float), nullptr) != cudaSuccess) return;
  }

  if (!method.direct) {
    float *panels = partials + partials_size, *padded_b = panels + a_size;
    const dim3 squares(ceil_div(padded_k, pack_depth), padded_m / pack_depth);
    pack_a<<<squares, dim3(32, 8)>>>(a, panels, m, k, padded_k);
    if (pads) pad_b<<<dim3(ceil_div(pitch, 256), plan.slices), 256>>>(b, padded_b, k, n, pitch);
    multiply_packed<<<blocks, threads>>>(panels, pads ? padded_b : b, pitch, c, partials, plan);
  } else {
    cudaFuncSetAttribute(method.direct, cudaFuncAttributeMaxDynamicSharedMemorySize,
                         method.ring_bytes);
    method.direct<<<blocks, threads, method.ring_bytes>>>(a, b, c, partials, plan);
  }
  if (plan.split > 0)
    add_pieces<<<dim3(tile_size / 4 / 128, plan.split), 128>>>(
        reinterpret_cast<const float4*>(partials), c, plan, method.tile_m, method.tile_n);
  if (floats > 0) cudaFreeAsync(partials, nullptr);
}
