"""Single keys from the terminal, and whole screens to it."""

import contextlib
import os
import re
import signal
import sys
import termios
import tty
from collections.abc import Iterator

from rich.console import Console, RenderableType

#: An escape sequence is one key, so that its letters are not taken for commands.
KEY = re.compile(r"\x1b[\[O][\d;]*.|.", re.DOTALL)
KEY_NAMES = {
    "\x1b[A": "up",
    "\x1bOA": "up",
    "\x1b[B": "down",
    "\x1bOB": "down",
    "\x1b": "escape",
    "\n": "enter",
    "\r": "enter",
    "\x04": "q",
}


@contextlib.contextmanager
def single_keys() -> Iterator[None]:
    """Keys arrive at once and unechoed. However we end, the terminal is left as it was."""
    settings = termios.tcgetattr(sys.stdin)
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    # A shell starts a background job with SIGINT ignored, and Python would leave it so.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGCONT, _resume)
    try:
        tty.setcbreak(sys.stdin)
        yield
    finally:
        with contextlib.suppress(termios.error):  # Its window has been closed.
            termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, settings)


def _resume(*_: object) -> None:
    """After Ctrl-Z and `fg`, the shell has put its own settings back."""
    with contextlib.suppress(termios.error):  # Closing the window sends this signal too.
        tty.setcbreak(sys.stdin)


def read_keys() -> list[str]:
    """Call this once there is input. The end of it counts as `q`."""
    typed = os.read(sys.stdin.fileno(), 1024).decode(errors="replace") or "q"
    return [KEY_NAMES.get(key, key.lower()) for key in KEY.findall(typed)]


def draw(screen: Console, page: RenderableType) -> None:
    """In plain text, which has no way to clear the screen, pages follow one another."""
    with screen:
        if screen.color_system:
            screen.clear()
        else:
            screen.print()
        screen.print(page, soft_wrap=False)
