"""Cleaning up after a `kata` that was killed, when none of its own code can run any more."""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def if_killed(script: str, *arguments: str) -> Iterator[None]:
    """Should this process end within the block, by any signal, a shell runs `script`.

    The shell waits on a pipe that only we hold open, in a session that no signal for us reaches.
    """
    with subprocess.Popen(
        ["/bin/sh", "-c", f"read _; {script}", "kata-cleanup", *arguments],
        cwd="/",
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as shell:
        try:
            yield
        finally:
            shell.kill()


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder that goes even if we are killed."""
    # The first try may meet a compiler that is still writing there.
    remove = 'rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }'
    folder = tempfile.TemporaryDirectory(prefix="kata-")
    with if_killed(remove, folder.name), folder:
        yield Path(folder.name)
