"""Laying out an answer's own headers in one folder, wherever the upload has them."""

import posixpath
import re
import unicodedata
from collections.abc import Collection, Mapping

from cuda_katas.lessons import ANSWER
from cuda_katas.student.includes import INCLUDE, included_name

LONGEST_NAME, LONGEST_PATH = 200, 800


def lay_out(origin: str, files: Mapping[str, bytes], given: Collection[str]) -> dict[str, bytes]:
    """The answer `files[origin]` as ANSWER, and each file that it includes where it says.

    `given` are the lesson's own headers. An `#include` that leads out of the answer's folder is
    pointed at a copy inside it, since the sandbox shows nothing else.
    """
    places, waiting, laid_out = {origin: ANSWER}, [origin], {}

    def follow(line: re.Match[bytes]) -> bytes:
        name = included_name(line)
        if name in given or not (found := _find(name, includer, files)):
            return line[0]
        folder = posixpath.dirname(places[includer])
        asked = posixpath.normpath(posixpath.join(folder, name))
        if found not in places:
            is_free = _is_free(asked, [*places.values(), *given])
            places[found] = asked if is_free else f"kata-header-{len(places)}.cuh"
            waiting.append(found)
        if places[found] == asked and name.encode() == line["name"] and ".." not in name:
            return line[0]
        return line["start"] + posixpath.relpath(f"/{places[found]}", f"/{folder}").encode()

    while waiting:
        includer = waiting.pop()
        laid_out[places[includer]] = INCLUDE.sub(follow, files[includer])
    return laid_out


def _is_free(path: str, taken: Collection[str]) -> bool:
    names = path.encode().split(b"/")
    is_plain = all(0 < len(it) <= LONGEST_NAME and it[:1] != b"." for it in names)
    clashes = any(f"{it}/".startswith(f"{path}/") or path.startswith(f"{it}/") for it in taken)
    return is_plain and len(path) <= LONGEST_PATH and not clashes


def _find(name: str, includer: str, files: Mapping[str, bytes]) -> str | None:
    """Where a compiler would look, or else by its name alone: an LMS drops folders."""
    name = unicodedata.normalize("NFC", name)
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(includer), name))
    if beside in files:
        return beside
    namesakes = [it for it in files if _plain_name(it) == _plain_name(name) and it != includer]
    for found in (
        [it for it in namesakes if it.casefold() == beside.casefold()],
        [it for it in namesakes if posixpath.dirname(it) == posixpath.dirname(includer)],
        namesakes,
    ):
        if len({files[it] for it in found}) == 1:
            return found[0]
    return None


def _plain_name(path: str) -> str:
    """Windows ignores case, and Canvas or a browser may have made "tile.cuh" "tile-1.cuh"."""
    return re.sub(r"(-\d+| ?\(\d+\))+(?=\.\w+$)", "", posixpath.basename(path).casefold())
