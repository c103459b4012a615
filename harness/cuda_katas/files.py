"""Locking, writing, reading, listing and hashing files. The launcher imports this: stdlib only."""

import fcntl
import hashlib
import io
import json
import os
import re
import secrets
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def locked(path: Path, activity: str = "") -> Iterator[None]:
    """Keep other processes and threads out. A wait for a named activity is announced."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if activity:
                print(f"Waiting for another kata to finish {activity}.", file=sys.stderr)
            fcntl.flock(file, fcntl.LOCK_EX)
        yield


def write_whole(path: Path, content: bytes) -> None:
    """After Ctrl-C, a full disk or a power cut, the file is as it was or else complete."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)


def decode_text(content: bytes, errors: str = "replace") -> str:
    """The same in any form of Unicode, and however its lines end."""
    return io.TextIOWrapper(io.BytesIO(content), json.detect_encoding(content), errors).read()


def as_utf8(content: bytes) -> bytes:
    """For a compiler, which reads neither Notepad's UTF-16 nor the Ctrl-Z that `copy` may add.

    Nor does it read a second byte-order mark.
    """
    content = decode_text(content).encode() if b"\0" in content else content
    return re.sub(rb"\A(\xef\xbb\xbf)+", rb"\1", content).removesuffix(b"\x1a")


def text_of(path: Path) -> str:
    return decode_text(path.read_bytes())


def digest(*parts: object) -> str:
    """A short name for these values, which must have a stable `repr`."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def files_under(folder: Path, skip: Iterable[str] = ()) -> list[Path]:
    """Every file at any depth, leaving out hidden files and those files and folders in `skip`."""
    skipped = {"__pycache__", *skip}
    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in skipped]
        found += [Path(parent, name) for name in names if name not in skipped and name[0] != "."]
    return sorted(found, key=str)


def stamp(files: Iterable[Path]) -> str:
    """Changes when one of the files does, and costs no reading."""
    return digest([(str(file), (info := file.stat()).st_mtime_ns, info.st_size) for file in files])


def fingerprint(files: Iterable[Path]) -> str:
    """Changes with the files' names and content, and not with their folder or their dates."""
    total = hashlib.sha256()
    for file in files:
        total.update(os.fsencode(file.name) + hashlib.sha256(file.read_bytes()).digest())
    return total.hexdigest()[:24]
