"""Confining the compiler, the linker and the answer: see docs/instructors/sandbox.md."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from cuda_katas.errors import KataError
from cuda_katas.judging.process import Command, Sandbox, run, unconfined
from cuda_katas.paths import COURSE, private_course
from cuda_katas.sandbox import view
from cuda_katas.sandbox.mechanisms import Bubblewrap, Confinement, Landlock
from cuda_katas.setup import harness

MECHANISMS: tuple[type[Confinement], ...] = (Bubblewrap, Landlock)


def choose(
    no_sandbox: bool = False,
    hidden: Sequence[Path] = (),
    mechanisms: Sequence[type[Confinement]] = MECHANISMS,
) -> tuple[Sandbox, str]:
    """The first mechanism that works here, and its name.

    The course and `hidden` stay out of sight even if they lie among the system's own folders.
    """
    if no_sandbox:
        return unconfined, "none"
    toolchain, launcher = build_launcher()
    visible = view.tool_folders(toolchain, [COURSE, private_course() or COURSE, *hidden])
    obstacles = []
    for mechanism in mechanisms:
        sandbox = mechanism(launcher, visible)
        try:
            _try_out(sandbox, toolchain)
        except (KataError, OSError) as error:
            obstacles.append(f"  {mechanism.name}: {error}\n")
        else:
            return sandbox, mechanism.name
    raise KataError(
        f"no sandbox works on this machine.\n{''.join(obstacles)}"
        "Install bubblewrap, or use Linux 5.13 or newer with Landlock. With --no-sandbox, every "
        "answer runs with all of your own rights."
    )


def build_launcher() -> tuple[harness.Toolchain, Path]:
    return harness.build({"kata_confine": []}), harness.build_folder() / "bin" / "kata_confine"


def _try_out(sandbox: Sandbox, toolchain: harness.Toolchain) -> None:
    """A compiler that could not find its own headers would fail every student."""
    with tempfile.TemporaryDirectory(prefix="kata-") as scratch:
        argv = [toolchain.nvcc, *toolchain.common_flags, "-E", "-x", "cu", "/dev/null", "-o", "out"]
        done = run(Command(argv, Path(scratch)), sandbox)
    if done.status != 0:
        raise KataError(f"nvcc does not work in it: {done.output.strip()}")
