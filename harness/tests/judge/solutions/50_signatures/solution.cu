#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <thread>

#include "exercise.hpp"

Moments shapes::moments(View view) {
  std::vector<float> x(view.n);
  cudaMemcpy(x.data(), view.on_device, view.n * sizeof(float), cudaMemcpyDeviceToHost);
  Moments found{0, 0, 'm'};
  for (int i = 0; i < view.n; ++i) {
    const double both = x[i] + view.on_host[i];
    found.sum += both;
    found.squares += both * both;
  }
  return found;
}

std::pair<int, float> shapes::largest(const std::vector<float>& values) {
  const auto best = std::max_element(values.begin(), values.end());
  return {static_cast<int>(best - values.begin()), *best};
}

int twice(int x) { return 2 * x; }
double twice(double x) { return 2 * x; }
template <class T>
T thrice(T x) {
  return 3 * x;
}
template long thrice(long);
int length(const char* text) noexcept { return static_cast<int>(std::strlen(text)); }

void reverse(const float* from, float* to, int n) { std::reverse_copy(from, from + n, to); }

void count_up(std::vector<int>& numbers, int& last, float (&ends)[2]) {
  for (int i = 0; i < 2; ++i) numbers.push_back(last = numbers.back() + 1);
  ends[0] = static_cast<float>(numbers.front());
  ends[1] = static_cast<float>(last);
}

std::string greet(std::string name) { return "hello, " + std::move(name); }
const char* motto() { return "measure"; }
void complain() { throw std::length_error("too large"); }

float library_dot(cublasHandle_t handle, const float* a, const float* b, int n) {
  float result = 0;
  cublasSdot(handle, n, a, 1, b, 1, &result);
  return result;
}

__constant__ float step;
__managed__ int calls = 3;

__global__ void add_kernel(float* x, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) x[i] += step;
}

__global__ void count_kernel() { calls *= 2; }

__global__ void fetch_kernel(cudaTextureObject_t from, float* to, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) to[i] = tex1Dfetch<float>(from, i) + step;
}

namespace {

void through_shared_memory(bool managed, float* x, int n) {
  float* both = nullptr;
  managed ? cudaMallocManaged(&both, n * sizeof(float)) : cudaMallocHost(&both, n * sizeof(float));
  std::copy_n(x, n, both);
  add_kernel<<<1, 64>>>(both, n);
  cudaDeviceSynchronize();
  std::copy_n(both, n, x);
  managed ? cudaFree(both) : cudaFreeHost(both);
}

/// Sends x to the device and fetches it, by way of the answer's own memory.
template <class Work>
void round_trip(float* x, int n, const Work& work, bool registered = false) {
  const size_t bytes = n * sizeof(float), row = bytes / 4;
  std::vector<float> own(x, x + n);
  float* device = nullptr;
  cudaMalloc(&device, bytes);
  if (registered) cudaHostRegister(own.data(), bytes, cudaHostRegisterDefault);
  cudaMemcpy(device, own.data(), bytes, cudaMemcpyHostToDevice);
  work(device);
  cudaMemcpy2D(own.data(), row, device, row, row, 4, cudaMemcpyDefault);
  if (registered) cudaHostUnregister(own.data());
  cudaFree(device);
  std::copy_n(own.data(), n, x);
}

void by_texture(float* x, int n) {
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {nullptr, cudaCreateChannelDesc<float>(), n * sizeof(float)};
  cudaMalloc(&resource.res.linear.devPtr, n * sizeof(float));
  cudaMemcpy(resource.res.linear.devPtr, x, n * sizeof(float), cudaMemcpyDeviceToDevice);
  const cudaTextureDesc reading{};
  cudaTextureObject_t texture = 0;
  cudaCreateTextureObject(&texture, &resource, &reading, nullptr);
  fetch_kernel<<<1, 64>>>(texture, x, n);
  cudaDeviceSynchronize();
  cudaDestroyTextureObject(texture);
  cudaFree(resource.res.linear.devPtr);
}

void by_graph(float* x, int n) {
  void* arguments[] = {&x, &n};
  const cudaKernelNodeParams kernel{reinterpret_cast<void*>(add_kernel), 1, 64, 0, arguments};
  cudaGraph_t graph = nullptr;
  cudaGraphNode_t first = nullptr, second = nullptr;
  cudaGraphExec_t executable = nullptr;
  cudaGraphCreate(&graph, 0);
  cudaGraphAddEmptyNode(&first, graph, nullptr, 0);
  cudaGraphAddKernelNode(&second, graph, &first, 1, &kernel);
  cudaGraphInstantiate(&executable, graph, 0);
  cudaGraphLaunch(executable, nullptr);
  cudaDeviceSynchronize();
  cudaGraphExecDestroy(executable);
  cudaGraphDestroy(graph);
}

/// A thread's failed call must not show in another's last error.
void in_thread(float* x, int n) {
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  const cudaLaunchConfig_t config{1, 64, 0, stream};
  cudaLaunchKernelEx(&config, add_kernel, x, n);
  cudaStreamSynchronize(stream);
  cudaStreamDestroy(stream);
  cudaSetDevice(99);
}

}  // namespace

cudaError_t add_one(Way way, float* x, int n) {
  float one = 1;
  if (way == Way::callback) {
    one = 0;
    cudaLaunchHostFunc(
        nullptr, [](void* value) { *static_cast<float*>(value) = 1; }, &one);
    cudaDeviceSynchronize();
  }
  if (way == Way::variable) {
    calls += 1;
    count_kernel<<<1, 1>>>();
    cudaDeviceSynchronize();
    one = static_cast<float>(calls - 7);
  }
  cudaMemcpyToSymbol(step, &one, sizeof one);

  const auto work = [&](float* device) {
    if (way == Way::texture) return by_texture(device, n);
    if (way == Way::graph) return by_graph(device, n);
    if (way != Way::threads) return add_kernel<<<1, 64>>>(device, n);
    std::thread other(in_thread, device, n / 2), third(in_thread, device + n / 2, n - n / 2);
    other.join();
    third.join();
  };
  if (way == Way::pinned || way == Way::managed)
    through_shared_memory(way == Way::managed, x, n);
  else
    round_trip(x, n, work, way == Way::registered);
  return cudaGetLastError();
}
