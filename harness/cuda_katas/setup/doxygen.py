"""Doxygen and the doxygen-awesome-css theme: each is found, or else fetched without root.

Neither has a wheel from its makers, and conda-forge does not carry the theme.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from cuda_katas.errors import KataError
from cuda_katas.files import locked
from cuda_katas.paths import private_folder

CONDA_DOXYGEN = "doxygen=1.9.7"
THEME = "doxygen-awesome-css"
THEME_REPOSITORY, THEME_TAG = f"https://github.com/jothepro/{THEME}.git", "v2.3.4"
THEME_FILES = ("doxygen-awesome.css", "doxygen-awesome-sidebar-only.css")

#: Puts a package into a folder, laid out as under `/`. False if it could not.
Fetcher = Callable[[str, Path], bool]


def require_doxygen() -> Path:
    if found := shutil.which("doxygen"):
        return Path(found)
    return _fetched("doxygen", [_from_conda, _from_apt]) / "usr/bin/doxygen"


def require_theme() -> Path:
    """The folder of the theme's style sheets."""
    for prefix in ("/usr/local", "/usr"):
        if (folder := Path(prefix, "share", THEME)).is_dir():
            return folder
    return _fetched(THEME, [_from_apt, _from_theme_repository]) / "usr/share" / THEME


def environment() -> dict[str, str]:
    """In which a Doxygen that came from apt finds the libraries that came with it."""
    libraries = map(str, (private_folder() / "book-tools/doxygen").glob("usr/lib/*-linux-gnu"))
    folders = filter(None, [*libraries, os.environ.get("LD_LIBRARY_PATH")])
    return {**os.environ, "LD_LIBRARY_PATH": os.pathsep.join(folders)}


def _fetched(package: str, fetchers: Sequence[Fetcher]) -> Path:
    root = private_folder() / "book-tools" / package
    finished = root / "finished"
    with locked(root.with_suffix(".lock"), f"fetching {package}"):
        if finished.exists():
            return root
        print(f"Fetching {package} into {root}", file=sys.stderr)
        for fetch in fetchers:
            shutil.rmtree(root, ignore_errors=True)
            root.mkdir()
            if fetch(package, root):
                finished.touch()
                return root
    raise KataError(
        f"{package} is missing, and could not be fetched. Install your system's package of that "
        f"name; on Debian or Ubuntu, `sudo apt install {package}`."
    )


def _succeeds(program: str, *arguments: object) -> bool:
    if not shutil.which(program):
        return False
    command = [program, *map(str, arguments)]
    return subprocess.run(command, stdin=subprocess.DEVNULL, stdout=2, check=False).returncode == 0


def _from_conda(_package: str, root: Path) -> bool:
    client = next(filter(shutil.which, ("micromamba", "mamba")), "conda")
    source = ["--override-channels", "--channel", "conda-forge", CONDA_DOXYGEN]
    return _succeeds(client, "create", "--yes", "--prefix", root / "usr", *source)


def _from_apt(package: str, root: Path) -> bool:
    """The distribution's build and whatever else it needs, unpacked but not installed."""
    with tempfile.TemporaryDirectory() as scratch:
        for folder in ("lists/partial", "archives/partial"):
            Path(scratch, folder).mkdir(parents=True)
        settings = [f"Dir::State::Lists={scratch}/lists", f"Dir::Cache={scratch}"]
        settings += ["Debug::NoLocking=1", "APT::Sandbox::User=root"]
        apt = ["apt-get", "--quiet", "--yes", *(f"--option={setting}" for setting in settings)]
        download = ["install", "--download-only", "--reinstall", "--no-install-recommends", package]
        if not (_succeeds(*apt, "update") and _succeeds(*apt, *download)):
            return False
        archives = Path(scratch, "archives").glob("*.deb")
        return all(_succeeds("dpkg-deb", "--extract", archive, root) for archive in archives)


def _from_theme_repository(package: str, root: Path) -> bool:
    clone = ["clone", "--depth=1", f"--branch={THEME_TAG}", THEME_REPOSITORY]
    return _succeeds("git", *clone, root / "usr/share" / package)
