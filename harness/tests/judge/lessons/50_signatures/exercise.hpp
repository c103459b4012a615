// Every kind of argument and result that a lesson's functions may have.
#pragma once

#include <cublas_v2.h>

#include <string>
#include <utility>
#include <vector>

struct View {
  const float* on_device;
  const float* on_host;
  int n;
};

struct Moments {
  double sum, squares;
  char tag;
};

namespace shapes {
Moments moments(View view);
std::pair<int, float> largest(const std::vector<float>& values);
}  // namespace shapes

int twice(int x);
double twice(double x);
template <class T>
T thrice(T x);
extern "C" int length(const char* text) noexcept;

void reverse(const float* from, float* to, int n);
void count_up(std::vector<int>& numbers, int& last, float (&ends)[2]);
std::string greet(std::string name);
const char* motto();
void complain();

float library_dot(cublasHandle_t handle, const float* a, const float* b, int n);

/// Each way adds one to x[0..n), on the host, by another part of the runtime.
enum class Way {
  pinned,
  managed,
  variable,
  registered,
  pitched,
  texture,
  callback,
  graph,
  threads
};
cudaError_t add_one(Way way, float* x, int n);
