"""What a group of processes holds at this moment.

The kernel's own limits would not do. The simulator and the driver reserve terabytes of addresses,
a compiler is several processes, and RLIMIT_NPROC counts all of a user's, or none of root's.
"""

import contextlib
import os
import resource
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

#: So that a great many empty files reach the limit too.
LEAST_FILE_BYTES = 64 << 10
#: Fields of /proc/PID/stat, counted from the one after the command's name.
THREADS_FIELD, RESIDENT_PAGES_FIELD = 17, 21


@dataclass
class Usage:
    memory_bytes: int = 0
    threads: int = 0


def of_group(group: int) -> Usage:
    usage = Usage()
    for process in members(group):
        with contextlib.suppress(OSError):  # It has just ended.
            fields = _fields(process)
            usage.threads += int(fields[THREADS_FIELD]) - (fields[0] == b"Z")  # One has ended.
            usage.memory_bytes += int(fields[RESIDENT_PAGES_FIELD]) * resource.getpagesize()
            # An open file that has no name takes up room that no folder shows.
            opened = (descriptor.stat() for descriptor in (process / "fd").iterdir())
            usage.memory_bytes += sum(512 * file.st_blocks for file in opened if not file.st_nlink)
    return usage


def large_cases(group: int) -> list[int]:
    """The processes in which a check tries one: see harness/check/detail/trial.cpp."""
    found = []
    for process in members(group):
        with contextlib.suppress(OSError):
            if (process / "comm").read_bytes() == b"kata-trial\n":
                found.append(int(process.name))
    return found


def wants_a_core(group: int) -> bool:
    """Whether any of its threads is running, or is only waiting for its turn."""
    for process in members(group):
        with contextlib.suppress(OSError):
            if any(_fields(thread)[0] == b"R" for thread in (process / "task").iterdir()):
                return True
    return False


def bytes_in(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with contextlib.suppress(OSError):
                total += max(os.lstat(os.path.join(parent, name)).st_size, LEAST_FILE_BYTES)
    return total


def _fields(task: Path) -> list[bytes]:
    return (task / "stat").read_bytes().rpartition(b")")[2].split()


def members(group: int) -> Iterator[Path]:
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError):
            if os.getpgid(int(name)) == group:
                yield Path("/proc", name)
