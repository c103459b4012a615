"""Which of a student's files answers which lesson. Where that is in doubt, a person decides."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from cuda_katas.classroom.archives import Contents
from cuda_katas.files import decode_text
from cuda_katas.lessons import HEADER_SUFFIXES, Lesson, all_lessons

FilePath = tuple[str, ...]

#: With what an LMS or a browser adds to a repeated name.
EXERCISE = re.compile(r"exercise(-\d+| ?\(\d+\))*\.cu(\.txt)?", re.IGNORECASE)
NUMBERED = re.compile(r"(?:(?:lesson|kata|exercise)_?)?(\d{1,2})")
#: How every stub begins.
HEADING = re.compile(rb"(?:\xef\xbb\xbf)?\s*// Lesson (\d+):")
LISTED_FILES = 4
LONGEST_HEADER_NAME = 60


@dataclass(frozen=True)
class Answer:
    """With neither content nor a problem, nothing was handed in."""

    content: bytes | None = None
    origin: str = ""  #: Its path in the submission.
    problem: str = ""
    time: datetime | None = None
    marked_late: bool = False
    headers: Mapping[str, bytes] = field(default_factory=dict)  #: The student's own, by name.

    @property
    def is_missing(self) -> bool:
        return self.content is None and not self.problem

    @property
    def files(self) -> dict[str, bytes]:
        return {**self.headers, "exercise.cu": self.content or b""}

    @property
    def texts(self) -> dict[str, str]:
        return {name: decode_text(content) for name, content in self.files.items()}

    def stage(self, folder: Path) -> Path:
        """Make `folder` hold the answer and its headers alone. Returns the answer's path."""
        folder.mkdir(parents=True, exist_ok=True)
        for stale in [path for path in folder.iterdir() if path.name not in self.files]:
            stale.unlink()
        for name, content in self.files.items():
            (folder / name).write_bytes(content)
        return folder / "exercise.cu"


@dataclass(frozen=True)
class _File:
    path: FilePath
    content: bytes

    @property
    def origin(self) -> str:
        return "/".join(self.path)

    @property
    def is_header(self) -> bool:
        return self.path[-1].lower().endswith(HEADER_SUFFIXES)


class Sorter:
    """Sorts submissions' files into the lessons being graded."""

    def __init__(self, graded: Sequence[Lesson]) -> None:
        self._graded = graded
        # A file for a lesson that is not being graded is no stray.
        self._course = {lesson.name: lesson for lesson in [*all_lessons(), *graded]}

    def sort(self, contents: Contents, chosen: Mapping[str, str]) -> dict[str, Answer]:
        """`chosen` has the instructor's choice of file, for some lessons."""
        files = [_File(path, it) for path, versions in contents.sources.items() for it in versions]
        headers = [file for file in files if file.is_header]
        files = [file for file in files if not file.is_header]
        picked = {name: _ending_with(files, ending) for name, ending in chosen.items()}
        placed: dict[str | None, list[_File]] = {}
        for file in files:
            if not any(file in taken for taken in picked.values()):
                placed.setdefault(self._lesson_of(file), []).append(file)
        strays = placed.get(None, [])

        answers = {}
        for name in (lesson.name for lesson in self._graded):
            if name in picked:
                found, doubt = picked[name], f"no file's path ends with {chosen[name]!r}"
            else:
                found = self._best(placed.get(name, []), name)
                doubt = "; ".join(contents.problems[:LISTED_FILES])
                if not found and len(self._graded) == 1:
                    found = self._best(strays, name)
                elif strays and not doubt:
                    doubt = f"no file is named for this lesson, but there is {_listed(strays)}"
            answers[name] = _sole(found, headers) if found else Answer(problem=doubt)
        return answers

    def lesson_named(self, name: str) -> str | None:
        """The lesson that a file or folder is named for, by the lesson's name or its number."""
        stem = re.sub(r"(-\d+| ?\(\d+\))*(\.[a-z]+)+$", "", name.lower())
        if not NUMBERED.fullmatch(text := re.sub(r"[\W_]+", "_", stem)):
            text = re.sub(r"[\W_]+", "_", name.lower())
        if numbered := NUMBERED.fullmatch(text):
            return self._numbered(int(numbered[1]))
        named = [it for it in self._course if f"_{it.partition('_')[2]}_" in f"_{text}_"]
        named = [it for it in named if it in text] or named
        return named[0] if len(named) == 1 else None

    def _numbered(self, number: int) -> str | None:
        names = [name for name, lesson in self._course.items() if lesson.number == number]
        return names[0] if len(names) == 1 else None

    def _lesson_of(self, file: _File) -> str | None:
        """A folder with a lesson's full name, else the nearest name, else the stub's heading."""
        names = list(reversed(file.path))
        if folder := next((name for name in names if name in self._course), None):
            return folder
        named = next(filter(None, map(self.lesson_named, names)), None)
        heading = HEADING.match(file.content)
        headed = self._numbered(int(heading[1])) if heading else None
        # "2.cu" may be the homework's second task, and "transpose.cu" a step of another lesson.
        return None if named and headed and named != headed else named or headed

    def _best(self, files: list[_File], lesson: str) -> list[_File]:
        """Beside a file with an answer's name, scratch files do not count."""
        proper = [
            file
            for file in files
            if EXERCISE.fullmatch(file.path[-1]) or self.lesson_named(file.path[-1]) == lesson
        ]
        return proper or files


def _ending_with(files: Iterable[_File], ending: str) -> list[_File]:
    return [file for file in files if f"/{file.origin}".endswith(f"/{ending}")]


def _sole(files: Sequence[_File], headers: Sequence[_File]) -> Answer:
    if len({file.content for file in files}) > 1:
        return Answer(problem=f"more than one file could be the answer: {_listed(files)}")
    content, origin = files[0].content, files[0].origin
    if b"\0" in content:
        return Answer(origin=origin, problem=f"{origin} is not UTF-8 text; it may be UTF-16")
    return Answer(content, origin, headers=_headers_beside(files[0], headers))


def _headers_beside(answer: _File, headers: Sequence[_File]) -> dict[str, bytes]:
    beside = {
        file.path[-1]: file.content
        for file in headers
        if file.path[:-1] == answer.path[:-1] and len(file.path[-1]) <= LONGEST_HEADER_NAME
    }
    # Canvas may have renamed "tile.cuh" to "tile-1.cuh", which the #include cannot know.
    return {re.sub(r"-\d+(?=\.\w+$)", "", name): it for name, it in beside.items()} | beside


def _listed(files: Sequence[_File]) -> str:
    more = f" and {len(files) - LISTED_FILES} more" if len(files) > LISTED_FILES else ""
    return ", ".join(file.origin for file in files[:LISTED_FILES]) + more
