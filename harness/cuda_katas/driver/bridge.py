"""Builds harness/bridge/bridge.cpp, by which a program of `kata nvcc` reaches the simulator."""

import os
import sys
from pathlib import Path

from cuda_katas.driver.steps import run_step
from cuda_katas.files import digest, stamp
from cuda_katas.judging import cache, symbols
from cuda_katas.judging.leftovers import scratch_folder
from cuda_katas.judging.linker import CUDA_SYMBOL, TOOLKIT_LIBRARIES
from cuda_katas.paths import COURSE
from cuda_katas.setup.harness import Toolchain

SOURCE = COURSE / "harness/bridge/bridge.cpp"
OBJECT = "bridge.o"


def bridge_object(toolchain: Toolchain) -> Path:
    folders = [Path(toolchain.cuda_libraries), Path(toolchain.cuda_libraries, "stubs")]
    files = (folder / f"lib{name}.so" for folder in folders for name in TOOLKIT_LIBRARIES)
    libraries = [toolchain.simulator, *filter(Path.exists, files)]
    command = [sys.executable, str(COURSE / "kata"), "run", "--built-in", str(toolchain.folder)]
    key = digest("bridge", stamp([SOURCE, *libraries]), command)
    entry = cache.find(key) or cache.store(key, {OBJECT: _compile(toolchain, libraries, command)})
    return entry / OBJECT


def _compile(toolchain: Toolchain, libraries: list[Path], command: list[str]) -> bytes:
    names = {name.partition("@")[0] for path in libraries for name in symbols.exported(path)}
    lines = [f"kata_function {name}\n" for name in sorted(filter(CUDA_SYMBOL.fullmatch, names))]
    with scratch_folder() as scratch:
        (scratch / "functions.s").write_text("".join(lines))
        (scratch / "command").write_bytes(b"".join(os.fsencode(word) + b"\0" for word in command))
        flags = ["-std=c++17", "-O1", "-fPIC", "-fno-exceptions"]
        run_step([toolchain.cxx, *flags, "-c", str(SOURCE), "-o", OBJECT], scratch)
        return (scratch / OBJECT).read_bytes()
