"""`kata run` and `kata profile`, as a user calls them."""

import sys

import pytest
import sanitizers

from cuda_katas.judging.compiler import Compiler
from cuda_katas.judging.source import Source
from cuda_katas.setup import harness

#: One program with many ways to end, so that it is compiled once.
ENDINGS = """\
#include <cassert>
#include <cstdio>
#include <string>
extern "C" int cufftPlan1d(int*, int, int, int);
__global__ void spin(volatile int* n) { for (;;) ++*n; }
__global__ void copy(float* a) { a[threadIdx.x + 1024] = a[threadIdx.x * 32]; }
int main(int argc, char** argv) {
  const std::string how = argv[1];
  int* volatile n = nullptr;
  if (how == "crash") *n = 1;
  if (how == "loop") for (volatile int i = 0;; i = 1) {}
  assert(how != "assert");
  if (how == "fft") cufftPlan1d(n, 8, 0, 1);
  if (how == "echo") printf("%c %s\\n", getchar(), argv[2]);
  int devices = 0;
  if (how == "devices") return cudaGetDeviceCount(&devices), printf("%d", devices), 0;
  float* a;
  cudaMalloc(&a, 8192);
  cudaMemset(a, 0, 8192);
  if (how == "spin") spin<<<1, 1>>>((int*)a);
  if (how == "copy") for (int i = 0; i < 2; ++i) copy<<<1, 32>>>(a);
  cudaDeviceSynchronize();
  return how == "three" ? 3 : 0;
}
"""


@pytest.fixture
def endings(write):
    return write("endings.cu", ENDINGS)


def test_arguments_stdin_and_stdout_pass_through(kata, endings):
    done = kata("run", endings, "--", "echo", "--json", input="x")
    assert (done.status, done.stdout, done.findings) == (0, "x --json\n", [])
    assert "passed" in done.stderr


def test_devices_can_be_added(kata, endings):
    assert kata("run", endings, "--devices", "3", "--", "devices").stdout == "3"


def test_program_with_a_peer_call_finds_two_devices(kata, write):
    code = """#include <cstdio>
    int main() {
      int can = 0, devices = 0;
      cudaDeviceCanAccessPeer(&can, 0, 1);
      cudaGetDeviceCount(&devices);
      printf("%d", can * devices);
    }"""
    path = write("peers.cu", code)
    assert [kata("run", path, *flags).stdout for flags in ([], ["--devices=3"])] == ["2", "3"]


@pytest.mark.parametrize(
    ("how", "status", "outcome", "found"),
    [
        ("three", 1, "failed", ("exit-status", "non-zero", [])),
        ("crash", 1, "failed", ("crash", "signal", [10])),
        ("assert", 1, "failed", ("crash", "abort", [12])),
        ("loop", 2, "timeout", ("hang", "time", [11])),
    ],
)
def test_bad_ending_is_named_with_its_line(kata, endings, how, status, outcome, found):
    if how == "loop":
        sanitizers.interrupts_a_host_loop()
    done = kata("run", endings, "--time-limit", "1", "--", how)
    assert (done.status, done.result["outcome"], done.findings) == (status, outcome, [found])


def test_spent_instruction_budget_proves_nothing(kata, endings):
    done = kata("run", endings, "--instruction-limit", "10000", "--", "spin")
    assert (done.status, done.result["outcome"]) == (2, "timeout")
    assert "endings.cu:5" in done.stderr
    assert "--instruction-limit" in done.stderr


def test_missing_library_is_unsupported_by_name_and_line(kata, endings):
    done = kata("run", endings, "--", "fft")
    assert (done.status, done.result["outcome"]) == (2, "unsupported")
    assert [(kind, lines) for kind, _, lines in done.findings] == [("unsupported", [13])]
    assert "cufftPlan1d" in done.result["findings"][0]["message"]


def test_profile_counts_by_kernel_and_line_and_labels_its_estimate(kata, endings):
    done = kata("profile", endings, "--gpu", "t4", "--", "copy")
    (kernel,) = done.result["kernels"]
    assert (kernel["name"], kernel["launches"]) == ("copy", 2)
    assert (kernel["global_load_sectors"], kernel["global_store_sectors"]) == (64, 8)
    assert done.result["benchmarks"] == []
    for expected in ("endings.cu", "  6 ", "8.0x ideal", "Estimate", "T4", "H100"):
        assert expected in done.stderr


