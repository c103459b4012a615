"""The record of which compilers were proved to work, so that a command need start none to know."""

import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from cuda_katas.files import digest, stamp, write_whole
from cuda_katas.paths import private_folder
from cuda_katas.setup import toolkits, tools

#: They change what a compiler reads.
VARIABLES = ("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "CPATH", "CPLUS_INCLUDE_PATH")


@dataclass(frozen=True)
class Compilers:
    cxx: Path
    nvcc: Path

    @property
    def stamp(self) -> str:
        return stamp([self.cxx, self.nvcc])


def _folder() -> Path:
    return private_folder() / "proven"


def _record(course: object) -> Path:
    """A proof holds for one course, one C library and the compilers that there were to try."""
    offered = stamp(filter(None, [next(tools.cxx_candidates(), None), *toolkits.on_machine()]))
    variables = [os.environ.get(name) for name in VARIABLES]
    system = (os.uname().machine, os.confstr("CS_GNU_LIBC_VERSION"))
    return _folder() / f"{digest(course, offered, variables, system)}.json"


def recall(course: object) -> Compilers | None:
    try:
        record = json.loads(_record(course).read_bytes())
        compilers = Compilers(Path(record["cxx"]), Path(record["nvcc"]))
        return compilers if compilers.stamp == record["stamp"] else None
    except FileNotFoundError:
        return None


def remember(course: object, compilers: Compilers) -> None:
    record = {"cxx": str(compilers.cxx), "nvcc": str(compilers.nvcc), "stamp": compilers.stamp}
    write_whole(_record(course), json.dumps(record).encode())


def forget() -> None:
    """The next command proves a toolchain again."""
    shutil.rmtree(_folder(), ignore_errors=True)
