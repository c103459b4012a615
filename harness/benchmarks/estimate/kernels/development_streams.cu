// Development set: kernels that mostly move data.
#include "problems.cuh"

__global__ void relu_backward(const float4* inputs, float4* gradients, int n) {
  for (int i = global_x(); i < n; i += gridDim.x * blockDim.x) {
    const float4 x = inputs[i], g = gradients[i];
    gradients[i] = {x.x > 0 ? g.x : 0, x.y > 0 ? g.y : 0, x.z > 0 ? g.z : 0, x.w > 0 ? g.w : 0};
  }
}

void run_relu() {
  constexpr int n = 3'000'000;
  const auto value = [](size_t i) {
    const auto part = [&](int k) { return uniform(4 * i + k) - 0.5f; };
    return float4{part(0), part(1), part(2), part(3)};
  };
  Buffer<float4> inputs(n, value), gradients(n, value);
  timed([&] { relu_backward<<<1024, 256>>>(inputs, gradients, n); });
}

__global__ void life_on_torus(const unsigned char* now, unsigned char* next, int n) {
  const int x = global_x(), y = global_y();
  int around = 0;
  for (int dy = -1; dy <= 1; ++dy)
    for (int dx = -1; dx <= 1; ++dx)
      if (dx || dy) around += now[(y + dy + n) % n * n + (x + dx + n) % n];
  next[y * n + x] = around == 3 || (around == 2 && now[y * n + x]);
}

void run_life() {
  constexpr int n = 1920;
  Buffer<unsigned char> now(n * n, [](size_t i) { return uniform(i) < 0.3f; }), next(n * n);
  timed([&] { life_on_torus<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(now, next, n); });
}

/// A step of the wave equation, of the fourth order in space.
__global__ void seismic_step(const float* before, const float* now, const float* speed, float* next,
                             int n) {
  const int x = global_x(), y = global_y(), i = y * n + x;
  if (x < 2 || y < 2 || x >= n - 2 || y >= n - 2) return;
  const float inner = now[i - 1] + now[i + 1] + now[i - n] + now[i + n];
  const float outer = now[i - 2] + now[i + 2] + now[i - 2 * n] + now[i + 2 * n];
  next[i] = 2 * now[i] - before[i] + speed[i] * (1.33333f * inner - 0.08333f * outer - 5 * now[i]);
}

void run_seismic() {
  constexpr int n = 2300;
  Buffer<float> before(n * n, uniform), now(n * n, uniform), speed(n * n, uniform), next(n * n);
  const dim3 grid(blocks_for(n, 32), blocks_for(n, 8));
  timed([&] { seismic_step<<<grid, dim3(32, 8)>>>(before, now, speed, next, n); });
}

struct Account {
  char owner[48];
  double balance;
  float rate;
  int kind;
  double interest;
};

__global__ void credit_interest(Account* accounts) {
  Account& account = accounts[global_x()];
  if (account.kind != 0) account.interest = account.balance * account.rate / 12;
}

void run_interest() {
  constexpr int n = 1'280'000;
  Buffer<Account> accounts(n, [](size_t i) {
    return Account{{}, 1e4 * uniform(i), 0.03f, int(scramble(i) % 3), 0};
  });
  timed([&] { credit_interest<<<n / 256, 256>>>(accounts); });
}

__global__ void quarter_turn(const uchar3* in, uchar3* out, int width, int height) {
  out[global_x() * height + height - 1 - global_y()] = in[global_y() * width + global_x()];
}

void run_turn() {
  constexpr int w = 3264, h = 2448;
  Buffer<uchar3> in(w * h), out(w * h);
  timed([&] { quarter_turn<<<dim3(w / 16, h / 16), dim3(16, 16)>>>(in, out, w, h); });
}

/// A thread walks along its own row, twice.
__global__ void row_variances(const float* table, int cols, float* out) {
  const float* row = table + global_x() * cols;
  float mean = 0, squares = 0;
  for (int j = 0; j < cols; ++j) mean += row[j];
  mean /= cols;
  for (int j = 0; j < cols; ++j) squares += (row[j] - mean) * (row[j] - mean);
  out[global_x()] = squares / (cols - 1);
}

void run_variances() {
  constexpr int rows = 38'400, cols = 365;
  Buffer<float> table(rows * cols, uniform), out(rows);
  timed([&] { row_variances<<<rows / 128, 128>>>(table, cols, out); });
}

/// Looks each pixel up in a table of 64 by 64 by 64 colours.
__global__ void grade_colours(const uchar4* in, const uchar4* cube, uchar4* out) {
  const uchar4 p = in[global_x()];
  out[global_x()] = cube[(p.x / 4 * 64 + p.y / 4) * 64 + p.z / 4];
}

void run_grade() {
  constexpr int w = 3840, h = 2160;
  Buffer<uchar4> in(w * h, [](size_t i) {
    const unsigned noise = scramble(i), x = i % w, y = i / w;
    return make_uchar4(x / 16 + noise % 16, y / 9 + noise / 16 % 16,
                       (x + y) / 26 + noise / 256 % 16, 255);
  });
  Buffer<uchar4> cube(64 * 64 * 64), out(w * h);
  timed([&] { grade_colours<<<w * h / 256, 256>>>(in, cube, out); });
}

/// The root of each vertex in a forest whose parents have smaller numbers.
__global__ void find_roots(const int* parents, int* roots) {
  int vertex = global_x();
  for (int depth = 0; depth < 64 && parents[vertex] != vertex; ++depth) vertex = parents[vertex];
  roots[global_x()] = vertex;
}

