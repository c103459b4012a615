"""A copy of the course that runs like a checkout, and holds no solution."""

import io
import tarfile
from pathlib import Path

from cuda_katas.book.contents import course_path
from cuda_katas.files import files_under, text_of
from cuda_katas.lessons import ANSWER, STUB, Lesson, all_lessons, load_lesson
from cuda_katas.paths import COURSE, PACKAGE, private_course

FOLDER = "cuda-katas"
ARCHIVE = f"{FOLDER}.tar.gz"
#: The tests are withheld too, since some of their programs would answer a lesson.
WITHHELD = ("solutions", "harness/tests", "harness/benchmarks")
FILES = ("kata", "kata-nvcc", "CMakeLists.txt", "pyproject.toml", "LICENSE")
FOLDERS = ("cmake", "docs", "harness")
CONTRACT = "exercise.hpp"
README = COURSE / "docs" / "site" / "student-readme.md"


def is_withheld(path: Path) -> bool:
    return any(map(course_path(path).is_relative_to, WITHHELD)) or _is_private_check(path)


def _is_private_check(path: Path) -> bool:
    """What a private lesson is judged by goes out only if its lesson.toml says so."""
    private = private_course()
    if not private or not path.is_relative_to(private / "lessons"):
        return False
    lesson = next((it for it in all_lessons() if path.is_relative_to(it.folder)), None)
    if not lesson or lesson.publish_check:
        return False
    # With its backups, such as check.cpp~, and what it may include from a folder of its own.
    return (
        ".cpp" in path.name
        or path.name == "baseline.cu"
        or (path.parent != lesson.folder and path in lesson.check_files)
    )


def _lesson_files(lesson: Lesson) -> dict[str, Path]:
    # The instructor may have answered the lesson in place.
    own = files_under(lesson.folder, skip=[ANSWER])
    files = {str(course_path(it)): it for it in own if not is_withheld(it)}
    # A private copy of one of the course's lessons goes out with the course's check, if that fits.
    public = COURSE / "lessons" / lesson.name
    if public.is_dir() and text_of(public / CONTRACT) == text_of(lesson.folder / CONTRACT):
        files = {str(course_path(it)): it for it in load_lesson(public).check_files} | files
    return files | {f"lessons/{lesson.name}/{name}": lesson.stub for name in (ANSWER, STUB)}


def write_archive(path: Path) -> None:
    members = {name: COURSE / name for name in FILES}
    for folder in FOLDERS:
        for file in files_under(COURSE / folder):
            if not is_withheld(file):
                members[str(file.relative_to(COURSE))] = file
    # In a wheel the Python package lies around the course, not within it.
    for file in files_under(PACKAGE, skip=["course"]):
        members[f"harness/{file.relative_to(PACKAGE.parent)}"] = file
    for lesson in all_lessons():
        members |= _lesson_files(lesson)
    members["README.md"] = README

    with tarfile.open(path, "w:gz") as archive:
        for name, file in sorted(members.items()):
            content = file.read_bytes()
            entry = tarfile.TarInfo(f"{FOLDER}/{name}")
            entry.size, entry.mtime = len(content), int(file.stat().st_mtime)
            entry.mode = 0o755 if name in ("kata", "kata-nvcc") else 0o644
            archive.addfile(entry, io.BytesIO(content))
