"""`kata hint`."""

from cuda_katas.commands import common
from cuda_katas.render import standing
from cuda_katas.render.console import console
from cuda_katas.student.hints import take_hint
from cuda_katas.student.workspace import Workspace


def hint(lesson: common.LessonArgument = None) -> None:
    """Give a hint on your last finding, and a stronger one each time that you ask.

    Examples: `kata hint`, `kata hint 3`.
    """
    screen, chosen = console(), common.chosen_lesson(lesson, unpassed=True)
    text = standing.render_hint(chosen, take_hint(Workspace.find(), chosen))
    screen.print(standing.heading(chosen), text, sep="\n\n", soft_wrap=not screen.is_terminal)
