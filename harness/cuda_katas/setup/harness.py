"""The C++ harness, which CMake builds once into the private folder."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from cuda_katas.errors import KataError
from cuda_katas.files import digest, files_under, fingerprint, locked
from cuda_katas.judging.process import HUGE_PAGES
from cuda_katas.paths import COURSE, INSTALLED, core_count, private_course, private_folder
from cuda_katas.setup import choice, tools
from cuda_katas.setup.choice import Compilers

#: How Ninja and Make begin a line that reports progress: "[3/40]" and "[ 7%]".
PROGRESS = re.compile(r"\[ *(\d+)(?:/(\d+)|%)\]")
SIMULATOR: Mapping[str, Sequence[Path]] = {"kata_sim": []}
#: All that a lesson needs on the simulator, but for its own check.
JUDGE: Mapping[str, Sequence[Path]] = {**SIMULATOR, "kata_runner": [], "kata_check_sim": []}
NONE_WORKS = (
    "no CUDA toolkit works on this machine, not even kata's own. The causes are shown above. "
    "If nvcc refuses the C++ compiler, install an older GCC beside it, such as g++-14."
)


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
    sources: str  #: The `sources_stamp` that its libraries were built from.

    @property
    def toolkit(self) -> Path:
        return Path(self.nvcc).resolve().parents[1]

    @property
    def folder(self) -> Path:
        return Path(self.libraries).parent

    @property
    def simulator(self) -> Path:
        return Path(self.libraries, "libkata_sim.so")

    @property
    def slowdown(self) -> int:
        """How many times as long its libraries need, for the sanitizer that they are built with."""
        return 10 if "-fsanitize=thread" in self.link_flags else 1

    def linking_with(self, library: str) -> list[str]:
        """The linker's flags for one of the harness's libraries, and those that follow it."""
        return ["-Wl,--no-as-needed", *_search(self.libraries), f"-l{library}", *self.link_flags]

    def runtime_flags(self, for_gpu: bool) -> list[str]:
        """The same for the CUDA runtime and cuBLAS, real or simulated."""
        real = [*_search(self.cuda_libraries), "-lcublas", "-lcudart"]
        return [*self.linking_with("kata_events"), *(real if for_gpu else ["-lkata_sim"])]


def _search(folder: str) -> list[str]:
    return ["-L", folder, "-Xlinker", f"-rpath={folder}"]


def sources() -> list[Path]:
    """All that the harness's libraries are built from."""
    code = files_under(COURSE / "harness", skip=["benchmarks", "cuda_katas", "tests"])
    return [COURSE / "CMakeLists.txt", *files_under(COURSE / "cmake"), *code]


def sources_stamp() -> str:
    """Changes with any of `sources`. A wheel's is that of its checkout."""
    return fingerprint(sources())


def _course() -> tuple[str, str]:
    """A checkout is built in place as it changes; each new wheel is another course."""
    return str(COURSE), sources_stamp() if INSTALLED else ""


def _chosen_folder() -> Path | None:
    chosen = os.environ.get("KATA_BUILD_DIR")
    return Path(chosen).absolute() if chosen else None


def _folder_for(compilers: Compilers) -> Path:
    key = digest(compilers.stamp, *_course())
    return _chosen_folder() or private_folder() / f"build-{key[:8]}"


def settled_folder() -> Path | None:
    """The build folder, if its toolchain has been chosen already."""
    compilers = None if _chosen_folder() else choice.recall(_course())
    folder = _folder_for(compilers) if compilers else _chosen_folder()
    return folder if folder and (folder / "toolchain.json").exists() else None


def build_folder(first: Mapping[str, Sequence[Path]] = SIMULATOR) -> Path:
    """One for each toolchain. The first call on a machine chooses that, and builds `first`."""
    if folder := settled_folder():
        return folder
    with locked(private_folder() / "toolchain.lock", "choosing a toolchain"):
        return settled_folder() or _prove_a_toolchain(first)


def built_toolchain() -> Toolchain | None:
    """The chosen one, if the simulator is built and up to date. This builds nothing."""
    folder, libraries = settled_folder(), sources_stamp()
    is_fresh = folder and not _stale(folder, _stamps(SIMULATOR, libraries))
    return _toolchain_of(folder, libraries) if folder and is_fresh else None


