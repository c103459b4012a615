"""What version 0.1.0 wrote still opens. harness/tests/released holds what its commands made."""

import json
import tarfile

import pytest
from course_files import assert_passes_the_self_test

from cuda_katas.lessons import find_lesson
from cuda_katas.paths import COURSE

ARCHIVE = COURSE / "harness" / "tests" / "released" / "0.1.0.tar.xz"
GRADE = ("--course", "course.toml", "--out", "graded")


@pytest.fixture(autouse=True)
def _unpacked(write):
    with tarfile.open(ARCHIVE) as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            write(member.name, archive.extractfile(member).read())


@pytest.fixture
def succeed(kata):
    def run(*arguments, **settings):
        done = kata(*arguments, judged=False, **settings)
        assert done.status == 0, done.stderr
        return done.stdout

    return run


def test_late_batch_joins_a_grading_folder_whose_marks_stay(succeed, write, tmp_path):
    out = tmp_path / "graded"
    before, page = (out / "grades.csv").read_text(), (out / "feedback/royal_80.html").read_text()
    write("late/latelu_LATE_81_990178_lesson1.cu", find_lesson("1").solution.read_bytes())
    succeed("grade", "late", *GRADE, "--gradebook", "book.csv", "--column", "Katas")
    rows = (out / "grades.csv").read_text().splitlines()
    assert rows.pop(1) == "latelu_81,9,9,late: 1 day"
    assert rows == before.splitlines()
    assert (out / "feedback/royal_80.html").read_text() == page
    cells = [row.split(",")[-1] for row in (out / "gradebook.csv").read_text().splitlines()[2:]]
    assert cells == ["20", "12.6", "", "9", "18"]


def test_grading_folder_is_graded_again_by_todays_rules(succeed, tmp_path):
    out = tmp_path / "graded"
    seed = (out / "results/.seed").read_text()
    assert "gradebook.csv was out of date" in succeed("grade", "class", *GRADE)
    assert (out / "grades.csv").read_text().splitlines()[1:] == [
        "leeann_78,4.5,4.5,overridden: 01_naive_matmul",
        "lovelaceada_4821,10,10,graded",
        "ngzoë_79,,,review: 01_naive_matmul",
        "royal_80,8.1,8.1,late: 1 day",
    ]
    assert (out / "results/.seed").read_text() == seed
    assert not (out / "gradebook.csv").exists()


def test_submission_is_graded_whole(succeed, write, tmp_path):
    write("one/ada.zip", (tmp_path / "submission.zip").read_bytes())
    succeed("grade", "one", "--lessons", "0-2", "--out", "out")
    _, first, second, third, _, status = (
        (tmp_path / "out/grades.csv").read_text().split()[1].split(",")
    )
    assert (first, second, status) == ("10", "10", "graded")
    assert 3 <= float(third) < 8


def test_workspace_keeps_its_answers_and_progress(succeed, tmp_path):
    root = tmp_path / "workspace"
    answers = {path: path.read_bytes() for path in root.glob("lessons/*/*.cu*")}
    stored = json.loads((root / ".progress/progress.json").read_text())["lessons"]
    succeed("init", ".", cwd=root)
    packed = succeed("submit", cwd=root).split()
    assert packed[-6:] == [
        *("00_first_kernel:", "passed", "01_naive_matmul:", "passed", "02_dot_product:", "failed")
    ]
    succeed("check", "1", cwd=root)
    now = json.loads((root / ".progress/progress.json").read_text())["lessons"]
    assert now["02_dot_product"] == stored["02_dot_product"]
    assert {path: path.read_bytes() for path in answers} == answers


def test_private_lesson_passes_the_self_test_unchanged(succeed, tmp_path, monkeypatch):
    monkeypatch.setenv("KATA_COURSE", str(tmp_path / "private"))
    assert_passes_the_self_test("50_old_scale")
    succeed("init", "ada")
    given, stub = (tmp_path / it / "lessons/50_old_scale/exercise.cu" for it in ("ada", "private"))
    assert given.read_bytes() == stub.read_bytes()
