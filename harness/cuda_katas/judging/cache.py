"""Folders of files, each kept under a key that names everything it was made from."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from cuda_katas.paths import private_folder

CAPACITY = 2000


def _folder() -> Path:
    return private_folder() / "cache"


def find(key: str) -> Path | None:
    entry = _folder() / key
    try:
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
        with contextlib.suppress(OSError):
            draft.rename(_folder() / key)
    _forget_least_used()
    return _folder() / key


def _forget_least_used() -> None:
    entries = list(_folder().iterdir())
    if len(entries) > CAPACITY:
        with contextlib.suppress(FileNotFoundError):  # Another process is doing the same.
            entries.sort(key=lambda entry: entry.stat().st_mtime)
            for entry in entries[: len(entries) // 4]:
                shutil.rmtree(entry)