def working_nvcc() -> Path:
    """For work that needs no harness, and so should not wait for its build."""
    if toolchain := built_toolchain():
        return Path(toolchain.nvcc)
    from cuda_katas.setup.search import Search  # Seldom needed.

    if compilers := next(Search(_pass_over).all(), None):
        return compilers.nvcc
    raise KataError(NONE_WORKS)


def _toolchain_of(folder: Path, libraries: str) -> Toolchain:
    return Toolchain(**json.loads((folder / "toolchain.json").read_bytes()), sources=libraries)


def _pass_over(program: Path, why: str) -> None:
    print(f"Passing over {program}: {why}", file=sys.stderr)


def _prove_a_toolchain(targets: Mapping[str, Sequence[Path]]) -> Path:
    """The folder of the first that builds these, and runs a small kernel on the simulator."""
    from cuda_katas.setup import proof, search  # Seldom needed, and `proof` imports this module.

    for compilers in search.Search(_pass_over).all():
        folder = _folder_for(compilers)
        try:
            fault = proof.fault_on_simulator(_build_in(folder, targets, compilers))
        except KataError as error:
            if "header_libraries.cmake" in str(error):
                raise  # A library could not be fetched, and no other toolkit would mend that.
            fault = str(error)
        if not fault:
            choice.remember(_course(), compilers)
            return folder
        _pass_over(compilers.nvcc, fault)
        (folder / "toolchain.json").unlink(missing_ok=True)
    raise KataError(NONE_WORKS)


def build(targets: Mapping[str, Sequence[Path]], folder: Path | None = None) -> Toolchain:
    """Bring CMake targets up to date, each given with its sources outside the harness's libraries.

    When nothing has changed, CMake is not started.
    """
    # In one build, the judge fills the cores that the simulator's last files would leave idle.
    first = JUDGE if JUDGE.keys() <= targets.keys() else SIMULATOR
    return _build_in(folder or build_folder(first), targets)


def _build_in(
    folder: Path, targets: Mapping[str, Sequence[Path]], compilers: Compilers | None = None
) -> Toolchain:
    """`compilers` are for a folder that is not configured yet."""
    libraries = sources_stamp()
    records, current = folder / "stamps", _stamps(targets, libraries)
    if compilers and not (folder / "toolchain.json").exists():
        shutil.rmtree(records, ignore_errors=True)
    if _stale(folder, current):
        with locked(folder / "lock", "building the harness"):
            if names := _stale(folder, current):
                _configure_and_build(folder, names, compilers)
                records.mkdir(exist_ok=True)
                for name in names:
                    (records / name).write_text(current[name])
    return _toolchain_of(folder, libraries)


def _stamps(targets: Mapping[str, Sequence[Path]], libraries: str) -> dict[str, str]:
    return {name: digest(libraries, fingerprint(files)) for name, files in targets.items()}


def _stale(folder: Path, current: Mapping[str, str]) -> list[str]:
    records = {name: folder / "stamps" / name for name in current}
    known = {name: record.read_text() for name, record in records.items() if record.exists()}
    return [name for name in current if known.get(name) != current[name]]


def _configure_and_build(folder: Path, targets: Sequence[str], compilers: Compilers | None) -> None:
    cmake = str(tools.require_cmake())
    configure = [cmake, "-S", str(COURSE), "-B", str(folder)]
    configure.append(f"-DKATA_PRIVATE_COURSE={private_course() or ''}")
    configure.append(f"-DKATA_PYTHON={sys.executable}")
    if compilers and not (folder / "toolchain.json").exists():
        (folder / "CMakeCache.txt").unlink(missing_ok=True)
        nvcc, build_tool = compilers.nvcc.resolve(), tools.require_build_tool()
        configure += [
            f"-G{'Ninja' if build_tool.name == 'ninja' else 'Unix Makefiles'}",
            f"-DCMAKE_MAKE_PROGRAM={build_tool}",
            f"-DCMAKE_CXX_COMPILER={compilers.cxx}",
            # Not CXXFLAGS, which conda sets: they could change a verdict. Warnings cost time, and
            # this build shows none.
            "-DCMAKE_CXX_FLAGS=-w",
            f"-DCUDAToolkit_ROOT={nvcc.parents[1]}",
            f"-DCUDAToolkit_NVCC_EXECUTABLE={nvcc}",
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
            env=os.environ | HUGE_PAGES,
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
