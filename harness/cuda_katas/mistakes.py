"""A mistake that is written as its difference from another file of its lesson.

docs/instructors/writing-a-lesson.md has the format.
"""

import re
from itertools import dropwhile
from pathlib import Path

from cuda_katas.errors import KataError
from cuda_katas.files import text_of

DIFFERENCE = re.compile(
    r"(?P<heading>(?://.*\n)*)\n*// clang-format off\n--- (?P<base>\S+) *\n(?P<changes>(?s:.*))"
)
BETWEEN_CHANGES = re.compile(r"^@@.*\n", re.MULTILINE)


def base_of(path: Path) -> Path | None:
    """The file that `path` is a difference from, or None if it is whole."""
    parts = _parts(path)
    return _base(path, parts["base"]) if parts else None


def whole_text(path: Path) -> str:
    """What is compiled. A difference's first comment takes the place of its base's."""
    if not (parts := _parts(path)):
        return text_of(path)
    base = _base(path, parts["base"])
    lines = list(dropwhile(lambda line: line.startswith("//"), text_of(base).splitlines()))
    for change in filter(str.strip, BETWEEN_CHANGES.split(parts["changes"])):
        marked = change.rstrip("\n").split("\n")
        if unmarked := next((line for line in marked if line[:1] not in " +-"), None):
            raise KataError(f"{path}: this line must begin with -, + or a space:\n{unmarked}")
        old = [line[1:] for line in marked if not line.startswith("+")]
        starts = _places(old, lines)
        if len(starts) != 1:
            raise KataError(
                f"{path}: {base.name} must have these lines once, and has them "
                f"{len(starts)} times:\n" + "\n".join(old)
            )
        new = [line[1:] for line in marked if not line.startswith("-")]
        lines[starts[0] : starts[0] + len(old)] = new
    return parts["heading"] + "\n".join(lines) + "\n"


def _parts(path: Path) -> re.Match[str] | None:
    # Anywhere else it may be a student's file, which must not be able to name the solution.
    return DIFFERENCE.match(text_of(path)) if path.resolve().parent.name == "mistakes" else None


def _base(path: Path, name: str) -> Path:
    solutions = path.resolve().parents[1]
    lesson = solutions.parents[1] / "lessons" / solutions.name
    for folder in (solutions, lesson):
        if (folder / name).is_file():
            return folder / name
    raise KataError(f"{path} changes {name}, which is in neither {solutions} nor {lesson}.")


def _places(wanted: list[str], lines: list[str]) -> list[int]:
    """Where they start. Comments and spacing do not count, so that those can be reworded."""
    part, whole = ([re.sub(r"//.*|\s", "", line) for line in it] for it in (wanted, lines))
    return [start for start in range(len(whole)) if whole[start : start + len(part)] == part]
