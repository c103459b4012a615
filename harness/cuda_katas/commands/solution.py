"""`kata solution`."""

from typing import Annotated

import typer

from cuda_katas.commands import common
from cuda_katas.errors import KataError
from cuda_katas.files import text_of
from cuda_katas.render.console import console, plain, short_path
from cuda_katas.student import progress
from cuda_katas.student.workspace import Workspace


def solution(
    lesson: common.LessonArgument = None,
    fast: Annotated[
        bool, typer.Option("--fast", help="Show the tuned solution, where there is one.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Show the reference solution, and why it works. Until you have passed, it asks first.

    Examples: `kata solution`, `kata solution 2 --fast`.
    """
    # Slow to import, and no other command needs them.
    from rich.markdown import Markdown
    from rich.syntax import Syntax

    chosen = common.chosen_lesson(lesson)
    path = chosen.fastest_solution if fast else chosen.solution
    if not path.is_file():
        raise KataError(f"{chosen.name} came without its solution.")
    if not (yes or progress.load(Workspace.find()).of(chosen).passed):
        question = f"You have not passed lesson {chosen.number} yet. Show its solution anyway?"
        typer.confirm(question, abort=True, err=True)

    screen, code = console(), Syntax("", "cuda", theme="ansi_dark", background_color="default")
    screen.print(plain(short_path(str(path)), "bold"), code.highlight(text_of(path)), sep="\n\n")
    explanation = Markdown(text_of(chosen.solutions / "README.md"), code_theme="ansi_dark")
    screen.print(explanation, width=100, soft_wrap=False)
