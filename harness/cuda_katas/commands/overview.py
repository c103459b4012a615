"""`kata list`."""

from rich.console import Group

from cuda_katas.lessons import all_lessons
from cuda_katas.render import standing
from cuda_katas.render.console import console
from cuda_katas.student import progress
from cuda_katas.student.workspace import Workspace


def overview() -> None:
    """List the lessons by track, with what each needs, your progress and your personal bests.

    Example: `kata list`.
    """
    screen, workspace, lessons = console(), Workspace.find(), all_lessons()
    state = progress.load(workspace)
    marked = state.current_among(lessons)
    screen.print(Group(*standing.lessons_map(workspace, lessons, state, marked)), soft_wrap=False)
    screen.print("", standing.progress_bar(lessons, state), sep="\n")
