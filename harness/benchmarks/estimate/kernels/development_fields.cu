// Development set: kernels that mostly move data.
#include <cuda_fp16.h>

#include "problems.cuh"

/// The two vector updates of a step of conjugate gradients, fused.
__global__ void conjugate_updates(double* x, double* r, const double* p, const double* ap,
                                  double alpha, int n) {
  const int i = global_x();
  if (i >= n) return;
  x[i] += alpha * p[i];
  r[i] -= alpha * ap[i];
}

void run_conjugate() {
  constexpr int n = 3'700'000;
  Buffer<double> x(n, uniform), r(n, uniform), p(n, uniform), ap(n, uniform);
  timed([&] { conjugate_updates<<<blocks_for(n, 512), 512>>>(x, r, p, ap, 0.01, n); });
}

/// Each sale looks up its customer, and then the customer's postal area.
__global__ void star_schema_join(const int* buyers, const int2* customers, const float* tariffs,
                                 float* charges) {
  const int2 customer = customers[buyers[global_x()]];
  charges[global_x()] = tariffs[customer.x] * (100 - customer.y);
}

void run_join() {
  constexpr int n = 2'560'000, people = 9'000'000, areas = 42'000;
  Buffer<int> buyers(n, [](size_t i) { return scramble(i) % people; });
  Buffer<int2> customers(people, [](size_t i) { return make_int2(scramble(~i) % areas, i % 20); });
  Buffer<float> tariffs(areas, uniform), charges(n);
  timed([&] { star_schema_join<<<n / 256, 256>>>(buyers, customers, tariffs, charges); });
}

/// The tension of springs between random pairs of masses.
__global__ void spring_tensions(const int2* ends, const float4* masses, float* tensions) {
  const int2 pair = ends[global_x()];
  const float4 a = masses[pair.x], b = masses[pair.y];
  tensions[global_x()] = a.w * b.w * (norm3df(a.x - b.x, a.y - b.y, a.z - b.z) - 0.5f);
}

void run_springs() {
  constexpr int n = 3'200'000, count = 600'000;
  Buffer<int2> ends(
      n, [](size_t i) { return make_int2(scramble(2 * i) % count, scramble(2 * i + 1) % count); });
  Buffer<float4> masses(count, [](size_t i) {
    return float4{uniform(i), uniform(~i), uniform(i + count), 1};
  });
  Buffer<float> tensions(n);
  timed([&] { spring_tensions<<<n / 128, 128>>>(ends, masses, tensions); });
}

/// The magnetic half of a step of Yee's scheme in three dimensions.
__global__ void yee_magnetic(const float* e, float* h, int n) {
  const int x = global_x(), y = global_y(), z = blockIdx.z, i = (z * n + y) * n + x;
  if (x >= n - 1 || y >= n - 1 || z >= n - 1) return;
  const int cells = n * n * n;
  const float *ex = e, *ey = e + cells, *ez = e + 2 * cells;
  h[i] += 0.4f * (ey[i + n * n] - ey[i] - ez[i + n] + ez[i]);
  h[cells + i] += 0.4f * (ez[i + 1] - ez[i] - ex[i + n * n] + ex[i]);
  h[2 * cells + i] += 0.4f * (ex[i + n] - ex[i] - ey[i + 1] + ey[i]);
}

void run_yee() {
  constexpr int n = 150;
  Buffer<float> e(3 * n * n * n, uniform), h(3 * n * n * n);
  const dim3 grid(blocks_for(n, 32), blocks_for(n, 4), n);
  timed([&] { yee_magnetic<<<grid, dim3(32, 4)>>>(e, h, n); });
}

/// Interleaves nine planes into an image three times as wide and as tall.
__global__ void depth_to_space(const float* planes, float* image, int w, int h) {
  const int x = global_x(), y = global_y(), plane = blockIdx.z;
  image[(3 * y + plane / 3) * 3 * w + 3 * x + plane % 3] = planes[(plane * h + y) * w + x];
}

