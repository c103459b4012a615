// expect: clean
// Shallow recursion over a dynamically indexed local array, with device asserts that all hold.
#include <algorithm>
#include <cassert>
#include <cstdio>
#include <vector>

constexpr int MAX_LEN = 12;

// Splits in two, so the recursion is at most five calls deep.
__device__ int rangeHash(const int* a, int lo, int hi) {
  assert(lo < hi);
  if (hi - lo == 1) return a[lo];
  int mid = (lo + hi) / 2;
  return (3 * rangeHash(a, lo, mid) + 5 * rangeHash(a, mid, hi)) % 1009;
}

__global__ void sortAndHash(const int* in, int* out, int rows) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  assert(in != nullptr && blockDim.y == 1);
  if (row >= rows) return;
  int len = 1 + row % MAX_LEN;
  int sorted[MAX_LEN];  // only the first len entries are ever written or read
  for (int k = 0; k < len; k++) {
    int v = in[row * MAX_LEN + k], j = k;
    for (; j > 0 && sorted[j - 1] > v; j--) sorted[j] = sorted[j - 1];
    sorted[j] = v;
  }
  assert(sorted[0] <= sorted[len - 1]);
  out[row] = rangeHash(sorted, 0, len);
}

static int hostHash(const int* a, int len) {
  if (len == 1) return a[0];
  return (3 * hostHash(a, len / 2) + 5 * hostHash(a + len / 2, len - len / 2)) % 1009;
}

int main() {
  const int rows = 100;
  std::vector<int> h(rows * MAX_LEN), got(rows);
  for (size_t i = 0; i < h.size(); i++) h[i] = (i * 131) % 257;
  int *in, *out;
  cudaDeviceSetLimit(cudaLimitStackSize, 2048);
  cudaMalloc(&in, h.size() * sizeof(int));
  cudaMalloc(&out, rows * sizeof(int));
  cudaMemcpy(in, h.data(), h.size() * sizeof(int), cudaMemcpyHostToDevice);
  sortAndHash<<<2, 64>>>(in, out, rows);
  if (cudaError_t err = cudaDeviceSynchronize()) {
    printf("kernel failed: %s\n", cudaGetErrorString(err));
    return 1;
  }
  cudaMemcpy(got.data(), out, rows * sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(in);
  cudaFree(out);
  for (int r = 0; r < rows; r++) {
    int *row = &h[r * MAX_LEN], len = 1 + r % MAX_LEN;
    std::sort(row, row + len);
    if (got[r] != hostHash(row, len)) {
      printf("row %d hashes to %d, expected %d\n", r, got[r], hostHash(row, len));
      return 1;
    }
  }
  printf("ok\n");
  return 0;
}
