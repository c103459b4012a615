"""The ways to keep a command from files. Each ends in the launcher of harness/runner/confine."""

import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from cuda_katas.errors import KataError
from cuda_katas.judging.process import MIB, Command, Limits
from cuda_katas.paths import core_count
from cuda_katas.sandbox import view

TOOL_SECONDS, TOOL_MEMORY_BYTES, TOOL_FILE_BYTES = 60, 2048 * MIB, 512 * MIB
ANSWER_MEMORY_BYTES, ANSWER_FILE_BYTES, SPARE_THREADS = 16384 * MIB, 64 * MIB, 256
NOBODY = 65534


@dataclass(frozen=True)
class Confinement(ABC):
    """A Sandbox. Its `repr` is part of the compile cache's key."""

    name: ClassVar[str]
    launcher: Path  #: kata_confine.
    tool_folders: tuple[Path, ...]
    #: For each command, on a machine that has less than the usual limits allow.
    memory_bytes: int = ANSWER_MEMORY_BYTES

    def __call__(self, command: Command) -> Command:
        limits = self._limits(command)
        seconds = f"--seconds={limits.cpu_seconds}"
        argv, runner = [*self._start(command), seconds], []
        if command.runner:  # It gives up more than its judge has.
            argv.append("--judge")
            runner = [str(self.launcher), seconds, "--answer", "--", *command.runner]
        return replace(
            command,
            argv=[*argv, "--", *command.argv],
            runner=runner,
            environment=view.environment(command),
            limits=limits,
            confined=True,
        )

    @abstractmethod
    def _start(self, command: Command) -> list[str]:
        """The command line as far as the launcher and its options for this mechanism."""

    def _reads(self, command: Command) -> list[Path]:
        driver = [Path("/sys")] if command.uses_gpu else []
        return list(dict.fromkeys([*self.tool_folders, *driver, *command.reads, self.launcher]))

    def _limits(self, command: Command) -> Limits:
        limits = command.limits
        if not command.runner:
            seconds = min(limits.cpu_seconds, TOOL_SECONDS)
            limits = replace(limits, cpu_seconds=seconds, memory_bytes=TOOL_MEMORY_BYTES)
        return replace(
            limits,
            memory_bytes=min(limits.memory_bytes or self.memory_bytes, self.memory_bytes),
            file_bytes=ANSWER_FILE_BYTES if command.runner else TOOL_FILE_BYTES,
            threads=SPARE_THREADS + core_count(),
        )


class Bubblewrap(Confinement):
    """New namespaces, in which nothing else exists. The command already has no terminal."""

    name = "bubblewrap"

    def _start(self, command: Command) -> list[str]:
        if not (bwrap := shutil.which("bwrap")):
            raise KataError("`bwrap` is not installed")
        return [
            bwrap,
            *("--unshare-all", "--die-with-parent", "--as-pid-1", "--cap-drop", "ALL"),
            *("--proc", "/proc", "--dev", "/dev"),
            *_binds("--dev-bind", view.gpu_devices() if command.uses_gpu else []),
            *_binds("--ro-bind", self._reads(command)),
            *_binds("--bind", [command.folder]),
            *("--remount-ro", "/dev", "--remount-ro", "/", "--chdir", str(command.folder)),
            str(self.launcher),
        ]


class Landlock(Confinement):
    """Needs no namespaces, so it works in containers and on clusters that forbid them."""

    name = "landlock"

    def _start(self, command: Command) -> list[str]:
        reads = [*self._reads(command), Path("/proc")]
        writes = [command.folder, *view.HARMLESS_DEVICES]
        if command.uses_gpu:  # The driver names its threads through /proc.
            writes += [*view.gpu_devices(), Path("/proc/self/task")]
        return [
            str(self.launcher),
            *(f"--read={path}" for path in reads),
            *(f"--write={path}" for path in writes),
        ]


class OtherUser(Confinement):
    """For root in a container of one submission. It hides only what is closed to other users."""

    name = "other-user"

    def _start(self, command: Command) -> list[str]:
        return [str(self.launcher), f"--user={NOBODY}"]


def _binds(option: str, paths: Iterable[Path]) -> list[str]:
    return [word for path in paths for word in (option, str(path), str(path))]
