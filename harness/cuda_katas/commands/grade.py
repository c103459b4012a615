"""`kata grade`."""

from pathlib import Path
from typing import Annotated

import typer

from cuda_katas.commands import common


def grade(
    submissions: Annotated[
        Path,
        typer.Argument(exists=True, help="A folder or zip for each student, or an LMS's download."),
    ],
    out: Annotated[Path, typer.Option(file_okay=False, metavar="DIR", help="Write here.")],
    lessons: Annotated[
        str | None, typer.Option(metavar="LIST", help="As in 1-3,7. Replaces the course file's.")
    ] = None,
    course: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="Points, lateness and exceptions, in TOML."),
    ] = None,
    gradebook: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="An LMS's CSV, of which to fill a copy."),
    ] = None,
    column: Annotated[
        str | None, typer.Option(metavar="HEADING", help="The gradebook's column for the total.")
    ] = None,
    regrade: Annotated[
        list[str] | None,
        typer.Option(metavar="STUDENT", help="Judge this student afresh, and nobody else."),
    ] = None,
    forget: Annotated[
        list[str] | None,
        typer.Option(metavar="STUDENT", help="Drop what earlier runs took in from this student."),
    ] = None,
    speed: Annotated[
        bool | None,
        typer.Option(help="Time answers for their speed points. By default, if there is a GPU."),
    ] = None,
    similarity: Annotated[
        bool, typer.Option("--similarity", help="Also report answers that look alike.")
    ] = False,
    jobs: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Answers at once. By default, one a core."),
    ] = None,
    slurm: Annotated[
        bool, typer.Option("--slurm", help="Judge on a Slurm cluster. --jobs then counts its jobs.")
    ] = False,
    sbatch: Annotated[
        list[str] | None,
        typer.Option(metavar="[gpu:]NAME=VALUE", help="For sbatch, as in partition=short."),
    ] = None,
    junit: common.JunitOption = None,
    no_sandbox: Annotated[
        bool, typer.Option("--no-sandbox", help="Run students' code with all your own rights.")
    ] = False,
) -> None:
    """Grade a class. Run it again to resume, to add a late batch, or after any change.

    Example: `kata grade submissions.zip --lessons 1-3 --out graded`.
    """
    # A student's commands should not wait for all this to load.
    from cuda_katas.classroom.plan import Request
    from cuda_katas.classroom.session import grade_class

    grade_class(
        Request(
            submissions=submissions,
            out=out.absolute(),
            lessons=lessons,
            course=course,
            gradebook=gradebook,
            column=column,
            regrade=regrade or [],
            forget=forget or [],
            speed=speed,
            similarity=similarity,
            jobs=jobs,
            no_sandbox=no_sandbox,
            slurm=slurm,
            sbatch=sbatch or [],
            junit=junit,
        )
    )
