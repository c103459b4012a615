"""A student's progress and hints, for the commands and the watch screen alike."""

from collections.abc import Sequence

from rich.text import Text

from cuda_katas.lessons import Lesson, by_track
from cuda_katas.pictures.phrases import duration
from cuda_katas.render.console import plain, short_path
from cuda_katas.student.hints import Hint
from cuda_katas.student.progress import Progress, Standing
from cuda_katas.student.workspace import Workspace

BAR_WIDTH, STATE_WIDTH = 34, 15


def heading(lesson: Lesson) -> Text:
    return plain(f"Lesson {lesson.number}: {lesson.title}", "bold")


def directions(workspace: Workspace, lesson: Lesson) -> Text:
    text = short_path(str(workspace.folder(lesson) / "README.md"))
    answer = short_path(str(workspace.answer(lesson)))
    return Text.assemble("Read ", plain(text, "cyan"), "\nEdit ", plain(answer, "cyan"))


def progress_bar(lessons: Sequence[Lesson], progress: Progress) -> Text:
    passed = sum(progress.of(lesson).passed for lesson in lessons)
    filled = BAR_WIDTH * passed // len(lessons)
    bar = Text.assemble(("#" * filled, "green"), ("-" * (BAR_WIDTH - filled), "dim"))
    return Text.assemble("[", bar, f"] {passed} of {len(lessons)} passed")


def lessons_map(
    workspace: Workspace, lessons: Sequence[Lesson], progress: Progress, marked: Lesson
) -> list[Text]:
    """A line of headings, and then a line for each track and each of its lessons."""
    names = {lesson.number: lesson.name.partition("_")[2] for lesson in lessons}
    needs = {lesson.number: ", ".join(map(str, lesson.needs)) for lesson in lessons}
    name_width, needs_width = (max(5, *map(len, it.values())) + 2 for it in (names, needs))
    is_open = {lesson.number for lesson in progress.open_among(lessons)}
    headings = f"{'':5}{'Lesson':{name_width}}{'Needs':{needs_width}}{'State':{STATE_WIDTH}}"
    lines = [Text(f"{headings}Your best", "bold")]
    for track, members in by_track(lessons).items():
        lines.append(plain(track, "bold cyan"))
        for lesson in members:
            number, standing = lesson.number, progress.of(lesson)
            is_marked = lesson.name == marked.name
            state = _state(standing, workspace.is_started(lesson), number in is_open)
            state.align("left", STATE_WIDTH)
            start = f"{'>' * is_marked:1}{number:3} {names[number]:{name_width}}"
            line = Text(f"{start}{needs[number]:{needs_width}}", "bold" if is_marked else "")
            lines.append(line + state + _best(standing))
    for line in lines:
        line.rstrip()
        line.no_wrap, line.overflow = True, "ellipsis"
    return lines


def other_tracks(lessons: Sequence[Lesson], progress: Progress, following: Lesson) -> str:
    """A line to follow the offer of the next lesson, if there is a choice."""
    tracks = by_track(progress.open_among(lessons))
    tracks.pop(following.track, None)
    ways = [f"{members[0].number} ({track})" for track, members in tracks.items()]
    return f"\nAlso open: {', '.join(ways)}." if ways else ""


def render_hint(lesson: Lesson, hint: Hint, recap: bool = True) -> Text:
    """With `recap`, what has been seen before is repeated: the finding and the earlier hints."""
    parts = []
    if hint.fault and recap:
        where = f" (line {hint.fault.line})" if hint.fault.line else ""
        parts.append(plain(f"Your last check found: {hint.fault.message}{where}"))
    if hint.advice and (recap or hint.is_advice_new):
        parts.append(Text.assemble(("Hint: ", "bold green"), _prose(hint.advice)))
    stages = [
        Text.assemble((f"Hint {number} of {len(lesson.hints)}: ", "bold green"), _prose(text))
        for number, text in enumerate(hint.stages, 1)
    ]
    if not hint.is_advice_new:
        parts += stages if recap else stages[-1:]
    if hint.is_advice_new or len(hint.stages) < len(lesson.hints):
        after = "Ask again for more."
    else:
        after = f"That was the last hint.{offer_solution(lesson)}"
    return Text.assemble(Text("\n\n").join(parts), "\n", (after, "dim"))


def offer_solution(lesson: Lesson) -> str:
    """A sentence to follow another. An instructor may have withheld the solutions."""
    return f" `kata solution {lesson.number}` shows our answer." if lesson.solution.exists() else ""


def _prose(text: str) -> Text:
    prose = plain(text)
    prose.highlight_regex(r"`[^`]+`", "cyan")
    return prose


def _state(standing: Standing, is_started: bool, is_open: bool) -> Text:
    if standing.passed:
        return Text("passed" if standing.outcome == "passed" else "passed before", "green")
    if is_started:
        return Text("started", "yellow")
    return Text("to do") if is_open else Text("later", "dim")


def _best(standing: Standing) -> Text:
    """In the lesson's first benchmark. A measurement counts for more than any estimate."""
    if not standing.bests:
        return Text()
    best = min(standing.bests, key=lambda timing: not timing.measured)
    how = "measured" if best.measured else "estimated"
    return plain(f"{duration(best.ms)}, {how}, {best.gpu_name.removeprefix('NVIDIA ')}")
