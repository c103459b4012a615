"""The part of this machine that a confined command sees."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from cuda_katas.judging.process import Command
from cuda_katas.setup.harness import Toolchain

#: What a compiler needs of an installation such as /usr, /usr/local/cuda or a conda environment.
TOOL_PARTS = ("bin", "include", "lib", "lib64", "libexec", "nvvm", "targets", "*-linux-gnu")
SYSTEM_FILES = ("/etc/alternatives", "/etc/ld.so.cache", "/sys/devices/system/cpu")
HARMLESS_DEVICES = tuple(Path("/dev", name) for name in ("null", "zero", "random", "urandom"))
#: /dev/dxg is the GPU in WSL.
GPU_DEVICES = ("nvidia*", "dxg")
PASSED_VARIABLES = ("PATH", "LD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER")


def tool_folders(toolchain: Toolchain, hidden: Sequence[Path]) -> tuple[Path, ...]:
    """The system's programs and libraries, the host compiler and the toolkit."""
    tools = [Path(toolchain.cxx), Path(toolchain.nvcc), Path(toolchain.ptxas)]
    roots = {Path("/"), Path("/usr")}
    roots |= {path.parents[1] for tool in tools for path in (tool, tool.resolve())}
    wanted = {path for root in roots for part in TOOL_PARTS for path in root.glob(part)}
    wanted |= {Path(name) for name in (*SYSTEM_FILES, toolchain.cuda_libraries)}
    # On a cluster, this is how a compiler that was loaded as a module finds its libraries.
    searched = os.environ.get("LD_LIBRARY_PATH", "").split(":")
    wanted |= {Path(name) for name in searched if os.path.isabs(name)}
    outermost = sorted(path for path in wanted if wanted.isdisjoint(path.parents))
    secrets = [path.resolve() for path in hidden]
    return tuple(part for path in outermost for part in all_but(path, secrets))


def all_but(path: Path, hidden: Sequence[Path]) -> Iterator[Path]:
    """The path itself or, if something hidden lies under it, everything around that."""
    if not os.path.exists(path) or (real := path.resolve()) in hidden:
        return
    if any(secret.is_relative_to(real) for secret in hidden):
        for child in sorted(path.iterdir()):
            yield from all_but(child, hidden)
    else:
        yield path


def gpu_devices() -> list[Path]:
    return [path for pattern in GPU_DEVICES for path in sorted(Path("/dev").glob(pattern))]


def environment(command: Command) -> dict[str, str]:
    """None of the instructor's variables but those that find programs, libraries and the GPU."""
    passed = {name: os.environ[name] for name in PASSED_VARIABLES if name in os.environ}
    return passed | {
        "TMPDIR": str(command.folder),
        "CUDA_CACHE_DISABLE": "1",
        **command.environment,
    }
