"""What a private course keeps from students: its checks, and the cases that only grading runs."""

import io
import json
import shutil
import tarfile
import zipfile

import pytest

from cuda_katas.book import student_copy
from cuda_katas.classroom.policy import Policy
from cuda_katas.errors import KataError
from cuda_katas.evaluate import prepare
from cuda_katas.gradescope import autograder
from cuda_katas.gradescope.assignment import Assignment
from cuda_katas.gradescope.bundle import autograder_zip
from cuda_katas.lessons import find_lesson, load_lesson

LESSON = find_lesson("1")
SECRET = 'TEST_CASE("top secret") { kata::check_matmul(matmul, {3, 4321, 2}); }\n'
#: Right but for the hidden length of row, and it prints the sizes that it is given.
SHORT_ROWS = """
#include <cstdio>
#define matmul honest
SOLUTION
#undef matmul
void matmul(const float* a, const float* b, float* c, int m, int k, int n) {
  printf("k = %d\\n", k);
  if (k != 29 * 149) honest(a, b, c, m, k, n);
}
""".replace("SOLUTION", LESSON.solution.read_text())


@pytest.fixture
def private(tmp_path, monkeypatch):
    """Makes a private copy of lesson 1 under this name, and returns it."""
    root = tmp_path / "private"
    monkeypatch.setenv("KATA_COURSE", str(root))

    def copy(name):
        shutil.copytree(LESSON.solutions, root / "solutions" / name)
        folder = shutil.copytree(LESSON.folder, root / "lessons" / name)
        (root / "solutions" / name / "hidden.cpp").write_text(SECRET)
        return load_lesson(folder)

    return copy


def handed_out(tmp_path):
    student_copy.write_archive(tmp_path / "copy.tar.gz")
    with tarfile.open(tmp_path / "copy.tar.gz") as archive:
        return {it.name.partition("/")[2]: archive.extractfile(it).read() for it in archive}


def test_students_copy_has_no_private_check(private, tmp_path):
    for lesson in (private(LESSON.name), private("50_own")):
        for name in ("check.cpp", "check.cpp~", "baseline.cu"):
            (lesson.folder / name).write_text(SECRET)
            assert student_copy.is_withheld(lesson.folder / name)
    files = handed_out(tmp_path)
    assert [name for name, content in files.items() if b"top secret" in content] == []
    assert files[f"lessons/{LESSON.name}/check.cpp"] == (LESSON.folder / "check.cpp").read_bytes()
    assert {"lessons/50_own/exercise.cu", "lessons/50_own/exercise.hpp"} <= set(files)


def test_lesson_may_publish_its_check_and_never_its_hidden_cases(private, tmp_path):
    settings = private("50_own").folder / "lesson.toml"
    settings.write_text("publish_check = true\n" + settings.read_text())
    files = handed_out(tmp_path)
    assert "lessons/50_own/check.cpp" in files
    assert not any(b"top secret" in content for content in files.values())


def test_lesson_without_its_check_says_so(private):
    lesson = private("50_own")
    (lesson.folder / "check.cpp").unlink()
    with pytest.raises(KataError, match="judged only when it is graded"):
        prepare([lesson])


@pytest.mark.thorough
def test_hidden_cases_count_in_grading_alone_and_stay_hidden(private, kata, write, tmp_path):
    lesson = private("50_own")
    answer = write("class/ada/lesson50.cu", SHORT_ROWS)
    assert kata("check", "50", "--file", answer, "--backend", "sim").status == 0
    done = kata("grade", "class", "--lessons", "50", "--out", "out", judged=False)
    assert done.status == 0, done.stderr
    assert "ada,8.6,8.6,graded" in (tmp_path / "out/grades.csv").read_text()

    with zipfile.ZipFile(io.BytesIO(autograder_zip(Assignment.of(Policy(lessons=[lesson]))))) as it:
        assert it.read("course/solutions/50_own/hidden.cpp").decode() == SECRET
        it.extract("assignment.json", tmp_path / "root/source")
    write("root/submission/exercise.cu", SHORT_ROWS)
    metadata = {"created_at": "2026-03-15", "assignment": {"due_date": None}, "users": []}
    write("root/submission_metadata.json", json.dumps(metadata))
    autograder.grade(tmp_path / "root")
    results = (tmp_path / "root/results/results.json").read_text()
    assert json.loads(results)["score"] == 8.6
    for shown in (results, (tmp_path / "out/feedback/ada.html").read_text()):
        assert "a case that only grading runs" in shown
        assert "4321" not in shown.replace(",", "")
        assert "top secret" not in shown
