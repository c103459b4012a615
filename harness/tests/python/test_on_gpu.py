"""What the simulator calls correct, a real card and compute-sanitizer must call correct too."""

import json
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from course_files import each_solution, skip_if_beyond_the_card
from labels import describe

from cuda_katas import gpu
from cuda_katas.evaluate import Backend, Options, evaluate
from cuda_katas.judging.target import architecture_flag
from cuda_katas.setup import harness

pytestmark = pytest.mark.skipif(gpu.find_card() is None, reason="no GPU")
PROGRAMS = Path(__file__).parents[1] / "programs"
CORRECT_PROGRAMS = sorted([*PROGRAMS.glob("correct/*.cu"), *PROGRAMS.glob("hopper/*.cu")])


@pytest.mark.skipif(not shutil.which("compute-sanitizer"), reason="no compute-sanitizer")
@pytest.mark.parametrize("tool", ["memcheck", "racecheck", "synccheck", "initcheck"])
@each_solution
def test_solution_is_clean_under_compute_sanitizer(lesson, path, tool, tmp_path):
    skip_if_beyond_the_card(lesson, path)
    log = tmp_path / "log"
    sanitizer = ["compute-sanitizer", "--tool", tool, "--log-file", str(log)]
    # The judge counts a kernel's parameters by asking the driver for one too many.
    sanitizer += ["--report-api-errors", "no"] * (tool == "memcheck")

    def under_the_tool(command):
        if not command.uses_gpu:
            return command
        small_cases = json.dumps({"large_cases": False, "benchmarks": False})
        return replace(
            command,
            argv=[*sanitizer, *command.argv],
            environment={**command.environment, "KATA_CHECK_CONFIG": small_cases},
        )

    result = evaluate(
        lesson, path, Backend.GPU, options=Options(gpu_only=True, sandbox=under_the_tool)
    )
    assert result.passed, describe(result) + log.read_text()
    assert log.read_text().rstrip().endswith((": 0 errors", "(0 errors, 0 warnings)")), (
        log.read_text()
    )


@pytest.mark.parametrize("path", CORRECT_PROGRAMS, ids=lambda path: path.stem)
def test_correct_program_prints_ok(path, tmp_path):
    program, card, hopper = tmp_path / "program", gpu.find_card(), path.parent.name == "hopper"
    if lack := card.lack(hopper, needs_ampere=False):
        pytest.skip(lack)
    nvcc = harness.build({}).nvcc
    target = architecture_flag(card.target(nvcc, hopper))
    flags = ["-std=c++17", "--extended-lambda", target, "-lcublas", "-lcurand", "-lcuda"]
    subprocess.run([nvcc, path, *flags, "-o", program], check=True)
    assert subprocess.check_output([program], text=True, timeout=60).strip() == "ok"
