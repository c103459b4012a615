"""`kata nvcc`, as Make and CMake call it, and the executables that it builds."""

import os
import shutil
import subprocess

import pytest

from cuda_katas.paths import COURSE
from cuda_katas.setup import harness, tools

KATA_NVCC = COURSE / "kata-nvcc"

KERNELS = """\
#include "kernels.hpp"
__global__ void twice_kernel(float* x, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= 2;
}
void twice(float* x, int n) { twice_kernel<<<(n + 63) / 64, 64>>>(x, n); }
__global__ void pair_kernel(float* x) {
  const float2* pair = reinterpret_cast<float2*>(x + 1);
  x[0] = pair->x + pair->y;
}
void add_pair(float* x) { pair_kernel<<<1, 1>>>(x); }
"""
MAIN = """\
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <cstdio>
#include <string>
#include <vector>
#include "kernels.hpp"
int main(int argc, char** argv) {
  const std::string how = argc > 1 ? argv[1] : "";
  std::vector<float> ones(100, 1);
  float *x, sum = 0;
  cudaMalloc(&x, 400);
  cudaMemcpy(x, ones.data(), how == "copy" ? 404 : 400, cudaMemcpyHostToDevice);
  twice(x, how == "kernel" ? 101 : 100);
  if (how == "pair") add_pair(x);
  cublasHandle_t handle;
  cublasCreate(&handle);
  if (how == "lacking") cublasZdrot(handle, 0, nullptr, 1, nullptr, 1, nullptr, nullptr);
  cublasSasum(handle, 100, x, 1, &sum);
  std::printf("%s %g\\n", LABEL, sum);
  return how == "three" ? 3 : 0;
}
"""
MAKEFILE = """\
NVCC = nvcc
FLAGS = -O3 -std=c++17 -gencode arch=compute_60,code=sm_60 -Iinclude -DLABEL='\\"sum\\"'
app: main.o kernels.o
\t$(NVCC) -arch=native -o $@ $^ -lcublas -lcurand -lcudart
by_host: main.o kernels.o
\t$(CXX) $(LDFLAGS) -o $@ $^ -L$(CUDA_LIB) -lcudart_static -ldl -lrt -pthread
archived: main.o kernels.o
\t$(NVCC) -lib kernels.o -o libkernels.a
\t$(NVCC) main.o -L. -lkernels -o $@
%.o: %.cu
\t$(NVCC) $(FLAGS) -MD -c $<
%.o: %.cpp
\t$(NVCC) $(FLAGS) -c $< -o $@
"""
CMAKE = """\
cmake_minimum_required(VERSION 3.22)
project(app LANGUAGES CXX CUDA)
find_package(CUDAToolkit REQUIRED)
add_library(kernels STATIC kernels.cu)
add_library(shared_kernels SHARED kernels.cu)
set_target_properties(kernels PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_ARCHITECTURES "75;90")
include_directories(include)
add_compile_definitions(LABEL="sum")
add_executable(app main.cpp)
target_link_libraries(app kernels CUDA::cublas CUDA::cudart)
add_executable(by_shared main.cpp)
target_link_libraries(by_shared shared_kernels CUDA::cublas CUDA::cudart)
"""


def run(*argv, cwd="/", status=0, **environment):
    words, environment = [str(word) for word in argv], os.environ | environment
    done = subprocess.run(words, cwd=cwd, env=environment, capture_output=True, text=True, input="")
    assert done.returncode == status, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def toolchain():
    return harness.build({"kata_sim": []})


def write_project(folder, name, recipe):
    (folder / "include").mkdir()
    (folder / "include/kernels.hpp").write_text(
        "void twice(float*, int);\nvoid add_pair(float*);\n"
    )
    for file, text in [("kernels.cu", KERNELS), ("main.cpp", MAIN), (name, recipe)]:
        (folder / file).write_text(text)
    return folder


@pytest.fixture(scope="module")
def made(tmp_path_factory, toolchain):
    """Built with a link named nvcc first on the PATH, as for a Makefile that names it outright."""
    folder = write_project(tmp_path_factory.mktemp("make"), "Makefile", MAKEFILE)
    (folder / "bin").mkdir()
    (folder / "bin/nvcc").symlink_to(KATA_NVCC)
    settings = [f"CUDA_LIB={toolchain.cuda_libraries}", f"LDFLAGS={' '.join(toolchain.link_flags)}"]
    path = f"{folder / 'bin'}:{os.environ['PATH']}"
    run("make", "app", "by_host", "archived", *settings, cwd=folder, PATH=path)
    return folder


