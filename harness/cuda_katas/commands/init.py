"""`kata init`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from cuda_katas.commands import common
from cuda_katas.lessons import all_lessons
from cuda_katas.paths import COURSE, INSTALLED
from cuda_katas.pictures.phrases import plural
from cuda_katas.render.console import console, plain, short_path
from cuda_katas.student.workspace import Workspace


def init(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="It is made if need be.", file_okay=False)
    ],
) -> None:
    """Make a workspace with the lessons, and without their solutions.

    Run again, it adds new lessons and updates the texts. It never touches an answer.

    Examples: `kata init cuda`, `kata init .`
    """
    screen = console()
    added, backups = Workspace(folder.resolve()).furnish(all_lessons())
    common.note_answers_kept_back()
    for backup in backups:
        screen.print(plain(f"Updated a file, and kept the old one as {short_path(str(backup))}"))
    if not added:
        screen.print(plain(f"{folder} has every lesson already. No answer was touched."))
        return
    command = "kata" if INSTALLED else shlex.quote(str(COURSE / "kata"))
    lessons = plural(len(added), "lesson")
    if folder.samefile("."):
        screen.print(plain(f"Added {lessons} here. To begin, run {command}"))
        return
    screen.print(plain(f"Added {lessons} to {folder}. To begin:\n"))
    screen.print(plain(f"  cd {shlex.quote(str(folder))}\n  {command}", "bold"))