void run_depth() {
  constexpr int w = 1280, h = 720;
  Buffer<float> planes(9 * w * h, uniform), image(9 * w * h);
  timed([&] { depth_to_space<<<dim3(w / 64, h / 4, 9), dim3(64, 4)>>>(planes, image, w, h); });
}

/// Pads each feature map with three mirrored pixels on each side.
__global__ void mirror_borders(const half* in, half* out, int side) {
  const int wide = side + 6, x = threadIdx.x;
  if (x >= wide) return;
  const auto mirrored = [&](int i) { return i < 0 ? -i : i >= side ? 2 * side - 2 - i : i; };
  for (int y = threadIdx.y; y < wide; y += blockDim.y)
    out[(blockIdx.x * wide + y) * wide + x] =
        in[(blockIdx.x * side + mirrored(y - 3)) * side + mirrored(x - 3)];
}

void run_mirror() {
  constexpr int maps = 720, side = 112;
  Buffer<half> in(maps * side * side, uniform), out(maps * (side + 6) * (side + 6));
  timed([&] { mirror_borders<<<maps, dim3(128, 2)>>>(in, out, side); });
}

/// Lays one premultiplied image over another, four pixels at a time.
__global__ void overlay_layers(const uint4* top, const uint4* bottom, uint4* out) {
  const auto over = [](unsigned a, unsigned b) {
    const unsigned rest = 256 - (a >> 24), even = (b & 0xff00ff) * rest >> 8 & 0xff00ff;
    return a + (even | ((b >> 8 & 0xff00ff) * rest & 0xff00ff00));
  };
  const uint4 a = top[global_x()], b = bottom[global_x()];
  out[global_x()] = {over(a.x, b.x), over(a.y, b.y), over(a.z, b.z), over(a.w, b.w)};
}

void run_overlay() {
  constexpr int n = 4096 * 2160 / 4;
  const auto pixels = [](size_t i) {
    const unsigned p = (scramble(i) & 0x7f7f7f7f) | 0x80000000;
    return uint4{p, p, p, p};
  };
  Buffer<uint4> top(n, pixels), bottom(n, pixels), out(n);
  timed([&] { overlay_layers<<<n / 256, 256>>>(top, bottom, out); });
}

/// Over-relaxes the red cells of a chessboard from the black ones, in place.
__global__ void relax_red_cells(float* u, const float* source, int n) {
  const int y = global_y(), x = 2 * global_x() + y % 2, i = y * n + x;
  if (x == 0 || y == 0 || x >= n - 1 || y >= n - 1) return;
  u[i] += 1.5f * (0.25f * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n] - source[i]) - u[i]);
}

void run_red() {
  constexpr int n = 3200;
  Buffer<float> u(n * n, uniform), source(n * n, uniform);
  timed([&] { relax_red_cells<<<dim3(n / 64, n / 8), dim3(32, 8)>>>(u, source, n); });
}

/// Six threads move each record of 96 bytes to its own far-away slot.
__global__ void file_records(const int4* records, const int* slots, int4* shelf) {
  shelf[slots[global_x() / 6] * 6 + global_x() % 6] = records[global_x()];
}

