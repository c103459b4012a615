"""A copy of the course that runs like a checkout, and holds no solution."""

import io
import tarfile
from pathlib import Path

from cuda_katas.book.contents import course_path
from cuda_katas.files import files_under
from cuda_katas.lessons import all_lessons
from cuda_katas.paths import COURSE, PACKAGE

FOLDER = "cuda-katas"
ARCHIVE = f"{FOLDER}.tar.gz"
#: The tests are withheld too, since some of their programs would answer a lesson.
WITHHELD = ("solutions", "harness/tests", "harness/benchmarks")
FILES = ("kata", "kata-nvcc", "CMakeLists.txt", "pyproject.toml", "LICENSE")
FOLDERS = ("cmake", "docs", "harness")
README = COURSE / "docs" / "site" / "student-readme.md"


def is_withheld(path: Path) -> bool:
    return any(map(course_path(path).is_relative_to, WITHHELD))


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
        members |= {str(course_path(file)): file for file in files_under(lesson.folder)}
        # The instructor may have answered the lesson in place.
        for name in (lesson.stub.name, ".stub.cu"):
            members[f"lessons/{lesson.name}/{name}"] = lesson.original
    members["README.md"] = README

    with tarfile.open(path, "w:gz") as archive:
        for name, file in sorted(members.items()):
            content = file.read_bytes()
            entry = tarfile.TarInfo(f"{FOLDER}/{name}")
            entry.size, entry.mtime = len(content), int(file.stat().st_mtime)
            entry.mode = 0o755 if name in ("kata", "kata-nvcc") else 0o644
            archive.addfile(entry, io.BytesIO(content))
