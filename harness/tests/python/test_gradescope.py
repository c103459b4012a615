"""The Gradescope zip and its results.json. harness/tests/gradescope runs the zip itself."""

import json
import os
import re
import tempfile
import zipfile
from pathlib import Path

import pytest

from cuda_katas.classroom.answers import Answer
from cuda_katas.classroom.policy import LateRule, Policy
from cuda_katas.commands.export import gradescope as export
from cuda_katas.gradescope import autograder
from cuda_katas.gradescope.assignment import Assignment
from cuda_katas.gradescope.results import days_late, results_json
from cuda_katas.judging.process import Command, run
from cuda_katas.lessons import find_lesson
from cuda_katas.result import Result
from cuda_katas.sandbox import build_launcher
from cuda_katas.sandbox.mechanisms import OtherUser
from cuda_katas.wording import word

COURSE_FILE = """
lessons = "0-2"
seed = 7
[points]
speed = 4
[late]
percent_per_day = 10
[student."Ada Lovelace"]
extension_days = 2
"""
PRINTS_ITS_INPUT = """
#include <cstdio>
#include "exercise.hpp"
__global__ void show(const float* a) { printf("a[0] = %a\\n", a[0]); }
void matmul(const float* a, const float*, float*, int, int, int) { show<<<1, 1>>>(a); }
"""
METADATA = {
    "created_at": "2026-03-15T09:00:00.000000-07:00",
    "assignment": {"due_date": "2026-03-14T23:00:00.000000-07:00"},
    "users": [{"name": "Student"}],
}


@pytest.fixture
def archive(tmp_path, write):
    export(course=write("course.toml", COURSE_FILE), out=tmp_path / "autograder.zip")
    with zipfile.ZipFile(tmp_path / "autograder.zip") as opened:
        yield opened


@pytest.fixture
def root(tmp_path, write, archive):
    archive.extract("assignment.json", tmp_path / "source")
    write("submission_metadata.json", json.dumps(METADATA))
    write("submission/00_first_kernel/exercise.cu", find_lesson("0").solution.read_bytes())
    write("submission/01_naive_matmul/exercise.cu", "#error <<<unfinished>>>\n")
    return tmp_path


def graded(root):
    autograder.grade(root)
    return json.loads((root / "results" / "results.json").read_text())


def test_zip_has_the_layout_and_no_solution_or_student(archive):
    for script in ("setup.sh", "run_autograder"):
        assert archive.getinfo(script).external_attr >> 16 & 0o111
        assert archive.read(script).startswith(b"#!")
    names = archive.namelist()
    assert {"course/kata", "course/lessons/01_naive_matmul/check.cpp"} <= set(names)
    assert [name for name in names if name.startswith("course/solutions")] == []
    assert b"Lovelace" not in archive.read("assignment.json")


def test_submission_is_scored_without_speed_and_with_its_lateness(root):
    results = graded(root)
    scores = [(it["score"], it["max_score"], it["status"]) for it in results["tests"]]
    assert scores == [(9, 10, "passed"), (0, 10, "failed"), (0, 10, "failed")]
    assert (results["score"], results["output"]) == (9, "1 day late: 10% off.")
    _, rejected, missing = (test["output"] for test in results["tests"])
    assert "\nexercise.cu:1: error: #error <<<unfinished>>>" in rejected
    assert results["test_output_format"] == "text"
    assert missing == "There is no 02_dot_product/exercise.cu."


def test_each_submission_gets_inputs_of_its_own(root, write):
    write("submission/00_first_kernel/exercise.cu", find_lesson("0").stub.read_bytes())
    write("submission/01_naive_matmul/exercise.cu", PRINTS_ITS_INPUT)
    runs = [graded(root)["tests"] for _ in range(2)]
    first, second = (re.search(r"a\[0\] = \S+", tests[1]["output"])[0] for tests in runs)
    assert first != second
    assert [test["score"] for test in runs[0]] == [0, 0, 0]


def test_results_are_written_when_the_time_runs_out(root, monkeypatch):
    monkeypatch.setattr(autograder, "WALL_SECONDS", 0)
    results = graded(root)
    assert [test.get("tags") for test in results["tests"]] == [["review"], ["review"], None]


def test_what_could_not_be_judged_gets_no_score():
    lesson = find_lesson("1")
    result = Result(lesson=lesson.name)
    result.add([word("unsupported", "architecture", text="wgmma")])
    assignment = Assignment.of(Policy(lessons=[lesson]))
    results = results_json(assignment, {lesson.name: Answer(b"")}, {lesson.name: result}, {}, 0)
    assert "score" not in results["tests"][0]
    assert "not final" in results["output"]


def test_extension_in_gradescope_counts():
    extended = {"assignment": {"due_date": "2026-03-16T23:00:00-07:00"}}
    assert days_late(LateRule(), METADATA) == 1
    assert days_late(LateRule(), METADATA | {"users": [{}, extended]}) == 0
    assert days_late(LateRule(), METADATA | {"users": [], "assignment": {"due_date": None}}) == 0


@pytest.mark.skipif(os.geteuid() != 0, reason="becoming another user needs root")
def test_other_user_is_kept_from_roots_files(write):
    record = write("results.json", "{}")  # pytest's folder is closed to others, as /autograder is.
    script = f"id -u; echo mine > own && cat own; cat '{record}'; echo forged > '{record}'"
    with tempfile.TemporaryDirectory() as scratch:
        command = Command(["/bin/bash", "-c", script], Path(scratch))
        done = run(command, OtherUser(build_launcher()[1], ()))
    assert done.output.splitlines()[:2] == ["65534", "mine"]
    assert done.output.count("Permission denied") == 2
