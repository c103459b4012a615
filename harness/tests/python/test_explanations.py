"""A finding must point at the student's own line, and must not deny its true cause."""

import pytest
from labels import describe

from cuda_katas.evaluate import Backend, evaluate
from cuda_katas.lessons import find_lesson
from cuda_katas.result import Finding
from cuda_katas.wording import defer_to_causes, word

LAUNCHES_TOO_MANY = """\
__global__ void kernel() {{}}
{heading} {{
  kernel<<<1, threads>>>();
}}
int main() {{ launch(2048); }}
"""

# nvcc spells out the chain of inlined calls only for the first of the unrolled copies.
TWO_CALLERS = """\
#include <cuda_pipeline.h>
__global__ void kernel(float* x, int n) {
  __shared__ float4 staged[8];
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    if (i < n) __pipeline_memcpy_async(staged + i, x + 32 * i, 16);
    else __pipeline_memcpy_async(staged + i + 4, x + 64 * i + 1, 4);
  }
  __pipeline_commit();
  __pipeline_wait_prior(0);
}
int main() {
  float* x;
  cudaMalloc(&x, 2048);
  cudaMemset(x, 0, 2048);
  kernel<<<1, 1>>>(x, 4);
}
"""


def judge_mistake(number, name):
    lesson = find_lesson(number)
    return evaluate(lesson, lesson.solutions / "mistakes" / f"{name}.cu", Backend.SIM)


def error(kind, case, message="wrong"):
    return Finding(kind, "", "error", message, help="its own", facts={"case": case})


@pytest.mark.parametrize(
    "heading", ["template <class T> void launch(T threads)", "inline void launch(int threads)"]
)
def test_host_line_is_found_inside_templates_and_inline_functions(kata, write, heading):
    done = kata("run", write("main.cu", LAUNCHES_TOO_MANY.format(heading=heading)))
    ((kind, _, lines),) = done.findings
    assert (kind, lines[0]) == ("invalid-launch", 3)


def test_traffic_is_not_charged_to_another_caller_of_the_same_helper(kata, write):
    done = kata("profile", write("main.cu", TWO_CALLERS))
    (kernel,) = done.result["kernels"]
    loads = {line["line"]: line.get("global_load_sectors", 0) for line in kernel["lines"]}
    assert loads[6] == kernel["global_load_sectors"] == 4


def test_barrier_before_the_wait_is_explained_by_the_copy():
    told = describe(judge_mistake("16", "barrier_before_wait"))
    assert "The barrier must come after that wait" in told
    assert "next round" not in told


def test_missing_second_barrier_is_not_blamed_on_a_copy():
    assert "asynchronous" not in describe(judge_mistake("3", "no_second_barrier"))


def test_cancellation_in_labels_is_blamed_on_rounding():
    assert "rounding" in judge_mistake("7", "expanded_far_from_origin").errors[0].message


def test_symptom_defers_to_an_earlier_error_in_its_own_case_only():
    findings = [
        error("race", "one"),
        error("uninitialized", "one"),
        word("wrong-result", "empty", case="one", name="sum", element="", expected="1"),
        error("out-of-bounds", "two"),
        error("out-of-bounds", "two"),
    ]
    defer_to_causes(findings)
    assert findings[2].message == "`sum` holds garbage"
    assert "`race`" in findings[2].help
    assert [finding.help == "its own" for finding in findings] == [True, True, False, True, True]
