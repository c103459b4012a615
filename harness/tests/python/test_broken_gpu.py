"""Whatever is wrong with the GPU, the simulator gives its verdict. The drivers here are mocks."""

import os
import subprocess
import sys

import pytest

from cuda_katas import gpu
from cuda_katas.evaluate import Backend, _Job, evaluate
from cuda_katas.lessons import find_lesson
from cuda_katas.result import Outcome
from cuda_katas.setup import harness, proof
from cuda_katas.wording import word

LESSON = find_lesson("1")
#: It describes a card, and can run nothing.
DRIVER = """\
#include <csignal>
#include <cstring>
#include <unistd.h>
extern "C" {
int cuInit(unsigned) { %s; return 0; }
int cuDeviceGet(int* device, int) { return *device = 0; }
int cuDeviceGetName(char* name, int, int) { std::strcpy(name, "Mock 9090"); return 0; }
int cuDriverGetVersion(int* version) { *version = 99000; return 0; }
int cuDeviceGetAttribute(int* value, int which, int) { *value = which == 75 ? 99 : 0; return 0; }
}
"""


@pytest.fixture
def driver(write, monkeypatch):
    def install(on_init=""):
        source = write("driver/mock.cpp", DRIVER % on_init)
        library = source.with_name("libcuda.so.1")
        cxx = harness.build({}).cxx
        subprocess.run([cxx, "-shared", "-fPIC", source, "-o", library], check=True)
        monkeypatch.setenv("LD_LIBRARY_PATH", str(library.parent), prepend=os.pathsep)

    return install


def test_card_newer_than_the_toolkit_gets_ptx():
    nvcc = harness.build({}).nvcc
    assert gpu.Card("H100", (9, 0), 13).target(nvcc) == "sm_90"
    assert gpu.Card("Mock", (99, 0), 99).target(nvcc).startswith("compute_")


@pytest.mark.slow
def test_right_answer_passes_beside_a_newer_card_that_runs_nothing(driver, kata):
    driver()
    done = kata("check", "1", "--solution")
    assert (done.status, done.result["backends"]) == (0, ["sim"]), done.stdout + done.stderr
    (note,) = done.result["notes"]
    assert note.startswith("The GPU was not used: on the Mock 9090")
    assert "cudaError" in note  # So it was compiled, linked and started.

    demanded = kata("check", "1", "--solution", "--backend", "gpu")
    assert demanded.status == 2
    assert "the GPU cannot be used" in demanded.stderr
    assert "not usable" in " ".join(kata("doctor", judged=False).stdout.split())


@pytest.mark.slow
def test_class_is_graded_beside_a_card_that_runs_nothing(driver, kata, write):
    driver()
    timed = find_lesson("batched_matmul")
    write(f"class/ada/{timed.name}/exercise.cu", timed.solution.read_bytes())
    done = kata("grade", "class", "--lessons", timed.name, "--out", "out", judged=False)
    assert done.status == 0, done.stderr
    assert "Mock 9090 is not usable" in done.stderr
    assert "the median is 10 of 10" in done.stdout


@pytest.mark.parametrize("on_init", ["return 803", "raise(SIGSEGV)"])
def test_right_answer_passes_beside_a_driver_that_fails(driver, kata, on_init):
    driver(on_init)
    done = kata("check", "1", "--solution")
    assert (done.status, done.result["backends"]) == (0, ["sim"])


def test_driver_that_hangs_has_no_card(driver, monkeypatch):
    driver("pause()")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
    script = "from cuda_katas import gpu; gpu.QUERY_SECONDS = 0.1; print(gpu.find_card())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "None\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("finding", "card_fault", "outcome"),
    [
        (word("internal", "check", text="out of memory"), None, Outcome.PASSED),
        (word("crash", "exit", status=1), "it runs nothing", Outcome.PASSED),
        (word("crash", "exit", status=1), None, Outcome.FAILED),
    ],
    ids=["no verdict", "broken card", "sound card"],
)
def test_only_a_sound_cards_verdict_fails_an_answer(monkeypatch, finding, card_fault, outcome):
    on_simulator = _Job._check

    def check(job, pipeline, linker, units, launch):
        if linker.for_gpu:
            pipeline.result.add([finding])
        else:
            on_simulator(job, pipeline, linker, units, launch)

    monkeypatch.setattr(gpu, "find_card", lambda: gpu.Card("A100", (8, 0), 99))
    monkeypatch.setattr(_Job, "_check", check)
    monkeypatch.setattr(proof, "fault_on_card", lambda *_: card_fault)
    result = evaluate(LESSON, LESSON.solution, Backend.AUTO)
    assert result.outcome is outcome
    assert len(result.notes) == result.passed
