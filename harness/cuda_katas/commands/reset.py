"""`kata reset`."""

from cuda_katas.commands import common
from cuda_katas.render.console import console, plain, short_path
from cuda_katas.student import progress
from cuda_katas.student.workspace import Workspace


def reset(lesson: common.LessonArgument = None) -> None:
    """Start a lesson again from its stub. Your answer is kept in the folder `backups`.

    Examples: `kata reset`, `kata reset 3`.
    """
    screen, workspace, chosen = console(), Workspace.find(), common.chosen_lesson(lesson)
    backup = progress.start_again(workspace, chosen)
    screen.print(plain(f"{short_path(str(workspace.answer(chosen)))} is the stub again."))
    if backup:
        screen.print(plain(f"Your answer is kept as {short_path(str(backup))}"))
