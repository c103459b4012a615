"""`kata export`, and the command that the exported autograder runs."""

from pathlib import Path
from typing import Annotated

import typer

from cuda_katas.commands import common
from cuda_katas.errors import KataError
from cuda_katas.render.console import console, plain

SETTINGS = {"autograde": {"hidden": True}}

app = typer.Typer(help="Package the grader for another platform.", no_args_is_help=True)


@app.command()
def gradescope(
    lessons: Annotated[
        str | None, typer.Option(metavar="LIST", help="As in 1-3,7. Replaces the course file's.")
    ] = None,
    course: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="Points and lateness, in TOML."),
    ] = None,
    out: Annotated[Path, typer.Option(dir_okay=False, metavar="FILE")] = Path("autograder.zip"),
) -> None:
    """Build the autograder zip for a Gradescope programming assignment.

    Example: `kata export gradescope --lessons 1-3`.
    """
    # A student's commands should not wait for all this to load.
    from cuda_katas.classroom.grades import format_points
    from cuda_katas.classroom.policy import chosen_policy
    from cuda_katas.gradescope.assignment import Assignment
    from cuda_katas.gradescope.bundle import autograder_zip

    if out.suffix != ".zip":
        raise KataError(f"--out must name a .zip file, not {out}.")
    policy = chosen_policy(course, lessons)
    assignment = Assignment.of(policy)
    out.write_bytes(autograder_zip(assignment))

    common.note_answers_kept_back()
    screen = console()
    if policy.has_speed_points:
        screen.print("note: Gradescope has no GPU, so the speed points are left out.")
    if policy.seed is not None:
        screen.print("note: `seed` is left out, since each submission gets inputs of its own.")
    if policy.students or policy.late.due:
        screen.print("note: set the due date, extensions and overrides in Gradescope itself.")
    points = format_points(assignment.possible)
    screen.print(plain(f"Wrote {out}. Set the assignment's autograder points to {points}."))


def autograde(root: Path, prepare: Annotated[bool, typer.Option("--prepare")] = False) -> None:
    """Grade the submission in Gradescope's folder ROOT, or with --prepare build for that."""
    from cuda_katas.gradescope import autograder

    (autograder.prepare if prepare else autograder.grade)(root)
