"""What a program does on purpose, and what nvcc warns of in code that never runs."""

import pytest
from labels import describe

from cuda_katas.evaluate import Backend, evaluate
from cuda_katas.lessons import find_lesson
from cuda_katas.program import Program, run_program

ON_PURPOSE = """\
#include <cstdio>
#include <string>
__global__ void accepted(int* cell) { *cell = threadIdx.x; }  // kata: intended race
__global__ void unmarked(int* cell) { cell[1] = threadIdx.x; }
__global__ void stray(int* cell) { cell[1 << 28] = 1; }
int main(int, char** argv) {
  const std::string mode = argv[1];
  int* cell;
  cudaMalloc(&cell, 8);  // kata: intended race
  if (mode == "accepted" || mode == "unmarked") accepted<<<1, 32>>>(cell);
  if (mode == "unmarked") unmarked<<<1, 32>>>(cell);
  if (mode == "accepted" || mode == "unmarked") return 0;
  if (mode == "stray") stray<<<1, 1>>>(cell);
  if (mode == "stray") return printf("%d %d", cudaDeviceSynchronize(), cudaFree(cell)) < 0;
  unmarked<<<1, 2048>>>(cell);
  const cudaError_t error = mode == "overlooked" ? cudaSuccess : cudaGetLastError();
  if (mode == "printed" || mode == "retried") puts(cudaGetErrorString(error));
  if (mode == "retried" || mode == "overlooked") unmarked<<<1, 1>>>(cell);
  return mode == "given up";
}
"""

WARNED_OF = """\
__constant__ float scale[2];
__constant__ const float fixed[2] = {1, 2};
__device__ int total;
constexpr int n = 2;
__host__ __device__ float scaled(float x) { return x * scale[0]; }
__host__ __device__ float never_called(float x) { return x * scale[1]; }
__host__ __device__ inline int never_compiled() { return total; }
template <int size> __device__ int last() {
  int cells[size] = {};
  if (size > 3) cells[3] = 1;
  return cells[size - 1];
}
__global__ void kernel(float* out) {
  int few[n] = {};
  if (n > 2) few[2] = 1;
  *out = scaled(last<2>() + last<4>() + few[0]);
}
__global__ void chooses(int* out) {
  int few[n] = {}, more[4] = {};
  *out = n > 2 ? few[2] : more[0];
}
__global__ void overruns(int* out) {
  int few[n] = {}, more[4] = {};
  if (threadIdx.x == 0) few[n] = 1;  // <- here
  *out = more[0];
}
int main(int argc, char**) {
  scale[1] = fixed[argc];  // <- here
  const float first = fixed[argc];
  return first + total;  // <- here
}
"""


@pytest.fixture
def run(write):
    return lambda mode: run_program(Program([write("main.cu", ON_PURPOSE)], arguments=[mode]))


def test_comment_accepts_the_race_of_its_own_line_only(run):
    accepted = run("accepted")
    assert not accepted.findings, describe(accepted)
    assert accepted.notes == ["main.cu:3: a race on this line is accepted, as its comment asks."]
    assert [finding.locations[0].line for finding in run("unmarked").errors] == [4]


def test_comment_accepts_nothing_in_a_lesson(write):
    lesson = find_lesson("0")
    source = (lesson.solutions / "solution.cu").read_text()
    racy = source.replace("threadIdx.x;", "threadIdx.x; y[0] = i;  // kata: intended race", 1)
    result = evaluate(lesson, write("exercise.cu", racy), Backend.SIM)
    assert "race" in {finding.kind for finding in result.errors}, describe(result)


@pytest.mark.parametrize("mode", ["retried", "expected", "overlooked", "printed", "given up"])
def test_refused_launch_fails_unless_it_is_handled(run, mode):
    result = run(mode)
    assert result.passed == (mode in ("retried", "expected")), describe(result)
    assert [it.variant for it in result.findings if it.kind == "invalid-launch"] == ["block-size"]


def test_wild_write_blames_its_own_array_and_leaves_a_sticky_error(run, capfd):
    (finding,) = run("stray").findings
    assert [place.line for place in finding.locations] == [5, 9, 13]
    assert capfd.readouterr().out == "700 700"


def test_warning_is_an_error_only_in_code_that_is_compiled(write):
    result = run_program(Program([write("main.cu", WARNED_OF)]))
    marked = [number for number, line in enumerate(WARNED_OF.split("\n"), 1) if "<- here" in line]
    placed = [finding.locations[0].line for finding in result.errors if finding.locations]
    assert sorted(placed) == marked, describe(result)
