"""The options and habits that several commands share."""

import json
from collections.abc import Iterable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from cuda_katas.errors import KataError
from cuda_katas.lessons import ANSWER, STUB, Lesson, all_lessons, find_lesson, lesson_folders
from cuda_katas.paths import COURSE
from cuda_katas.pictures.speed import Timing
from cuda_katas.render.console import console, plain, short_path
from cuda_katas.result import Record, Result
from cuda_katas.student import progress
from cuda_katas.student.workspace import Workspace
from cuda_katas.tracing.records import Trace


class EstimatedGpu(StrEnum):
    H100 = "h100"
    A100 = "a100"
    T4 = "t4"
    RTX4090 = "rtx4090"


def complete_lesson(incomplete: str) -> list[str]:
    """With its number, unless what has been typed begins with a letter."""
    names = [folder.name for folder in lesson_folders()]
    if incomplete[:1].isalpha():
        names = [name.partition("_")[2] for name in names]
    return [name for name in names if name.startswith(incomplete)]


def require_folder(path: Path | None) -> Path | None:
    """Refuse before the work, not after it."""
    if path and not path.parent.is_dir():
        raise typer.BadParameter(f"the folder {path.parent} does not exist")
    return path


LessonArgument = Annotated[
    str | None,
    typer.Argument(metavar="[LESSON]", help="A number or a name.", autocompletion=complete_lesson),
]
AllOption = Annotated[bool, typer.Option("--all", help="Every lesson.")]
JsonOption = Annotated[
    Path | None,
    typer.Option("--json", help="Write the result here.", dir_okay=False, callback=require_folder),
]
JunitOption = Annotated[
    Path | None,
    typer.Option(
        "--junit", help="Write JUnit XML here, for CI.", dir_okay=False, callback=require_folder
    ),
]
HtmlOption = Annotated[
    Path | None,
    typer.Option(
        "--html", help="Write the report's page here.", dir_okay=False, callback=require_folder
    ),
]
CaseOption = Annotated[
    str | None, typer.Option(metavar="TEXT", help="Only the cases with this in their names.")
]
SeedOption = Annotated[
    int, typer.Option(min=0, max=1 << 62, metavar="N", help="Chooses the random inputs.")
]
GpuOption = Annotated[EstimatedGpu, typer.Option(help="The card that estimates are for.")]
InstructionLimitOption = Annotated[
    int | None,
    typer.Option(min=1, max=1 << 62, metavar="N", help="Warp instructions for each launch."),
]


def chosen_lesson(lesson: str | None, unpassed: bool = False) -> Lesson:
    """The one named, or whose folder we are in, or else the one that the student last worked on.

    With `unpassed`, that last gives way to the next one that is still to be passed.
    """
    if lesson:
        return find_lesson(lesson)
    if Path.cwd().name in (folder.name for folder in lesson_folders()):
        return find_lesson(Path.cwd().name)
    lessons, state = all_lessons(), progress.load(Workspace.find())
    current = state.current_among(lessons)
    return (state.next_to_pass(lessons, current) if unpassed else None) or current


def chosen_lessons(lesson: str | None, everything: bool) -> list[Lesson]:
    if lesson and everything:
        raise KataError("name a lesson or give --all, not both.")
    return [it for it in all_lessons() if it.has_check] if everything else [chosen_lesson(lesson)]


def note_answers_kept_back() -> None:
    """For a command that hands out the stubs: an edited exercise.cu may be meant as a new one."""
    for lesson in filter(Workspace(COURSE).is_started, all_lessons()):
        answer = short_path(str(lesson.folder / ANSWER))
        note = f"{answer} is an answer, and stays here. The stub is the {STUB} beside it."
        console(stderr=True).print(plain("note:", "bold"), plain(note))


def write_json(path: Path | None, record: Record) -> None:
    if path:
        path.write_text(json.dumps(record, indent=1) + "\n")


def write_junit(path: Path | None, results: Sequence[Result]) -> None:
    if path:
        from cuda_katas.render.junit import Case, junit_xml  # Slow to import, and seldom needed.

        path.write_bytes(junit_xml({"CUDA Katas": [Case.of(result) for result in results]}))


def write_html(
    path: Path | None, result: Result, title: str, bests: Iterable[Timing] = (), film: str = ""
) -> None:
    if path:
        # The templates and the lexer take long to load, and most commands need neither.
        from cuda_katas.pictures.page import render_page

        path.write_text(render_page(result, title, bests, film), "utf-8", errors="replace")


def write_film(path: Path, result: Result, trace: Trace, title: str) -> None:
    from cuda_katas.tracing.film import render_film  # Likewise.

    path.write_text(render_film(result, trace, title), "utf-8", errors="replace")


def combine(results: Sequence[Result]) -> Record:
    """Several results in the form of one: the worst outcome, and their lists joined."""
    records = [result.to_record() for result in results]
    worst = max(results, key=lambda result: result.exit_code)
    joined = {
        name: [item | {"lesson": record["lesson"]} for record in records for item in record[name]]
        for name in ("findings", "kernels", "benchmarks")
    }
    device = next((result.device for result in results if result.device), None)
    return {"format": 1, "outcome": worst.outcome, "device": device, **joined, "results": records}
