// Development set: kernels on graphs, trees and meshes.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <mma.h>

#include "problems.cuh"

namespace cg = cooperative_groups;
using Wide = unsigned long long;

/// Random numbers below `n`.
inline auto below(unsigned n) {
  return [n](size_t i) { return scramble(i + 1) % n; };
}

/// Adjacency lists: vertex v has `degree(v)` random neighbours.
struct Graph {
  template <class Degree>
  Graph(int n, Degree degree)
      : starts(n + 1, [&](size_t v) { return edges += v ? degree(v - 1) : 0; }),
        targets(edges, below(n)) {}
  int edges = 0;
  Buffer<int> starts, targets;
};

__global__ void colour_round(const int* starts, const int* targets, const unsigned char* colours,
                             unsigned char* next) {
  const int v = global_x();
  Wide used = 0;
  for (int e = starts[v]; e < starts[v + 1]; ++e) used |= 1ull << colours[targets[e]];
  next[v] = __ffsll(~used);
}

void run_colours() {
  constexpr int n = 1 << 18;
  Graph graph(n, [](size_t v) { return int(4 / (sqrtf(uniform(v)) + 0.004f)); });
  Buffer<unsigned char> colours(n, below(64)), next(n);
  timed([&] { colour_round<<<n / 256, 256>>>(graph.starts, graph.targets, colours, next); });
}

__global__ void neighbour_features(const int* starts, const int* targets, const float4* in,
                                   float4* out) {
  const int v = global_x() / 16, part = threadIdx.x % 16, end = starts[v + 1];
  float4 sum{};
  for (int e = starts[v]; e < end; ++e) {
    const float4 x = in[targets[e] * 16 + part];
    sum = {sum.x + x.x, sum.y + x.y, sum.z + x.z, sum.w + x.w};
  }
  out[global_x()] = sum;
}

void run_features() {
  constexpr int n = 100'000;
  Graph graph(n, below(24));
  Buffer<float4> in(16 * n, [](size_t i) { return float4{uniform(i), 1, 2, 3}; }), out(16 * n);
  timed([&] { neighbour_features<<<n / 16, 256>>>(graph.starts, graph.targets, in, out); });
}

__global__ void lightest_edges(const int2* ends, const unsigned* weights, const int* components,
                               Wide* lightest) {
  const int e = global_x(), a = components[ends[e].x], b = components[ends[e].y];
  if (a == b) return;
  const Wide key = Wide(weights[e]) << 32 | e;
  atomicMin(&lightest[a], key);
  atomicMin(&lightest[b], key);
}

void run_lightest() {
  constexpr int n = 1 << 18, edges = 6 * n, parts = 5000;
  Buffer<int2> ends(edges, [](size_t e) { return make_int2(e / 6, scramble(e) % n); });
  Buffer<unsigned> weights(edges, below(1000));
  Buffer<int> components(n, below(parts));
  Buffer<Wide> lightest(parts);
  timed([&] {
    cudaMemsetAsync(lightest, 255, parts * sizeof(Wide));
    lightest_edges<<<edges / 256, 256>>>(ends, weights, components, lightest);
  });
}

/// A parent has a smaller number than its children.
__global__ void common_ancestors(const int* parents, const int2* pairs, int* out) {
  int a = pairs[global_x()].x, b = pairs[global_x()].y;
  for (int step = 0; step < 200 && a != b; ++step) {
    if (a > b)
      a = parents[a];
    else
      b = parents[b];
  }
  out[global_x()] = a;
}

void run_ancestors() {
  constexpr int n = 1 << 22, queries = 1 << 18;
  Buffer<int> parents(n, [](size_t v) { return v ? scramble(v) % v : 0; }), out(queries);
  Buffer<int2> pairs(queries, [](size_t i) { return make_int2(below(n)(i), below(n)(~i)); });
  timed([&] { common_ancestors<<<queries / 128, 128>>>(parents, pairs, out); });
}

__global__ void floyd_districts(const float* in, float* out) {
  __shared__ float d[32][32];
  const int i = threadIdx.x, j = threadIdx.y, at = blockIdx.x * 1024 + j * 32 + i;
  d[i][j] = in[at];
  for (int k = 0; k < 32; ++k) {
    __syncthreads();
    if (const float through = d[i][k] + d[k][j]; through < d[i][j]) d[i][j] = through;
  }
  out[at] = d[i][j];
}

