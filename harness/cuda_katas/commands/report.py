"""`kata report`."""

from pathlib import Path
from typing import Annotated

import typer

from cuda_katas.commands import common
from cuda_katas.evaluate import evaluate
from cuda_katas.render.console import console, plain
from cuda_katas.render.verdict import verdict_line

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
    (chosen,) = common.chosen_lessons(lesson, everything=False)
    result = evaluate(chosen, file or chosen.answer())
    result.gpu = gpu.value
    page = html or DEFAULT_PAGE
    common.write_html(page, result, f"{chosen.number}. {chosen.title}")
    console().print(verdict_line(result))
    console().print(plain(f"Open {page.absolute().as_uri()}"))
    raise typer.Exit(result.exit_code)
