"""The `kata` command. Each subcommand is a module of commands/."""

import functools
import sys
import traceback

import typer

from cuda_katas.commands import (
    bench,
    check,
    docs,
    doctor,
    explain,
    export,
    grade,
    hint,
    init,
    new_lesson,
    overview,
    report,
    reset,
    run,
    solution,
    submit,
    test,
    watch,
)
from cuda_katas.errors import KataError
from cuda_katas.render.console import console, plain

app = typer.Typer(
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)
course_command = functools.partial(app.command, rich_help_panel="Taking the course")
course_command()(init.init)
course_command()(watch.watch)
course_command()(check.check)
course_command()(hint.hint)
course_command()(explain.explain)
course_command("list")(overview.overview)
course_command()(report.report)
course_command()(solution.solution)
course_command()(reset.reset)
course_command()(submit.submit)

tool_command = functools.partial(app.command, rich_help_panel="Other tools")
tool_command("run", cls=run.WithProgramArguments, help=run.RUN_HELP)(run.run)
tool_command("profile", cls=run.WithProgramArguments, help=run.PROFILE_HELP)(run.run)
tool_command()(bench.bench)
tool_command()(grade.grade)
app.add_typer(export.app, name="export", rich_help_panel="Other tools")
app.command(hidden=True)(export.autograde)
tool_command()(docs.docs)
tool_command()(new_lesson.new_lesson)
tool_command()(doctor.doctor)
tool_command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(test.test)


@app.callback(invoke_without_command=True)
def without_command(context: typer.Context) -> None:
    """Learn CUDA C++ by repairing and writing kernels, with or without a GPU.

    With no command, `kata` watches your current lesson and checks it each time that you save.

    Examples: `kata`, `kata hint`, `kata check 3`, `kata run my_program.cu`.
    """
    if context.invoked_subcommand is None:
        watch.watch()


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
