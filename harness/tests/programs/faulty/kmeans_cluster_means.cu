// expect: misaligned
// One shared buffer is carved into five ints followed by doubles, which leaves the doubles off an
// 8-byte boundary.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 64, K = 5;

__global__ void cluster_means(const double* points, double* means, int n, int k) {
  extern __shared__ double pool[];
  int* counts = (int*)pool;
  double* sums = (double*)(counts + k);  // <- here
  int t = threadIdx.x;
  if (t < k) {
    double sum = 0;
    int count = 0;
    for (int i = t; i < n; i += k) sum += points[i], count++;  // point i is in cluster i % k
    counts[t] = count;
    sums[t] = sum;  // <- here
  }
  __syncthreads();
  means[t] = sums[t % k] / counts[t % k];  // <- here
}

int main() {
  double points[N], means[N] = {};
  for (int i = 0; i < N; i++) points[i] = i % K * 10 + i % 3;
  double *d_points, *d_means;
  cudaMalloc(&d_points, sizeof points);
  cudaMalloc(&d_means, sizeof means);
  cudaMemcpy(d_points, points, sizeof points, cudaMemcpyHostToDevice);
  cluster_means<<<1, N, K*(sizeof(int) + sizeof(double))>>>(d_points, d_means, N, K);
  cudaMemcpy(means, d_means, sizeof means, cudaMemcpyDeviceToHost);
  printf("mean of cluster 2 = %g\n", means[2]);
  cudaFree(d_points);
  cudaFree(d_means);
  return 0;
}
