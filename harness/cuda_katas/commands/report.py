"""`kata report`."""

from pathlib import Path
from typing import Annotated

import typer

from cuda_katas.commands import common
from cuda_katas.evaluate import DEFAULT_SEED, evaluate
from cuda_katas.render.console import console, plain
from cuda_katas.render.verdict import verdict_line
from cuda_katas.result import Outcome
from cuda_katas.student import progress
from cuda_katas.student.workspace import Workspace
from cuda_katas.tracing.answers import trace_answer
from cuda_katas.tracing.records import Question
from cuda_katas.tracing.short_form import wrong_element

DEFAULT_PAGE = Path("kata-report.html")


def report(
    lesson: common.LessonArgument = None,
    file: Annotated[Path | None, typer.Option(help="Draw this file, not your answer.")] = None,
    gpu: common.GpuOption = common.EstimatedGpu.H100,
    html: common.HtmlOption = DEFAULT_PAGE,
) -> None:
    """Draw your kernel on one HTML page: its bugs, traffic, speed and output.

    Examples: `kata report 4`, `kata report 7 --gpu t4 --html clusters.html`.
    """
    chosen = common.chosen_lesson(lesson)
    workspace = None if file else Workspace.find()
    path = file or Workspace.find().existing_answer(chosen)
    result = evaluate(chosen, path)
    result.gpu = gpu.value
    bests = progress.load(workspace).of(chosen).bests if workspace else []
    if workspace:
        progress.record(workspace, chosen, result)
    page = html or DEFAULT_PAGE
    title, film = f"{chosen.number}. {chosen.title}", ""
    if result.outcome is Outcome.FAILED and any(map(wrong_element, result.errors)):
        traced, _ = trace_answer(chosen, path, Question(film=True), None, DEFAULT_SEED)
        if traced.trace and "film" in traced.trace:
            film = f"{page.stem}-trace.html"
            common.write_film(page.with_name(film), traced, traced.trace, title)
    common.write_html(page, result, title, bests, film)
    console().print(verdict_line(result))
    console().print(plain(f"Open {page.absolute().as_uri()}"))
    raise typer.Exit(result.exit_code)
