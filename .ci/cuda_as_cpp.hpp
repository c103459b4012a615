// Lets clang-tidy read a .cu file as plain C++: it declares what nvcc would, and drops inline PTX.
#pragma clang system_header

#include <cmath>

#define __CUDACC__
#define __NVCC__
#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 0
#include <cuda_runtime.h>
#include <device_launch_parameters.h>

#define inline_ptx(...)