void run_districts() {
  constexpr int n = 600;
  Buffer<float> in(n * 1024, uniform), out(n * 1024);
  timed([&] { floyd_districts<<<n, dim3(32, 32)>>>(in, out); });
}

/// Counts walks of two steps by squaring an adjacency matrix of bytes.
__global__ void two_step_walks(const signed char* adjacent, int n, int* walks) {
  using namespace nvcuda::wmma;
  const int row = global_y() * 16, col = blockIdx.x * 16;
  fragment<matrix_a, 16, 16, 16, signed char, row_major> a;
  fragment<matrix_b, 16, 16, 16, signed char, col_major> b;
  fragment<accumulator, 16, 16, 16, int> c;
  fill_fragment(c, 0);
  for (int k = 0; k < n; k += 16) {  // The matrix is stored as strips of 16 columns.
    load_matrix_sync(a, adjacent + k * n + row * 16, 16);
    load_matrix_sync(b, adjacent + k * n + col * 16, 16);
    mma_sync(c, a, b, c);
  }
  store_matrix_sync(walks + row * n + col, c, n, mem_row_major);
}

void run_walks() {
  constexpr int n = 1536;
  Buffer<signed char> adjacent(n * n, [](size_t i) {
    return scramble((i / 16 % n + 1) * (i / (16 * n) * 16 + i % 16 + 1)) % 10 == 0;
  });
  Buffer<int> walks(n * n);
  timed([&] { two_step_walks<<<dim3(n / 16, n / 64), dim3(32, 4)>>>(adjacent, n, walks); });
}

/// The shortest tour of 12 towns, by subsets of growing size.
__global__ void held_karp(const int* roads, int* costs) {
  __shared__ int road[12][12];
  if (threadIdx.x < 144) road[threadIdx.x / 12][threadIdx.x % 12] = roads[global_x()];
  int* cost = costs + blockIdx.x * 2048 * 11;
  for (int size = 1; size <= 11; ++size) {
    __syncthreads();
    for (int set = threadIdx.x; set < 2048; set += blockDim.x) {
      if (__popc(set) != size) continue;
      for (int ends = set; ends; ends &= ends - 1) {
        const int last = __ffs(ends) - 1, rest = set ^ 1 << last;
        int best = rest ? 1 << 30 : road[11][last];
        for (int others = rest; others; others &= others - 1) {
          const int before = __ffs(others) - 1;
          best = min(best, cost[rest * 11 + before] + road[before][last]);
        }
        cost[set * 11 + last] = best;
      }
    }
  }
}

void run_tours() {
  constexpr int maps = 20;
  Buffer<int> roads(maps * 1024, below(500)), costs(maps * 2048 * 11);
  timed([&] { held_karp<<<maps, 1024>>>(roads, costs); });
}

__global__ void maze_floods(const unsigned* open, int* reached) {
  const int lane = threadIdx.x;
  const unsigned free = open[global_x()];
  unsigned wet = lane == 0 ? free & 15 : 0;
  for (int step = 0; step < 300; ++step) {
    const unsigned near = __shfl_up_sync(~0u, wet, 1) | __shfl_down_sync(~0u, wet, 1);
    const unsigned next = (wet | wet << 1 | wet >> 1 | near) & free;
    if (__all_sync(~0u, next == wet)) break;
    wet = next;
  }
  const int cells = __reduce_add_sync(~0u, __popc(wet));
  if (lane == 0) reached[blockIdx.x] = cells;
}

void run_mazes() {
  constexpr int n = 20'000;
  Buffer<unsigned> open(32 * n, [](size_t i) { return scramble(i + 1) | scramble(~i); });
  Buffer<int> reached(n);
  timed([&] { maze_floods<<<n, 32>>>(open, reached); });
}

__global__ void mesh_area(const double3* corners, const int3* faces, double* total) {
  const int3 face = faces[global_x()];
  const double3 a = corners[face.x], b = corners[face.y], c = corners[face.z];
  const double3 u{b.x - a.x, b.y - a.y, b.z - a.z}, v{c.x - a.x, c.y - a.y, c.z - a.z};
  const double area = norm3d(u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x);
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const double sum = cg::reduce(warp, area, cg::plus<double>());
  if (warp.thread_rank() == 0) atomicAdd(total, sum / 2);
}

