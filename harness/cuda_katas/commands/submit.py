"""`kata submit`."""

from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from cuda_katas.commands import common
from cuda_katas.errors import KataError
from cuda_katas.lessons import all_lessons, find_lesson
from cuda_katas.render.console import console, plain
from cuda_katas.render.verdict import VERDICTS
from cuda_katas.result import Outcome
from cuda_katas.student import progress, submission
from cuda_katas.student.workspace import Workspace


def submit(
    lessons: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[LESSON]...",
            help="Every lesson that you have started, unless you name some.",
            autocompletion=common.complete_lesson,
        ),
    ] = None,
    out: Annotated[
        Path, typer.Option(help="The zip to write.", dir_okay=False, callback=common.require_folder)
    ] = Path("kata-submission.zip"),
) -> None:
    """Pack your answers into one zip, to hand in to a course. Nothing is sent anywhere.

    Examples: `kata submit`, `kata submit 1 2 3 --out week1.zip`.
    """
    if out.suffix.lower() != ".zip":
        raise KataError(f"--out takes a name that ends in .zip, not {out.name!r}.")
    screen, workspace = console(), Workspace.find()
    named = {find_lesson(text).name for text in lessons or ()}
    chosen = [
        lesson
        for lesson in all_lessons()
        if (lesson.name in named if named else workspace.is_started(lesson))
    ]
    if not chosen:
        raise KataError("there is nothing to submit: every exercise.cu is still its stub.")
    answers = [workspace.existing_answer(lesson) for lesson in chosen]
    submission.pack(workspace, chosen, out)
    screen.print(plain(f"Wrote {out}, with:"))

    try:
        state = progress.load(workspace)
    except (KataError, OSError) as error:  # The zip is whole without it.
        state = progress.Progress()
        console(stderr=True).print(plain("note:", "bold"), plain(str(error)))
    for lesson, answer in zip(chosen, answers, strict=True):
        standing = state.of(lesson)
        if not workspace.is_started(lesson):
            remark = Text("still the stub", "yellow")
        elif standing.outcome and standing.is_about(answer):
            remark = Text(*VERDICTS[Outcome(standing.outcome)])
        else:
            remark = Text(f"not checked as it is now: run `kata check {lesson.number}`", "yellow")
        screen.print(plain(f"  {lesson.name}:"), remark)
