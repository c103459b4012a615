// expect: clean
// float4 accesses with a scalar tail, float3 loads, and copies of a struct with unwritten padding.
#include <cstdio>
#include <vector>

struct __align__(16) Body {
  float3 pos;
  char tag;  // three bytes of padding follow
};

__global__ void doubleAll(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n / 4) {
    float4 v = reinterpret_cast<const float4*>(in)[i];
    reinterpret_cast<float4*>(out)[i] = make_float4(2 * v.x, 2 * v.y, 2 * v.z, 2 * v.w);
  }
  if (i < n % 4) out[n - 1 - i] = 2 * in[n - 1 - i];
}

__global__ void makeBodies(const float3* points, Body* bodies, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  bodies[i].pos = points[i];
  bodies[i].tag = 'a' + i % 26;
}

__global__ void reverseBodies(const Body* in, Body* out, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[count - 1 - i] = in[i];
}

int main() {
  const int count = 201, n = 3 * count;
  std::vector<float> h(n);
  for (int i = 0; i < n; i++) h[i] = 0.25f * i;
  float *in, *doubled;
  Body *bodies, *reversed;
  cudaMalloc(&in, n * sizeof(float));
  cudaMalloc(&doubled, n * sizeof(float));
  cudaMalloc(&bodies, count * sizeof(Body));
  cudaMalloc(&reversed, count * sizeof(Body));
  cudaMemcpy(in, h.data(), n * sizeof(float), cudaMemcpyHostToDevice);
  doubleAll<<<3, 64>>>(in, doubled, n);
  makeBodies<<<4, 64>>>(reinterpret_cast<float3*>(doubled), bodies, count);
  reverseBodies<<<4, 64>>>(bodies, reversed, count);
  std::vector<Body> got(count);
  cudaMemcpy(got.data(), reversed, count * sizeof(Body), cudaMemcpyDeviceToHost);
  cudaFree(in);
  cudaFree(doubled);
  cudaFree(bodies);
  cudaFree(reversed);
  for (int i = 0; i < count; i++) {
    const Body& b = got[count - 1 - i];
    if (b.pos.x != 2 * h[3 * i] || b.pos.y != 2 * h[3 * i + 1] || b.pos.z != 2 * h[3 * i + 2] ||
        b.tag != 'a' + i % 26) {
      printf("body %d is (%g, %g, %g) with tag %d\n", i, b.pos.x, b.pos.y, b.pos.z, b.tag);
      return 1;
    }
  }
  printf("ok\n");
  return 0;
}
