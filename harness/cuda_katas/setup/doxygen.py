"""Doxygen and the doxygen-awesome-css theme: each is found, or else fetched without root."""

import contextlib
import shutil
import subprocess
from pathlib import Path

from cuda_katas.errors import KataError
from cuda_katas.paths import private_folder
from cuda_katas.setup import apt, conda

THEME = "doxygen-awesome-css"
THEME_REPOSITORY = f"https://github.com/jothepro/{THEME}.git"
THEME_FILES = ("doxygen-awesome.css", "doxygen-awesome-sidebar-only.css")


def require_doxygen() -> Path:
    return Path(shutil.which("doxygen") or conda.program("doxygen", "doxygen=1.9.7"))


def require_theme() -> Path:
    """The folder of the theme's style sheets."""
    for prefix in ("/usr/local", "/usr"):
        if (folder := Path(prefix, "share", THEME)).is_dir():
            return folder
    clone = private_folder() / "tools" / f"{THEME}.git"
    if not clone.exists():
        # Its makers publish it in no registry, and only the newer Debians and Ubuntus carry it.
        with contextlib.suppress(KataError):
            return apt.unpacked(THEME) / "usr/share" / THEME
        git = ["git", "clone", "--quiet", "--depth=1", "--branch=v2.3.4", THEME_REPOSITORY]
        if subprocess.run([*git, str(clone)], check=False).returncode != 0:
            raise KataError(f"could not fetch {THEME}. Put its files in /usr/local/share/{THEME}.")
    return clone
