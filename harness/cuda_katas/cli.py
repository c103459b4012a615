"""The `kata` command. Each subcommand is a module of commands/."""

import contextlib
import gc
import importlib
import io
import os
import sys
import traceback

import typer

from cuda_katas.errors import KataError
from cuda_katas.paths import COURSE, INSTALLED
from cuda_katas.render.console import console, plain
from cuda_katas.student.workspace import lay_out_answers

#: By the panel of the help that lists them.
COMMANDS = {
    "Taking the course": (
        "init watch check trace hint explain list report solution reset submit generate"
    ),
    "Other tools": (
        "run profile nvcc bench grade export autograde docs figures new-lesson doctor test "
        "fetch-headers"
    ),
}
#: Any other command has a module of its own name, and in it a function of that name.
PLACES = {
    "list": ("overview", "overview"),
    "profile": ("run", "run"),
    "export": ("export", "app"),
    "autograde": ("export", "autograde"),
    "fetch-headers": ("fetch_headers", "fetch_headers"),
    "new-lesson": ("new_lesson", "new_lesson"),
}


def make_app(first_word: str = "") -> typer.Typer:
    """Loading every command would slow each check, so one that is asked for is loaded alone.

    A module's `SETTINGS`, if it has any, holds typer's settings for its commands by their names.
    """
    app = typer.Typer(
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(invoke_without_command=True)(_without_command)
    panels = {name: panel for panel, names in COMMANDS.items() for name in names.split()}
    for name in [first_word] if first_word in panels else panels:
        file, member = PLACES.get(name, (name, name))
        module = importlib.import_module(f"cuda_katas.commands.{file}")
        command, settings = getattr(module, member), getattr(module, "SETTINGS", {}).get(name, {})
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, rich_help_panel=panels[name])
        else:
            app.command(name, rich_help_panel=panels[name], **settings)(command)
    return app


def _without_command(context: typer.Context) -> None:
    """Learn CUDA C++ by repairing and writing kernels, with or without a GPU.

    With no command, `kata` watches your current lesson and checks it each time that you save.

    Examples: `kata`, `kata hint`, `kata check 3`, `kata run my_program.cu`.
    """
    if context.invoked_subcommand is None:
        from cuda_katas.commands.watch import watch

        watch()


def _use_utf8() -> None:
    """Our files, their names and our output are UTF-8 in any locale: Python's UTF-8 mode."""
    if sys.getfilesystemencoding() != "utf-8":
        argv = [sys.executable, "-X", "utf8", *sys.orig_argv[1:]]
        os.execve(sys.executable, argv, os.environ | {"PYTHONUTF8": "1"})
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # PYTHONIOENCODING has the last word on it.


def main() -> None:
    _use_utf8()
    if not INSTALLED:
        with contextlib.suppress(OSError):  # A checkout that a class shares is read-only.
            lay_out_answers(COURSE)
    try:
        # What the imports make lives to the end. Searching it for garbage is a tenth of a check.
        gc.disable()
        app = make_app(*sys.argv[1:2])
        gc.freeze()
        gc.enable()
        app(prog_name="kata")
    except (KataError, OSError) as error:
        console(stderr=True).print(plain("error:", "bold red"), plain(str(error)))
        sys.exit(2)
    except Exception:
        # Python would exit with 1, which here means that the student's code failed.
        traceback.print_exc()
        sys.exit(2)


def nvcc_main() -> None:
    """The `kata-nvcc` command."""
    sys.argv.insert(1, "nvcc")
    main()
