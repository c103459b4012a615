"""Where the course lies, and where `kata` keeps what it installs, builds and caches."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
#: A wheel carries the course inside the package; in a checkout it is the other way round.
INSTALLED = (PACKAGE / "course").is_dir()
COURSE = PACKAGE / "course" if INSTALLED else PACKAGE.parents[1]


def private_course() -> Path | None:
    """An instructor's own lessons/ and solutions/, which are added to the course."""
    chosen = os.environ.get("KATA_COURSE")
    return Path(chosen).resolve() if chosen else None


def private_folder() -> Path:
    """All that `kata` writes for itself lies here, and can be deleted at any time."""
    if chosen := os.environ.get("KATA_HOME"):
        return Path(chosen).absolute()
    if INSTALLED:
        return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "cuda-katas"
    return COURSE / ".kata"


def core_count() -> int:
    return len(os.sched_getaffinity(0))
