// expect: clean
// Each point's cluster mean, from one shared buffer that holds the doubles before the ints.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 64, K = 5;

__global__ void cluster_means(const double* points, double* means, int n, int k) {
  extern __shared__ double pool[];
  double* sums = pool;
  int* counts = (int*)(sums + k);
  int t = threadIdx.x;
  if (t < k) {
    double sum = 0;
    int count = 0;
    for (int i = t; i < n; i += k) sum += points[i], count++;  // point i is in cluster i % k
    counts[t] = count;
    sums[t] = sum;
  }
  __syncthreads();
  means[t] = sums[t % k] / counts[t % k];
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
  double sums[K] = {};
  int counts[K] = {}, wrong = 0;
  for (int i = 0; i < N; i++) sums[i % K] += points[i], counts[i % K]++;
  for (int i = 0; i < N; i++) wrong += means[i] != sums[i % K] / counts[i % K];
  cudaFree(d_points);
  cudaFree(d_means);
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
