"""The programs that the harness needs: each is found, or else installed from its makers' wheels."""

import contextlib
import os
import re
import shutil
import subprocess
from pathlib import Path

from cuda_katas.errors import KataError
from cuda_katas.setup import packages

USUAL_TOOLKIT = Path("/usr/local/cuda")
TOOLKIT_WHEELS = (
    "nvidia-cuda-nvcc",
    "nvidia-cuda-runtime",
    "nvidia-cuda-cccl",
    "nvidia-cublas",
    "nvidia-curand",
)
BINUTILS = ("nm", "addr2line", "c++filt", "objcopy", "ld")
#: Set while we ask an `nvcc` where it lives. `kata nvcc`, under that name, then does nothing.
PROBING = "KATA_PROBING_NVCC"
GET_A_COMPILER = "On Debian or Ubuntu: `sudo apt install g++`."


def version_of(program: Path) -> tuple[int, ...]:
    """The first x.y.z that `--version` prints; empty if the program does not run."""
    argv, environment = [str(program), "--version"], os.environ | {PROBING: "1"}
    try:
        done = subprocess.run(argv, capture_output=True, text=True, env=environment, check=False)
    except OSError:
        return ()
    match = re.search(r"\d+\.\d+(\.\d+)?(?=[\s)]*$|\s+\d{8}|\s+\()", done.stdout, re.MULTILINE)
    return packages.version_numbers(match[0]) if match else ()


def find_program(name: str) -> Path | None:
    """On the PATH, or else in the private environment."""
    found = shutil.which(name) or shutil.which(name, path=packages.environment() / "bin")
    return Path(found) if found else None


def find_cxx() -> Path | None:
    names = [os.environ["CXX"]] if os.environ.get("CXX") else ["c++", "g++", "clang++"]
    return next(filter(None, map(find_program, names)), None)


def require_cxx() -> Path:
    if cxx := find_cxx():
        return cxx
    raise KataError(f"no C++ compiler was found. {GET_A_COMPILER}")


def find_cmake() -> Path | None:
    candidates = [find_program("cmake"), packages.environment() / "bin" / "cmake"]
    return next((path for path in candidates if path and version_of(path) >= (3, 22)), None)


def require_cmake() -> Path:
    if cmake := find_cmake():
        return cmake
    packages.install(["cmake"])
    return packages.environment() / "bin" / "cmake"


def find_build_tool() -> Path | None:
    return find_program("ninja") or find_program("make")


def require_build_tool() -> Path:
    if tool := find_build_tool():
        return tool
    packages.install(["ninja"])
    return packages.environment() / "bin" / "ninja"


def _private_toolkit() -> Path:
    return packages.site_packages() / "nvidia" / "cu13"


def _is_usable(nvcc: Path) -> bool:
    """CUDA 12 or 13, with cuBLAS and a runtime to link."""
    root = nvcc.resolve().parents[1]
    wanted = ("include/cublas_v2.h", "lib*/**/libcudart.so")
    complete = all(any(root.glob(item)) or any(root.glob(f"targets/*/{item}")) for item in wanted)
    return complete and (12,) <= version_of(nvcc) < (14,)


def _behind(nvcc: Path) -> Path:
    """The compiler itself, since `nvcc` may be a script that starts it in another folder."""
    if nvcc.resolve().with_name("nvcc.profile").exists():
        return nvcc
    argv = [str(nvcc), "--dryrun", "-E", "-x", "cu", os.devnull]
    done = subprocess.run(argv, capture_output=True, env=os.environ | {PROBING: "1"}, check=False)
    here = re.search(rb"^#\$ _HERE_=(.+)$", done.stderr, re.MULTILINE)
    return Path(os.fsdecode(here[1]), "nvcc") if here else nvcc


def find_nvcc() -> Path | None:
    on_path = [shutil.which("nvcc", path=folder) for folder in os.get_exec_path()]
    named = [os.environ.get("CUDACXX"), *on_path]
    roots = [os.environ.get("CUDA_HOME"), USUAL_TOOLKIT, _private_toolkit()]
    candidates = [Path(name) for name in named if name]
    candidates += [Path(root, "bin", "nvcc") for root in roots if root]
    # Debian's headers and libraries lie beside its script, and not beside the compiler itself.
    present = (path for nvcc in filter(shutil.which, candidates) for path in (_behind(nvcc), nvcc))
    return next(filter(_is_usable, present), None)


def require_nvcc() -> Path:
    if nvcc := find_nvcc():
        return nvcc
    packages.install(TOOLKIT_WHEELS)
    # Wheels cannot hold the symbolic links by which CMake and the linker find a library.
    libraries = _private_toolkit() / "lib"
    for link, target in [
        (libraries.with_name("lib64"), "lib"),
        (libraries / "libcublas.so", "libcublas.so.13"),
        (libraries / "libcudart.so", "libcudart.so.13"),
    ]:
        with contextlib.suppress(FileExistsError):
            link.symlink_to(target)
    return _private_toolkit() / "bin" / "nvcc"
