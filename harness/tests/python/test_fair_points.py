"""What the course's own stubs, solutions and mistakes earn."""

import csv
import functools

import pytest

from cuda_katas.classroom.scoring import Rubric, score
from cuda_katas.classroom.task import scoring_options
from cuda_katas.evaluate import Backend, evaluate
from cuda_katas.judging.process import unconfined
from cuda_katas.lessons import all_lessons, find_lesson
from cuda_katas.mistakes import whole_text

EVERY_LESSON = f"0-{all_lessons()[-1].number}"


@functools.cache
def verdict(name, path):
    options = scoring_options(None, None, unconfined)
    return evaluate(find_lesson(name).for_grading(), path, Backend.SIM, options=options)


def points(lesson, path):
    stub = verdict(lesson.name, lesson.stub)
    scored = score(verdict(lesson.name, path), Rubric(lesson.points), stub)
    assert not scored.review
    return scored.earned


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("lesson", "file", "expected"),
    [
        ("3", "../01_naive_matmul/solution.cu", 0),
        ("3", "mistakes/no_second_barrier.cu", 4.25),
        ("3", "mistakes/dynamic_size_in_floats.cu", 3),
        ("3", "mistakes/unguarded_loads.cu", 8),
        ("1", "mistakes/warp_down_a_column.cu", 9),
        ("2", "mistakes/atomic_for_each_term.cu", 0),
        ("3", "mistakes/decoy_tiles.cu", 0),
        ("4", "mistakes/no_tiles.cu", 0),
        ("7", "mistakes/point_reloaded.cu", 0),
        ("9", "mistakes/transposing_copy.cu", 0),
        ("10", "mistakes/loop_in_one_block.cu", 0),
        ("13", "mistakes/whole_square.cu", 0),
        ("2", "mistakes/result_not_cleared.cu", 3),
        ("2", "mistakes/sums_on_the_host.cu", 0),
        ("4", "mistakes/padded_one_tile.cu", 8.5),
    ],
)
def test_attempt_earns_what_it_meets(lesson, file, expected):
    lesson = find_lesson(lesson)
    assert points(lesson, (lesson.solutions / file).resolve()) == expected


def test_kernel_that_does_nothing_is_within_no_budget(write):
    answer = """#include "exercise.hpp"
    __global__ void nothing(const float* in, float* out) { out[0] = in[0]; }
    void transpose(const float* in, float* out, int, int) { nothing<<<1, 1>>>(in, out); }"""
    assert points(find_lesson("14"), write("nothing.cu", answer)) == 0


def sure_mistake(lesson):
    """A class gets a new seed each time, and these kinds show with any."""
    paths = sorted(lesson.solutions.glob("mistakes/*.cu"))
    labels = ("// expect: race\n", "// expect: race.", "// expect: over-budget")
    return next(path for label in labels for path in paths if path.read_text().startswith(label))


@pytest.mark.parametrize(
    "choice",
    [
        "--lessons 4",
        pytest.param("--lessons 11,31", marks=pytest.mark.slow),  # Thrust, and Hopper's headers.
        # Outside the sandbox it finds these files compiled already, by the course's self-test.
        pytest.param(f"--lessons {EVERY_LESSON} --no-sandbox", marks=pytest.mark.slow),
    ],
)
def test_stubs_total_zero_and_solutions_full_marks_with_no_gpu(kata, write, tmp_path, choice):
    for lesson in all_lessons():
        mistake = whole_text(sure_mistake(lesson))
        answers = {"idle": lesson.stub.read_text(), "keen": lesson.solution.read_text()}
        for student, text in (answers | {"rash": mistake}).items():
            write(f"class/{student}/lessons/{lesson.name}/exercise.cu", text)
    write("book.csv", "Student,ID,K (1)\nPoints Possible,,100\nidle,1,\nkeen,2,\nrash,3,\n")
    options = (*choice.split(), "--gradebook", "book.csv", "--no-speed", "--out", "out")
    done = kata("grade", "class", *options, judged=False)
    assert done.status == 0, done.stderr
    _, idle, keen, rash = csv.reader((tmp_path / "out" / "grades.csv").read_text().splitlines())
    assert (set(idle[1:]), set(keen[1:-2]), keen[-1]) == ({"0", "graded"}, {"10"}, "graded")
    assert (max(map(float, rash[1:-2])) < 10, rash[-1]) == (True, "graded")
    assert "idle,1,0\nkeen,2,100\n" in (tmp_path / "out" / "gradebook.csv").read_text()
