"""Running a test on the files in every lesson's folder of solutions."""

import re
import subprocess
import sys

import pytest

from cuda_katas import gpu
from cuda_katas.evaluate import beyond_card
from cuda_katas.lessons import all_lessons
from cuda_katas.paths import COURSE


def is_quick(lesson, path):
    """An instructor's own lesson is always tested whole."""
    if path == lesson.solution or not path.is_relative_to(COURSE / "solutions"):
        return True
    is_first_mistake = path == min(lesson.solutions.glob("mistakes/*.cu"), default=None)
    return is_first_mistake and lesson.track == all_lessons()[0].track


def each_file(*patterns):
    cases = [
        pytest.param(
            lesson,
            path,
            id=f"{lesson.name}-{path.stem}",
            marks=[] if is_quick(lesson, path) else [pytest.mark.thorough],
        )
        for lesson in all_lessons()
        for pattern in patterns
        for path in sorted(lesson.solutions.glob(pattern))
    ]
    return pytest.mark.parametrize(("lesson", "path"), cases)


each_solution = each_file("solution.cu", "fast.cu")


def skip_if_beyond_the_card(lesson, path):
    if lack := beyond_card(gpu.find_card(), lesson, path):
        pytest.skip(lack)


def assert_passes_the_self_test(name):
    chosen = f"({name} and not gpu and not sanitizer) or every_folder"
    argv = [sys.executable, "-m", "pytest", "harness/tests/python/test_course.py", "-k", chosen]
    done = subprocess.run(argv, cwd=COURSE, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert int(re.search(r"(\d+) passed", done.stdout)[1]) >= 9
