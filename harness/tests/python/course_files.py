"""Running a test on the files in every lesson's folder of solutions."""

import pytest

from cuda_katas.lessons import all_lessons


def each_file(*patterns):
    cases = [
        pytest.param(lesson, path, id=f"{lesson.name}-{path.stem}")
        for lesson in all_lessons()
        for pattern in patterns
        for path in sorted(lesson.solutions.glob(pattern))
    ]
    return pytest.mark.parametrize(("lesson", "path"), cases)


each_solution = each_file("solution.cu", "fast.cu")
