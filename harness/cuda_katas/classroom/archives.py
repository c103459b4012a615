"""The files in folders and archives. Nothing is unpacked to disk, so nothing can land elsewhere."""

import io
import lzma
import os
import re
import stat
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO

from cuda_katas.classroom.kinds import DOCUMENT_SUFFIXES, Kind, kind_of
from cuda_katas.files import as_utf8
from cuda_katas.judging.process import MIB
from cuda_katas.judging.source import MAX_BYTES

#: The limits on one student's submission.
MAX_DEPTH, MAX_FILES, MAX_UNPACKED_BYTES = 3, 20_000, 256 * MIB

ZIP = re.compile(rb"PK\x03\x04|PK\x05\x06")
TAR = re.compile(rb"\x1f\x8b|BZh|\xfd7zXZ|.{257}ustar", re.DOTALL)
FOREIGN = re.compile(rb"Rar!|7z\xbc\xaf|\x28\xb5\x2f\xfd")
ARCHIVE_SUFFIX = re.compile(r"(\.tar(-\d+)?)?\.(zip|tar|t?gz|bz2|xz|rar|7z|zst)$", re.IGNORECASE)
#: What the libraries raise on a damaged or encrypted archive.
DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
    *(EOFError, OSError, RuntimeError, ValueError),
)
LITTER = ("__MACOSX", "__pycache__", "CMakeFiles", "Thumbs.db", "desktop.ini")


class RefusedError(Exception):
    """Past a limit, or in a form that we cannot read."""


@dataclass(frozen=True)
class Entry:
    """A file, not yet read. An archive that holds it counts as a folder in its path."""

    path: tuple[str, ...]
    size: int
    open: Callable[[], IO[bytes]]

    def read(self, most: int) -> bytes:
        with self.open() as file:
            return file.read(most)


@dataclass
class Contents:
    """The files of one submission that may bear on an answer, and what could not be read."""

    sources: dict[tuple[str, ...], list[bytes]] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    files: int = 0
    unpacked_bytes: int = 0

    def add(self, entries: Iterable[Entry], depth: int = 0) -> None:
        for entry in entries:
            try:
                self._add(entry, depth)
            except (RefusedError, *DAMAGE) as error:
                if depth and self._is_full:
                    raise
                reason = error if isinstance(error, RefusedError) else f"it is unreadable ({error})"
                self.problems.append(f"{'/'.join(entry.path)}: {reason}")
            if self._is_full:
                return

    @property
    def _is_full(self) -> bool:
        return self.files > MAX_FILES or self.unpacked_bytes > MAX_UNPACKED_BYTES

    def _spend(self, files: int = 0, size: int = 0) -> None:
        self.files += files
        self.unpacked_bytes += size
        if self._is_full:
            limits = f"{MAX_FILES:,} files and {MAX_UNPACKED_BYTES // MIB} MiB unpacked"
            raise RefusedError(f"the submission is past the limits of {limits}")

    def _add(self, entry: Entry, depth: int) -> None:
        self._spend(files=1, size=entry.size if depth else 0)
        if is_litter(entry.path):
            return
        name = entry.path[-1]
        if is_archive(entry) and not name.lower().endswith(DOCUMENT_SUFFIXES):
            if depth == MAX_DEPTH:
                raise RefusedError(f"archives are nested more than {MAX_DEPTH} deep")
            self._spend(size=0 if depth else entry.size)
            self.add(members(io.BytesIO(entry.read(entry.size)), entry.path), depth + 1)
            return
        is_huge = entry.size > MAX_BYTES
        content = b"" if is_huge else as_utf8(entry.read(MAX_BYTES))
        if kind := kind_of(name, content):
            if is_huge and kind is not Kind.DOCUMENT:
                raise RefusedError(f"it is larger than {MAX_BYTES // MIB} MiB, the limit")
            self._spend(size=0 if depth else len(content))
            self.sources.setdefault(entry.path, []).append(content)


def is_litter(path: Iterable[str]) -> bool:
    """Hidden files, and what file managers leave behind."""
    return any(name.startswith(".") or name in LITTER for name in path)


def is_archive(entry: Entry) -> bool:
    """By its content, or by a name that says it was meant to be one."""
    head = entry.read(512)
    named = ARCHIVE_SUFFIX.search(entry.path[-1])
    return bool(named or ZIP.match(head) or TAR.match(head) or FOREIGN.match(head))


def files_in(folder: Path) -> Iterator[Entry]:
    """Links are followed at the top alone: further down they are a student's, and lead anywhere."""
    for top in sorted(folder.iterdir()):
        if top.is_file():
            yield Entry(_split(top.name), top.stat().st_size, partial(io.FileIO, top))
        for parent, folders, names in os.walk(top):
            folders[:] = sorted(name for name in folders if not is_litter([name]))
            for path in (Path(parent, name) for name in sorted(names)):
                if stat.S_ISREG((info := path.lstat()).st_mode):
                    inside = _split(str(path.relative_to(folder)))
                    yield Entry(inside, info.st_size, partial(io.FileIO, path))


def members(file: IO[bytes], inside: tuple[str, ...] = ()) -> Iterator[Entry]:
    """The plain files of a zip or a tar archive, which can be read while `file` is open."""
    head = file.read(512)
    file.seek(0)
    if TAR.match(head) and not ZIP.match(head):
        return _tar_members(file, inside)
    if FOREIGN.match(head):
        raise RefusedError("only zip and tar archives can be read")
    return _zip_members(file, inside)


def _zip_members(file: IO[bytes], inside: tuple[str, ...]) -> Iterator[Entry]:
    try:
        archive = zipfile.ZipFile(file, metadata_encoding="utf-8")  # macOS does not flag it.
    except UnicodeDecodeError:
        archive = zipfile.ZipFile(file)
    for info in archive.infolist():
        is_link = stat.S_ISLNK(info.external_attr >> 16)
        if not info.is_dir() and not is_link and (path := _split(info.filename)):
            yield Entry(inside + path, info.file_size, partial(archive.open, info))


def _tar_members(file: IO[bytes], inside: tuple[str, ...]) -> Iterator[Entry]:
    archive = tarfile.open(fileobj=file)  # noqa: SIM115 (the entries outlive this call)

    def open_member(info: tarfile.TarInfo) -> IO[bytes]:
        # Folders and links count as empty files, so that the limits hold for them too.
        return (archive.extractfile(info) if info.isfile() else None) or io.BytesIO()

    for info in archive:
        path = _split(info.name) if info.isfile() else ()
        yield Entry(inside + (path or (".other",)), info.size, partial(open_member, info))


def tidy_name(name: str) -> str:
    """Printable, and with accents in one form, whichever system wrote them."""
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="replace"))


def _split(name: str) -> tuple[str, ...]:
    parts = re.split(r"[/\\]", tidy_name(name))
    return tuple(part for part in parts if part not in ("", ".", ".."))
