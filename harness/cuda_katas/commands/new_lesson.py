"""`kata new-lesson`."""

import os
import re
import shlex
from pathlib import Path
from string import Template
from typing import Annotated

import typer

from cuda_katas.errors import KataError
from cuda_katas.files import files_under
from cuda_katas.lessons import ANSWER, STUB, lesson_folders
from cuda_katas.paths import COURSE, INSTALLED, PACKAGE, private_course
from cuda_katas.render.console import console, plain, short_path

TEMPLATES = {
    "lessons": PACKAGE / "scaffold" / "for_students",
    "solutions": PACKAGE / "scaffold" / "for_instructors",
}
NAME = re.compile(r"(?:(?P<number>[0-9]{1,2})_)?(?P<name>[a-z][a-z0-9_]{0,39})")
#: Leaves the course room to grow.
FIRST_PRIVATE_NUMBER, LAST_NUMBER = 50, 99


def new_lesson(
    name: Annotated[str, typer.Argument(help="As in prefix_sum, or 60_prefix_sum.")],
    course: Annotated[
        Path | None,
        typer.Option(
            "--in",
            file_okay=False,
            metavar="DIR",
            help="A private course folder. By default, KATA_COURSE or else this checkout.",
        ),
    ] = None,
) -> None:
    """Start a lesson of your own, from a small one that passes the course's self-test.

    Example: `kata new-lesson prefix_sum --in ~/my-course`.
    """
    current = private_course()
    root = course.resolve() if course else current or COURSE
    if root == COURSE and INSTALLED:
        raise KataError("say where the lesson goes, with --in DIR.")
    number, name = _number_and_name(name, root)
    folder = f"{number:02}_{name}"
    targets = {part: root / part / folder for part in TEMPLATES}
    if taken := next((path for path in targets.values() if path.exists()), None):
        raise KataError(f"{taken} already exists.")

    words = {"number": number, "name": name, "title": name.replace("_", " ").capitalize()}
    for part, target in targets.items():
        for file in files_under(TEMPLATES[part]):
            copy = target / file.relative_to(TEMPLATES[part])
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(Template(file.read_text("utf-8")).substitute(words), "utf-8")
    if root == COURSE:  # There, exercise.cu is the student's.
        (targets["lessons"] / ANSWER).rename(targets["lessons"] / STUB)

    steps = [f"export KATA_COURSE={shlex.quote(str(root))}"] * (root not in (COURSE, current))
    steps += [f"kata check {number}", f"kata check {number} --solution"]
    steps += [f"kata test -k {folder}"] * (not INSTALLED)
    made = " and ".join(short_path(str(path)) + os.sep for path in targets.values())
    console().print(plain("\n  ".join([f"Made {made}. Try it:", *steps])))


def _number_and_name(text: str, root: Path) -> tuple[int, str]:
    if not (match := NAME.fullmatch(text.lower().replace("-", "_").replace(" ", "_"))):
        raise KataError(
            f"{text!r} cannot name a lesson. Use up to 40 letters, digits and underscores, "
            "beginning with a letter, as in prefix_sum."
        )
    known = [folder.name.partition("_") for folder in lesson_folders(root)]
    least = 0 if root == COURSE else FIRST_PRIVATE_NUMBER
    following = max([least, *(int(number) + 1 for number, _, _ in known)])
    wanted = int(match["number"] or following)
    for number, _, name in known:
        if int(number) == wanted or name == match["name"]:
            raise KataError(f"there is already a lesson {number}_{name}.")
    if wanted > LAST_NUMBER:
        raise KataError(f"give it a free number up to {LAST_NUMBER}, as in 60_{match['name']}.")
    return wanted, match["name"]
