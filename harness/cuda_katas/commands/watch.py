"""`kata watch`, which is also what bare `kata` does."""

import sys

import typer

from cuda_katas.commands import common
from cuda_katas.evaluate import evaluate
from cuda_katas.lessons import Lesson, all_lessons
from cuda_katas.render import standing
from cuda_katas.render.console import console, plain
from cuda_katas.render.verdict import show
from cuda_katas.student import progress
from cuda_katas.student.workspace import Workspace


def watch(lesson: common.LessonArgument = None) -> None:
    """Check your answer each time that you save it. Without a terminal, check it once.

    It begins at the current lesson or, if you have passed that, at the next one that is open.

    Examples: `kata`, `kata watch 4`.
    """
    workspace, chosen = Workspace.find(), common.chosen_lesson(lesson, unpassed=True)
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise typer.Exit(_check_once(workspace, chosen))
    from cuda_katas.watching.loop import Watcher  # Slow to import, and no other command needs it.

    Watcher(workspace, chosen).run()


def _check_once(workspace: Workspace, lesson: Lesson) -> int:
    result = evaluate(lesson, workspace.existing_answer(lesson))
    progress.record(workspace, lesson, result)
    screen, lessons, state = console(), all_lessons(), progress.load(workspace)
    screen.print(standing.heading(lesson), standing.directions(workspace, lesson), "", sep="\n")
    show(screen, result)
    screen.print(standing.progress_bar(lessons, state))
    if result.passed and (following := state.next_to_pass(lessons, lesson)):
        others = standing.other_tracks(lessons, state, following)
        screen.print(plain(f"Run `kata` again for lesson {following.number}.{others}"))
    return result.exit_code
