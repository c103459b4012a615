"""How `kata` finds and loads its commands."""

import subprocess
import sys

from typer.main import get_command

from cuda_katas.cli import make_app
from cuda_katas.paths import PACKAGE


def test_a_check_loads_nothing_that_only_other_commands_need():
    code = "import sys, cuda_katas.cli as cli; cli.make_app('check'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=PACKAGE.parent, text=True)
    unwanted = ["commands.run", "commands.watch", "render.junit", "classroom", "watching", "book"]
    unwanted = {"jinja2", "pygments", "xml", *(f"cuda_katas.{name}" for name in unwanted)}
    assert "cuda_katas.commands.check" in loaded.split()
    assert not unwanted.intersection(loaded.split())


def test_each_command_gets_the_settings_of_its_module():
    commands = get_command(make_app()).commands
    hidden = {name for name, command in commands.items() if command.hidden}
    assert hidden == {"autograde", "fetch-headers"}
    assert commands["test"].make_context("test", ["-k", "x"]).args == ["-k", "x"]
    for name in ("run", "profile"):
        context = commands[name].make_context(name, ["a.cu", "--", "-x"])
        assert context.meta["program_arguments"] == ["-x"]
