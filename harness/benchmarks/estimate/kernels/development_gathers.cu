// Development set: gathers, stencils and other moves of data.
#include "problems.cuh"

__global__ void blend(const double* a, const double* b, double* out, int n) {
  for (int i = global_x(); i < n; i += gridDim.x * blockDim.x) out[i] = 0.3 * a[i] + 0.7 * b[i];
}

void run_blend() {
  constexpr int n = 1 << 23;
  Buffer<double> a(n), b(n), out(n);
  timed([&] { blend<<<2048, 256>>>(a, b, out, n); });
}

__global__ void split_channels(const float* pixels, float* planes, int n) {
  for (int c = 0; c < 5; ++c) planes[c * n + global_x()] = pixels[global_x() * 5 + c];
}

void run_channels() {
  constexpr int n = 3 << 20;
  Buffer<float> pixels(5 * n), planes(5 * n);
  timed([&] { split_channels<<<n / 128, 128>>>(pixels, planes, n); });
}

__global__ void embed(const float* table, const int* tokens, float* out, int width) {
  const int token = tokens[blockIdx.x];
  for (int j = threadIdx.x; j < width; j += blockDim.x)
    out[blockIdx.x * width + j] = table[token * width + j];
}

void run_embed() {
  constexpr int words = 50'000, width = 384, n = 32'768;
  Buffer<float> table(words * width), out(n * width);
  Buffer<int> tokens(n, [](size_t i) { return scramble(i) % words; });
  timed([&] { embed<<<n, 128>>>(table, tokens, out, width); });
}

__global__ void diffuse(const float* in, float* out, int n) {
  const int x = global_x(), y = global_y(), z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x == 0 || y == 0 || z == 0 || x == n - 1 || y == n - 1 || z == n - 1) return;
  const int i = (z * n + y) * n + x;
  out[i] = 0.4f * in[i] +
           0.1f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n]);
}

void run_diffuse() {
  constexpr int n = 208;
  Buffer<float> in(n * n * n), out(n * n * n);
  timed([&] { diffuse<<<dim3(n / 8, n / 8, n / 8), dim3(8, 8, 8)>>>(in, out, n); });
}

__global__ void sobel(const unsigned char* in, unsigned char* out, int width, int height) {
  const int x = global_x(), y = global_y();
  if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
  const auto at = [&](int dx, int dy) { return int(in[(y + dy) * width + x + dx]); };
  const int gx = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
  const int gy = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
  out[y * width + x] = min(255, abs(gx) + abs(gy));
}

void run_sobel() {
  Buffer<unsigned char> in(3840 * 2160, scramble), out(3840 * 2160);
  timed([&] { sobel<<<dim3(120, 270), dim3(32, 8)>>>(in, out, 3840, 2160); });
}

__global__ void rotate(const float* in, float* out, int n, float c, float s) {
  const int middle = n / 2;
  const float dx = global_x() - middle, dy = global_y() - middle;
  const float u = c * dx - s * dy + middle, v = s * dx + c * dy + middle;
  float value = 0;
  if (u >= 0 && v >= 0 && u < n - 1 && v < n - 1) {
    const int x = u, y = v;
    const float* p = in + y * n + x;
    const float fx = u - x, fy = v - y;
    value = (1 - fy) * ((1 - fx) * p[0] + fx * p[1]) + fy * ((1 - fx) * p[n] + fx * p[n + 1]);
  }
  out[global_y() * n + global_x()] = value;
}

void run_rotate() {
  constexpr int n = 2560;
  Buffer<float> in(n * n), out(n * n);
  timed([&] { rotate<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(in, out, n, 0.6f, 0.8f); });
}

__global__ void matvec_warps(const float* a, const float* x, float* y, int cols) {
  const int row = global_x() / 32;
  float sum = 0;
  for (int j = threadIdx.x % 32; j < cols; j += 32) sum += a[row * cols + j] * x[j];
  for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
  if (threadIdx.x % 32 == 0) y[row] = sum;
}

void run_matvec() {
  constexpr int rows = 2048, cols = 10'000;
  Buffer<float> a(rows * cols), x(cols), y(rows);
  timed([&] { matvec_warps<<<rows / 8, 256>>>(a, x, y, cols); });
}

__global__ void spmv_ell(const int* columns, const float* values, const float* x, float* y,
                         int rows, int each) {
  float sum = 0;
  for (int k = 0; k < each; ++k)
    sum += values[k * rows + global_x()] * x[columns[k * rows + global_x()]];
  y[global_x()] = sum;
}

void run_ell() {
  constexpr int rows = 1 << 19, each = 12;
  Buffer<int> columns(rows * each, [](size_t i) { return (i + scramble(i) % 20'000) % rows; });
  Buffer<float> values(rows * each), x(rows), y(rows);
  timed([&] { spmv_ell<<<rows / 256, 256>>>(columns, values, x, y, rows, each); });
}

__global__ void reverse_bits(const float2* in, float2* out, int bits) {
  out[global_x()] = in[__brev(global_x()) >> (32 - bits)];
}

void run_reversal() {
  Buffer<float2> in(1 << 23), out(1 << 23);
  timed([&] { reverse_bits<<<1 << 15, 256>>>(in, out, 23); });
}

__global__ void running_sums(const float* in, float* out, int cols) {
  float sum = 0;
  for (int j = 0; j < cols; ++j) out[global_x() * cols + j] = sum += in[global_x() * cols + j];
}

void run_running_sums() {
  constexpr int rows = 8192, cols = 500;
  Buffer<float> in(rows * cols), out(rows * cols);
  timed([&] { running_sums<<<rows / 64, 64>>>(in, out, cols); });
}

__global__ void max_pool(const float* in, float* out, int side) {
  const int i = global_x(), half = side / 2;
  const float* p = in + (i / (half * half) * side + i / half % half * 2) * side + i % half * 2;
  out[i] = fmaxf(fmaxf(p[0], p[1]), fmaxf(p[side], p[side + 1]));
}

void run_pool() {
  constexpr int side = 112, n = 1536 * side * side;
  Buffer<float> in(n), out(n / 4);
  timed([&] { max_pool<<<n / 4 / 256, 256>>>(in, out, side); });
}

__global__ void walk_trees(const int* features, const float* limits, const float* samples,
                           int depth, int* votes) {
  int sum = 0;
  for (int tree = 0; tree < 8; ++tree) {
    int node = 1;
    for (int level = 0; level < depth; ++level) {
      const int at = (tree << depth) + node;
      node = 2 * node + (samples[global_x() * 16 + features[at]] > limits[at]);
    }
    sum += node % 2;
  }
  votes[global_x()] = sum;
}

void run_trees() {
  constexpr int n = 1 << 17, depth = 12;
  Buffer<int> features(8 << depth, [](size_t i) { return scramble(i) % 16; }), votes(n);
  Buffer<float> limits(8 << depth, [](size_t i) { return uniform(~i); }), samples(n * 16, uniform);
  timed([&] { walk_trees<<<n / 256, 256>>>(features, limits, samples, depth, votes); });
}

int main(int argc, char** argv) {
  return run_problems(argc, argv,
                      {{"blend_doubles", run_blend},
                       {"split_channels", run_channels},
                       {"embedding", run_embed},
                       {"diffusion_3d", run_diffuse},
                       {"sobel", run_sobel},
                       {"rotation", run_rotate},
                       {"matvec_warps", run_matvec},
                       {"spmv_ell", run_ell},
                       {"bit_reversal", run_reversal},
                       {"running_sums", run_running_sums},
                       {"max_pool", run_pool},
                       {"decision_trees", run_trees}});
}
