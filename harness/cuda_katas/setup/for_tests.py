"""The programs that only the tests need: a browser and bubblewrap."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from cuda_katas.errors import KataError
from cuda_katas.setup import apt, conda


def put_on_path() -> None:
    """One that cannot be fetched costs only its own tests, which are then skipped."""
    for name, fetch in [("bwrap", _bubblewrap), ("chromium", _chromium)]:
        try:
            if not shutil.which(name):
                os.environ["PATH"] += f"{os.pathsep}{fetch().parent}"
        except KataError as error:
            print(f"The tests that need {name} are skipped: {error}", file=sys.stderr)


def _bubblewrap() -> Path:
    return conda.program("bwrap", "bubblewrap")


def _chromium() -> Path:
    """A script that starts it with the libraries and fonts that came with it."""
    root = apt.unpacked("chromium", "fonts-liberation", "fontconfig-config")
    if not (program := root / "usr/lib/chromium/chromium").exists():
        raise KataError("this distribution's package does not hold the browser itself.")
    libraries = [*root.glob("**/lib/*-linux-gnu"), *root.glob("usr/lib/*-linux-gnu/pulseaudio")]
    words = [
        f"LD_LIBRARY_PATH={os.pathsep.join(map(str, libraries))}",
        f"FONTCONFIG_PATH={root}/etc/fonts",
        f"XDG_DATA_HOME={root}/usr/share",
        str(program),
    ]
    script = root / "chromium"
    script.write_text(f'#!/bin/sh\nexec env {shlex.join(words)} "$@"\n')
    script.chmod(0o755)
    return script
