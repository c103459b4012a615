"""Noticing a save, by polling: file events do not cross from Windows into WSL."""

import contextlib
from pathlib import Path

from cuda_katas.lessons import Lesson
from cuda_katas.student.workspace import Workspace


class Saves:
    """Files are looked up by name each time, since many editors save by renaming a new one."""

    def __init__(self, workspace: Workspace, lesson: Lesson) -> None:
        self._workspace, self._lesson = workspace, lesson
        self._reported = self._latest = self._look()

    def poll(self) -> bool:
        """True once for each save, when the files have lain still since the call before."""
        earlier, self._latest = self._latest, self._look()
        if self._latest != earlier or self._latest == self._reported:
            return False
        self._reported = self._latest
        return True

    def _look(self) -> dict[Path, tuple[int, ...]]:
        states: dict[Path, tuple[int, ...]] = {}
        for path in self._workspace.own_files(self._lesson):
            with contextlib.suppress(OSError):  # The check will say what is wrong with it.
                info = path.stat()
                states[path] = (info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns)
        return states
