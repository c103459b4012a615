"""`kata test`."""

import subprocess

import typer

from cuda_katas.errors import KataError
from cuda_katas.paths import COURSE, INSTALLED, core_count
from cuda_katas.setup import harness, packages, tools


def test(context: typer.Context) -> None:
    """Run every test: the C++ ones, the Python ones and the course's self-test.

    Arguments go to pytest, and then the C++ tests are left out.

    Examples: `kata test`, `kata test -k 03_tiled`.
    """
    if INSTALLED:
        raise KataError("the tests are not installed. Run `./kata test` in a checkout.")
    python = packages.python_with("test")
    commands = [[python, "-m", "pytest", *context.args]]
    if not context.args:
        harness.build_everything()
        ctest = tools.require_cmake().resolve().with_name("ctest")
        options = ["--output-on-failure", "--no-tests=error", "--parallel", str(core_count())]
        commands.insert(0, [str(ctest), "--test-dir", str(harness.build_folder()), *options])
    statuses = [subprocess.run(command, cwd=COURSE, check=False).returncode for command in commands]
    raise typer.Exit(int(any(statuses)))
