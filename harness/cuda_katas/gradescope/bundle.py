"""The zip: two scripts, the assignment, and the course without its solutions."""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path

from cuda_katas.files import files_under
from cuda_katas.gradescope.assignment import FILE_NAME, Assignment
from cuda_katas.lessons import ANSWER, all_lessons
from cuda_katas.paths import COURSE, PACKAGE
from cuda_katas.setup import harness

SCRIPTS = ("setup.sh", "run_autograder")


def autograder_zip(assignment: Assignment) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:

        def add(name: str, data: bytes, mode: int = 0o644) -> None:
            # A fixed date, long past, so that the build never takes a source for newer than itself.
            entry = zipfile.ZipInfo(name, (2020, 1, 1, 0, 0, 0))
            entry.external_attr = (0o100000 | mode) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)

        for script in SCRIPTS:
            add(script, Path(__file__).with_name(script).read_bytes(), 0o755)
        add(FILE_NAME, assignment.to_json().encode())
        for name, file in _course_files():
            add(f"course/{name}", file.read_bytes())
    return content.getvalue()


def _course_files() -> Iterator[tuple[Path, Path]]:
    """Laid out as a checkout. Every lesson goes in, so that a file for another is known for one."""
    for file in [COURSE / "kata", COURSE / "pyproject.toml", *harness.sources()]:
        yield file.relative_to(COURSE), file
    for file in files_under(PACKAGE, skip=["course"]):
        yield Path("harness", file.relative_to(PACKAGE.parent)), file
    for lesson in all_lessons():
        home = Path("lessons", lesson.name)
        yield home / ANSWER, lesson.stub
        for file in sorted({*lesson.check_files, *lesson.headers}):
            yield home / file.relative_to(lesson.folder), file
        if hidden := lesson.for_grading().hidden_cases:
            yield Path("solutions", lesson.name, hidden.name), hidden
