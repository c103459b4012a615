"""The `kata` command. Each subcommand is a module of commands/."""

import sys
import traceback

import typer

from cuda_katas.commands import (
    bench,
    check,
    docs,
    doctor,
    explain,
    grade,
    new_lesson,
    report,
    run,
    test,
)
from cuda_katas.errors import KataError
from cuda_katas.render.console import console, plain

app = typer.Typer(
    help="Learn CUDA C++ by repairing and writing kernels, with or without a GPU.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(check.check)
app.command()(report.report)
app.command("run", cls=run.WithProgramArguments, help=run.RUN_HELP)(run.run)
app.command("profile", cls=run.WithProgramArguments, help=run.PROFILE_HELP)(run.run)
app.command()(bench.bench)
app.command()(grade.grade)
app.command()(explain.explain)
app.command()(docs.docs)
app.command()(new_lesson.new_lesson)
app.command()(doctor.doctor)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(test.test)


def main() -> None:
    try:
        app(prog_name="kata")
    except (KataError, OSError) as error:
        console(stderr=True).print(plain("error:", "bold red"), plain(str(error)))
        sys.exit(2)
    except Exception:
        # Python would exit with 1, which here means that the student's code failed.
        traceback.print_exc()
        sys.exit(2)