@pytest.fixture(scope="module")
def configured(tmp_path_factory, toolchain):
    folder = write_project(tmp_path_factory.mktemp("cmake"), "CMakeLists.txt", CMAKE)
    cmake, flags = tools.require_cmake(), " ".join(toolchain.link_flags)
    settings = ["-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_CUDA_ARCHITECTURES=native"]
    run(cmake, "-B", "build", *settings, cwd=folder, CUDACXX=str(KATA_NVCC), LDFLAGS=flags)
    run(cmake, "--build", "build", cwd=folder)
    return folder


def assert_runs_and_names_a_bug(executable):
    done = run(executable)
    assert (done.stdout, done.stderr) == ("sum 200\n", "")
    said = run(executable, "kernel", status=1).stderr
    assert "kernels.cu:4: error:" in said
    assert "[out-of-bounds]" in said


@pytest.mark.parametrize("name", ["app", "by_host", "archived"])
def test_makefile_project_runs_and_its_bug_is_named(made, name):
    assert_runs_and_names_a_bug(made / name)


@pytest.mark.parametrize("name", ["app", "by_shared"])
def test_cmake_project_runs_and_its_bug_is_named(configured, name):
    assert_runs_and_names_a_bug(configured / "build" / name)
    assert "main.cpp:12: error:" in run(configured / "build" / name, "copy", status=1).stderr


def test_finding_without_a_line_says_how_to_get_one(made, tmp_path):
    run("strip", "--strip-debug", made / "app", "-o", tmp_path / "app")
    said = run(tmp_path / "app", "copy", status=1).stderr
    assert "[out-of-bounds]" in said
    assert "Give the host compiler -g" in said


def test_dependency_file_names_the_object_and_the_header(made):
    rule = (made / "kernels.d").read_text()
    assert rule.startswith("kernels.o :")
    assert "include/kernels.hpp" in rule


def test_executable_needs_neither_its_folder_nor_the_environment(made, tmp_path):
    copy = shutil.copy(made / "app", tmp_path)
    assert run("env", "-i", copy).stdout == "sum 200\n"


def test_executable_keeps_its_status_and_says_what_it_cannot_judge(made):
    assert run(made / "app", "three", status=3).stderr == ""
    said = run(made / "app", "lacking", status=2).stderr
    assert "main.cpp:17" in said
    assert "cublasZdrot" in said


def test_optimised_build_travels_in_the_objects(made, kata):
    assert "[misaligned]" in run(made / "app", "pair", status=1).stderr
    (kernel,) = kata("profile", made / "app").result["kernels"]
    assert (kernel["name"], kernel["global_load_sectors"]) == ("twice_kernel", 13)
    assert kernel["registers"] > 0


def test_failed_compile_leaves_no_object(write, tmp_path):
    write("a.cu", "__global__ void k(int* p) { __shared__ int s[20000]; s[*p] = 1; *p = s[0]; }")
    done = run(KATA_NVCC, "-c", "a.cu", cwd=tmp_path, status=255)
    assert "too much shared data" in done.stderr
    assert not (tmp_path / "a.o").exists()


def test_device_code_is_linked_across_objects(write, tmp_path):
    write("a.cu", "__device__ int f();\n__global__ void k(int* p) { *p = f(); }\n" + CALLS_K)
    write("b.cu", "__device__ int f() { return 7; }\n")
    write("flags.txt", "-dc 'a.cu' b.cu")
    run(KATA_NVCC, "--options-file", "flags.txt", cwd=tmp_path)
    run(KATA_NVCC, "-dlink", "a.o", "b.o", "-o", "link.o", cwd=tmp_path)
    run(KATA_NVCC, "a.o", "b.o", "link.o", "-run", cwd=tmp_path, status=7)
    said = run(KATA_NVCC, "a.o", "-run", cwd=tmp_path, status=1).stderr
    assert "a.cu:2: error: `f()` is used but never defined" in said


CALLS_K = """\
int main() {
  int* p;
  cudaMallocManaged(&p, sizeof(int));
  k<<<1, 1>>>(p);
  cudaDeviceSynchronize();
  return *p;
}
"""
