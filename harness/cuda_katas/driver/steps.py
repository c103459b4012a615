"""Running the tools of a build, whose messages and exit status are the user's to see."""

import subprocess
from collections.abc import Sequence
from pathlib import Path


class StepError(Exception):
    """A tool has failed, and has said why."""

    def __init__(self, status: int) -> None:
        self.status = status


def run_step(argv: Sequence[str], folder: Path | None = None) -> None:
    if status := subprocess.run(argv, cwd=folder, check=False).returncode:
        raise StepError(status)


def run_quietly(argv: Sequence[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        argv, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace", check=False
    )