void run_mesh() {
  constexpr int side = 1000, faces = 1 << 21;
  Buffer<double3> corners(faces / 2 + side + 1, [](size_t i) {
    return make_double3(i % side, int(i / side), uniform(i));
  });
  Buffer<int3> triangles(faces, [](size_t i) {
    return make_int3(i / 2 + 1, i / 2 + side, i / 2 + i % 2 * (side + 1));
  });
  Buffer<double> total(1);
  timed([&] { mesh_area<<<faces / 256, 256>>>(corners, triangles, total); });
}

/// Searches a complete tree of intervals, depth first.
__global__ void stab_intervals(const float2* bounds, int leaves, const float* points, int* hits) {
  const float x = points[global_x()];
  int stack[24], size = 1, count = 0;
  stack[0] = 1;
  for (int visit = 0; visit < 500 && size > 0; ++visit) {
    const int node = stack[--size];
    if (x < bounds[node].x || x > bounds[node].y) continue;
    if (node >= leaves) {
      ++count;
    } else {
      stack[size++] = 2 * node;
      stack[size++] = 2 * node + 1;
    }
  }
  hits[global_x()] = count;
}

void run_intervals() {
  constexpr int leaves = 1 << 16, n = 1 << 17;
  Buffer<float2> bounds(2 * leaves, [](size_t node) {
    size_t level = 1;
    while (2 * level <= node) level *= 2;
    const float low = float(node) / level - 1;
    return float2{low, low + 1.0f / level + 3.0f / leaves};
  });
  Buffer<float> points(n, uniform);
  Buffer<int> hits(n);
  timed([&] { stab_intervals<<<n / 128, 128>>>(bounds, leaves, points, hits); });
}

__global__ void reverse_edges(const int3* in, int3* out, int n) {
  if (const int e = global_x(); e < n) out[n - 1 - e] = {in[e].y, in[e].x, in[e].z};
}

void run_reverse() {
  constexpr int n = 4'000'001;
  Buffer<int3> in(n, [](size_t e) { return make_int3(e / 8, scramble(e) % n, 1); }), out(n);
  timed([&] { reverse_edges<<<blocks_for(n, 192), 192>>>(in, out, n); });
}

/// Independent chains look for a large cut of one graph, of 64 vertices.
__global__ void anneal_cuts(const Wide* adjacent, int steps, Wide* sides) {
  unsigned state = scramble(global_x() + 1);
  Wide side = state * 0x9e3779b97f4a7c15ull;
  for (int s = 0; s < steps; ++s) {
    state = scramble(state + s);
    const int v = state % 64;
    const Wide same = side >> v & 1 ? side : ~side;
    const int gain = 2 * __popcll(adjacent[v] & same) - __popcll(adjacent[v]);
    if (gain > 0 || (state >> 8) * 0x1p-24f < expf(gain * 0.003f * s)) side ^= 1ull << v;
  }
  sides[global_x()] = side;
}

void run_cuts() {
  constexpr int n = 4096;
  Buffer<Wide> sides(n), adjacent(64, [](size_t v) {
    Wide row = 0;
    for (size_t u = 0; u < 64; ++u) row |= Wide(u != v && uniform(u * v + u + v) < 0.3f) << u;
    return row;
  });
  timed([&] { anneal_cuts<<<n / 16, 16>>>(adjacent, 1000, sides); });
}

int main(int argc, char** argv) {
  return run_problems(argc, argv,
                      {{"colour_round", run_colours},
                       {"neighbour_features", run_features},
                       {"lightest_edges", run_lightest},
                       {"common_ancestors", run_ancestors},
                       {"floyd_districts", run_districts},
                       {"two_step_walks", run_walks},
                       {"held_karp", run_tours},
                       {"maze_floods", run_mazes},
                       {"mesh_area", run_mesh},
                       {"stab_intervals", run_intervals},
                       {"reverse_edges", run_reverse},
                       {"anneal_cuts", run_cuts}});
}