void run_roots() {
  constexpr int n = 2'048'000;
  Buffer<int> parents(n, [](size_t i) { return i < 1000 ? i : scramble(i) % i; }), roots(n);
  timed([&] { find_roots<<<n / 256, 256>>>(parents, roots); });
}

/// One step of Gaussian elimination, in place.
__global__ void eliminate_below(double* a, int n, int pivot) {
  const int col = pivot + 1 + global_x(), row = pivot + 1 + global_y();
  if (row >= n || col >= n) return;
  a[row * n + col] -= a[row * n + pivot] / a[pivot * n + pivot] * a[pivot * n + col];
}

void run_eliminate() {
  constexpr int n = 2500, pivot = 400;
  Buffer<double> a(n * n, [](size_t i) { return uniform(i) + (i % (n + 1) ? 0 : n); });
  const unsigned side = blocks_for(n - pivot - 1, 16);
  timed([&] { eliminate_below<<<dim3(side, side), dim3(16, 16)>>>(a, n, pivot); });
}

__global__ void spmv_diagonals(const float* values, const int* offsets, int count, const float* x,
                               float* y, int n) {
  const int row = global_x();
  float sum = 0;
  for (int d = 0; d < count; ++d)
    if (const int col = row + offsets[d]; col >= 0 && col < n) sum += values[d * n + row] * x[col];
  y[row] = sum;
}

void run_diagonals() {
  constexpr int side = 88, n = side * side * side;
  Buffer<int> offsets(
      27, [](int d) { return ((d / 9 - 1) * side + d / 3 % 3 - 1) * side + d % 3 - 1; });
  Buffer<float> values(27 * n, uniform), x(n, uniform), y(n);
  timed([&] { spmv_diagonals<<<n / 256, 256>>>(values, offsets, 27, x, y, n); });
}

__global__ void reverse_in_place(int* data, int n) {
  for (int i = global_x(); i < n / 2; i += gridDim.x * blockDim.x) {
    const int first = data[i];
    data[i] = data[n - 1 - i];
    data[n - 1 - i] = first;
  }
}

void run_reverse() {
  constexpr int n = 5'000'001;
  Buffer<int> data(n, scramble);
  timed([&] { reverse_in_place<<<24, 1024>>>(data, n); });
}

/// A block stores one row of the lower triangle of (A + A') / 2.
__global__ void pack_symmetric(const float* a, float* packed, int n) {
  const int row = blockIdx.x;
  for (int col = threadIdx.x; col <= row; col += blockDim.x)
    packed[row * (row + 1) / 2 + col] = 0.5f * (a[row * n + col] + a[col * n + row]);
}

void run_pack() {
  constexpr int n = 3500;
  Buffer<float> a(n * n, uniform), packed(n * (n + 1) / 2);
  timed([&] { pack_symmetric<<<n, 128>>>(a, packed, n); });
}

__global__ void demosaic(const unsigned short* raw, ushort4* out, int w, int h) {
  const int x = global_x(), y = global_y(), i = y * w + x;
  if (x == 0 || y == 0 || x == w - 1 || y == h - 1) return;
  if ((x + y) % 2) {
    const int across = (raw[i - 1] + raw[i + 1]) / 2, down = (raw[i - w] + raw[i + w]) / 2;
    out[i] = make_ushort4(y % 2 ? down : across, raw[i], y % 2 ? across : down, 0);
  } else {
    const int green = (raw[i - 1] + raw[i + 1] + raw[i - w] + raw[i + w]) / 4;
    const int other = (raw[i - w - 1] + raw[i - w + 1] + raw[i + w - 1] + raw[i + w + 1]) / 4;
    out[i] = make_ushort4(y % 2 ? other : raw[i], green, y % 2 ? raw[i] : other, 0);
  }
}

void run_demosaic() {
  constexpr int w = 2592, h = 1944;
  Buffer<unsigned short> raw(w * h, [](size_t i) { return scramble(i) % 4096; });
  Buffer<ushort4> out(w * h);
  timed([&] { demosaic<<<dim3(w / 32, h / 8), dim3(32, 8)>>>(raw, out, w, h); });
}

/// Multigrid's full weighting, from a cube of side 2 n + 1 to one of side n.
__global__ void restrict_grid(const double* fine, double* coarse, int n) {
  const int x = global_x(), y = global_y(), z = blockIdx.z, side = 2 * n + 1;
  double sum = 0;
  for (int k = 0; k < 3; ++k)
    for (int j = 0; j < 3; ++j)
      for (int i = 0; i < 3; ++i) {
        const int weight = (1 + i % 2) * (1 + j % 2) * (1 + k % 2);
        sum += weight * fine[((2 * z + k) * side + 2 * y + j) * side + 2 * x + i];
      }
  coarse[(z * n + y) * n + x] = sum / 64;
}

void run_restrict() {
  constexpr int n = 112, side = 2 * n + 1;
  Buffer<double> fine(side * side * side, uniform), coarse(n * n * n);
  timed([&] { restrict_grid<<<dim3(n / 16, n / 8, n), dim3(16, 8)>>>(fine, coarse, n); });
}

int main(int argc, char** argv) {
  return run_problems(argc, argv,
                      {{"relu_backward", run_relu},
                       {"life_on_torus", run_life},
                       {"seismic_step", run_seismic},
                       {"credit_interest", run_interest},
                       {"quarter_turn", run_turn},
                       {"row_variances", run_variances},
                       {"grade_colours", run_grade},
                       {"find_roots", run_roots},
                       {"eliminate_below", run_eliminate},
                       {"spmv_diagonals", run_diagonals},
                       {"reverse_in_place", run_reverse},
                       {"pack_symmetric", run_pack},
                       {"demosaic", run_demosaic},
                       {"restrict_grid", run_restrict}});
}
