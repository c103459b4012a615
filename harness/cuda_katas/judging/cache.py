"""Folders of files, each kept under a key that names everything it was made from."""

import contextlib
import os
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

from cuda_katas.files import locked
from cuda_katas.paths import private_folder

CAPACITY = 2000
IN_USE_SECONDS = 3600  #: An entry stays so long after its last use, whatever the capacity.


def _folder() -> Path:
    return private_folder() / "cache"


def _lock() -> contextlib.AbstractContextManager[None]:
    return locked(private_folder() / "cache.lock")


def find(key: str) -> Path | None:
    entry = _folder() / key
    try:
        with _lock():
            os.utime(entry)
    except FileNotFoundError:
        return None
    return entry


def store(key: str, files: Mapping[str, bytes]) -> Path:
    """An entry appears whole or not at all. Of two that are stored at once, the first stays."""
    _folder().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=_folder()) as scratch:
        draft = Path(scratch, key)
        draft.mkdir()
        for name, content in files.items():
            (draft / name).write_bytes(content)
        with _lock():
            with contextlib.suppress(OSError):
                draft.rename(_folder() / key)
            os.utime(_folder() / key)
    _forget_least_used()
    return _folder() / key


def _forget_least_used() -> None:
    """An entry leaves as it came, whole, and never between someone's finding and using it."""
    if len(list(_folder().iterdir())) <= CAPACITY:
        return
    with (
        tempfile.TemporaryDirectory(dir=_folder()) as trash,
        _lock(),
        contextlib.suppress(FileNotFoundError),  # A draft went. The next store tries again.
    ):
        entries = sorted((entry.stat().st_mtime, entry) for entry in _folder().iterdir())
        for used, entry in entries[: -CAPACITY * 3 // 4]:
            if used < time.time() - IN_USE_SECONDS:
                entry.rename(Path(trash, entry.name))
