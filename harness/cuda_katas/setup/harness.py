"""The C++ harness, which CMake builds once into the private folder."""

import json
import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from cuda_katas.errors import KataError
from cuda_katas.files import digest, files_under, fingerprint, locked, stamp
from cuda_katas.paths import COURSE, INSTALLED, core_count, private_course, private_folder
from cuda_katas.setup import tools

#: How Ninja and Make begin a line that reports progress: "[3/40]" and "[ 7%]".
PROGRESS = re.compile(r"\[ *(\d+)(?:/(\d+)|%)\]")


@dataclass(frozen=True)
class Toolchain:
    """The tools and flags that CMake chose: see cmake/flags.cmake."""

    cxx: str
    nvcc: str
    ptxas: str
    cuda_version: str
    cuda_headers: str
    cuda_libraries: str
    libraries: str
    common_flags: list[str]
    debug_flags: list[str]
    optimised_flags: list[str]
    program_flags: list[str]
    gpu_flags: list[str]
    ptxas_flags: list[str]
    link_flags: list[str]

    @property
    def toolkit(self) -> Path:
        return Path(self.nvcc).resolve().parents[1]

    @property
    def folder(self) -> Path:
        return Path(self.libraries).parent

    @property
    def simulator(self) -> Path:
        return Path(self.libraries, "libkata_sim.so")


def sources() -> list[Path]:
    """All that the harness's libraries are built from."""
    code = files_under(COURSE / "harness", skip=["benchmarks", "cuda_katas", "tests"])
    return [COURSE / "CMakeLists.txt", *files_under(COURSE / "cmake"), *code]


def sources_stamp() -> str:
    """Changes with any of `sources`. A wheel's is that of its checkout."""
    return fingerprint(sources())


def build_folder() -> Path:
    """One for each toolchain. A checkout's is updated in place; each new wheel gets its own."""
    if chosen := os.environ.get("KATA_BUILD_DIR"):
        return Path(chosen).absolute()
    toolchain = stamp([tools.require_cxx(), tools.require_nvcc()])
    key = digest(toolchain, str(COURSE), sources_stamp() if INSTALLED else "")
    return private_folder() / f"build-{key[:8]}"


def build(targets: Mapping[str, Sequence[Path]], folder: Path | None = None) -> Toolchain:
    """Bring CMake targets up to date, each given with its sources outside the harness's libraries.

    When nothing has changed, CMake is not started.
    """
    folder, libraries = folder or build_folder(), sources_stamp()
    records = folder / "stamps"
    current = {name: digest(libraries, fingerprint(files)) for name, files in targets.items()}

    def stale() -> list[str]:
        known = {
            name: (records / name).read_text() for name in current if (records / name).exists()
        }
        return [name for name in current if known.get(name) != current[name]]

    if stale():
        with locked(folder / "lock", "building the harness"):
            if names := stale():
                _configure_and_build(folder, names)
                records.mkdir(exist_ok=True)
                for name in names:
                    (records / name).write_text(current[name])
    return Toolchain(**json.loads((folder / "toolchain.json").read_bytes()))


def _configure_and_build(folder: Path, targets: Sequence[str]) -> None:
    cmake = str(tools.require_cmake())
    configure = [cmake, "-S", str(COURSE), "-B", str(folder)]
    configure.append(f"-DKATA_PRIVATE_COURSE={private_course() or ''}")
    if not (folder / "toolchain.json").exists():
        (folder / "CMakeCache.txt").unlink(missing_ok=True)
        nvcc, build_tool = tools.require_nvcc().resolve(), tools.require_build_tool()
        configure += [
            f"-G{'Ninja' if build_tool.name == 'ninja' else 'Unix Makefiles'}",
            f"-DCMAKE_MAKE_PROGRAM={build_tool}",
            f"-DCMAKE_CXX_COMPILER={tools.require_cxx()}",
            f"-DCUDAToolkit_ROOT={nvcc.parents[1]}",
            "-DKATA_UNITY=ON",
        ]
    # Always, since Make would not know the target of a lesson that has just been added.
    _run_with_progress(configure, "Configuring the harness")
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(core_count())
    command = [cmake, "--build", str(folder), "--parallel", jobs, "--target", *targets]
    _run_with_progress(command, "Building the harness")


def _run_with_progress(command: list[str], title: str) -> None:
    """Show a bar on a terminal, and elsewhere a line for each quarter of the work."""
    from rich.progress import Progress  # Slow to import, and seldom needed.

    from cuda_katas.render.console import console

    log: list[str] = []
    screen, quarters = console(stderr=True), 0
    with (
        Progress(console=screen, transient=True, disable=not screen.is_terminal) as bar,
        subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        ) as process,
    ):
        task = bar.add_task(title, total=None)
        for line in process.stdout or ():
            if step := PROGRESS.match(line):
                done, total = int(step[1]), int(step[2] or 100)
                bar.update(task, completed=done, total=total)
                if not screen.is_terminal and total > 10 and 4 * done // total > quarters:
                    quarters = 4 * done // total
                    screen.print(f"{title}: {25 * quarters}%")
            elif line.startswith("-- Fetching"):
                screen.print(line[3:].rstrip())
            else:
                log.append(line)
    if process.returncode != 0:
        raise KataError(
            f"{title.lower()} failed:\n{''.join(log[-60:])}`kata doctor` examines the set-up."
        )
