"""A lesson's files: mistakes that are differences, the one stub, and lesson.toml. No compiling."""

import pytest
from course_files import each_file

from cuda_katas.commands.new_lesson import new_lesson
from cuda_katas.errors import KataError
from cuda_katas.judging.source import Source
from cuda_katas.lessons import all_lessons, find_lesson
from cuda_katas.mistakes import whole_text
from cuda_katas.student.workspace import Workspace, lay_out_answers

BASE = "// The solution.\n\nint a = 1;\n\nint b = 2;  // Two.\nint c = 3;\nint a = 1;\n"
HEADING = "// expect: race\n// Why.\n"


@pytest.fixture
def mistake(write):
    write("solutions/50_x/solution.cu", BASE)

    def write_mistake(changes, base="solution.cu", folder="mistakes"):
        text = f"{HEADING}\n// clang-format off\n--- {base}\n{changes}"
        return write(f"solutions/50_x/{folder}/slip.cu", text)

    return write_mistake


@pytest.fixture
def lesson(tmp_path, monkeypatch):
    monkeypatch.delenv("KATA_COURSE", raising=False)
    new_lesson("mine", tmp_path)
    monkeypatch.setenv("KATA_COURSE", str(tmp_path))
    return find_lesson("mine")


@each_file("mistakes/*.cu")
def test_every_mistake_still_fits_its_base(lesson, path):
    assert '#include "exercise.hpp"' in whole_text(path)


def test_changes_are_found_by_their_code_whatever_the_comments_and_line_ends(mistake):
    path = mistake("\n int b=2;  // <- here\n-int c = 3;\n@@\n int b = 2;  // <- here\n+int d;\n")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert (
        whole_text(path) == f"{HEADING}\nint a = 1;\n\nint b = 2;  // <- here\nint d;\nint a = 1;\n"
    )


def test_mistake_may_change_the_stub(mistake, write):
    write("lessons/50_x/stub.cu", "int a;\n")
    assert whole_text(mistake("-int a;\n+int b;\n", "stub.cu")) == f"{HEADING}int b;\n"


@pytest.mark.parametrize(
    ("changes", "base", "complaint"),
    [
        ("-int e = 5;\n", "solution.cu", "has them 0 times:\nint e = 5;"),
        ("-int a = 1;\n", "solution.cu", "has them 2 times"),
        ("int c = 3;\n", "solution.cu", r"must begin with -, \+ or a space"),
        ("-int c = 3;\n", "fast.cu", "changes fast.cu, which is in neither"),
    ],
)
def test_difference_that_does_not_fit_says_why(mistake, changes, base, complaint):
    with pytest.raises(KataError, match=complaint):
        whole_text(mistake(changes, base))


def test_an_answer_cannot_name_the_solution_as_its_base(mistake, tmp_path):
    path = mistake("", folder="ada")
    assert Source.of_answer(path, tmp_path).content == path.read_bytes()


def test_in_a_checkout_an_answer_follows_its_stub_only_until_it_is_edited(write, tmp_path):
    stubs = [write(f"lessons/0{number}_x/stub.cu", "first") for number in range(3)]
    answers = [stub.with_name("exercise.cu") for stub in stubs]
    answers[0].write_text("from an earlier version")
    lay_out_answers(tmp_path)
    answers[1].write_text("mine")
    for stub in stubs:
        stub.write_text("second")
    lay_out_answers(tmp_path)
    assert [it.read_text() for it in answers] == ["from an earlier version", "mine", "second"]


def test_an_instructors_edit_is_what_students_get(lesson, tmp_path):
    (lesson.folder / "exercise.cu").write_text("// edited")
    workspace = Workspace(tmp_path / "ada")
    workspace.furnish([lesson])
    assert workspace.answer(lesson).read_text() == "// edited"


def test_two_stubs_that_differ_are_not_chosen_between(lesson, tmp_path):
    (lesson.folder / ".stub.cu").write_text("// the other")
    with pytest.raises(KataError, match="two stubs that differ"):
        Workspace(tmp_path / "ada").furnish([lesson])


@pytest.mark.parametrize(
    ("needs", "complaint"),
    [("[50]", "earlier lessons"), ('["3"]', "numbers"), ("3", "numbers"), ("[49]", "is none")],
)
def test_needs_are_earlier_lessons(lesson, needs, complaint):
    settings = lesson.folder / "lesson.toml"
    settings.write_text(settings.read_text().replace("needs = [0]", f"needs = {needs}"))
    with pytest.raises(KataError, match=complaint):
        all_lessons()
