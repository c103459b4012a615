"""`kata new-lesson`, and lessons in a private course folder."""

import pytest
from course_files import assert_passes_the_self_test

from cuda_katas.classroom.policy import choose_lessons
from cuda_katas.commands.new_lesson import new_lesson
from cuda_katas.errors import KataError
from cuda_katas.files import files_under
from cuda_katas.lessons import all_lessons, find_lesson
from cuda_katas.student.progress import Progress


@pytest.fixture
def course(tmp_path, monkeypatch):
    folder = tmp_path / "my course"
    monkeypatch.delenv("KATA_COURSE", raising=False)
    new_lesson("Prefix-sum", folder)
    monkeypatch.setenv("KATA_COURSE", str(folder))
    return folder


def test_new_lesson_passes_the_self_test(course):
    assert_passes_the_self_test("50_prefix_sum")


def test_private_lessons_follow_the_courses_own(course):
    new_lesson("wavelet")
    new_lesson("45_sort")
    names = [lesson.name for lesson in all_lessons()]
    assert names[-3:] == ["45_sort", "50_prefix_sum", "51_wavelet"]
    assert find_lesson("wavelet").solution == course / "solutions" / "51_wavelet" / "solution.cu"


def test_lessons_go_by_number_whatever_its_digits(course):
    (course / "lessons" / "50_prefix_sum").rename(course / "lessons" / "100_prefix_sum")
    assert [lesson.number for lesson in choose_lessons("100,16")] == [16, 100]
    state, last = Progress(), all_lessons()[-2]
    state.of(last).passed = True
    assert state.next_to_pass(all_lessons(), last).number == 100


def test_every_header_of_a_lesson_bears_on_its_verdict(course):
    lesson = find_lesson("50")
    (lesson.folder / "sizes.h").write_text("")
    assert lesson.folder / "sizes.h" in lesson.headers
    assert set(lesson.headers) <= set(lesson.check_files)


def test_private_lesson_replaces_one_of_its_name_but_not_one_of_its_number(course):
    (course / "lessons" / "50_prefix_sum").rename(mine := course / "lessons" / "01_naive_matmul")
    assert find_lesson("1").folder == mine
    mine.rename(course / "lessons" / "01_other")
    with pytest.raises(KataError, match="have the same number"):
        find_lesson("1")


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("prefix_sum", "already a lesson 50_prefix_sum"),
        ("1_scan", "already a lesson 01_naive_matmul"),
        ("../scan", "cannot name a lesson"),
        ("7", "cannot name a lesson"),
        ("", "cannot name a lesson"),
    ],
)
def test_bad_name_changes_nothing(course, name, complaint):
    before = files_under(course)
    with pytest.raises(KataError, match=complaint):
        new_lesson(name)
    assert files_under(course) == before


def test_mistyped_course_folder_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("KATA_COURSE", str(tmp_path / "nowhere"))
    with pytest.raises(KataError, match=r"KATA_COURSE names .*nowhere"):
        all_lessons()
