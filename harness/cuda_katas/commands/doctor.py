"""`kata doctor`."""

import os
import platform
import sys
from collections.abc import Iterator
from pathlib import Path

import typer
from rich.text import Text

from cuda_katas import gpu
from cuda_katas.paths import private_folder
from cuda_katas.render.console import console
from cuda_katas.render.tables import table
from cuda_katas.setup import tools

FOUND, LATER = Text("ok", "green"), Text("to fetch", "yellow")
ABSENT, BROKEN = Text("none", "yellow"), Text("problem", "red")
Row = tuple[str, Text, str]


def doctor() -> None:
    """Say what was found on this machine, and how to mend the rest. It installs nothing."""
    rows = [*_examine_tools(), _examine_folder(), _examine_gpu()]
    console().print(table("", ["needed", "state", "details"], rows, left=3), soft_wrap=False)
    raise typer.Exit(2 if any(state is BROKEN for _, state, _ in rows) else 0)


def _version(program: Path) -> str:
    return ".".join(map(str, tools.version_of(program)))


def _examine_tools() -> Iterator[Row]:
    yield "Python", FOUND, f"{sys.executable} {platform.python_version()}"
    if cxx := tools.find_cxx():
        yield "C++ compiler", FOUND, f"{cxx} {_version(cxx)}"
    else:
        yield "C++ compiler", BROKEN, f"Install GCC 12 or newer. {tools.GET_A_COMPILER}"
    if lacking := [name for name in tools.BINUTILS if not tools.find_program(name)]:
        yield "binutils", BROKEN, f"Install the binutils package, for {', '.join(lacking)}."
    else:
        yield "binutils", FOUND, ", ".join(tools.BINUTILS)
    for name, found, size in [
        ("CUDA 12 or 13, cuBLAS", tools.find_nvcc(), "about 1 GB"),
        ("CMake 3.22+", tools.find_cmake(), "about 70 MB"),
        ("Ninja or Make", tools.find_build_tool(), "under 1 MB"),
    ]:
        if found:
            yield name, FOUND, f"{found} {_version(found)}"
        else:
            yield name, LATER, f"The first check installs it in the private folder ({size})."


def _examine_folder() -> Row:
    folder = private_folder()
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        return "Private folder", BROKEN, f"{folder} is not writable. Set KATA_HOME to one that is."
    return "Private folder", FOUND, f"{folder} (delete it to start afresh)"


def _examine_gpu() -> Row:
    card, nvcc = gpu.find_card(), tools.find_nvcc()
    if card is None:
        return (
            "GPU (optional)",
            ABSENT,
            "No CUDA driver answers. The simulator judges every lesson.",
        )
    if nvcc and (obstacle := card.obstacle(_version(nvcc))):
        return "GPU (optional)", ABSENT, f"Not usable: {obstacle}."
    return "GPU (optional)", FOUND, f"{card.name} ({card.architecture})"