def test_several_files_with_awkward_names_includes_and_defines(kata, write, tmp_path):
    header = "__device__ inline void put(int* p) {\n  p[OFFSET] = 1;\n}\nconst char* greet();\n"
    write("in,clude é/put.cuh", header)
    host = write("greet.cpp", "const char* greet() { return GREETING; }\n")
    text = """\
#include <cstdio>
#include <put.cuh>
__global__ void kernel(int* p) { put(p); }
int main() {
  int* p;
  cudaMalloc(&p, 4);
  puts(greet());
  kernel<<<1, 1>>>(p);
}
"""
    main = write("my $(work) 'é'/a `b`.cu", b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    options = ["-I", tmp_path / "in,clude é", "-DOFFSET=1", "-D", 'GREETING="a, $HOME"']
    done = kata("run", main, host, *options)
    assert (done.status, done.stdout) == (1, "a, $HOME\n")
    (found,) = done.result["findings"]
    places = [(place["file"], place["line"]) for place in found["locations"]]
    assert (found["kind"], places[0]) == ("out-of-bounds", ("../in,clude é/put.cuh", 2))
    assert (main.name, 3) in places


@pytest.mark.parametrize(
    ("code", "status", "found"),
    [
        ("int main() { return absent; }", 1, ("compile-error", "nvcc", [2])),
        ('#include "absent.h"', 1, ("compile-error", "nvcc", [2])),
        ("void f();\nint main() { f(); }", 1, ("compile-error", "undefined", [3])),
        ("void f() {}", 1, ("compile-error", "no-main", [])),
        (
            "__global__ void k(int* p) { __shared__ int s[20000]; s[*p] = 1; *p = s[0]; }",
            1,
            ("compile-error", "nvcc", [2]),
        ),
        (
            '__global__ void k() {\n  asm("tcgen05.fence::before_thread_sync;");\n}',
            2,
            ("unsupported", "architecture", [3]),
        ),
    ],
)
def test_program_that_cannot_be_built(kata, write, code, status, found):
    done = kata("run", write("a.cu", f"\n{code}\n"))
    assert (done.status, done.findings[0]) == (status, found)


SHARED_HEADER = """\
#include <cstdio>
extern __constant__ int scale;
extern __device__ int total;
__device__ int scaled(int i);
template <class T> __device__ T bump() { static T calls = 0; return ++calls; }
static __device__ int own = OWN;
static __global__ void show_own() { printf("%d ", own); }
"""
USES = """\
#define OWN 1
#include "shared.cuh"
void show_other();
__global__ void kernel(int i) {
  int pair[2] = {bump<int>(), 0};
  total = pair[i % 2] + scaled(i);
  printf("a ");
}
int main(int argc, char**) {
  int value = 10;
  cudaMemcpyToSymbol(scale, &value, sizeof value);
  kernel<<<1, 1>>>(2 * argc);
  show_own<<<1, 1>>>();
  show_other();
  cudaMemcpyFromSymbol(&value, total, sizeof value);
  printf("%d", value);
}
"""
DEFINES = """\
#define OWN 2
#include "shared.cuh"
__constant__ int scale;
__device__ int total;
__device__ __forceinline__ int at(const int* cells, int i) { return cells[i]; }
__device__ int scaled(int i) {
  int cells[3] = {1, 2, 3}, next[3] = {};
  printf("b ");
  return at(cells, i) * scale + next[0] + bump<int>();
}
void show_other() { show_own<<<1, 1>>>(); }
"""


@pytest.fixture
def linked(write):
    write("shared.cuh", SHARED_HEADER)
    return write("uses.cu", USES), write("defines.cu", DEFINES)


@pytest.mark.parametrize(("command", "flags"), [("run", []), ("profile", ["-rdc=true"])])
def test_device_code_is_linked_across_files(kata, linked, command, flags):
    done = kata(command, *linked, *flags)
    assert (done.status, done.stdout, done.findings) == (0, "b a 1 2 33", [])
    assert done.result["compiler_warnings"] == []
    assert {it["name"] for it in done.result["kernels"]} <= {"kernel", "show_own"}


def test_bug_in_linked_code_has_its_file_line_and_variable(kata, linked):
    found = kata("run", *linked, "--", "past").result["findings"][0]
    assert "local array `cells`" in found["message"]
    places = [(place["file"], place["line"]) for place in found["locations"]]
    assert places[:3] == [("defines.cu", 5), ("defines.cu", 9), ("uses.cu", 6)]


def test_device_symbol_must_be_defined_once(kata, write):
    caller = "__device__ int f();\n__global__ void k(int* p) { *p = f(); }\nint main() {}\n"
    done = kata("run", write("a.cu", caller))
    assert (done.status, done.findings) == (1, [("compile-error", "undefined", [2])])
    twice = [write("b.cu", "__device__ int x;\nint main() {}"), write("c.cu", "__device__ int x;")]
    assert kata("run", *twice).status == 0  # Without -rdc each file has its own.
    assert kata("run", *twice, "-rdc=true").findings == [("compile-error", "defined-twice", [1])]


def test_static_kernels_of_one_name_are_each_counted_as_themselves(kata, write):
    kernel = "static __global__ void set(int* p) {{ p[{} * threadIdx.x] = 1; }}\n"
    other = kernel.format(8) + "void other(int* p) { set<<<1, 32>>>(p); }"
    main = "void other(int*);\n"
    main += "int main() { int* p; cudaMalloc(&p, 1024); set<<<1, 32>>>(p); other(p); }"
    done = kata("profile", write("a.cu", kernel.format(1) + main), write("b.cu", other))
    assert sum(it["global_store_sectors"] for it in done.result["kernels"]) == 4 + 32


def test_nvcc_flags_are_accepted_and_take_effect(kata, write):
    program = """
    #include <omp.h>
    #include <cstdio>
    #if __cplusplus < 202002L || !defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
    #error a flag was lost
    #endif
    __global__ void kernel() {}
    int main() {
      #pragma omp parallel num_threads(2)
      kernel<<<1, 1>>>();
      printf("%d", omp_in_parallel() + N);
      return cudaDeviceSynchronize();
    }"""
    flags = "-O3 -arch=native -gencode arch=compute_90,code=sm_90 -std=c++20 -lcublas -lm -L . -g"
    flags += " -Xcompiler -fopenmp,-Wall --use_fast_math --extended-lambda -lineinfo -o app -x cu"
    flags += " --default-stream per-thread -Xptxas -v -maxrregcount=32 --define-macro N=4"
    done = kata("run", *flags.split(), write("flags.cpp", program), "--devices=2")
    assert (done.status, done.stdout, done.findings) == (0, "4", [])


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--devcies", "--devcies is an option of neither"),
        ("-c", "`kata nvcc` takes -c"),
        ("-std=c++15", "c++17"),
        ("-Iabsent", "absent does not exist"),
        ("-arch", "-arch needs a value"),
    ],
)
def test_bad_flag_is_refused_with_the_cause(kata, endings, flag, cause):
    done = kata("run", endings, flag)
    assert done.status == 2
    assert cause in done.stderr


