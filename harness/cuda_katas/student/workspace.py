"""The folder that holds a student's answers: one made by `kata init`, or else the checkout."""

import itertools
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from cuda_katas.errors import KataError
from cuda_katas.files import as_utf8, text_of, write_whole
from cuda_katas.lessons import ANSWER, HEADER_SUFFIXES, STUB, Lesson
from cuda_katas.paths import COURSE, INSTALLED
from cuda_katas.student.includes import INCLUDE, included_name

#: Of a lesson's files, those that serve the harness and would give the answer away.
NOT_HANDED_OUT = (".cpp", ".toml")
WELCOME = """\
# CUDA Katas

Each folder of `lessons` has a `README.md` to read, and an `exercise.cu` to edit. Run `kata` here,
and it checks your answer each time that you save. `kata --help` lists the other commands.
"""


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def find(cls) -> Self:
        """The one around the current folder."""
        for folder in (Path.cwd(), *Path.cwd().parents):
            if any(folder.glob("lessons/[0-9]*_*/exercise.*")):
                return cls(folder)
        if INSTALLED:
            raise KataError("there is no workspace here or above. `kata init DIR` makes one.")
        return cls(COURSE)

    def folder(self, lesson: Lesson) -> Path:
        return lesson.folder if self.root == COURSE else self.root / "lessons" / lesson.name

    def answer(self, lesson: Lesson) -> Path:
        return self.folder(lesson) / ANSWER

    def existing_answer(self, lesson: Lesson) -> Path:
        answer = self.answer(lesson)
        if not answer.parent.exists():
            raise KataError(f"{self.root} lacks {lesson.name}. Run `kata init .` there to add it.")
        if not answer.exists():
            raise KataError(f"{answer} does not exist. `kata reset {lesson.number}` makes it anew.")
        return answer

    def own_files(self, lesson: Lesson) -> list[Path]:
        """The answer, the headers beside it, and all else of the workspace that they include."""
        found = [self.answer(lesson)] + [
            path
            for path in sorted(self.folder(lesson).glob("[!.]*"))
            if path.suffix in HEADER_SUFFIXES and path.stem != "exercise" and path.is_file()
        ]
        for file in filter(Path.is_file, found):  # It grows meanwhile.
            for name in map(included_name, INCLUDE.finditer(as_utf8(file.read_bytes()))):
                for folder in (file.parent, self.folder(lesson)):
                    path = Path(os.path.normpath(folder / name))
                    is_own = path.is_relative_to(self.root) and path.name != "exercise.hpp"
                    if is_own and path not in found and os.path.isfile(path):
                        found.append(path)
        return found

    def is_started(self, lesson: Lesson) -> bool:
        answer = self.answer(lesson)
        return answer.is_file() and text_of(answer) != text_of(lesson.stub)

    def reset(self, lesson: Lesson) -> Path | None:
        """Put the stub back. Returns the backup, if there was anything to keep."""
        answer = self.answer(lesson)
        if answer == lesson.stub:
            raise KataError(
                f"{answer} is the stub itself. `kata init DIR` makes a copy to work on."
            )
        backup = self._back_up(answer) if self.is_started(lesson) else None
        write_whole(answer, lesson.stub.read_bytes())
        return backup

    def furnish(self, lessons: Iterable[Lesson]) -> tuple[list[Lesson], list[Path]]:
        """Add what is missing, and bring the course's own files up to date.

        Returns the lessons that are new here, and the backups of the files that were replaced.
        """
        added, backups = [], []
        _create(self.root / "README.md", WELCOME.encode())
        for lesson in lessons:
            if _create(self.answer(lesson), lesson.stub.read_bytes()):
                added.append(lesson)
            for source in _handouts(lesson):
                copy, content = self.folder(lesson) / source.name, source.read_bytes()
                if not _create(copy, content) and text_of(copy) != text_of(source):
                    backups.append(self._back_up(copy))
                    write_whole(copy, content)
        return added, backups

    def _back_up(self, path: Path) -> Path:
        folder = self.root / "backups" / path.parent.name
        names = (folder / f"{path.stem}-{number}{path.suffix}" for number in itertools.count(1))
        backup = next(name for name in names if not name.exists())
        write_whole(backup, path.read_bytes())
        return backup


def lay_out_answers(checkout: Path) -> None:
    """Copy each stub.cu to an exercise.cu, which follows the stub until somebody edits it."""
    for stub in checkout.glob(f"lessons/*/{STUB}"):
        answer, content = stub.with_name(ANSWER), stub.read_bytes()
        given = checkout / ".progress" / "given" / stub.parent.name
        _create(answer, content)
        if (before := _content(given)) != content:
            if before is not None and _content(answer) == before:
                write_whole(answer, content)
            write_whole(given, content)


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _handouts(lesson: Lesson) -> list[Path]:
    withheld = (ANSWER, STUB, "baseline.cu")
    return [
        path
        for path in sorted(lesson.folder.glob("[!.]*"))
        if path.is_file() and path.suffix not in NOT_HANDED_OUT and path.name not in withheld
    ]


def _create(path: Path, content: bytes) -> bool:
    """Whether the file was missing."""
    if os.path.lexists(path):
        return False
    write_whole(path, content)
    return True
