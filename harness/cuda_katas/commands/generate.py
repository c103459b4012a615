"""`kata generate`."""

from pathlib import Path
from typing import Annotated

import typer

from cuda_katas import gpu
from cuda_katas.errors import KataError
from cuda_katas.evaluate import Backend, Options, evaluate
from cuda_katas.lessons import find_lesson
from cuda_katas.render.console import console, plain
from cuda_katas.render.verdict import show
from cuda_katas.setup import packages
from cuda_katas.student.workspace import Workspace

LESSON, DEFAULT_MODEL = "28_gpt2", "openai-community/gpt2"


def generate(
    prompt: Annotated[str, typer.Argument(metavar="PROMPT", help="The text to continue.")],
    tokens: Annotated[int, typer.Option(min=1, metavar="N", help="How many to write.")] = 20,
    model: Annotated[
        str,
        typer.Option(metavar="NAME_OR_FOLDER", help="A GPT-2 on the Hugging Face Hub, or here."),
    ] = DEFAULT_MODEL,
    solution: Annotated[
        bool, typer.Option("--solution", help="Run the reference solution.")
    ] = False,
    file: Annotated[Path | None, typer.Option(help="Run this answer.")] = None,
    backend: Annotated[
        Backend, typer.Option(help="auto takes a GPU if there is one; gpu insists on one.")
    ] = Backend.AUTO,
) -> None:
    """Let GPT-2 continue a text, through the kernels that you wrote in lesson 28.

    It always takes the likeliest token. The first run downloads the model, about 550 MB. Only the
    text goes to stdout.

    Examples: `kata generate "Once upon a time"`, `kata generate "One, two," --tokens 4 --solution`.
    """
    if file and solution:
        raise KataError("give --file or --solution, not both.")
    lesson, screen = find_lesson(LESSON), console(stderr=True)
    answer = lesson.solution if solution else file or Workspace.find().existing_answer(lesson)
    card = None if backend is Backend.SIM else gpu.find_card()
    if backend is Backend.GPU and card is None:
        raise KataError("no GPU was found. `kata doctor` says more.")
    if not solution:
        # A wrong step writes nonsense, and only the check can say why. A slow one may run.
        checked = evaluate(lesson, answer, Backend.SIM, options=Options(parts=("step",)))
        if any(finding.kind != "over-budget" for finding in checked.errors):
            checked.notes.append("The model can write once the part `step` is right.")
            show(screen, checked)
            raise typer.Exit(checked.exit_code)

    packages.make_importable("generate")
    from cuda_katas.generation.model import Model
    from cuda_katas.generation.running import run_steps
    from cuda_katas.generation.story import Story

    opened = Model.open(model)
    story = Story(opened, opened.encode(prompt, tokens))
    try:
        result = run_steps(lesson, answer, card, opened, story.prompt, tokens, story.hear)
    finally:
        story.end()
    if result.findings:
        show(screen, result)
    if result.passed:
        screen.print(plain(story.speed(card)))
    raise typer.Exit(result.exit_code)
