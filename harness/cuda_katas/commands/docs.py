"""`kata docs`."""

from pathlib import Path
from typing import Annotated

import typer

from cuda_katas.commands import common
from cuda_katas.render.console import console, plain
from cuda_katas.setup import packages

DEFAULT_FOLDER = Path("kata-book")


def docs(
    out: Annotated[Path, typer.Option(help="The folder to write the site in.")] = DEFAULT_FOLDER,
    student: Annotated[
        bool,
        typer.Option(
            "--student", help="Leave out the solutions, and add a copy of the course without them."
        ),
    ] = False,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit with 1 after a broken link or a warning.")
    ] = False,
) -> None:
    """Build the book: the lessons, the manual and the reference, as a site that works offline.

    Examples: `kata docs`, `kata docs --student --out public`.
    """
    packages.make_importable("docs")
    from cuda_katas.book.build import build_book

    warnings = build_book(out, for_students=student)
    if student:
        common.note_answers_kept_back()
    for warning in warnings:
        console(stderr=True).print(plain("warning:", "bold yellow"), plain(warning))
    console().print(plain(f"Open {(out / 'index.html').absolute().as_uri()}"))
    raise typer.Exit(int(strict and bool(warnings)))
