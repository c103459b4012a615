"""What the lessons' pages say about files is true. Nothing here compiles."""

import re

import pytest

from cuda_katas.lessons import all_lessons
from cuda_katas.paths import COURSE

LESSONS = all_lessons()


def each(lessons):
    return pytest.mark.parametrize("lesson", lessons, ids=lambda lesson: lesson.name)


def copies_its_stub(lesson):
    baseline = lesson.folder / "baseline.cu"
    return baseline.exists() and "the stub as it was" in baseline.read_text()


def device_functions(path):
    return re.findall(r"^__(?:global|device)__ .*?^}", path.read_text(), re.MULTILINE | re.DOTALL)


@each(LESSONS)
def test_every_file_that_a_page_names_exists(lesson):
    for page in (lesson.folder / "README.md", lesson.solutions / "README.md"):
        text = page.read_text()
        paths = [COURSE / name for name in re.findall(r"\b(?:lessons|solutions)/[\w/.]*\w", text)]
        beside = re.findall(r"`((?:mistakes|alternatives)/\w+\.cu)`", text)
        paths += [lesson.solutions / name for name in beside]
        assert [path for path in paths if not path.exists()] == [], page


@each(LESSONS)
def test_the_table_of_mistakes_gives_each_its_own_finding(lesson):
    page = (lesson.solutions / "README.md").read_text()
    listed = dict(re.findall(r"^\| `(\w+\.cu)` \| `([\w-]+)`", page, re.MULTILINE))
    labelled = {
        path.name: re.match(r"// expect: ([\w-]+)", path.read_text())[1]
        for path in lesson.solutions.glob("mistakes/*.cu")
    }
    assert listed == labelled


@each([lesson for lesson in LESSONS if copies_its_stub(lesson)])
def test_a_baseline_that_is_called_the_stub_has_its_kernels(lesson):
    kernels = device_functions(lesson.stub)
    assert kernels
    assert device_functions(lesson.folder / "baseline.cu") == kernels
