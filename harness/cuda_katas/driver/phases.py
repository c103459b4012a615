"""What `kata nvcc` does for each of nvcc's phases: compile, link, archive and run."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from cuda_katas.driver.bridge import bridge_object
from cuda_katas.driver.command_line import CommandLine, Option, Role, words_of
from cuda_katas.driver.objects import compile_object, nvcc_for
from cuda_katas.driver.steps import StepError, run_step
from cuda_katas.errors import KataError
from cuda_katas.judging.leftovers import scratch_folder
from cuda_katas.judging.linker import is_toolkit_library
from cuda_katas.judging.source import HOST_SUFFIXES
from cuda_katas.setup import harness, tools
from cuda_katas.setup.harness import Toolchain

#: The others make no object and no program, and so are nvcc's own business.
OUR_PHASES = {"c", "dc", "dw", "dlink", "link", "lib", "run", "run-args"}


def drive(arguments: Sequence[str]) -> int:
    """Returns the exit status."""
    if tools.PROBING in os.environ:
        return 1
    line = CommandLine(arguments)
    phases = {option.name for option in line.of(Role.PHASE)}
    if phases - OUR_PHASES or not line.of(Role.INPUT):
        _leave_to_nvcc(line)
    toolchain = harness.build({"kata_sim": []})
    try:
        with scratch_folder() as scratch:
            if "dlink" in phases:
                # The simulator links device code when the program starts.
                shutil.copyfile(bridge_object(toolchain), _output(line, "a_dlink.o"))
            elif phases & {"c", "dc", "dw"}:
                _compile(toolchain, line, scratch)
            else:
                _link(toolchain, line, scratch)
    except StepError as failure:
        return failure.status
    if "run" in phases:
        program = str(_output(line, "a.out").absolute())
        passed = [value for option in line.named("run-args") for value in option.values]
        os.execv(program, [program, *passed])
    return 0


def _leave_to_nvcc(line: CommandLine) -> NoReturn:
    """`native` would need a card to look at."""
    kept = [it for it in line.options if (it.name, it.value) != ("arch", "native")]
    nvcc = str(harness.working_nvcc())
    os.execv(nvcc, [nvcc, *words_of(kept)])


def _output(line: CommandLine, default: str) -> Path:
    return Path(line.last("odir") or "", line.last("o") or default)


def _is_source(line: CommandLine, option: Option) -> bool:
    suffix = Path(option.value).suffix
    return option.role is Role.INPUT and bool(line.named("x") or suffix in (".cu", *HOST_SUFFIXES))


def _compile(toolchain: Toolchain, line: CommandLine, scratch: Path) -> None:
    sources = [option.value for option in line.options if _is_source(line, option)]
    if not sources:
        _leave_to_nvcc(line)
    if len(sources) > 1 and line.named("o"):
        raise KataError("with -o, one source file is compiled at a time.")
    for source in sources:
        compile_object(toolchain, line, source, _output(line, f"{Path(source).stem}.o"), scratch)


def _link(toolchain: Toolchain, line: CommandLine, scratch: Path) -> None:
    """Into an executable, a shared library or an archive. The order of the inputs is kept."""
    is_archive = bool(line.named("lib"))
    argv = [*nvcc_for(toolchain, line), *words_of(line.named("lib", "v"))]
    argv += [] if is_archive else ["--no-device-link", str(bridge_object(toolchain))]
    for index, option in enumerate(line.of(Role.INPUT, Role.LINK, Role.HOST, Role.UNKNOWN)):
        if _is_source(line, option):
            compiled = scratch / f"{index}-{Path(option.value).stem}.o"
            compile_object(toolchain, line, option.value, compiled, scratch)
            argv.append(str(compiled))
        elif option.name == "l":
            argv += [f"-l{name}" for name in option.values if not is_toolkit_library(name)]
        else:
            argv += option.words
    argv += [] if is_archive else ["-Xcompiler", " ".join(toolchain.link_flags).replace(",", "\\,")]
    run_step([*argv, "-o", str(_output(line, "a.a" if is_archive else "a.out"))])