void run_file() {
  constexpr int n = 640'000;
  Buffer<int4> records(6 * n), shelf(6 * n);
  Buffer<int> slots(n, [](size_t i) { return i * 395'547 % n; });
  timed([&] { file_records<<<6 * n / 192, 192>>>(records, slots, shelf); });
}

/// Adds an outer product to a matrix, with the lanes of a warp going down the columns.
__global__ void outer_update_downwards(float* a, const float* u, const float* v, int n) {
  a[global_x() * n + global_y()] += u[global_x()] * v[global_y()];
}

void run_outer() {
  constexpr int n = 2400;
  Buffer<float> a(n * n), u(n, uniform), v(n, uniform);
  timed([&] { outer_update_downwards<<<dim3(n / 32, n / 4), dim3(32, 4)>>>(a, u, v, n); });
}

/// How much each pixel flickers through a clip, in one wave of blocks and a bit.
__global__ void flicker_map(const unsigned char* clip, int pixels, int frames, int* out) {
  int before = clip[global_x()], sum = 0;
  for (int f = 1; f < frames; ++f) {
    const int now = clip[f * pixels + global_x()];
    sum += abs(now - before), before = now;
  }
  out[global_x()] = sum;
}

void run_flicker() {
  constexpr int pixels = 640 * 480, frames = 150;
  Buffer<unsigned char> clip(pixels * frames, scramble);
  Buffer<int> out(pixels);
  timed([&] { flicker_map<<<pixels / 512, 512>>>(clip, pixels, frames, out); });
}

/// A thread sums the diagonal of its own small matrix.
__global__ void batch_traces(const float* matrices, int side, float* traces) {
  const float* matrix = matrices + global_x() * side * side;
  float sum = 0;
  for (int j = 0; j < side; ++j) sum += matrix[j * side + j];
  traces[global_x()] = sum;
}

void run_traces() {
  constexpr int n = 96'000, side = 20;
  Buffer<float> matrices(n * side * side, uniform), traces(n);
  timed([&] { batch_traces<<<n / 128, 128>>>(matrices, side, traces); });
}

/// A warp copies one message out of its slot; most are short and a few are long.
__global__ void join_messages(const int* slots, const int* starts, int room, int* joined) {
  const int message = global_x() / 32, start = starts[message], size = starts[message + 1] - start;
  for (int j = threadIdx.x % 32; j < size; j += 32) joined[start + j] = slots[message * room + j];
}

void run_messages() {
  constexpr int n = 12'000, room = 3000;
  std::vector<int> sums(n + 1);
  for (int i = 0; i < n; ++i) sums[i + 1] = sums[i] + 10 + int(powf(uniform(i), 7) * (room - 10));
  Buffer<int> slots(n * room), starts(n + 1, [&](size_t i) { return sums[i]; }), joined(sums[n]);
  timed([&] { join_messages<<<n / 8, 256>>>(slots, starts, room, joined); });
}

/// Carries dye along a swirling flow, by tracing each cell back and interpolating there.
__global__ void advect_dye(const float2* flow, const float* dye, float* next, int n) {
  const int i = global_y() * n + global_x();
  const float x = fminf(fmaxf(global_x() - flow[i].x, 0), n - 2);
  const float y = fminf(fmaxf(global_y() - flow[i].y, 0), n - 2);
  const float* p = dye + int(y) * n + int(x);
  const float s = x - int(x), t = y - int(y);
  next[i] = (1 - t) * (p[0] + s * (p[1] - p[0])) + t * (p[n] + s * (p[n + 1] - p[n]));
}

void run_dye() {
  constexpr int n = 2176;
  Buffer<float2> flow(n * n, [](size_t i) {
    return float2{25 * sinf(0.02f * int(i / n)), 25 * cosf(0.02f * (i % n))};
  });
  Buffer<float> dye(n * n, uniform), next(n * n);
  timed([&] { advect_dye<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(flow, dye, next, n); });
}

int main(int argc, char** argv) {
  return run_problems(argc, argv,
                      {{"conjugate_updates", run_conjugate},
                       {"star_schema_join", run_join},
                       {"spring_tensions", run_springs},
                       {"yee_magnetic", run_yee},
                       {"depth_to_space", run_depth},
                       {"mirror_borders", run_mirror},
                       {"overlay_layers", run_overlay},
                       {"relax_red_cells", run_red},
                       {"file_records", run_file},
                       {"outer_update_downwards", run_outer},
                       {"flicker_map", run_flicker},
                       {"batch_traces", run_traces},
                       {"join_messages", run_messages},
                       {"advect_dye", run_dye}});
}
