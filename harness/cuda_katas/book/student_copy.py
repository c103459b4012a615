"""A copy of the course that runs like a checkout, and holds no solution."""

import io
import tarfile
from pathlib import Path

from cuda_katas.paths import COURSE, PACKAGE, files_under

FOLDER = "cuda-katas"
ARCHIVE = f"{FOLDER}.tar.gz"
#: The tests are withheld too, since some of their programs would answer a lesson.
WITHHELD = (COURSE / "solutions", COURSE / "harness" / "tests")
FILES = ("kata", "CMakeLists.txt", "pyproject.toml", "LICENSE")
FOLDERS = ("cmake", "docs", "harness", "lessons")
README = COURSE / "docs" / "site" / "student-readme.md"


def write_archive(path: Path) -> None:
    members = {name: COURSE / name for name in FILES}
    for folder in FOLDERS:
        for file in files_under(COURSE / folder):
            if not any(map(file.is_relative_to, WITHHELD)):
                members[str(file.relative_to(COURSE))] = file
    # In a wheel the Python package lies around the course, not within it.
    for file in files_under(PACKAGE, skip=["course"]):
        members[f"harness/{file.relative_to(PACKAGE.parent)}"] = file
    # The instructor may have answered the lessons in place.
    for original in COURSE.glob("lessons/*/.stub.cu"):
        for file in (original, original.with_name("exercise.cu")):
            members[str(file.relative_to(COURSE))] = original
    members["README.md"] = README

    with tarfile.open(path, "w:gz") as archive:
        for name, file in sorted(members.items()):
            content = file.read_bytes()
            entry = tarfile.TarInfo(f"{FOLDER}/{name}")
            entry.size, entry.mtime = len(content), int(file.stat().st_mtime)
            entry.mode = 0o755 if name == "kata" else 0o644
            archive.addfile(entry, io.BytesIO(content))
