"""The terminal, on which a user's text stays text."""

import os
import re
from pathlib import Path

from rich.console import Console
from rich.text import Text

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def console(stderr: bool = False) -> Console:
    """Plain without a terminal or with NO_COLOR. Lines are left whole, so that links work."""
    screen = Console(
        stderr=stderr,
        color_system=None if os.environ.get("NO_COLOR") else "auto",
        markup=False,
        emoji=False,
        highlight=False,
        soft_wrap=True,
    )
    if not screen.is_terminal:
        screen.width = 160
    return screen


def plain(text: str, style: str = "") -> Text:
    """With escape sequences made harmless."""
    return Text(CONTROL.sub("\N{REPLACEMENT CHARACTER}", text), style)


def short_path(path: str) -> str:
    """From the current folder if it lies below, so that an editor can open it on a click."""
    whole = Path(path)
    return str(whole.relative_to(Path.cwd())) if whole.is_relative_to(Path.cwd()) else path
