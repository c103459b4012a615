"""What nvcc's flags mean to `kata run`, which compiles in a folder of its own."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from cuda_katas.driver.command_line import CommandLine, Option, Role, words_of
from cuda_katas.errors import KataError
from cuda_katas.judging.compiler import RELOCATABLE
from cuda_katas.judging.linker import is_toolkit_library
from cuda_katas.program import Program

STANDARDS = ("c++03", "c++11", "c++14", "c++17", "c++20")
#: The host compiler's flags that people give nvcc without -Xcompiler.
HOST_FLAG = re.compile(r"-(f.+|W.+|m.+|pthread|pedantic)")
#: What a command that builds a whole program may say of itself.
HARMLESS_PHASES = ("link", "run")


def program_of(files: Sequence[Path], line: CommandLine, arguments: Sequence[str]) -> Program:
    for option in line.options:
        _check(option)
    host = [flag for option in line.named("Xcompiler") for flag in _listed(option)]
    host += words_of(line.of(Role.UNKNOWN))
    translated = ("I", "isystem", "include", "D", "x", "rdc")
    flags = words_of([it for it in line.of(Role.COMPILE) if it.name not in translated])
    for option in line.named("include"):
        flags += [f"-include={Path(name).absolute()}" for name in option.values]
    flags += [f"-Xcompiler={flag}" for flag in host if not flag.startswith("-Wl,")]
    return Program(
        files,
        includes=[folder for option in line.named("I", "isystem") for folder in _folders(option)],
        defines=[option.value for option in line.named("D")],
        arguments=arguments,
        nvcc_flags=flags + ([RELOCATABLE] if line.is_relocatable else []),
        ptxas_flags=line.ptxas_flags,
        link_flags=host + [flag for option in line.of(Role.LINK) for flag in _link_flags(option)],
        all_cuda=line.last("x") == "cu",
        for_hopper=line.asks_for_hopper,
    )


def _check(option: Option) -> None:
    word = option.words[0]
    if option.role is Role.UNKNOWN and not HOST_FLAG.fullmatch(word):
        raise KataError(f"{word} is an option of neither `kata run` nor nvcc.")
    is_other_phase = option.role is Role.PHASE and option.name not in HARMLESS_PHASES
    if is_other_phase or option.name == "shared":
        raise KataError(f"`kata run` builds a whole program and runs it. `kata nvcc` takes {word}.")
    if option.name == "std" and option.value not in STANDARDS:
        raise KataError(f"--std takes one of {', '.join(STANDARDS)}, not {option.value!r}.")


def _listed(option: Option) -> list[str]:
    try:
        return [flag for item in shlex.split(option.value) for flag in item.split(",") if flag]
    except ValueError as error:
        raise KataError(f"the value of {option.words[0]} cannot be read: {error}.") from error


def _folders(option: Option) -> list[Path]:
    """A comma parts several folders, unless it is in the name of one."""
    names = [option.value] if Path(option.value).is_dir() else option.values
    for name in names:
        if not Path(name).is_dir():
            raise KataError(f"the include folder {name} does not exist.")
    return [Path(name) for name in names]


def _link_flags(option: Option) -> list[str]:
    if option.name == "l":
        return [f"-l{name}" for name in option.values if not is_toolkit_library(name)]
    if option.name == "L":
        folders = [Path(name).absolute() for name in option.values]
        return [word for it in folders for word in (f"-L{it}", "-Xlinker", f"-rpath={it}")]
    if option.name == "Xlinker":
        return [word for flag in _listed(option) for word in ("-Xlinker", flag)]
    return []