def test_missing_library_of_the_users_is_named(kata, endings):
    assert kata("run", endings, "-labsent").findings == [("compile-error", "no-library", [])]


def test_binary_is_refused_in_favour_of_sources(kata):
    done = kata("run", sys.executable)
    assert done.status == 2
    assert "wants sources" in done.stderr


def test_event_times_get_one_note_and_no_finding(kata, write, endings):
    program = """
    int main() {
      cudaEvent_t event;
      cudaEventCreate(&event);
      cudaEventRecord(event);
      cudaEventSynchronize(event);
      float ms;
      for (int i = 0; i < 2; ++i) cudaEventElapsedTime(&ms, event, event);
    }"""
    done = kata("run", write("timed.cu", program))
    assert (done.status, done.findings, len(done.result["notes"])) == (0, [], 1)
    assert done.stderr.count("not a GPU's") == 1
    assert kata("run", endings, "--", "copy").result["notes"] == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "does not exist"),
        (b"\x89PNG\0\0\0\0", "not a text file"),
        (b" " * (5 << 20), "4 MiB"),
    ],
    ids=["absent", "binary", "huge"],
)
def test_unreadable_source_is_refused_with_the_cause(kata, write, content, cause):
    done = kata("run", write("a.cu", content) if content else "a.cu")
    assert done.status == 2
    assert cause in done.stderr


def test_cache_follows_headers_and_not_the_folder(write):
    compiler = Compiler(harness.build({"kata_sim": []}))

    def entry(folder, value):
        header = write(f"{folder}/include/value.h", f"int value = {value};\n")
        path = write(f"{folder}/a.cpp", '#include "value.h"\n')
        return compiler.compile(Source.of_program(path, [header.parent], [])).entry

    first = entry("one", 1)
    assert entry("two", 1) == first
    assert entry("one", 2) != first
    write("two/value.h", "int value = 3;\n")  # Nearer to the file, so it hides the other.
    assert entry("two", 1) != first


def test_each_kind_of_memory_is_called_what_it_is(kata, write):
    program = """
    __global__ void overrun(int i) {
      __shared__ int count;
      int cells[2], one;
      (&count)[i] = 0;
      cells[i] = 0;
      (&one)[i] = 0;
      static_cast<int*>(malloc(8))[i] = 0;
    }
    int main() { overrun<<<1, 1>>>(2); }"""
    findings = kata("run", write("kinds.cu", program)).result["findings"]
    assert [item["message"].partition("past the end of ")[2] for item in findings] == [
        "shared variable `count`",
        "local array `cells`",
        "local variable `one`",
        "a block from malloc",
    ]


def test_device_lambda_needs_no_flag(kata, write):
    program = """
    template <class F> __global__ void apply(F f, int* out) { *out = f(20); }
    int main() {
      int* out;
      cudaMallocManaged(&out, sizeof(int));
      apply<<<1, 1>>>([] __device__(int x) { return x + 1; }, out);
      cudaDeviceSynchronize();
      return *out != 21;
    }"""
    assert kata("run", write("lambda.cu", program)).status == 0
